"""Where the rows lie while they are cleaned: in one part in memory, or in many on a cluster."""

from collections.abc import Callable
from typing import Literal, Protocol, TypeVar

import polars as pl

from trustprop.base.progress import step
from trustprop.model.records import Records

Summary = TypeVar("Summary")
Grouping = Literal["thread", "author", "record"]


class Part(Protocol):
    """Some of the posts and acts, with the votes on those posts and all of the small tables.

    Steps hand tables on to later steps by name. `first_record` is the row of its first post.
    """

    @property
    def records(self) -> Records: ...

    @property
    def first_record(self) -> int: ...

    def __getitem__(self, name: str) -> pl.DataFrame: ...

    def __setitem__(self, name: str, rows: pl.DataFrame) -> None: ...


class Layout(Protocol):
    def each(
        self,
        title: str,
        rule: Callable[[Part], Summary],
        together: tuple[str, Grouping] | None = None,
    ) -> list[Summary]:
        """Apply the rule to each part. First, the rows of one table may be brought `together`:
        those of one thread, those of one author, or each with its own record."""

    def once(self, title: str, rule: Callable[[Part], Summary]) -> Summary:
        """Apply the rule to all parts as one. The tables that it leaves are then in every part."""

    def whole(self, name: str) -> pl.LazyFrame:
        """A table, with its parts end to end."""


class InMemory(dict[str, pl.DataFrame]):
    """One part, in which all rows are together already."""

    def __init__(self, records: Records) -> None:
        self.records, self.first_record = records, 0

    def each(
        self,
        title: str,
        rule: Callable[[Part], Summary],
        together: tuple[str, Grouping] | None = None,
    ) -> list[Summary]:
        with step(title):
            summary = rule(self)
        if together:  # no later step reads it, and it is large
            del self[together[0]]
        return [summary]

    def once(self, title: str, rule: Callable[[Part], Summary]) -> Summary:
        return self.each(title, rule)[0]

    def whole(self, name: str) -> pl.LazyFrame:
        return self[name].lazy()
