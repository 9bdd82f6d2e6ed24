"""HTTP requests to one server, with retries, rate limits, and care for the token."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Self, TypeVar
from urllib.parse import urljoin, urlsplit

import requests
from urllib3 import Retry
from urllib3.exceptions import MaxRetryError

from trustprop.base.errors import InputError, TrustpropError, quoted
from trustprop.sources.fetching.waiting import Headers, Pace, asked_wait
from trustprop.sources.files import limits

T = TypeVar("T")

AGENT = "trustprop"
ATTEMPTS = 4  # the most tries of a request that fails
WAITS = 6  # the most tries of a request that hits a rate limit
CHUNK = 1 << 16  # bytes; a cut connection loses at most this many
_BACKOFF = 2  # Retry's factor: no pause after the first failure, and then 4 and 8 seconds
UNSTATED_WAIT = 60  # seconds, for a limit that names no time, as GitHub advises
_TIMEOUT = 60  # seconds of silence
_REDIRECTS = 10
_SHORTEST_TOKEN = 8  # anything shorter would match ordinary text
_PORTS = {"http": 80, "https": 443}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class RefusedError(TrustpropError):
    """A refusal that a retry would not change. `said` is the message in the server's JSON."""

    def __init__(self, message: str, status: int, said: str = "") -> None:
        super().__init__(message)
        self.status, self.said = status, said


class TemporaryError(TrustpropError):
    """A failure that may pass. `wait` is the seconds that the server asks for, if it does."""

    def __init__(self, message: str, wait: float | None = None, status: int | None = None) -> None:
        super().__init__(message)
        self.wait, self.status = wait, status


