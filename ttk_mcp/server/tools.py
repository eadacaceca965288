"""The tools. A class's docstring, and those of its fields, are what the model reads."""

import json
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import anyio
from pydantic import Field, WithJsonSchema

from ttk_mcp.cases.select import Selection
from ttk_mcp.diagnose.diagnosis import Diagnosis
from ttk_mcp.errors import Status, UsageError
from ttk_mcp.reports.listings import DeviceList, WrittenCases
from ttk_mcp.reports.plain import fit, json_size
from ttk_mcp.reports.summary import RunSummary, known_results, outcome, summarise
from ttk_mcp.runs.request import DeviceChoice, RunRequest, Scheduling
from ttk_mcp.runs.result import UNWELL
from ttk_mcp.server.tool import REPLY_BYTES, Call, Tool, in_thread
from ttk_mcp.settings import Method

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Frozen = TypeVar("Frozen", bound="DataclassInstance")

_TEXT = {"type": "string"}
_Case = Annotated[
    dict[str, Any],
    WithJsonSchema(
        {
            "type": "object",
            "properties": dict.fromkeys(("testcase_name", "api_name", "op_name"), _TEXT),
            "additionalProperties": True,
        }
    ),
]
# Clients give up on a call after 60 s.
_Wait = Annotated[float, Field(ge=0, le=50)]
_WAIT_SECONDS = 25
_CANCEL_SECONDS = 10
_CASE_SECONDS = 600


class ListDevices(Tool):
    """List the devices that can run cases, and say why the others cannot be used."""

    tool_name = "list_devices"
    read_only = True

    async def answer(self, call: Call) -> DeviceList:
        return fit(await in_thread(call.workspace.list_devices), REPLY_BYTES, "`ttk info` prints all of it.")


class WriteCase(Tool):
    """Check cases and write them to a CSV file: new names are added, known names replaced, other rows kept. If one is
    invalid nothing is written. A case is an object keyed by CSV column; a value is a Python literal as text, or JSON.
    E2E: {"testcase_name": "add_f16", "api_name": "torch.add", "tensor_view_shapes": "((2,33),(33,))",
    "tensor_dtypes": "('float16',)", "attributes": "{'alpha': 2}", "input_data_ranges": "((-1,1),)"}.
    api_name may be your own module.function in the workspace; it then needs golden_api (a reference function) or a
    plugin. Other columns: output_tensor_indexes (slots passed as out=), tensor_storage_shapes, tensor_view_strides,
    tensor_view_offsets, expect_error. Aclnn: the same, with api_name aclnnXxx and a slot for each output too. Kernel:
    op_name, input_shapes, input_dtypes, output_shapes, output_dtypes. Leave tolerances out: the default is strict and
    allows for rounding."""

    tool_name = "write_case"

    path: str
    """A .csv file in the workspace; it is created if absent."""
    cases: list[_Case] = Field(min_length=1)

    async def answer(self, call: Call) -> WrittenCases:
        written = await in_thread(call.workspace.write_cases, call.writable_path(self.path), self.cases)
        written = replace(written, next_step=_call("run_cases", path=self.path))
        return fit(written, REPLY_BYTES, "More warnings were left out; run_cases reports them.")


class RunCases(Tool):
    """Run the cases of a file or folder against their goldens; the mode (e2e, kernel, aclnn) is inferred. Replies with
    run_id, counts by status, and the failures grouped by cause. A long run replies early with state `running`: await
    or cancel it with get_run."""

    tool_name = "run_cases"

    path: str | None = None
    """A CSV, xlsx or zip file, or a folder. Needed unless failed_in is given."""
    cases: list[str] | None = None
    """Only the cases of these names."""
    failed_in: str | None = None
    """A run_id, or `last`: only the cases that failed in it, with its seed and settings."""
    seed: int | None = Field(None, ge=0, lt=1 << 53)
    """Fixes the inputs; by default they are fresh."""
    device: str | None = None
    """A backend from list_devices (cpu, cuda, npu, emulator), or one card such as cuda:1."""
    plugin: list[str] | None = None
    """Files or folders of golden plugins. An operator's own tests/assets/ is found unasked."""
    op_dir: str | None = None
    """The AscendC operator's folder, where the case file does not lie in it."""
    soc: str | None = None
    """Such as Ascend910B or Ascend950; by default one that the operator declares."""
    compare: Method | None = None
    """The comparison method; by default auto."""
    check_determinism: bool | None = None
    """Call the operator three times, and require the same bytes."""
    encoding: str | None = None
    """Of the CSV text, if not UTF-8."""
    case_timeout: float | None = Field(None, gt=0)
    """Seconds for one case; by default 600."""
    wait: _Wait = _WAIT_SECONDS
    """Seconds to wait before replying that the run goes on."""

    async def answer(self, call: Call) -> RunSummary:
        started = time.monotonic()
        run_id = call.runs.start(await in_thread(lambda: call.workspace.prepare_run(self._request(call))))
        try:
            await call.runs.wait(run_id, self.wait - (time.monotonic() - started), call.report_progress)
        except anyio.get_cancelled_exc_class():
            call.runs.cancel(run_id)  # The client will never learn its id.
            raise
        return await in_thread(_summary, call, run_id)

    def _request(self, call: Call) -> RunRequest:
        if self.failed_in:
            base = call.runs.record(call.workspace.resolve_run(self.failed_in)).manifest.request
        elif self.path:
            base = RunRequest(self.path, scheduling=Scheduling(timeout_s=_CASE_SECONDS))
        else:
            raise UsageError("run_cases needs a path, or failed_in")
        settings = _with(
            base.settings,
            seed=call.workspace.choose_seed(self.seed, self.failed_in),
            method=self.compare,
            deterministic_level=None if self.check_determinism is None else int(self.check_determinism),
            dumps=replace(base.settings.dumps, directory=""),
            ascend=_with(base.settings.ascend, op_dir=self.op_dir and call.path(self.op_dir), soc=self.soc),
        )
        return _with(
            base,
            path=self.path and call.path(self.path),
            encoding=self.encoding,
            selection=Selection(names=tuple(self.cases or ())),
            failed_in=self.failed_in or None,
            plugins=self.plugin and tuple(map(call.path, self.plugin)),
            settings=settings,
            devices=_device_choice(self.device) if self.device else None,
            scheduling=_with(base.scheduling, timeout_s=self.case_timeout),
        )


