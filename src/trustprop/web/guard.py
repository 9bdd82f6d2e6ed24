"""What both servers do with every request: check access, add headers, and answer errors."""

import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trustprop.base.errors import InputError, NotFoundError, TrustpropError, worded
from trustprop.web.rendering import render

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MOST_QUERY_BYTES = 60_000  # a question to the API travels in the query
_MOST_POSTED_BYTES = 1_000_000  # over 100,000 characters in any script

_OPEN = ("/health", "/static/style.css", "/static/icon.svg")  # the sign-in page needs these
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


def protect(
    app: FastAPI, token: str | None, error_page: Callable[[Request, Exception, int, str], Response]
) -> None:
    """Guard the app, and add `/health`. A program gets an error as JSON, and a browser gets
    `error_page(request, error, status, cause)`."""

    def refuse(request: Request, error: Exception) -> Response:
        status, cause = _status_and_cause(error)
        if request.url.path.startswith(("/api/", "/health", "/static")):
            response = _refusal(status, worded(cause, lambda name: name.strip("_")))
        else:
            cause = "There is no page at this address." if cause == "Not Found" else cause
            response = error_page(request, error, status, cause)
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    app.add_middleware(_Guard, token=token)
    for kind in (TrustpropError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, refuse)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server is up. It needs no token, and tells nothing else."""
        return {"status": "ok"}


def _status_and_cause(error: Exception) -> tuple[int, str]:
    if isinstance(error, RequestValidationError):
        return 422, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, InputError):
        return (404 if isinstance(error, NotFoundError) else 400), str(error)
    return 503, str(error)


async def posted(request: Request) -> dict[str, str]:
    """The fields of a posted form."""
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MOST_POSTED_BYTES:
            raise HTTPException(413, "That is too much text. Keep it under 100,000 characters.")
    return dict(parse_qsl(body.decode(errors="replace")))


class _Guard:
    """With a token, only requests that carry it pass. With none, only those whose `Host` is
    loopback do, so that a web page cannot reach the server by DNS rebinding."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        # Browsers send a host's cookies to all its ports, so each token has a cookie of its own.
        self._cookie = f"trustprop_{hashlib.sha256(str(token).encode()).hexdigest()[:6]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = await self._intercept(Request(scope, receive)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_guarded)

    async def _intercept(self, request: Request) -> Response | None:
        if len(request.scope["query_string"]) > MOST_QUERY_BYTES:
            return _refusal(414, f"The request is longer than {MOST_QUERY_BYTES:,} bytes.")
        if self._token is None:
            host = request.headers.get("host", "").lower()
            name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
            if name not in LOOPBACK:
                return _refusal(403, "This server answers only as localhost.")
            return None
        path, offered = request.scope["path"], request.query_params.get("token")
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        is_known = self._is_token(request.cookies.get(self._cookie)) or (
            scheme.lower() == "bearer" and self._is_token(bearer)
        )
        if path in _OPEN or (is_known and offered is None):
            return None
        if path.startswith(("/api/", "/openapi.json")):
            if is_known or self._is_token(offered):
                return None
            return _refusal(401, "Send the token as `Authorization: Bearer TOKEN`.")
        if request.method == "POST" and offered is None:
            with suppress(HTTPException):
                offered = (await posted(request)).get("token")
        if is_known or self._is_token(offered):
            return self._signed_in(request)
        page = render("sign_in.html", was_wrong=offered is not None, action=_without_token(request))
        return HTMLResponse(page, 401)

    def _signed_in(self, request: Request) -> Response:
        """The token moves into a cookie, out of the address bar and the history."""
        response = RedirectResponse(_without_token(request), 303)
        is_secure = "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))
        response.set_cookie(
            self._cookie, str(self._token), httponly=True, samesite="lax", secure=is_secure
        )
        return response

    def _is_token(self, offered: str | None) -> bool:
        """Whether this is the token, allowing for surrounding spaces or a + decoded as a space."""
        token, offered = str(self._token).encode(), offered or ""
        spellings = (offered.replace(" ", "+"), offered.strip())
        return any(
            secrets.compare_digest(each.encode(errors="replace"), token) for each in spellings
        )


def _without_token(request: Request) -> str:
    """The same page, by a relative address that cannot lead elsewhere."""
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    return f"./{quote(request.scope['path'].rpartition('/')[2])}" + (f"?{rest}" if rest else "")


def _refusal(status: int, cause: str) -> Response:
    return JSONResponse({"detail": cause.encode(errors="replace").decode()}, status)
