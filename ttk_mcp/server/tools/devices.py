"""The tool that lists devices."""

from ttk_mcp.reports.listings import DeviceList
from ttk_mcp.reports.plain import fit
from ttk_mcp.server.tool import REPLY_BYTES, Call, Tool, in_thread


class ListDevices(Tool):
    """List the devices that can run cases, and say why the others cannot be used."""

    tool_name = "list_devices"
    read_only = True

    async def answer(self, call: Call) -> DeviceList:
        return fit(await in_thread(call.workspace.list_devices), REPLY_BYTES, "`ttk info` prints all of it.")