class GetRun(Tool):
    """Await or cancel a run, and get its summary. With `show`, also list its cases, a page at a time."""

    tool_name = "get_run"

    run_id: str
    """Or `last`."""
    wait: _Wait = _WAIT_SECONDS
    """Seconds to wait for it to end."""
    cancel: bool = False
    """Stop it. The results so far are kept."""
    show: Literal["failed", "all", Status] | None = None
    """Which cases to list; `failed` is all but pass and skip."""
    offset: int = Field(0, ge=0)
    """How many of those to pass over."""

    async def answer(self, call: Call) -> RunSummary:
        run_id = call.workspace.resolve_run(self.run_id)
        if self.cancel:
            call.runs.cancel(run_id)
        await call.runs.wait(run_id, _CANCEL_SECONDS if self.cancel else self.wait, call.report_progress)
        return await in_thread(self._page if self.show else _summary, call, run_id)

    def _page(self, call: Call, run_id: str) -> RunSummary:
        running, record = call.runs.is_running(run_id), call.runs.record(run_id)
        statuses = UNWELL if self.show == "failed" else (self.show,)
        results = [r for r in known_results(record, running=running) if self.show == "all" or r.status in statuses]
        page = replace(summarise(record, running=running), causes=[], skipped=[], warnings=[])
        room = REPLY_BYTES - json_size(page) - 200
        for result in results[self.offset :]:
            case = replace(outcome(result), reason=result.reason[:300], warnings=(), golden_source="", method="")
            room -= json_size(case) + 1
            if room < 0 and page.cases:
                following = _call("get_run", run_id=run_id, show=self.show, offset=self.offset + len(page.cases))
                return replace(page, left_out=f"{len(results) - self.offset - len(page.cases)} more: {following}")
            page.cases.append(case)
        return page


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


TOOLS: tuple[type[Tool], ...] = (ListDevices, WriteCase, RunCases, GetRun, DiagnoseFailure)


def _summary(call: Call, run_id: str) -> RunSummary:
    summary = summarise(running=call.runs.is_running(run_id), record=call.runs.record(run_id))
    if summary.state == "running":
        summary = replace(summary, next_step=_call("get_run", run_id=run_id))
    elif summary.causes:
        summary = replace(summary, next_step=_call("diagnose_failure", run_id=run_id, case=summary.causes[0].cases[0]))
    listing = f"More cases failed than are named: {_call('get_run', run_id=run_id, show='failed')} lists them."
    if any(cause.count > len(cause.cases) for cause in summary.causes):
        summary = replace(summary, left_out=listing)
    return fit(summary, REPLY_BYTES, f"Shortened; {_call('get_run', run_id=run_id, show='failed')} lists the failures.")


def _call(tool: str, **arguments: object) -> str:
    return f"{tool}({', '.join(f'{name}={json.dumps(value)}' for name, value in arguments.items())})"


def _with(value: Frozen, **changes: Any) -> Frozen:
    """A copy with those changes that are not None."""
    return replace(value, **{name: change for name, change in changes.items() if change is not None})


def _device_choice(text: str) -> DeviceChoice:
    backend, _, index = text.partition(":")
    if index and not index.isdecimal():
        raise UsageError(f"device {text!r} should be a backend, or a backend and a number, such as cuda:1")
    return DeviceChoice(backend, (int(index),) if index else ())
