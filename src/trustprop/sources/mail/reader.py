"""A mailing list's archive: an mbox file, a month of Mailman's text, or a file for each message."""

import email
import re
from collections import defaultdict
from contextlib import nullcontext
from email.errors import MessageError
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.model.addresses import stand_in, without_addresses
from trustprop.model.records import MAIL, SCHEMAS
from trustprop.sources.collector import Collector, post_text
from trustprop.sources.files.opening import File
from trustprop.sources.mail.headers import Headers
from trustprop.sources.mail.lists import listed_name, name_from_path, usual_tag
from trustprop.sources.mail.mailboxes import mailbox
from trustprop.sources.mail.own_words import own_words
from trustprop.sources.mail.replies import with_unmarked_replies
from trustprop.sources.mail.senders import Sender, sender
from trustprop.sources.mail.splitting import is_lone_message, is_message, messages, starts
from trustprop.sources.reader import Reader
from trustprop.sources.tables.table import Hints

_BATCH = 5_000  # messages to tokenise at once
_COLUMNS = {
    **{name: SCHEMAS["accounts"][name] for name in Sender._fields},
    **{name: SCHEMAS["posts"][name] for name in ("id", "thread", "references", "created", "site")},
    **dict.fromkeys(("title", "body", "tag"), pl.String),
    **dict.fromkeys(("quotes", "is_text_archive"), pl.Boolean),
}


class Mail(Reader):
    def __init__(self, given: Path, hints: Hints, into: Collector) -> None:
        super().__init__(given, hints, into)
        self._lone: dict[str, list[dict[str, Any]]] = defaultdict(list)

    @staticmethod
    def recognises(file: File) -> bool:
        first = next(iter(starts(file.start)), None)
        ending = re.search(r"\.(mbox|mbx|eml|txt)(\.(gz|bz2|xz))?$", file.name.lower())
        if ending and (ending[1] != "txt" or first is not None):
            return True
        return first == 0 or is_lone_message(file.start)

    def read(self, file: File) -> None:
        is_lone = is_lone_message(file.start)
        rows = []
        progress = (
            nullcontext(lambda _: None) if is_lone else step(f"Reading {file.stem}", file.size)
        )
        with progress as advance:
            for line, data in messages(file, advance):
                if not is_message(data):
                    self.into.dropped.add("text before a mailbox's first message")
                    continue
                try:
                    rows.append(_row(data))
                except (MessageError, RecursionError, ValueError, LookupError):
                    raise InputError(
                        f"{file.name}, line {line}: the message is damaged or nested too deeply."
                    ) from None
        if not rows and file.start:
            raise InputError(
                f"{file.name} holds no mail. A message starts with headers such as From and Date."
            )
        if is_lone and len(rows) == 1:
            self._lone[name_from_path(file, is_lone_message=True)] += rows
        else:
            self._add(rows, name_from_path(file, is_lone_message=False))

    def finish(self) -> None:
        for name, rows in self._lone.items():
            self._add(rows, name)

    def _add(self, rows: list[dict[str, Any]], name: str) -> None:
        """The list is named by List-Id, or else by the subjects' usual [tag], or else `name`."""
        posts = pl.DataFrame(rows, _COLUMNS)
        site = pl.col("site").fill_null(usual_tag(posts["tag"]) or name)
        posts = with_unmarked_replies(posts.with_columns(site, origin=pl.lit(MAIL)))
        own_text = pl.when(pl.col("references").is_null()).then(post_text()).otherwise("body")
        for batch in posts.iter_slices(_BATCH):
            self.into.add_posts(batch, own_text)
        self.into.add("accounts", posts.select(Sender._fields).drop_nulls("account").unique())


def _row(data: bytes) -> dict[str, Any]:
    message = email.message_from_bytes(data)
    headers = Headers(message)
    given, subject = mailbox(headers["From"]), headers.subject()
    at = given.address.at if given.address else None
    body, quotes = own_words(message, at)
    ids, references = headers.message_ids("Message-ID"), headers.references()
    return {
        **sender(headers, given)._asdict(),
        "id": ids[0] if ids else stand_in(repr(data.strip().splitlines())),
        "thread": headers["X-GM-THRID"] or None,
        "references": references if references or subject.is_reply else None,
        "created": headers.sent(),
        "site": listed_name(headers["List-Id"]),
        "title": " ".join(without_addresses(subject.text, at).split()) or None,
        "body": body,
        "tag": subject.tag,
        "quotes": quotes and not subject.is_forward,
        "is_text_archive": at is not None,
    }
