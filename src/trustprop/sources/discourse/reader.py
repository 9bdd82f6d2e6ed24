"""A Discourse forum's JSON: a file for each topic, page or post, and `site.json`."""

import re
from collections import defaultdict
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import counted, listed, warn
from trustprop.model.addresses import without_addresses
from trustprop.model.marks import name_marks
from trustprop.model.platform import UNPROVEN
from trustprop.model.records import ANSWER, DELETED, HIDDEN, QUESTION, TEXTS
from trustprop.sources.collector import Collector
from trustprop.sources.discourse import DISCOURSE
from trustprop.sources.discourse.documents import Contents
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import File
from trustprop.sources.reader import Reader, faults_reported
from trustprop.sources.tables import dates
from trustprop.sources.tables.table import LINE, Hints, Table
from trustprop.sources.tables.typed_formats import json_documents

_KEYS = (
    rb'"(post_stream|cooked|latest_posts|topic_list|category_list|categories|default_archetype'
    rb'|error_type|archetype|actions_summary)"\s*:'
)
_RATE_LIMITED = rb"Slow down, |Too many requests|[^\0]{0,200}Error code: \w+_limit"
_POSTS: dict[str, Any] = {
    **dict.fromkeys(("id", "parent", "user", "handle", "full_name", "body", "removed"), pl.String),
    **dict.fromkeys(("created", "edited", "seen", "role"), pl.String),
    "topic": pl.Int64,
    "number": pl.Int64,
    "score": pl.Float64,
    "accepted": pl.Boolean,
}
_STREAMS: dict[str, Any] = {
    "topic": pl.Int64,
    "posts": TEXTS,
    "seen": pl.String,
    "is_whole": pl.Boolean,
}
_TOPICS: dict[str, Any] = {
    **dict.fromkeys(("title", "site", "why_private", "seen", "closed"), pl.String),
    "topic": pl.Int64,
    "tags": TEXTS,
    "moved_to": TEXTS,
}


