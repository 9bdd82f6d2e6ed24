"""Storage for rows during cleaning: one shard in memory, or many shards on a cluster."""

from collections.abc import Callable
from typing import Literal, Protocol, TypeVar

import polars as pl

from trustprop.base.progress import step
from trustprop.model.records import Records

Summary = TypeVar("Summary")
Together = tuple[str, Literal["thread", "author", "record", "rater"]]
"""A table, and which of its rows must share a shard: those of one thread, those of one author,
each row and its own record, or those of one rater, with the shards in the raters' order."""


class Shard(Protocol):
    """Some of the posts and acts, with the votes on those posts and all of the small tables.

    A step passes tables to later steps by name. `first_record` is the row of its first post.
    """

    @property
    def records(self) -> Records: ...

    @property
    def first_record(self) -> int: ...

    def __getitem__(self, name: str) -> pl.DataFrame: ...

    def __setitem__(self, name: str, rows: pl.DataFrame) -> None: ...


class Shards(Protocol):
    def each(
        self, title: str, rule: Callable[[Shard], Summary], together: Together | None = None
    ) -> list[Summary]:
        """Apply the rule to each shard, after bringing one table's rows `together`."""

    def once(self, title: str, rule: Callable[[Shard], Summary]) -> Summary:
        """Apply the rule to all shards as one. Every shard can read the tables that it writes."""

    def scan(self, name: str) -> pl.LazyFrame:
        """A table, with its shards concatenated."""


class InMemory(dict[str, pl.DataFrame]):
    """A single shard, in which all rows are together already."""

    def __init__(self, records: Records) -> None:
        self.records, self.first_record = records, 0

    def each(
        self, title: str, rule: Callable[[Shard], Summary], together: Together | None = None
    ) -> list[Summary]:
        with step(title):
            summary = rule(self)
        if together:  # no later step reads it, and it is large
            del self[together[0]]
        return [summary]

    def once(self, title: str, rule: Callable[[Shard], Summary]) -> Summary:
        return self.each(title, rule)[0]

    def scan(self, name: str) -> pl.LazyFrame:
        return self[name].lazy()
