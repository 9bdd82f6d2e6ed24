"""Checking a CODEOWNERS file against who does the work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.base.notes import counted, listed, note, spelt_date
from trustprop.intake.identity.accounts import identities
from trustprop.model.marks import IN_GIT, mark
from trustprop.model.paths import matching, within_folders
from trustprop.ranking.network import Network
from trustprop.ranking.pace import YEAR
from trustprop.trust.code.owners.usernames import logins
from trustprop.trust.code.people import around, team_in_data
from trustprop.trust.code.work import plain_work
from trustprop.trust.standing import path_index

_OWNER = re.compile(r"@[\w.-]+(/[\w.-]+)*|[^@\s]+@[^@\s]+\.\w+")
_SECTION = re.compile(r"\^?\[[^\]/]*\](\[\d+\])?(\s|$)")  # GitLab's
_BUSY = 5  # changes in the last year

PROBLEMS = pl.Schema(
    {"problem": str, "line": pl.Int64, "pattern": str, "owner": str, "detail": str}
)


@dataclass(frozen=True)
class _Rule:
    line: int
    pattern: str
    owners: list[str]

    def matches(self, paths: pl.Series) -> pl.Series:
        found = matching(paths, re.sub(r"(?<!\\)([\[\]])", r"\\\1", self.pattern))
        if self.pattern.endswith("/*") and "**" not in self.pattern:  # it reaches no subfolder
            found &= paths.str.count_matches("/") == self.pattern.lstrip("/").count("/")
        return found


def _rules(text: str) -> Iterator[_Rule]:
    for number, line in enumerate(text.splitlines(), 1):
        words = re.findall(r"(?:\\.|\S)+", re.sub(r"(^|\s)#.*", "", line))
        if words and not _SECTION.match(line.strip()):
            yield _Rule(number, words[0], words[1:])


def problems(network: Network, venue: int, text: str, depth: int) -> pl.DataFrame:
    """PROBLEMS: a file's stale owners and dead patterns, and the busy folders without an owner."""
    index = path_index(network)
    cells, files = index.weighed.filter(venue=venue), index.files.filter(venue=venue)["path"]
    paths, work = pl.concat([files, cells["path"]]).unique().sort(), plain_work(network)
    end = network.dataset.posts.filter(venue=venue).select(pl.max("created")).item()
    work = work.filter(venue=venue)
    lately = work.filter(pl.col("created") > end - YEAR) if end else work
    is_current = paths.is_in(files.implode()) | files.is_empty()
    judge, is_owned = _Judge(network, venue, lately), np.zeros(len(paths), bool)
    rows: list[tuple[str, int | None, str, str | None, str]] = []
    for rule in _rules(text):
        where = (rule.line, re.sub(r"\S+@\S+\.\w+$", "[address]", rule.pattern))
        try:
            is_matched = rule.matches(paths) & (rule.pattern[0] != "!")
        except ValueError:
            is_matched = is_current & False
        is_owned[is_matched.to_numpy()] = bool(rule.owners)
        if not (is_matched & is_current).any():
            why = "It matches no file" + " that a known change touches" * files.is_empty()
            why = "GitHub does not take a pattern with !" if rule.pattern[0] == "!" else why
            rows.append(("dead pattern", *where, None, f"{why}."))
            continue
        threads = cells.filter(pl.col("path").is_in(paths.filter(is_matched).implode()))["thread"]
        for owner in rule.owners:
            shown = "[address]" if "@" in owner[1:] else owner
            if not _OWNER.fullmatch(owner):
                rows.append(
                    ("invalid owner", *where, shown, "Write @user, @org/team or an address.")
                )
            elif stale := judge.why_stale(owner, threads):
                rows.append(("stale owner", *where, shown, stale))
    judge.tell_unjudged()
    unowned = cells.filter(
        pl.col("path").is_in(paths.filter(~is_owned & is_current.to_numpy()).implode()),
        pl.col("thread").is_in(lately["thread"].implode()),
        pl.col("weight") > 0.5,
    )
    for folder, count in _busy(unowned, depth).rows():
        detail = (
            f"{counted(count, 'change')} in the last year touched files here that have no owner."
        )
        rows.append(("no owner", None, f"/{folder}", None, detail))
    return pl.DataFrame(rows, PROBLEMS, orient="row")


def _busy(cells: pl.DataFrame, depth: int) -> pl.DataFrame:
    """The busy folders, each with its count of changes. One that has a busy subfolder is listed
    only for its other files."""
    cells, found = within_folders(cells), []
    for level in range(min(depth, cells["depth"].to_numpy().max(initial=0)), -1, -1):
        counts = cells.filter(depth=level).group_by("folder").agg(pl.col("thread").n_unique())
        found.append(busy := counts.filter(pl.col("thread") >= _BUSY))
        cells = cells.join(cells.join(busy, "folder", "semi"), "path", "anti")
    return pl.concat(found).sort("thread", "folder", descending=[True, False])


class _Judge:
    """Whether an owner still looks after their files. A team, whose members are unknown, passes."""

    def __init__(self, network: Network, venue: int, lately: pl.DataFrame) -> None:
        self._dataset, self._lately = network.dataset, lately
        self._posts = network.dataset.posts.filter(venue=venue)
        self._around = around(network, venue, np.arange(network.size))
        self._has_all_usernames = (
            team_in_data(network, venue) is not None
            or not self._dataset.records.clones.collect().height
        )
        accounts = identities(network.dataset.records).table
        people = network.dataset.people.numbers(accounts["person"]).tolist()
        self._people = dict(zip(accounts["account"], people, strict=True))
        self._people |= {f"@{login.lower()}": person for person, login in logins(network).items()}
        self._unjudged: set[str] = set()

    def why_stale(self, owner: str, threads: pl.Series) -> str | None:
        is_username = owner.startswith("@")
        person = self._people.get(owner.lower() if is_username else IN_GIT + mark(owner.lower()))
        if person in (None, NOBODY):
            if is_username and "/" not in owner and self._has_all_usernames:
                return "The data shows nothing by them."
            self._unjudged.add(owner if is_username else "an address")
            return None
        if person not in self._around:
            last = self._posts.filter(author=person).select(pl.max("created")).item()
            return (
                f"They were last active on {spelt_date(last)}."
                if last
                else "They are not active here."
            )
        changes = self._lately.filter(pl.col("thread").is_in(threads.implode()))
        if (count := changes["thread"].n_unique()) >= _BUSY and person not in changes["author"]:
            return f"They wrote or reviewed none of the last year's {count:,} changes there."
        return None

    def tell_unjudged(self) -> None:
        if self._unjudged:
            note(f"These owners pass unchecked: {listed(sorted(self._unjudged))}.")
