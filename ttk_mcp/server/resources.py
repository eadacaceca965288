"""The skills as MCP resources, for clients that have no copy of them."""

import re

from mcp import MCPError, types

from ttk_mcp.errors import did_you_mean
from ttk_mcp.server.skills import skill_files

_SCHEME = "skill://"
_MARKDOWN = "text/markdown"
_SUMMARY = re.compile(r"^(?:description: |# )(.*)", re.MULTILINE)


async def list_resources(context: object, params: object) -> types.ListResourcesResult:
    resources = [
        types.Resource(uri=_SCHEME + name, name=name, description=_SUMMARY.findall(text)[0], mime_type=_MARKDOWN)
        for name, text in skill_files().items()
    ]
    return types.ListResourcesResult(resources=resources)


async def list_templates(context: object, params: object) -> types.ListResourceTemplatesResult:
    """Clients ask every server that has resources."""
    return types.ListResourceTemplatesResult(resource_templates=[])


async def read_resource(context: object, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    texts = {_SCHEME + name: text for name, text in skill_files().items()}
    if params.uri not in texts:
        raise MCPError(types.INVALID_PARAMS, f"there is no resource {params.uri!r}{did_you_mean(params.uri, texts)}")
    content = types.TextResourceContents(uri=params.uri, text=texts[params.uri], mime_type=_MARKDOWN)
    return types.ReadResourceResult(contents=[content])
