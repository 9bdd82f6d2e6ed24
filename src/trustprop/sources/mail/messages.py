"""Splitting a file into messages, and reading their headers."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import chain

from trustprop.base.errors import InputError
from trustprop.model.marks import mark
from trustprop.sources.files import limits
from trustprop.sources.files.decoding import decode, leniently
from trustprop.sources.files.opening import File

# An mbox's "From " line ends in a date, or has at most a sender, and a header follows it. The fixed
# date in 2001 marks a patch from git, which is part of a message.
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
_FULL_SEPARATOR = re.compile(rb"From [^\n]{0,300} \d\d:\d\d:\d\d [^\n]{0,10}\d{4}\r?\n")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_HEADER_BYTES = 64_000  # searched for the usual headers; signatures and routes can fill thousands
_PADDING = b"\xef\xbb\xbf \t\r\n"

_LONGEST = 10_000  # characters of a header; enough for a hundred references
_MOST_REFERENCES = 20  # the nearest ancestors; an archive is likely to hold one of them
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?: ?=\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.I)
_PREFIX = re.compile(
    r"""\s*(?:
        (?P<reply>re|aw|sv|antw|antwort|odp|res|rif|ynt|отв|ответ|回复|回覆|答复|返信|회신)
        (?:\[\d+\])?\s*[:：]
      | (?P<forward>fwd?:)
      | \[(?P<tag>[^\[\]]{1,40})\]
    )\s*""",
    re.IGNORECASE | re.VERBOSE,
)


def is_message(data: bytes, start: int = 0) -> bool:
    """Whether two of the usual headers come before a blank line, or one after a full separator."""
    blank = _BLANK_LINE.search(data, start, start + _HEADER_BYTES)
    names = _USUAL_HEADER.findall(data, start, blank.start() if blank else start + _HEADER_BYTES)
    return len({name.lower() for name in names}) >= (1 if _FULL_SEPARATOR.match(data, start) else 2)


def is_lone_message(data: bytes) -> bool:
    """Whether the data is one bare message, as in an .eml file, a Maildir or Sympa's archive."""
    return bool(_HEADER.match(data)) and is_message(data)


def starts(data: bytes, searched: int = 0) -> list[int]:
    """Where each message of an mbox starts."""
    found = _SEPARATOR.finditer(data, searched)
    return [each.start() for each in found if is_message(data, each.start())]


def messages(file: File, advance: Callable[[int], object]) -> Iterator[tuple[int, bytes]]:
    """Each message with the line on which it starts. Any preamble is yielded as a message too.

    The standard `mailbox` needs a plain file on disk, and starts a message at every "From ", which
    Mailman does not escape in a body.
    """
    chunks: Iterable[bytes] = file.chunks()
    if file.head.startswith((b"\xff\xfe", b"\xfe\xff")):
        chunks = [decode(file.name, file.read(), None).encode()]
    held, line = b"", 1
    for chunk in chain(chunks, [b""]):
        searched = max(len(held) - _HEADER_BYTES, 0)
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


class Headers:
    """A message's raw headers. `email`'s modern policy would rewrite a masked address."""

    def __init__(self, message: Message) -> None:
        self._raw = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
        self._separator = message.get_unixfrom() or ""

    def __getitem__(self, name: str) -> str:
        return decoded(self.encoded(name))

    def encoded(self, name: str) -> str:
        """A header unfolded but not decoded, so that an encoded comma cannot split a list."""
        text = self._raw.get(name.lower(), "")
        if not text.isascii():
            text = leniently(text.encode("ascii", "surrogateescape"), None)
        return " ".join(text.split())[:_LONGEST]

    def subject(self) -> tuple[str, dict[str | None, str]]:
        """The subject without its prefixes, and the first `reply`, `forward` and `tag` prefix."""
        text, prefixes = self["Subject"], dict[str | None, str]()
        while prefix := _PREFIX.match(text):
            prefixes.setdefault(prefix.lastgroup, prefix[prefix.lastgroup or 0])
            text = text[prefix.end() :]
        return text, prefixes

    def sent(self) -> datetime | None:
        for text in (self["Date"], " ".join(self._separator.split()[-5:])):
            try:
                sent = parsedate_to_datetime(text)
                return (sent.astimezone(UTC) if sent.tzinfo else sent).replace(tzinfo=None)
            except (ValueError, OverflowError, IndexError):
                continue
        return None

    def references(self) -> list[str]:
        """The thread's first message, and then the nearest ancestors, with the parent last."""
        found = self.message_ids("References") + self.message_ids("In-Reply-To")[:1]
        return found[:1] + found[1:][-_MOST_REFERENCES:]

    def message_ids(self, name: str) -> list[str]:
        """The message ids in a header, hashed because they often hold the sender's address."""
        text = self[name]
        return [
            mark(found.replace(" at ", "@").replace(" ", ""))
            for found in re.findall(r"<([^<>]+)>", text) or text.split()[:1]
        ]


def decoded(text: str) -> str:
    return " ".join(_ENCODED_WORDS.sub(_decoded_words, text).split())


def _decoded_words(words: re.Match[str]) -> str:
    try:
        parts = decode_header(words[0])
    except MessageError:  # badly encoded, so keep it as written
        return words[0]
    return "".join(
        part if isinstance(part, str) else leniently(part, charset) for part, charset in parts
    )
