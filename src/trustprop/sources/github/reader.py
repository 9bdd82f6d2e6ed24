"""Files of GitHub's objects: backups, what `fetch` saves, and the output of `gh`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import counted, listed, note, warn
from trustprop.model.addresses import PLAIN_ADDRESS
from trustprop.model.platform import GIVEN_ON_PURPOSE, place_mark
from trustprop.model.records import ASSIGNED, CONTRIBUTION, OPENED_BY_BOT, QUESTION, TIME
from trustprop.sources.collector import READ_COLUMNS, Collector
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import File
from trustprop.sources.github import GITHUB
from trustprop.sources.github.ids import Fields, Page
from trustprop.sources.github.migration import FILE_NAME, Migration
from trustprop.sources.github.own_words import own_text, own_words
from trustprop.sources.github.threads import Thread
from trustprop.sources.github.users import User, account_keys, account_rows
from trustprop.sources.reader import Reader, faults_reported
from trustprop.sources.tables.table import Hints
from trustprop.sources.tables.typed_formats import json_documents

_SIGNS = (
    rb'"(author_association|authorAssociation|active_lock_reason)"\s*:'
    rb'|"url"\s*:\s*"[^"]*/repos/|"html_url"\s*:\s*"[^"]*/(issues|pull|discussions)/\d'
    rb'|"__typename"\s*:\s*"Discussion"|"(author|owner)"\s*:\s*\{[^{}]*"login"\s*:'
    rb'|"backend_name"\s*:\s*"GitHub"|"_links"\s*:\s*\{\s*"comments"|"documentation_url"\s*:'
)
_OF_MIGRATION = rb'\[\s*(\]|\{(?s:.*)"type"\s*:\s*"(repository|user|issue|pull_request|discussion))'
_LAYOUT = "GitHub's JSON"
_FLAT_TABLE = rb'"(author|user)"\s*:\s*["\d]'  # someone's own table, perhaps made from such objects
_NAMED_AS_LIST = r"(?i)issue|pull|discussion|label|(?<![a-z])prs?(?![a-z])"
_GH_NEEDS = ("url", "author", "createdAt")


class GitHub(Reader):
    """Each repository is an origin. A person has one account in all of them."""

    spans_folders = True

    def __init__(self, given: Path, hints: Hints, into: Collector) -> None:
        super().__init__(given, hints, into)
        self._threads: list[Thread] = []
        self._migrations: dict[str, Migration] = defaultdict(Migration)

    @staticmethod
    def recognises(file: File) -> bool:
        start = file.start
        if _is_of_migration(file):
            return True
        if not start.startswith((b"{", b"[")) or re.search(_FLAT_TABLE, start):
            return False
        if start.strip() == b"[]":  # `gh` found nothing
            return re.search(_NAMED_AS_LIST, file.stem) is not None
        return re.search(_SIGNS, start) is not None

    def read(self, file: File) -> None:
        documents = json_documents(file.name, decode(file.name, file.read(), self.hints.encoding))
        with faults_reported(file.name, _LAYOUT):
            if _is_of_migration(file):
                self._migrations[str(Path(file.name).parent)].add(documents)
            else:
                self._add(file.name, _objects(documents))

    def _add(self, name: str, objects: Iterable[Fields]) -> None:
        for fields in objects:
            _check_whole(name, fields)
            if page := Page.of(fields):
                self._threads.append(Thread(page, fields))
            else:
                self.into.dropped.add("GitHub object that is no thread or reply")

    def finish(self) -> None:
        for name, migration in self._migrations.items():
            with faults_reported(name, _LAYOUT):
                self._add(name, migration.threads())
        threads = self._wanted()
        _mark_missing_comments(threads)
        if cut := sorted({each.page.number for each in threads if each.is_cut_short}, key=int):
            warn(
                f"gh stops at 100 comments, reviews or files, so {counted(len(cut), 'thread')} may"
                f" lack some ({listed(cut)}). `fetch` gets them all."
            )
        self.into.add("origins", _origins(threads))
        posts = [row for each in threads for row in each.posts]
        acts = [row for each in threads for row in each.acts]
        self.into.add("containers", [row for each in threads for row in each.containers])
        users = {row["user"] for row in (*posts, *acts)} - {None}
        if named := {user.login for user in users if user.is_bot and not user.is_app}:
            note(f"Taken for bots by their names, and left out: {listed(sorted(named))}.")
        assigned = [
            row | {"user": user} for row in posts for key in ASSIGNED for user in row.get(key) or ()
        ]
        accounts = account_keys(users | {row["user"] for row in assigned})
        self.into.add("accounts", account_rows([*posts, *acts, *assigned], accounts))
        self._add_posts([_with_accounts(row, accounts) for row in posts])
        self.into.add("acts", [row | {"giver": accounts[row["user"]]} for row in acts])
        openers = (row["user"] for row in posts if row["kind"] == QUESTION)
        self.into.dropped.add(OPENED_BY_BOT, sum(user.is_bot for user in openers if user))

    def _wanted(self) -> list[Thread]:
        """The threads to keep. Private repositories are kept only if no public one was given."""
        columns: dict[str, Any] = {"origin": pl.String, "seen": TIME, "is_private": pl.Boolean}
        rows = [(each.page.origin, each.seen, each.is_private) for each in self._threads]
        repositories = pl.DataFrame(rows, columns, orient="row").group_by("origin").max()
        private = repositories.filter("is_private").sort("origin")
        names = listed(private["origin"].to_list())
        if private.height and private.height == repositories.height:
            warn(f"Read the private {names}. A store or report shows its titles and its people.")
            self._admit(private.with_columns(seen=GIVEN_ON_PURPOSE))
            return self._threads
        self._admit(repositories.filter(~pl.col("is_private") | (pl.len() == 1)))
        if private.is_empty():
            return self._threads
        warn(
            f"Left out the private {names}, found among other repositories. To include one, give"
            " each repository's folder as a source of its own."
        )
        marks = [place_mark(origin, origin) for origin in private["origin"]]
        self.into.add("withdrawn", private.with_columns(mark=pl.Series(marks)))
        left_out = set(private["origin"])
        posts = (len(each.posts) for each in self._threads if each.page.origin in left_out)
        self.into.dropped.add("post in a private repository", sum(posts))
        return [each for each in self._threads if each.page.origin not in left_out]

    def _admit(self, repositories: pl.DataFrame) -> None:
        """List these repositories as readable, which restores any that a store had withdrawn."""
        self.into.add("categories", repositories.with_columns(site="origin", is_restricted=False))

    def _add_posts(self, rows: list[Fields]) -> None:
        kind = pl.col("kind")
        posts = pl.DataFrame(rows, READ_COLUMNS).with_columns(
            pl.col("tags").list.filter(~pl.element().str.contains(PLAIN_ADDRESS)),
            text=own_text(pl.col("body"), kind.is_in([QUESTION, CONTRIBUTION])),
        )
        self.into.add_posts(posts.with_columns(body=own_words(pl.col("text"))))


def _origins(threads: list[Thread]) -> list[Fields]:
    said: dict[tuple[str, str], set[bool]] = {}
    for each in threads:
        is_public = set() if each.is_private is None else {not each.is_private}
        said.setdefault((each.page.origin, each.page.prefix), set()).update(is_public)
    return [
        {"origin": origin, "platform": GITHUB, "prefix": prefix}
        | {"is_public": min(said[origin, prefix], default=None)}
        for origin, prefix in sorted(said)
    ]


def _with_accounts(post: Fields, accounts: dict[User, str]) -> Fields:
    """The post with accounts in place of its users. Bots have none, and are left out."""
    lists = {key: {accounts.get(user) for user in post[key]} for key in ASSIGNED if post.get(key)}
    known = {key: sorted(filter(None, found)) for key, found in lists.items()}
    return post | known | {"account": accounts.get(post["user"])}


def _is_of_migration(file: File) -> bool:
    return bool(FILE_NAME.fullmatch(file.stem) and re.match(_OF_MIGRATION, file.start))


def _mark_missing_comments(threads: list[Thread]) -> None:
    """Flag threads whose comments were not saved, so that they do not count as unanswered."""
    replied = {each.page.link for each in threads if each.has_comments}
    lacking = [each for each in threads if each.lacks_comments and each.page.link not in replied]
    for thread in lacking:
        thread.posts[0]["lacks_replies"] = True
    if count := len({each.page.link for each in lacking}):
        warn(
            f"The comments of {counted(count, 'thread')} were not saved. Run github-backup with"
            " --issue-comments and --pull-comments, or use `fetch`."
        )


def _objects(documents: list[Any]) -> Iterator[Fields]:
    """Unwrap objects from `gh api`'s page lists, and from Perceval or github-metadata-backup."""
    for document in documents:
        for fields in document if isinstance(document, list) else [document]:
            if fields.get("type") in ("issue", "pull"):
                thread = fields[fields["type"]]
                lists = {key: fields.get(key) for key in ("events", "comments")}
                yield thread | lists | {"comment_count": thread.get("comments")}
            elif "backend_name" in fields:
                yield fields["data"]
            elif fields:
                yield fields


def _check_whole(name: str, fields: Fields) -> None:
    if {"message", "documentation_url"} <= fields.keys():
        raise InputError(f"{name} is a failed download: it holds GitHub's error message.")
    is_from_gh = fields.keys() & {"author", "createdAt", "comments"} and "node_id" not in fields
    is_from_gh = is_from_gh and not fields.keys() & {"html_url", "deleted"}
    if is_from_gh and (lacking := [key for key in _GH_NEEDS if key not in fields]):
        raise InputError(f"{name} lacks {', '.join(lacking)}. Ask gh for those fields too.")
