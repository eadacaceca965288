"""The tools. A class's docstring, and those of its fields, are what the model reads."""

from ttk_mcp.server.tool import Tool
from ttk_mcp.server.tools.audit import AuditCases
from ttk_mcp.server.tools.cases import WriteCase
from ttk_mcp.server.tools.casts import PlanCasts
from ttk_mcp.server.tools.devices import ListDevices
from ttk_mcp.server.tools.diagnosis import DiagnoseFailure, ShrinkCase
from ttk_mcp.server.tools.generation import DescribeOperator, GenerateCases
from ttk_mcp.server.tools.runs import GetRun, RunCases

TOOLS: tuple[type[Tool], ...] = (
    ListDevices,
    WriteCase,
    RunCases,
    GetRun,
    DiagnoseFailure,
    ShrinkCase,
    DescribeOperator,
    GenerateCases,
    AuditCases,
    PlanCasts,
)
