"""A community as the models see it: cleaned, with people and topics numbered."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Ints
from trustprop.base.fitted import Saved
from trustprop.model import acts
from trustprop.model.on_disk import ROW_GROUP
from trustprop.model.people import People
from trustprop.model.records import SCHEMAS, Records, collected

TABLES = ("persons", "topics", "venues", "posts", "ratings", "other_acts")

IS_WRITTEN = ~pl.col("is_contribution")
"""Whether a row counts as a post. A merged change does not: it only repeats its pull request."""

IS_SETTLING = pl.col("accepted") | pl.col("is_contribution")
"""Whether a post is an accepted answer or a merged change, no matter who merged it."""

IS_KNOWN_ANSWER = pl.col("is_answer") & (pl.col("author") != NOBODY)

_LARGE_COLUMNS = ("text", "words")  # of the records; they never stay in memory
_FEW_ROWS = 1_000  # fewer are cheaper to pick out of a stream than to gather from a whole column
_QUERY_ROWS = 200_000  # only fitting asks for more, and it needs the memory back


class Cleaned:
    """The result of cleaning: the TABLES of a `Dataset`, which describes them, and the counts of
    rows `dropped` and accounts `merged`, by reason."""

    NAME: ClassVar[str] = "dataset"
    VERSION: ClassVar[int] = 6

    def __init__(
        self,
        tables: Mapping[str, pl.LazyFrame],
        dropped: Mapping[str, int],
        merged: Mapping[str, int],
    ) -> None:
        self.tables = tables
        self.dropped = dict(sorted(dropped.items()))
        self.merged = dict(sorted(merged.items()))

    def save(self) -> Saved:
        return Saved(self.tables, {"dropped": self.dropped, "merged": self.merged})

    @classmethod
    def load(cls, saved: Saved) -> "Cleaned":
        return cls(saved.tables, saved.values["dropped"], saved.values["merged"])


class Dataset:
    """Tables in a fixed order, each loaded when first used. Text stays in `records`."""

    def __init__(self, records: Records, cleaned: Cleaned) -> None:
        self.records = records
        self.cleaned = cleaned
        self.dropped = cleaned.dropped
        self._columns: dict[str, pl.Series] = {}

    @cached_property
    def persons(self) -> pl.DataFrame:
        """`person`, `name`. See `People`."""
        return self._table("persons")

    @cached_property
    def people(self) -> People:
        return People(self.persons)

    @cached_property
    def topics(self) -> pl.DataFrame:
        """`topic`, `posts`, with the busiest first. A topic's number is its row."""
        return self._table("topics")

    @cached_property
    def venues(self) -> pl.DataFrame:
        """`venue` (see `venues.py`), and whether its `topics_are_channels` (see `Platform`). A
        venue's number is its row."""
        return self._table("venues")

    @cached_property
    def posts(self) -> pl.DataFrame:
        """`record` (its row in `records.posts`), `thread` (its question's), `is_answer`, `author`
        and `asker` (numbers, or NOBODY), `created`, `score`, `accepted`, `topics` (the numbers
        of its thread's labels), `length` in different words, whether the asker `thanked`, whether
        someone else `replied_to` it, whether it `is_contribution` (a merged change), whether its
        thread `is_change`, whether it `is_sign_off` (a review that the project itself recorded,
        without words), whether it `is_routine` or `is_claimed` (see the records), and its thread's
        `venue`."""
        return self._table("posts")

    @cached_property
    def answers(self) -> pl.DataFrame:
        """The answers whose author is known."""
        return self.posts.filter(IS_KNOWN_ANSWER)

    @cached_property
    def answer_count(self) -> int:
        return self.posts.select(IS_KNOWN_ANSWER.sum()).item()

    @cached_property
    def ratings(self) -> pl.DataFrame:
        """`rater`, `ratee` (numbers), `rating`, `time`; one row a pair, sorted by pair."""
        return self._table("ratings")

    @cached_property
    def acts(self) -> pl.DataFrame:
        """Every act of one person for another, ratings included. See `acts.SCHEMA`."""
        return _acts(self.answers, self._table("other_acts"), self.ratings)

    def recognition_of(self, people: Ints) -> pl.DataFrame:
        """The `acts` that these people received, other than replies."""
        chosen = pl.Series(people, dtype=pl.Int32).implode()
        answers = self.posts.drop("topics").filter("is_answer", pl.col("author").is_in(chosen))
        others = self._table("other_acts").filter(pl.col("taker").is_in(chosen))
        found = _acts(answers, others, self.ratings.filter(pl.col("ratee").is_in(chosen)))
        return found.filter(pl.col("kind") != acts.REPLY)

    @cached_property
    def acts_with_venues(self) -> pl.DataFrame:
        """`acts` with the `venue` of each act's post. An act with no post, like a rating, gets the
        venue where its taker posted most."""
        acts, posts = self.acts, self.posts.select("record", "author", "venue")
        if self.venues.height < 2:
            return acts.with_columns(venue=pl.lit(0, pl.Int32))
        counts = posts.group_by("venue", taker="author").len().sort("len", "venue")
        homes = counts.unique("taker", keep="last").select("taker", home="venue")
        acts = acts.join(posts.drop("author"), "record", "left", maintain_order="left")
        acts = acts.join(homes, "taker", "left", maintain_order="left")
        return acts.with_columns(pl.coalesce("venue", "home", 0)).drop("home")

    def openings(self, threads: pl.Series) -> pl.Series:
        """The row in `posts` of each thread's opening post. Null if it was erased or left out."""
        record = self.posts["record"]
        rows = pl.Series(np.searchsorted(record.to_numpy(), threads.to_numpy()), dtype=pl.UInt32)
        rows = rows.clip(upper_bound=max(len(record) - 1, 0))
        return pl.select(pl.when(record.gather(rows) == threads).then(rows)).to_series()

    def where(self, venue: int | None) -> str:
        """A phrase such as " on beer" for a sentence, or "" if there is only one venue."""
        name = self.venues["venue"][venue] if venue is not None and self.venues.height > 1 else ""
        return f" on {name}" if name else ""

    def has_tracker(self, posts: pl.DataFrame) -> bool:
        """Whether any of these posts opens an issue or a change."""
        openings = posts["record"].filter(~posts["is_answer"])
        return self.recorded("thread_kind", openings).is_in(["issue", "change"]).any()

    def links(self, records: pl.Series) -> pl.Series:
        """The web address of each of these posts, where it is known. A site whose questions are
        at /q/ID has its answers at /a/ID."""
        posts = pl.DataFrame([self.recorded(name, records) for name in ("origin", "id", "address")])
        posts = posts.join(self.records.origins.collect(), "origin", "left", maintain_order="left")
        prefix = pl.col("prefix")
        if (is_short := posts["address"].is_null() & posts["prefix"].str.ends_with("/q/")).any():
            is_answer = is_short & self.recorded("parent", records).is_not_null()
            prefix = pl.when(is_answer).then(prefix.str.replace("/q/$", "/a/")).otherwise(prefix)
        return posts.select(link=prefix + pl.coalesce("address", "id")).to_series()

    def _table(self, name: str) -> pl.DataFrame:
        return collected(self.cleaned.tables[name]).rechunk()

    def recorded(self, column: str, records: pl.Series | Ints) -> pl.Series:
        """A column of `records.posts`, at the given rows. One that a query reads is kept."""
        if (rows := pl.Series(records)).is_empty():
            return pl.Series(column, dtype=SCHEMAS["posts"][column])
        if (values := self._columns.get(column)) is None:
            recorded = self.records.posts.select(column)
            if column in _LARGE_COLUMNS and len(rows) < _FEW_ROWS:
                return _picked(recorded, rows)
            values = collected(recorded).to_series()
            values = values.replace("", None) if column == "title" else values
            if column not in _LARGE_COLUMNS and len(rows) < _QUERY_ROWS:
                values = self._columns[column] = values.rechunk()
        is_whole = len(rows) == len(values) and rows.equals(pl.int_range(len(rows), eager=True))
        return values if is_whole else values.gather(rows)

    def words(self) -> Iterator[pl.Series]:
        """The words of all `posts`, a row group of the records at a time."""
        recorded, record = self.records.posts.select("words"), self.posts["record"]
        for first in range(0, 1 + (record[-1] if len(record) else 0), ROW_GROUP):
            group = collected(recorded.slice(first, ROW_GROUP)).to_series()
            rows = record.filter(record.is_between(first, first + ROW_GROUP, "left")) - first
            yield group if len(rows) == len(group) else group.gather(rows)


def _acts(answers: pl.DataFrame, others: pl.DataFrame, ratings: pl.DataFrame) -> pl.DataFrame:
    others = others.sort("kind", "record", "giver", "taker")
    ratings = acts.as_acts(ratings).with_columns(record=pl.lit(None, pl.UInt32))
    return pl.concat([acts.with_recorded(answers, others), ratings.cast(acts.SCHEMA)])


def _picked(column: pl.LazyFrame, rows: pl.Series) -> pl.Series:
    """These rows, picked out as the column streams past."""
    wanted = rows.cast(pl.UInt32).alias("row")
    found = column.with_row_index("row").filter(pl.col("row").is_in(wanted.implode())).collect()
    return wanted.to_frame().join(found, "row", "left", maintain_order="left").to_series(1)
