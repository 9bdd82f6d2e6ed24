"""A mailing list's archive: an mbox file, a month of Mailman's text, or a file for each message."""

import email
import html
import re
from collections import defaultdict
from contextlib import nullcontext
from datetime import timedelta
from email.errors import MessageError
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.model.addresses import without_addresses
from trustprop.model.marks import mark
from trustprop.model.records import SCHEMAS, TEXTS
from trustprop.sources.collector import Collector, post_text
from trustprop.sources.files.opening import File
from trustprop.sources.mail.messages import Headers, is_lone_message, is_message, messages, starts
from trustprop.sources.mail.own_words import own_words
from trustprop.sources.mail.senders import Sender, mailbox, sender
from trustprop.sources.reader import Reader
from trustprop.sources.tables.table import Hints

MAIL = "mail"
"""The one origin of all mail, since message ids are globally unique."""

_COLUMNS = {
    **{name: SCHEMAS["accounts"][name] for name in Sender._fields},
    **{name: SCHEMAS["posts"][name] for name in ("id", "thread", "references", "created", "site")},
    **dict.fromkeys(("title", "body", "text", "tag"), pl.String),
    **dict.fromkeys(("quotes", "is_text_archive"), pl.Boolean),
}
_BRACKETED_LINK = re.compile(r"<(?: |https?://[^\s<>]+)>")  # a space is where an address was
_SOON = timedelta(days=3)  # a weekend; after it, the same subject is more likely a new question
_SAYS_NOTHING = r"^\W*(help|question|hi|hello|no subject)?\W*$"

_LIST_ID = re.compile(r"(?:<|^)([\w.-]+?)(?:\.lists?|\.mail)?(?:\.[\w-]+){1,2}>?$")
# A list's address, as HyperKitty names its files, and Sympa and Google Takeout their folders.
_NAMED_BY_ADDRESS = re.compile(r"([\w.+-]+)@([\w.-]+?)(?:-\d{4}-.*)?(?:\.(?:mbox|txt|gz|zip))*")
_NAMES_NO_LIST = re.compile(r"\d{4}|(mbox|archive|topics)$")
_NAMES_NO_LIST_AS_FOLDER = re.compile(r"\d+(-\d+)?$|(cur|new|tmp|arctxt)$")
_TAGGED = 0.9  # a [tag] in more than this share of the subjects is the list's name


class Mail(Reader):
    def __init__(self, given: Path, hints: Hints, into: Collector) -> None:
        super().__init__(given, hints, into)
        self._lone: dict[str, list[dict[str, Any]]] = defaultdict(list)

    @staticmethod
    def recognises(file: File) -> bool:
        first = next(iter(starts(file.start)), None) if b"From " in file.start else None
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
            self._lone[_name_from_path(file, is_lone=True)] += rows
        else:
            self._add(rows, _name_from_path(file, is_lone=False))

    def finish(self) -> None:
        for name, rows in self._lone.items():
            self._add(rows, name)

    def _add(self, rows: list[dict[str, Any]], name: str) -> None:
        """Add messages. Their list is named by List-Id, or else the usual [tag], or else `name`."""
        posts = pl.DataFrame(rows, _COLUMNS)
        site = pl.col("site").fill_null(_usual_tag(posts["tag"]) or name)
        posts = _with_unmarked_replies(posts.with_columns(site, origin=pl.lit(MAIL)))
        own_text = pl.when(pl.col("references").is_null()).then(post_text()).otherwise("body")
        self.into.add_posts(posts, own_text)
        self.into.add("accounts", posts.select(Sender._fields).drop_nulls("account").unique())


def _row(data: bytes) -> dict[str, Any]:
    message = email.message_from_bytes(data)
    headers = Headers(message)
    given, (subject, prefixes) = mailbox(headers["From"]), headers.subject()
    at = given.address.at if given.address else None
    body, quotes = own_words(message, at)
    ids, references = headers.message_ids("Message-ID"), headers.references()
    return {
        **sender(headers, given)._asdict(),
        "id": ids[0] if ids else mark(repr(data.strip().splitlines())),
        "thread": headers["X-GM-THRID"] or None,
        "references": references if references or "reply" in prefixes else None,
        "created": headers.sent(),
        "site": _listed_name(headers["List-Id"]),
        "title": " ".join(without_addresses(subject, at).split()) or None,
        # The collector reads `body` and `text` as HTML, in which `x <- 1` would open a tag.
        "body": body.replace("<", " "),
        "text": html.escape(_BRACKETED_LINK.sub(" ", body), quote=False),
        "tag": prefixes.get("tag"),
        "quotes": quotes and "forward" not in prefixes,
        "is_text_archive": at is not None,
    }


def _with_unmarked_replies(rows: pl.DataFrame) -> pl.DataFrame:
    """Mark replies that have neither references nor "Re:" with an empty list of `references`.

    Mailman's text archives drop "Re:", so there a message is a reply if it quotes someone, or
    comes soon after someone else's message with the same subject.
    """
    subject, created = pl.col("title").str.to_lowercase(), pl.col("created")
    same = ("site", subject)
    follows = subject.is_not_null() & (created > created.min().over(same))
    follows_soon = (created.diff().over(same) <= _SOON) & ~subject.str.contains(_SAYS_NOTHING)
    follows_other = pl.col("account") != pl.col("account").shift().over(same)
    is_reply = pl.any_horizontal(
        pl.col("thread").is_not_null() & (created > created.min().over("thread")),
        pl.col("quotes") & (follows | pl.col("is_text_archive")),
        pl.col("is_text_archive") & follows_soon & follows_other,
    )
    unmarked = pl.when(is_reply).then(pl.lit([], TEXTS))
    return rows.sort("created", "id").with_columns(pl.col("references").fill_null(unmarked))


def _listed_name(list_id: str) -> str | None:
    found = _LIST_ID.search(list_id)
    return found[1] if found else None


def _name_from_path(file: File, is_lone: bool) -> str:
    """The list's name: the file's, or its folder's if the file holds a month or one message."""
    *folders, name = re.split(r"[\\/]", file.name)
    if is_lone:
        telling = (each for each in reversed(folders) if not _NAMES_NO_LIST_AS_FOLDER.match(each))
        name = next(telling, file.container)
    elif not _NAMED_BY_ADDRESS.fullmatch(name):
        name = file.container if _NAMES_NO_LIST.match(file.stem) else file.stem
    if address := _NAMED_BY_ADDRESS.fullmatch(name):
        name = _listed_name(f"{address[1]}.{address[2]}") or ""
    return " ".join(without_addresses(name).split()) or "list"


def _usual_tag(tags: pl.Series) -> str | None:
    for tag, count in tags.drop_nulls().value_counts().rows():
        if count > _TAGGED * len(tags) and not re.match(r"(?i)patch|rfc", tag):
            return " ".join(without_addresses(tag).split()) or None
    return None
