"""Answer an assistant's questions, as an MCP server."""

from typing import Unpack

from trustprop.base.errors import needing
from trustprop.jobs.job import job
from trustprop.jobs.options import DataOptions, Source


@job(has_rows=False, is_endless=True)
def mcp(source: Source, **options: Unpack[DataOptions]) -> None:
    with needing("mcp", "'mcp>=2'"):
        from trustprop.mcp.server import serve

    serve(source, **options)
