"""What a digest says. Anyone may read it, so it has only plain counts, and no reason or order
that judges a person."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

import polars as pl

from trustprop.attention.period import Period
from trustprop.attention.waiting.turns import Turns
from trustprop.base.arrays import NOBODY
from trustprop.base.notes import counted, joined
from trustprop.model.dataset import IS_WRITTEN
from trustprop.ranking.network import Network

_NOUNS = {"issue": "issue", "change": "change", "question": "question", "chat": "question"}


class Person(NamedTuple):
    number: int
    name: str


class Waiting(NamedTuple):
    """A waiting thread. `person` is who was requested, if it `is_requested`, or else who suits."""

    id: str
    kind: str
    title: str | None
    link: str | None
    since: date | None
    is_new: bool
    is_first_turn: bool
    person: Person | None
    is_requested: bool


@dataclass(frozen=True)
class Digest:
    """The period is from after `start` up to `end`.

    waiting: the new first, then those that have a person, and then the longest wait.
    older: how many more wait, and have long had no post. None if nothing could wait.
    thanks: by what they did, those who did most first. That only decides who is named at all.
    """

    name: str
    start: datetime
    end: datetime
    news: str
    waiting: list[Waiting]
    thanks: dict[str, list[Person]]
    older: int | None = None

    @property
    def is_empty(self) -> bool:
        return self.start >= self.end and not self.waiting


def waiting_threads(
    network: Network, items: pl.DataFrame, routed: pl.DataFrame | None, period: Period
) -> list[Waiting]:
    """`items` are rows of `Turns.waiting`, and `routed` is `route`'s list of the same."""
    dataset, records = network.dataset, items["record"]
    rows = items.select(
        *(dataset.recorded(name, records) for name in ("id", "title")),
        dataset.links(records),
        "kind",
        "since",
        period.has("since").alias("is_new"),
        pl.col("reviewer").is_null(),
    ).sort("since", "id", "link", nulls_last=True)
    chosen = {}
    for row in () if routed is None else routed.drop_nulls("person").rows(named=True):
        person = Person(dataset.people.find(row["person"]), row["name"])
        is_requested = f", {row['name']}, " in f", {row['requested']}, "
        chosen[row["question"], row["question_link"], row["title"]] = person, is_requested
    found = [
        Waiting(
            id_,
            kind,
            title,
            link,
            since and since.date(),
            is_new,
            is_first,
            *chosen.get((id_, link, title), (None, False)),
        )
        for id_, title, link, kind, since, is_new, is_first in rows.rows()
    ]
    return sorted(found, key=lambda each: (not each.is_new, each.person is None))


def news(network: Network, turns: Turns, period: Period) -> str:
    """What has happened in the period, in a few sentences."""
    posts, is_new = network.dataset.posts, period.has()
    sentences = []
    if (opened := turns.with_first_answers().filter(is_new)).height:
        nouns = opened["kind"].replace_strict(_NOUNS).value_counts().sort("kind").rows()
        answered = f"{opened['answered'].count():,} of them" if opened.height > 1 else "it"
        how = "a reply or a merge" if opened["is_change"].any() else "a reply"
        sentences.append(f"New: {joined([counted(count, noun) for noun, count in nouns])}.")
        if opened["answered"].count():
            sentences.append(f"{answered.capitalize()} got {how}.")
    if merged := posts.filter(is_new, "is_contribution", ~pl.col("is_claimed")).height:
        sentences.append(f"Merged: {counted(merged, 'change')}.")
    written = posts.filter(IS_WRITTEN, pl.col("author") != NOBODY)
    if arrived := written.filter(is_new.all().over("author"))["author"].n_unique():
        sentences.append(f"First posts came from {counted(arrived, 'newcomer')}.")
    quiet = "No thread is new." if posts.select(is_new.any()).item() else "Nothing is new."
    return " ".join(sentences) or quiet


def thanks(network: Network, turns: Turns, period: Period) -> dict[str, list[Person]]:
    """Whom to thank, by what for."""
    dataset, is_new = network.dataset, period.has()
    merged = dataset.answers.filter("is_contribution")
    is_first = is_new.all().over("author")
    work = {
        "a first merged change": merged.filter(is_new, is_first),
        "merged changes": merged.filter(is_new, ~is_first),
        "replies and reviews" if merged.height else "replies": turns.replies.filter(
            is_new, "is_response", pl.col("author") != NOBODY
        ),
    }

    def people(rows: pl.DataFrame) -> list[Person]:
        counts = rows.group_by("author").agg(pl.n_unique("thread"))
        numbers = counts.sort("thread", "author", descending=[True, False])["author"]
        return [*map(Person, numbers, dataset.persons["name"].gather(numbers))]

    return {what: people(rows) for what, rows in work.items() if rows.height}
