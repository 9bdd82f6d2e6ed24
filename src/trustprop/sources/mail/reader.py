"""A mailing list's archive: an mbox file, or a month of Mailman's text."""

import email
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.data.identity.addresses import first_address, stand_in, without_addresses
from trustprop.data.records import MAIL, SCHEMAS
from trustprop.sources import limits
from trustprop.sources.collector import Collector, post_text
from trustprop.sources.decoding import leniently
from trustprop.sources.files import File
from trustprop.sources.mail.own_words import own_words
from trustprop.sources.source import Source

# Mailman does not escape a body's "From ", so a message starts only where a header follows.
# The date in 2001 marks a patch from git.
_START = re.compile(
    rb"^From [^\n]{0,300}[A-Z][a-z]{2} +\d\d? (?!00:00:00 2001)\d\d:\d\d[^\n]{0,40}\n"
    rb"(?=[\w-]{1,80}:(?!//))",
    re.MULTILINE,
)
_PREFIX = re.compile(
    r"\s*(?:(re|aw|sv|antw)(?:\[\d+\])?\s*:|fwd?:|\[([^\[\]]{1,40})\])\s*", re.IGNORECASE
)
_MOST_REFERENCES = 20
_BATCH = 5_000
_COLUMNS = {
    name: SCHEMAS["posts"][name]
    for name in ("id", "references", "account", "created", "site", "title")
}
_COLUMNS |= {"name": pl.String, "body": pl.String}


class Mail(Source):
    @staticmethod
    def recognises(file: File) -> bool:
        return _START.match(file.start) is not None

    def read(self, file: File) -> None:
        read_mailbox(file, self.into)


def read_mailbox(file: File, into: Collector) -> None:
    """The list is named by List-Id, or else by the subjects' usual [tag], or by the file."""
    batches, rows, tags = [], [], Counter[str | None]()
    for line, data in _messages(file):
        try:
            row, tag = _row(email.message_from_bytes(data), data)
        except (MessageError, RecursionError, ValueError, LookupError):
            raise InputError(
                f"{file.name}, line {line}: the message is damaged or nested too deeply."
            ) from None
        rows.append(row)
        tags[tag] += 1
        if len(rows) == _BATCH:
            batches.append(pl.DataFrame(rows, _COLUMNS))
            rows = []
    is_monthly = re.match(r"\d{4}|(mbox|archive)$", file.stem)
    site = file.container if is_monthly else file.stem
    for tag, count in tags.items():
        if tag and count > 0.9 * tags.total() and not re.match(r"(?i)patch|rfc", tag):
            site = tag
    own_text = pl.when(pl.col("references").is_null()).then(post_text()).otherwise("body")
    for batch in [*batches, pl.DataFrame(rows, _COLUMNS)]:
        into.add_posts(
            batch.with_columns(
                pl.col("site").fill_null(_shown(site) or "list"), origin=pl.lit(MAIL)
            ),
            own_text,
        )
        into.add("accounts", batch.select("account", "name").drop_nulls().unique())


def _messages(file: File) -> Iterator[tuple[int, bytes]]:
    """Each message with the line on which it starts."""
    held, line = b"", 1
    with step(f"Reading {file.stem}", file.size) as advance:
        for chunk in file.chunks():
            searched = max(len(held) - 500, 0)
            held += chunk
            begin = 0
            for start in [found.start() for found in _START.finditer(held, searched)]:
                if message := held[begin:start]:
                    if message.strip():
                        yield line, message.lstrip(b"\xef\xbb\xbf\r\n")
                    line, begin = line + message.count(b"\n"), start
            held = held[begin:]
            if len(held) > limits.MESSAGE:
                raise InputError(
                    f"{file.name}, line {line}: a message is over the limit of"
                    f" {limits.MESSAGE // limits.MEGABYTE} MB."
                )
            advance(len(chunk))
    yield line, held.lstrip(b"\xef\xbb\xbf\r\n")


def _row(message: Message, data: bytes) -> tuple[dict[str, Any], str | None]:
    """The post, and the [tag] in its subject."""
    subject, is_reply, tag = _header(message, "Subject"), False, None
    while prefix := _PREFIX.match(subject):
        is_reply, tag, subject = (
            is_reply or bool(prefix[1]),
            tag or prefix[2],
            subject[prefix.end() :],
        )
    references = _message_ids(message, "References") + _message_ids(message, "In-Reply-To")[:1]
    list_id = re.search(
        r"(?:<|^)([\w.-]+?)(?:\.lists?|\.mail)?(?:\.[\w-]+){1,2}>?$", _header(message, "List-Id")
    )
    user, name = _sender(message)
    row = {
        "id": next(
            iter(_message_ids(message, "Message-ID")), stand_in(repr(data.strip().splitlines()))
        ),
        "references": references[:1] + references[1:][-_MOST_REFERENCES:]
        if references or is_reply
        else None,
        "account": user,
        "name": name,
        "created": _sent(message),
        "site": list_id[1] if list_id else None,
        "title": _shown(subject),
        "body": own_words(message),
    }
    return row, tag


def _sender(message: Message) -> tuple[str | None, str | None]:
    """An id for the address, and the name, from `Ada <ada@x.org>` or `ada at x.org (Ada)`."""
    sender = _header(message, "From")
    # Archives mask an address in many ways, so it is known by its place and not by its looks.
    parts = re.fullmatch(r"(?P<name>.*)<(?P<address>[^<>]*)>", sender)
    parts = parts or re.fullmatch(r"(?P<address>[^(]*?) ?(?:\((?P<name>.*)\))?", sender)
    written, name = (parts["address"], parts["name"] or "") if parts else (sender, "")
    address = (
        written.lower() if written.count("@") > 1 else first_address(written) or written.lower()
    )
    name = _shown(re.sub(r"""[<>()"\\]|^'|'(?= via )|\S*[@|]\S*""", " ", without_addresses(name)))
    if name and re.search(r"\w\.[a-z]{2,}\b", name):  # the address again, however it is masked
        name = None
    if name and " via " in name:  # the list has put its own address in place of the sender's
        name = name.partition(" via ")[0]
        others = (
            first_address(_header(message, key)) for key in ("X-Original-From", "Reply-To", "Cc")
        )
        address = next((other for other in others if other and other != address), None)
    key = address or name
    return key and stand_in(key), name


def _sent(message: Message) -> datetime | None:
    for text in (_header(message, "Date"), " ".join((message.get_unixfrom() or "").split()[-5:])):
        try:
            sent = parsedate_to_datetime(text)
            return (sent.astimezone(UTC) if sent.tzinfo else sent).replace(tzinfo=None)
        except (ValueError, OverflowError, IndexError):
            continue
    return None


def _message_ids(message: Message, header: str) -> list[str]:
    """These look like addresses, and often hold one."""
    text = _header(message, header)
    return [
        stand_in(re.sub(r" at ", "@", found).replace(" ", ""))
        for found in re.findall(r"<([^<>]+)>", text) or text.split()[:1]
    ]


def _header(message: Message, name: str) -> str:
    try:
        parts = decode_header(message.get(name, ""))
    except MessageError:  # badly encoded, so it stands as it was written
        parts = [(str(message.get(name)), None)]
    text = "".join(
        part if isinstance(part, str) else leniently(part, charset) for part, charset in parts
    )
    return " ".join(text.split())[:10_000]


def _shown(text: str) -> str | None:
    return " ".join(without_addresses(text).split()) or None
