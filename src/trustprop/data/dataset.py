"""A community as the models see it: cleaned, with people and topics numbered."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from trustprop.base.arrays import NOBODY, Ints
from trustprop.data.identity.people import People
from trustprop.data.records import Records, collected

_FEW_ROWS = 1_000


@dataclass(frozen=True)
class Dataset:
    """Tables in a fixed order. Text stays in `records`, and is loaded only when asked for.

    persons: `person`, `name`. See `People`.
    topics: `topic`, `posts`, with the busiest first. A topic's number is its row.
    posts: `record` (its row in `records.posts`), `thread` (its question's), `is_answer`,
        `author` and `asker` (numbers, or NOBODY), `created`, `score`, `accepted`, and `topics`
        (the numbers of its thread's labels).
    ratings: `rater`, `ratee` (numbers), `rating`, `time`; one row a pair, sorted by pair.
    """

    records: Records
    persons: pl.DataFrame
    topics: pl.DataFrame
    posts: pl.DataFrame
    ratings: pl.DataFrame
    dropped: Mapping[str, int]

    @cached_property
    def people(self) -> People:
        return People(self.persons)

    @cached_property
    def answers(self) -> pl.DataFrame:
        """The answers whose author is known."""
        return self.posts.filter("is_answer", pl.col("author") != NOBODY)

    def recorded(self, column: str, records: pl.Series | Ints) -> pl.Series:
        """A column of `records.posts`, at the given rows."""
        recorded, rows = self.records.posts.select(column), pl.Series(records)
        if len(rows) < _FEW_ROWS:  # these are picked out as the column streams past
            wanted = rows.cast(pl.UInt32).alias("row")
            found = recorded.with_row_index("row").filter(pl.col("row").is_in(wanted.implode()))
            joined = wanted.to_frame().join(found.collect(), "row", "left", maintain_order="left")
            return joined[column]
        values = collected(recorded).to_series()
        is_whole = len(rows) == len(values) and rows.equals(pl.int_range(len(rows), eager=True))
        return values if is_whole else values.gather(rows)
