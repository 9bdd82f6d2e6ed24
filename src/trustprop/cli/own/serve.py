"""Open the explorer and its HTTP API."""

import os
from typing import Annotated, Unpack

from trustprop.base.errors import needing
from trustprop.cli.own.report import Members, Name
from trustprop.cli.terminal import note
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import DataOptions, Source


@job(has_rows=False, is_endless=True)
def serve(
    source: Source,
    port: Annotated[int, Option("N", "Default 8000.")] = 8000,
    host: Annotated[
        str, Option("ADDRESS", "Default 127.0.0.1. Any other needs a token in TRUSTPROP_TOKEN.")
    ] = "127.0.0.1",
    members: Members = False,
    name: Name = None,
    **options: Unpack[DataOptions],
) -> None:
    with needing("web", "cachetools fastapi jinja2 uvicorn"):
        from trustprop.web.serving import serve

    token = os.environ.get("TRUSTPROP_TOKEN") or None
    serve(source, note, host, port, token, members=members, name=name, **options)
