"""Bytes to text.

UnicodeDammit tries encodings in the order given, starting with a declared one. A statistical
detector would rank them by how the text looks, and read a short "Jiří" or "Иван" as Windows-1252.
"""

import re

from trustprop.base.errors import InputError

_IN_ORDER = ["utf-8", "cp1252"]
# What a Cyrillic or Greek code page, or a mix of two encodings, turns into.
_GARBLED = re.compile("[À-ÿ]{4}|Ã[¡-¿]")


def decode(name: str, data: bytes, encoding: str | None) -> str:
    """Text with Unix line ends. UTF-16 is recognised by its byte order mark."""
    text = _as_told(data, encoding) if encoding else _in_usual_encoding(data)
    if text is None or "\0" in text:
        raise InputError(
            f"{name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}, nor any other"
            " kind of file that trustprop reads. If it is text, give its `encoding=`."
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _as_told(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeError:
        return None


def _in_usual_encoding(data: bytes) -> str | None:
    """The text, or None if no encoding in `_IN_ORDER` fits. BeautifulSoup's guesses are refused."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data or b"\n", user_encodings=_IN_ORDER)
    text, used = decoded.unicode_markup or "", decoded.original_encoding or ""
    is_unicode = used in ("utf-8", decoded.detector.sniffed_encoding)
    is_western = used == "cp1252" and not _GARBLED.search(text)
    is_whole = not decoded.contains_replacement_characters
    return text if is_whole and (is_unicode or is_western) else None


def line_breaks(data: bytes) -> int:
    """The number of line ends. As in `decode` and in XML, LF, CR and CRLF each count once."""
    return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")


def leniently(data: bytes, declared: str | None) -> str:
    """The text of a mail header or body, whose declared encoding may be absent or wrong."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data or b" ", [declared] if declared else [], user_encodings=_IN_ORDER)
    return (decoded.unicode_markup or "").encode(errors="replace").decode()
