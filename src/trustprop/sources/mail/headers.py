"""A message's headers as text, and what they say of its time and its place in a thread."""

import re
from datetime import UTC, datetime
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from trustprop.model.addresses import stand_in
from trustprop.sources.files.decoding import leniently

_LONGEST = 10_000  # characters of a header; enough for a hundred references
_MOST_REFERENCES = 20  # the nearest ancestors, of which an archive is sure to have one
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


class Subject(NamedTuple):
    text: str
    tag: str | None
    is_reply: bool
    is_forward: bool


class Headers:
    """`email`'s modern policy would rewrite a masked address, so the raw values are used."""

    def __init__(self, message: Message) -> None:
        self._raw = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
        self._separator = message.get_unixfrom() or ""

    def __getitem__(self, name: str) -> str:
        return decoded(self.encoded(name))

    def encoded(self, name: str) -> str:
        """On one line, with its encoded words as they are, so that their commas divide nothing."""
        text = self._raw.get(name.lower(), "")
        if not text.isascii():
            text = leniently(text.encode("ascii", "surrogateescape"), None)
        return " ".join(text.split())[:_LONGEST]

    def subject(self) -> Subject:
        text, prefixes = self["Subject"], []
        while prefix := _PREFIX.match(text):
            prefixes.append(prefix)
            text = text[prefix.end() :]
        tag = next((prefix["tag"] for prefix in prefixes if prefix["tag"]), None)
        kinds = {prefix.lastgroup for prefix in prefixes}
        return Subject(text, tag, "reply" in kinds, "forward" in kinds)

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
        """These look like addresses, and often hold one."""
        text = self[name]
        return [
            stand_in(found.replace(" at ", "@").replace(" ", ""))
            for found in re.findall(r"<([^<>]+)>", text) or text.split()[:1]
        ]


def decoded(text: str) -> str:
    return " ".join(_ENCODED_WORDS.sub(_decoded_words, text).split())


def _decoded_words(words: re.Match[str]) -> str:
    try:
        parts = decode_header(words[0])
    except MessageError:  # badly encoded, so it stands as it was written
        return words[0]
    return "".join(
        part if isinstance(part, str) else leniently(part, charset) for part, charset in parts
    )
