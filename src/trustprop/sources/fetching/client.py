"""Requests to one server, repeated when they fail for the moment."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar
from urllib.parse import urljoin, urlsplit

import requests

from trustprop.base.errors import TrustpropError, quoted
from trustprop.sources.fetching import clock
from trustprop.sources.fetching.addresses import server_of
from trustprop.sources.fetching.waiting import LONGEST_WAIT, Headers, Pace, asked_wait, wait_for
from trustprop.sources.files import limits

T = TypeVar("T")

ATTEMPTS = 4  # for a request that fails
WAITS = 6  # for a request that the server puts off
CHUNK = 1 << 16  # bytes; a cut connection loses at most this many
_BACKOFF = 2  # seconds, doubled with each failure
UNSTATED_WAIT = 60  # seconds, for a limit that names no time, as GitHub advises
_TIMEOUT = 60  # seconds of silence
_REDIRECTS = 10
_SHORTEST_TOKEN = 8  # anything shorter would match ordinary text


class RefusedError(TrustpropError):
    """An answer that will not change. `said` is the server's own message, if it sent JSON."""

    def __init__(self, message: str, status: int, said: str = "") -> None:
        super().__init__(message)
        self.status, self.said = status, said


class TemporaryError(TrustpropError):
    """A failure that may pass. `wait` is the seconds that the server asks for, if it does."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


@dataclass(frozen=True)
class Reply:
    data: Any
    headers: Headers
    next_page: str | None


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """`Client` follows redirects itself, to check where each leads."""


class Client:
    """A client with `headers` never leaves its server, so a token among them cannot either.

    token: cut out of every reply, in case a server or a post repeats it.
    """

    def __init__(
        self,
        address: str,
        headers: Headers | None = None,
        token: str | None = None,
        pace: Mapping[int, int] | None = None,
    ) -> None:
        self.address, self.host = address, urlsplit(address).netloc
        self.requests = 0
        self.longest_wait: float = LONGEST_WAIT
        self._stays, self._token, self._pace = headers is not None, token or "", Pace(pace or {})
        self._free_at: dict[str, float] = {}  # by method, since GraphQL has a limit of its own
        self._session = _Session()
        self._session.headers.update({"User-Agent": "trustprop", **(headers or {})})
        self._session.auth = lambda request: request  # or a login in ~/.netrc would be used

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._session.close()

    def get(self, path: str, expected: str | type = object, **query: Any) -> Reply:
        """expected: the reply's type, or a key in it. Any other 200 is an error in disguise."""

        def attempt() -> Reply:
            reply = self.reply(path, params=query)
            if isinstance(expected, type):
                is_right = isinstance(reply.data, expected)
            else:
                is_right = isinstance(reply.data, dict) and expected in reply.data
            if not is_right:
                said = quoted(_message_in(json.dumps(reply.data).encode()) or "no data")
                raise TemporaryError(
                    f"{self.host} sent an error: {said}.", asked_wait(reply.headers)
                )
            return reply

        return self.retried(attempt)

    def retried(self, request: Callable[[], T]) -> T:
        failures = waits = 0
        while True:
            try:
                return request()
            except requests.RequestException as error:
                name = type(error).__name__
                failure = TemporaryError(f"The connection to {self.host} failed ({name}).")
            except TemporaryError as error:
                failure = error
            if failure.wait is None:
                if (failures := failures + 1) == ATTEMPTS:
                    raise failure
                clock.sleep(_BACKOFF * 2 ** (failures - 1))
            else:
                if (waits := waits + 1) == WAITS:
                    raise failure
                wait_for(self.host, failure.wait, self.longest_wait)

    def reply(self, path: str, method: str = "GET", **options: Any) -> Reply:
        """One attempt at some JSON."""
        with self.open(path, method, **options) as response:
            body = self._body(response)
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            raise TemporaryError(f"{self._name(response)} sent no valid JSON.") from None
        link = response.links.get("next", {}).get("url")
        return Reply(data, response.headers, urljoin(response.url, link) if link else None)

    def open(self, path: str, method: str = "GET", **options: Any) -> requests.Response:
        """One attempt, with the body still unread. `path` may be a whole URL."""
        url = self.address + path if path.startswith("/") else path
        for _ in range(_REDIRECTS):
            if self._stays and server_of(url) != server_of(self.address):
                other = self._without_token("{}://{}".format(*urlsplit(url)).encode())
                raise RefusedError(
                    f"{self.host} points to another server, {quoted(other.decode())}, which is not"
                    " followed. If it has moved, give the new address.",
                    requests.codes.moved,
                )
            response = self._send(method, url, options)
            if not response.is_redirect:
                return self._checked(response)
            response.close()
            url = urljoin(response.url, response.headers["Location"])
            options.pop("params", None)
        raise TrustpropError(f"{self.host} redirects in a circle.")

    def _send(self, method: str, url: str, options: dict[str, Any]) -> requests.Response:
        wait_for(self.host, self._free_at.pop(method, 0) - clock.now(), self.longest_wait)
        self._pace.keep()
        self.requests += 1
        response = self._session.request(method, url, stream=True, timeout=_TIMEOUT, **options)
        if response.ok and (wait := asked_wait(response.headers)):
            self._free_at[method] = clock.now() + wait
        return response

    def _checked(self, response: requests.Response) -> requests.Response:
        status = response.status_code
        if status < 300:
            return response
        with response:
            said = _message_in(self._body(response))
        message = f"{self._name(response)} answered {status}{f': {quoted(said)}' if said else ''}."
        wait = asked_wait(response.headers)
        if status == 429 or (status == 403 and (wait is not None or "rate limit" in said.lower())):
            raise TemporaryError(message, UNSTATED_WAIT if wait is None else wait)
        if status == 408 or status >= 500:
            raise TemporaryError(message, wait)
        raise RefusedError(message, status, said)

    def _body(self, response: requests.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(CHUNK):
            body += chunk
            if len(body) > limits.MESSAGE:
                most = limits.MESSAGE // limits.MEGABYTE
                raise TrustpropError(f"{self._name(response)} sent over {most} MB in one reply.")
        return self._without_token(bytes(body))

    def _without_token(self, text: bytes) -> bytes:
        if len(self._token) < _SHORTEST_TOKEN:
            return text
        return text.replace(self._token.encode(), b"[token]")

    def _name(self, response: requests.Response) -> str:
        parts = urlsplit(response.url)
        return self._without_token(f"{parts.netloc}{parts.path}".encode()).decode()


def _message_in(body: bytes) -> str:
    """GitHub's `message`, or the first of Discourse's `errors`."""
    with suppress(AttributeError, LookupError, TypeError, ValueError, RecursionError):
        error = json.loads(body)
        return str(error.get("message") or error["errors"][0])
    return ""
