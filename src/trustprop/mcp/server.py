"""The server. It only reads, and answers from the store's latest version."""

import json
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

import trustprop
from trustprop import jobs
from trustprop.base.errors import InputError, TrustpropError, not_found, worded
from trustprop.jobs.job import Job
from trustprop.jobs.reloading import Reloading
from trustprop.mcp.tools import CAUTION, Tool

_TOOLS = ("experts", "route", "owners", "vet", "explain", "alerts", "search", "digest", "aliases")
_INSTRUCTIONS = (
    "Who knows what in one online community, who should answer or review something, and why. A"
    " score is no verdict on a person, so pass on the reasons and the links. Use search to find"
    f" a person's id or a topic's name. {CAUTION}"
)


def create_server(source: Any, **options: Any) -> Server[Any]:
    community = Reloading(source, options, lambda loaded: loaded)
    tools = {name: Tool(name, Job.in_module(jobs.catalogue(jobs)[name])) for name in _TOOLS}

    def answer(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if name not in tools:
            raise not_found("tool", name, tools)
        return tools[name].answer(community.served, arguments)

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[each.listed() for each in tools.values()])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            found = await anyio.to_thread.run_sync(answer, params.name, params.arguments or {})
        except TrustpropError as error:
            cause = types.TextContent(text=worded(error, str))
            return types.CallToolResult(content=[cause], is_error=True)
        text = types.TextContent(text=json.dumps(found, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=found)

    return Server(
        "trustprop",
        version=trustprop.__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(source: Any, **options: Any) -> None:
    """Serve on standard input and output, until the client closes them."""
    if "-" in map(str, source if isinstance(source, list) else [source]):
        raise InputError("The protocol needs standard input, so give a store or a file.")
    server = create_server(source, **options)

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
