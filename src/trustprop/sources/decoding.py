"""Bytes to text."""

import re

from trustprop.base.errors import InputError

# A statistical detector takes "björn" for Czech, and even valid UTF-8 for something else.
_IN_ORDER = ["utf-8", "cp1252"]
# What a binary file, a Cyrillic or Greek code page, or a mix of two encodings turns into.
_GARBLED = re.compile("\0|[À-ÿ]{4}|Ã[¡-¿]")


def decode(name: str, data: bytes, encoding: str | None) -> str:
    """Text with Unix line ends. A byte order mark tells UTF-16."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data or b"\n", [encoding] if encoding else [], user_encodings=_IN_ORDER)
    text, used = decoded.unicode_markup or "", decoded.original_encoding or ""
    if encoding:
        is_garbled = "\0" in text or used != encoding.lower()
    else:
        is_garbled = bool("\0" in text if used.startswith("utf") else _GARBLED.search(text))
    if is_garbled:
        raise InputError(
            f"{name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}, nor any other"
            " kind of file that trustprop reads. If it is text, give its `encoding=`."
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def line_breaks(data: bytes) -> int:
    """As `decode` and an XML parser count them."""
    return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")


def leniently(data: bytes, declared: str | None) -> str:
    """A piece of a mail message, whose declared encoding may be absent or wrong."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data or b" ", [declared] if declared else [], user_encodings=_IN_ORDER)
    return (decoded.unicode_markup or "").encode(errors="replace").decode()
