"""Running the server."""

import re
import secrets
import socket
from collections.abc import Callable
from typing import Any

import uvicorn

from trustprop.base.errors import InputError
from trustprop.web.app import create_app
from trustprop.web.guard import LOOPBACK, MOST_QUERY_BYTES
from trustprop.web.members.app import create_members_app

_MOST_CONNECTIONS = 512  # below the usual limit of 1,024 open files
_SHUTDOWN_SECONDS = 3  # for requests to finish after Ctrl-C


def serve(
    source: Any,
    announce: Callable[[str], None],
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    *,
    members: bool = False,
    name: str | None = None,
    **options: Any,
) -> None:
    """Serve until interrupted. Any address but loopback needs a token.

    With `members`, serve only the view that shows nobody's rating. `name` titles the pages.
    """
    if host not in LOOPBACK and token is None:
        raise InputError(
            f"Others could reach {host}, so it needs a token. Set TRUSTPROP_TOKEN,"
            f" for example to {secrets.token_urlsafe()}."
        )
    if token is not None and not re.fullmatch(r"[\w.~+/=-]{16,}", token, re.ASCII):
        raise InputError("A token needs 16 or more letters, digits or any of . ~ + / = - _.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Try another `port=`."
        ) from None
    with listener:
        app = (create_members_app if members else create_app)(source, token, name, **options)
        shown = f"[{host}]" if ":" in host else host
        address = f"http://{shown}:{listener.getsockname()[1]}/"
        announce(f"Open {address}?token=TOKEN" if token else f"Open {address}")
        config = uvicorn.Config(
            app,
            log_level="warning",  # a log of requests would hold names and the token
            limit_concurrency=_MOST_CONNECTIONS,
            h11_max_incomplete_event_size=2 * MOST_QUERY_BYTES,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            ws="none",
        )
        uvicorn.Server(config).run([listener])