class Reply(NamedTuple):
    data: Any
    headers: Headers
    next_page: str | None


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Follow no redirect. `Client` follows them itself, to check where each leads."""


class Client:
    """An HTTP client. Given `headers`, which may hold a token, it never contacts another server.

    token: cut out of every reply, in case a server or a post repeats it.
    pace: the limits of `Pace`.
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
        self.pace = Pace(self.host, pace or {})
        self._is_confined, self.token = headers is not None, token or ""
        self._session = _Session()
        self._session.headers.update({"User-Agent": AGENT, **(headers or {})})
        self._session.auth = lambda request: request  # or a login in ~/.netrc would be used

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._session.close()

    def get(self, path: str, expected: str | type = object, **query: Any) -> Reply:
        """GET JSON with retries. Servers also send errors with status 200, so the reply is checked
        against `expected`: its type, or a key that it must have."""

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

    def pages(self, path: str, **query: Any) -> Iterator[Reply]:
        """The pages of a list, by their `Link` headers."""
        followed = set()
        yield (reply := self.get(path, list, **query))
        while link := reply.next_page:
            if link in followed:
                raise TrustpropError(f"The pages of {self.host}{path} lead in a circle.")
            followed.add(link)
            yield (reply := self.get(link, list))

    def retried(self, request: Callable[[], T]) -> T:
        """Call `request` until it succeeds, or the attempts or the waits are used up.

        `Retry` is called here rather than mounted on the session, where it would see only a
        reply's headers. Many faults show in the body: truncation, a bad checksum, a GraphQL error.
        """
        failures, waits = Retry(ATTEMPTS - 1, backoff_factor=_BACKOFF), Retry(WAITS - 1)
        while True:
            try:
                return request()
            except requests.RequestException as error:
                name = type(error).__name__
                failure = TemporaryError(f"The connection to {self.host} failed ({name}).")
            except TemporaryError as error:
                failure = error
            try:
                if failure.wait is None:
                    failures = failures.increment(error=failure)
                    failures.sleep()
                else:
                    waits = waits.increment(error=failure)
                    self.pace.wait(failure.wait)
            except MaxRetryError:
                raise failure from None

    def reply(self, path: str, method: str = "GET", **options: Any) -> Reply:
        """One attempt to get JSON."""
        with self.open(path, method, **options) as response:
            body = self._body(response)
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            raise TemporaryError(f"{self._name(response)} sent no valid JSON.") from None
        link = response.links.get("next", {}).get("url")
        return Reply(data, response.headers, urljoin(response.url, link) if link else None)

    def open(self, path: str, method: str = "GET", **options: Any) -> requests.Response:
        """Make one attempt, and return the response with its body unread. `path` may be a URL."""
        url = self.address + path if path.startswith("/") else path
        for _ in range(_REDIRECTS):
            if self._is_confined and _server_of(url) != _server_of(self.address):
                other = self._without_token("{}://{}".format(*urlsplit(url)).encode())
                raise RefusedError(
                    f"{self.host} points to another server, {quoted(other.decode())}, which is not"
                    " followed. If it has moved, give the new address.",
                    requests.codes.moved,
                )
            self.pace.keep(method)
            self.requests += 1
            response = self._session.request(method, url, stream=True, timeout=_TIMEOUT, **options)
            if response.ok:
                self.pace.heed(method, response.headers)
            if response.status_code < 300:
                return response
            if not response.is_redirect:
                raise self._error(response)
            response.close()
            url = urljoin(response.url, response.headers["Location"])
            options.pop("params", None)
        raise TrustpropError(f"{self.host} redirects in a circle.")

    def _error(self, response: requests.Response) -> TrustpropError:
        status = response.status_code
        with response:
            said = _message_in(self._body(response))
        message = f"{self._name(response)} answered {status}{f': {quoted(said)}' if said else ''}."
        wait = asked_wait(response.headers)
        if status == 429 or (status == 403 and (wait is not None or "rate limit" in said.lower())):
            return TemporaryError(message, UNSTATED_WAIT if wait is None else wait, status)
        if status == 408 or status >= 500:
            return TemporaryError(message, wait, status)
        return RefusedError(message, status, said)

    def _body(self, response: requests.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(CHUNK):
            body += chunk
            if len(body) > limits.MESSAGE:
                most = limits.MESSAGE // limits.MEGABYTE
                raise TrustpropError(f"{self._name(response)} sent over {most} MB in one reply.")
        return self._without_token(bytes(body))

    def _without_token(self, text: bytes) -> bytes:
        if len(self.token) < _SHORTEST_TOKEN:
            return text
        return text.replace(self.token.encode(), b"[token]")

    def _name(self, response: requests.Response) -> str:
        parts = urlsplit(response.url)
        return self._without_token(f"{parts.netloc}{parts.path}".encode()).decode()


def checked_address(url: str) -> str:
    """The URL without a trailing slash. Errors do not quote it, since it may hold a password."""
    try:
        parts = urlsplit(url.strip())
        scheme, host, _ = _server_of(url.strip())
    except ValueError:
        scheme = host = ""
    if scheme not in _PORTS or not host:
        raise InputError("Give the server's address as https://HOST or https://HOST/PATH.")
    if "@" in parts.netloc or parts.query:
        raise InputError("Give the server's address without a login or a query.")
    return f"{scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _server_of(url: str) -> tuple[str, str, int | None]:
    """Scheme, host and port. A URL with a login keeps it in the host, so it matches no server."""
    parts = urlsplit(url)
    host = parts.netloc if "@" in parts.netloc else parts.hostname
    return parts.scheme, host or "", parts.port or _PORTS.get(parts.scheme)


def token_for(address: str, variable: str) -> str | None:
    """The token in an environment variable, if it is safe to send it to `address`."""
    token = os.environ.get(variable, "").strip()
    if not token:
        return None
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError(f"{variable} holds characters that no token has.")
    scheme, host, _ = _server_of(address)
    if scheme != "https" and host not in _LOOPBACK:
        raise InputError(f"{variable} is sent only over https. Give an https address, or unset it.")
    return token


def secret_address(variable: str) -> str | None:
    """The URL in an environment variable, if it is safe to use. No error quotes it."""
    if not (url := os.environ.get(variable, "").strip()):
        return None
    try:
        server = checked_address("{}://{}".format(*urlsplit(url)))
    except (InputError, ValueError):
        raise InputError(f"{variable} must be an address that starts with https://.") from None
    return token_for(server, variable)


def _message_in(body: bytes) -> str:
    """GitHub's `message`, or the first of Discourse's `errors`."""
    with suppress(AttributeError, LookupError, TypeError, ValueError, RecursionError):
        error = json.loads(body)
        return str(error.get("message") or error["errors"][0])
    return ""