class Discourse(Reader):
    """Reads all files before adding posts, since a post's topic decides whether it is public."""

    spans_folders = True

    def __init__(self, given: Path, hints: Hints, into: Collector) -> None:
        super().__init__(given, hints, into)
        self._files: list[tuple[str, Contents]] = []

    @staticmethod
    def recognises(file: File) -> bool:
        if re.match(_RATE_LIMITED, file.start):
            return True
        return file.start.startswith((b"{", b"[")) and re.search(_KEYS, file.start) is not None

    def read(self, file: File) -> None:
        if not file.start.startswith((b"{", b"[")):
            raise InputError(
                f"{file.name} is a failed download: the forum's reply that it got too many"
                " requests. Download it again, more slowly."
            )
        documents = json_documents(file.name, decode(file.name, file.read(), self.hints.encoding))
        contents = Contents()
        with faults_reported(file.name, "Discourse's JSON"):
            for document in documents:
                contents.add(document)
        self._files.append((file.name, contents))

    def finish(self) -> None:
        for (address, place), files in sorted(self._by_forum().items()):
            folder = without_addresses(place).replace(":", " ").lower()
            origin = urlsplit(address).hostname or folder or "forum"
            prefix = f"{address}/t/" if address else None
            row = {"origin": origin, "platform": DISCOURSE, "prefix": prefix}
            self.into.add("origins", [row | {"is_public": _is_public(files)}])
            categories = (row for contents in files for row in contents.categories)
            self.into.add("categories", [row | {"origin": origin} for row in categories])
            self._add_posts(origin, files)
        failures = sum(contents.failures for _, contents in self._files)
        self.into.dropped.add("file that holds the forum's error message", failures)

    def _by_forum(self) -> dict[tuple[str, str], list[Contents]]:
        """The files of each forum, under its address or else the name of its folder.

        A folder that `fetch` wrote has its address. Elsewhere the avatars' links name the host. A
        file without any takes the host of the nearest folder above it that has one. That search
        stops at a folder with both topics and a list of categories, which is a forum of its own.
        """
        fetched = {PurePath(name).parent: c.address for name, c in self._files if c.address}
        hosts_in: dict[PurePath, set[str]] = defaultdict(set)
        for name, contents in self._files:
            for place in (PurePath(name), *PurePath(name).parents):
                hosts_in[place] |= contents.hosts
        listing = {PurePath(name).parent for name, contents in self._files if contents.categories}
        forums = listing & {
            up for name, c in self._files if c.posts for up in PurePath(name).parents
        }
        found: dict[tuple[str, str], list[Contents]] = defaultdict(list)
        for name, contents in self._files:
            if address := next(filter(None, map(fetched.get, PurePath(name).parents)), None):
                found[address, ""].append(contents)
                continue
            places = (PurePath(name), *PurePath(name).parents)
            home = next((place for place in places if hosts_in[place] or place in forums), None)
            hosts = hosts_in[home] if home else set()
            if len(hosts) > 1:
                raise InputError(
                    f"{name} may belong to {' or '.join(sorted(hosts))}. Give each forum's files"
                    " as a source of their own."
                )
            folder = Path(home or self.given).absolute().name
            found[(f"https://{min(hosts)}", "") if hosts else ("", folder)].append(contents)
        return found

    def _add_posts(self, origin: str, files: list[Contents]) -> None:
        posts = pl.DataFrame([row for contents in files for row in contents.posts], _POSTS)
        topics = _latest_topics(files)
        posts = posts.join(topics, "topic", maintain_order="left")
        posts = posts.with_columns(pl.col("closed").replace("", None))
        posts = self._dated(posts, "created", "edited", "seen", "closed")
        is_first, why_private = pl.col("number") == 1, pl.col("why_private").replace("", None)
        posts = posts.with_columns(
            pl.when(is_first).then(pl.col("title", "tags", "closed", "moved_to")),
            origin=pl.lit(origin),
            kind=pl.when(is_first).then(pl.lit(QUESTION)).otherwise(pl.lit(ANSWER)),
            thread="topic",
            container="topic",
            address=pl.format("{}/{}", "topic", "number"),
            account=f"{origin}:" + pl.col("user"),
            removed=pl.coalesce(why_private, "removed"),
        )
        self.into.add_posts(posts)
        streams = pl.DataFrame([row for contents in files for row in contents.streams], _STREAMS)
        whole = self._dated(streams.filter("is_whole"), "seen")
        self.into.add("containers", whole.with_columns(origin=pl.lit(origin), container="topic"))
        self._add_accounts(posts.drop_nulls("account"))
        self._report_missing(streams, posts, topics.filter(why_private.is_null()))

    def _dated(self, rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        numbered = rows.with_row_index(LINE, 1)
        table = Table(str(self.given), "posts", numbered, {}, Hints(), self.into.dropped, "post")
        return rows.with_columns(dates.times(table, name) for name in columns)

    def _add_accounts(self, posts: pl.DataFrame) -> None:
        def marks(names: pl.Series) -> pl.Series:
            return pl.Series("name_marks", name_marks(names), TEXTS)

        shown = posts.filter(pl.col("removed").fill_null(UNPROVEN) == UNPROVEN)
        accounts = shown.group_by("account", "handle", "full_name").agg(pl.max("seen"))
        self.into.add(
            "accounts", accounts.with_columns(marks(accounts["full_name"]), name="handle")
        )
        # Keep hashes of a removed post's author, so that they can be erased from others' posts.
        taken_down = posts.filter(pl.col("removed").is_in([HIDDEN, DELETED]))
        names = taken_down.unpivot(["handle", "full_name"], index="account").unique()
        self.into.add("accounts", names.select("account", marks(names["value"])))

    def _report_missing(
        self, streams: pl.DataFrame, posts: pl.DataFrame, topics: pl.DataFrame
    ) -> None:
        missing = (
            streams.select("topic", id="posts")
            .explode("id", empty_as_null=False)
            .unique()
            .join(topics, "topic", "semi")
            .join(posts, "id", "anti")
        )
        if partial := missing["topic"].unique().sort().cast(pl.String).to_list():
            warn(
                f"Pages are missing from {counted(len(partial), 'topic')} ({listed(partial)}). A"
                " forum sends 20 posts a page: save the other pages beside them."
            )
        self.into.dropped.add("post on a page that is missing", missing.height)


def _is_public(files: list[Contents]) -> bool | None:
    """Whether a visitor could read any of the posts. If not, the forum may need a login."""
    reasons = {post["removed"] for contents in files for post in contents.posts}
    return True if None in reasons else False if UNPROVEN in reasons else None


def _latest_topics(files: list[Contents]) -> pl.DataFrame:
    """Each topic's columns, from the newest file that has each. On a tie, private wins."""
    copies = pl.DataFrame([row for contents in files for row in contents.topics], _TOPICS)
    tags = pl.col("tags").list.join("|")
    copies = copies.sort("seen", "why_private", "title", "site", tags, "closed", "moved_to")
    return copies.group_by("topic").agg(pl.exclude("seen").drop_nulls().last())
