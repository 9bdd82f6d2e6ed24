"""Files of GitHub's objects: backups, what `fetch` saves, and the output of `gh`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import counted, listed, note, warn
from trustprop.model.platform import GIVEN_ON_PURPOSE, place_mark
from trustprop.model.records import OPENED_BY_BOT, TIME
from trustprop.sources.collector import Collector
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import File
from trustprop.sources.github import GITHUB
from trustprop.sources.github.ids import Fields, Page
from trustprop.sources.github.migration import FILE_NAME, Migration
from trustprop.sources.github.posts import Posts
from trustprop.sources.github.threads import Outline, Thread
from trustprop.sources.github.users import account_keys, account_rows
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
        self._threads: list[Outline] = []
        self._posts = Posts()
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
                thread = Thread(page, fields)
                self._threads.append(thread.outline())
                self._posts.add(thread.posts)
            else:
                self.into.dropped.add("GitHub object that is no thread or reply")

    def finish(self) -> None:
        for name, migration in self._migrations.items():
            with faults_reported(name, _LAYOUT):
                self._add(name, migration.threads())
        threads = self._wanted()
        _warn_of_missing_comments(threads)
        if cut := sorted({each.page.number for each in threads if each.is_cut_short}, key=int):
            warn(
                f"gh stops at 100 comments, reviews or files, so {counted(len(cut), 'thread')} may"
                f" lack some ({listed(cut)}). `fetch` gets them all."
            )
        self.into.add("origins", _origins(threads))
        self.into.add("containers", [row for each in threads for row in each.containers])
        acts = [row for each in threads for row in each.acts]
        appearances = [one for each in threads for one in each.appearances]
        active = {one.user for one in appearances if not one.is_assigned}
        if named := {user.login for user in active if user.is_bot and not user.is_app}:
            note(f"Taken for bots by their names, and left out: {listed(sorted(named))}.")
        accounts = account_keys({one.user for one in appearances})
        self.into.add("accounts", account_rows(appearances, accounts))
        self.into.add("posts", self._posts.finished(threads, accounts))
        self.into.add("acts", [row | {"giver": accounts[row["user"]]} for row in acts])
        self.into.dropped.add(OPENED_BY_BOT, sum(each.is_opened_by_bot for each in threads))

    def _wanted(self) -> list[Outline]:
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
        posts = (each.post_count for each in self._threads if each.page.origin in left_out)
        self.into.dropped.add("post in a private repository", sum(posts))
        return [each for each in self._threads if each.page.origin not in left_out]

    def _admit(self, repositories: pl.DataFrame) -> None:
        """List these repositories as readable, which restores any that a store had withdrawn."""
        self.into.add("categories", repositories.with_columns(site="origin", is_restricted=False))


def _origins(threads: list[Outline]) -> list[Fields]:
    said: dict[tuple[str, str], set[bool]] = {}
    for each in threads:
        is_public = set() if each.is_private is None else {not each.is_private}
        said.setdefault((each.page.origin, each.page.prefix), set()).update(is_public)
    return [
        {"origin": origin, "platform": GITHUB, "prefix": prefix}
        | {"is_public": min(said[origin, prefix], default=None)}
        for origin, prefix in sorted(said)
    ]


def _is_of_migration(file: File) -> bool:
    return bool(FILE_NAME.fullmatch(file.stem) and re.match(_OF_MIGRATION, file.start))


def _warn_of_missing_comments(threads: list[Outline]) -> None:
    replied = {each.page.link for each in threads if each.has_comments}
    lacking = [each for each in threads if each.lacks_comments and each.page.link not in replied]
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
