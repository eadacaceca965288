"""The tools that explain a failure."""

from ttk_mcp.diagnose.diagnosis import Diagnosis
from ttk_mcp.reports.plain import fit
from ttk_mcp.server.tool import REPLY_BYTES, Call, Tool, in_thread


class DiagnoseFailure(Tool):
    """Say why a case failed: findings, likeliest first, each with evidence and a next step; the worst elements with
    their coordinates and values; the end of the case's log; and a command that reproduces it."""

    tool_name = "diagnose_failure"
    read_only = True

    run_id: str
    """Or `last`."""
    case: str | None = None
    """Its name; by default the first that failed."""

    async def answer(self, call: Call) -> Diagnosis:
        record = await in_thread(call.runs.record, call.workspace.resolve_run(self.run_id))
        diagnosis = await in_thread(call.workspace.diagnose, record, self.case)
        return fit(diagnosis, REPLY_BYTES, f"Shortened; `ttk diagnose {record.run_id} -t CASE` prints all of it.")
