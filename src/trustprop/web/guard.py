"""What every request must pass, and the headers that every response carries."""

import secrets
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MOST_QUERY_BYTES = 60_000  # a pasted question travels in the query

_COOKIE = "trustprop_token"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Guard:
    """With no token, only requests addressed to loopback pass, so that a web page cannot reach
    the server by pointing a name of its own at it. With a token, only those that bear it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_guarded)

    def _intercept(self, request: Request) -> Response | None:
        if len(request.scope["query_string"]) > MOST_QUERY_BYTES:
            return refusal(414, f"The request is longer than {MOST_QUERY_BYTES:,} bytes.")
        if self._token is None:
            host = request.headers.get("host", "").lower()
            name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
            return (
                None if name in LOOPBACK else refusal(403, "This server answers only as localhost.")
            )
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if (
            self._fits(bearer)
            or self._fits(request.cookies.get(_COOKIE, ""))
            or request.scope["path"] == "/health"
        ):
            return None
        if not self._fits(request.query_params.get("token", "")):
            return refusal(
                401, "Send the token as `Authorization: Bearer`, or open /?token=TOKEN once."
            )
        if request.scope["path"].startswith("/api/"):
            return None
        # The token moves into a cookie, out of the address bar and the history.
        rest = urlencode(
            [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        )
        response = RedirectResponse(f"/{request.scope['path'].lstrip('/')}?{rest}", 303)
        response.set_cookie(_COOKIE, self._token, httponly=True, samesite="lax")
        return response

    def _fits(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), str(self._token).encode())


def refusal(status: int, cause: str) -> Response:
    return JSONResponse({"detail": cause.encode(errors="replace").decode()}, status)
