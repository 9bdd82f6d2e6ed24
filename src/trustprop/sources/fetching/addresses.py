"""Servers' addresses, and the tokens that may be sent to them."""

import os
import re
from urllib.parse import urlsplit

from trustprop.base.errors import InputError

_PORTS = {"http": 80, "https": 443}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def checked_address(url: str) -> str:
    """The URL without a trailing slash. Errors do not quote it, since it may hold a password."""
    try:
        parts = urlsplit(url.strip())
        scheme, host, _ = server_of(url.strip())
    except ValueError:
        scheme = host = ""
    if scheme not in _PORTS or not host:
        raise InputError("Give the server's address as https://HOST or https://HOST/PATH.")
    if "@" in parts.netloc or parts.query:
        raise InputError("Give the server's address without a login or a query.")
    return f"{scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def server_of(url: str) -> tuple[str, str, int | None]:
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
    scheme, host, _ = server_of(address)
    if scheme != "https" and host not in _LOOPBACK:
        raise InputError(f"{variable} is sent only over https. Give an https address, or unset it.")
    return token
