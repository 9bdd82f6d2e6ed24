"""Where the messages in a file begin.

The standard `mailbox` needs a plain file on disk, and begins a message at every "From ". Mailman
does not escape those in a body.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from trustprop.base.errors import InputError
from trustprop.sources.files import limits
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import File

# A date, or at most a sender. The date in 2001 marks a patch from git.
_SEPARATOR = re.compile(
    rb"^From (?:[^\n]{0,300}[A-Z][a-z]{2} +\d\d? (?!00:00:00 2001)\d\d:\d\d[^\n]{0,40}|\S*[ \r]*)\n"
    rb"(?=[\w-]{1,80}:(?!//))",
    re.MULTILINE,
)
_HEADER = re.compile(rb"[\w-]{1,80}:(?!//)")
_USUAL_HEADER = re.compile(
    rb"^(from|to|date|subject|message-id|received|return-path|delivered-to|mime-version):",
    re.MULTILINE | re.IGNORECASE,
)
_IN_FULL = re.compile(rb"From [^\n]{0,300} \d\d:\d\d:\d\d [^\n]{0,10}\d{4}\r?\n")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_LOOKED_AT = 64_000  # bytes of headers, of which signatures and routes can fill thousands
_PADDING = b"\xef\xbb\xbf \t\r\n"


def is_message(data: bytes, start: int = 0) -> bool:
    """Whether two of the usual headers come before a blank line, or one after a full separator."""
    blank = _BLANK_LINE.search(data, start, start + _LOOKED_AT)
    names = _USUAL_HEADER.findall(data, start, blank.start() if blank else start + _LOOKED_AT)
    return len({name.lower() for name in names}) >= (1 if _IN_FULL.match(data, start) else 2)


def is_lone_message(data: bytes) -> bool:
    """As in an .eml file, a Maildir or Sympa's archive."""
    return bool(_HEADER.match(data)) and is_message(data)


def starts(data: bytes, searched: int = 0) -> list[int]:
    """Where each message of an mbox starts."""
    found = _SEPARATOR.finditer(data, searched)
    return [each.start() for each in found if is_message(data, each.start())]


def messages(file: File, advance: Callable[[int], object]) -> Iterator[tuple[int, bytes]]:
    """Each message with the line on which it starts. The first may be any text before them."""
    chunks: Iterable[bytes] = file.chunks()
    if file.head.startswith((b"\xff\xfe", b"\xfe\xff")):
        chunks = [decode(file.name, file.read(), None).encode()]
    held, line = b"", 1
    for chunk in chain(chunks, [b""]):
        searched = max(len(held) - _LOOKED_AT, 0)
        held += chunk
        begin = 0
        for end in [*starts(held, searched), *([] if chunk else [len(held)])]:
            if message := held[begin:end].lstrip(_PADDING):
                yield line, message
            line, begin = line + held.count(b"\n", begin, end), end
        held = held[begin:]
        if len(held) > limits.MESSAGE:
            raise InputError(
                f"{file.name}, line {line}: a message is over the limit of"
                f" {limits.MESSAGE // limits.MEGABYTE} MB."
            )
        advance(len(chunk))
