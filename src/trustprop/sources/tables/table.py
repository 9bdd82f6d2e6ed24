"""A user's table as text, with the line that each row came from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from trustprop.base.errors import InputError, quoted
from trustprop.model.records import Dropped

LINE = "#line"

TOGETHER = "read together"
"""A key in `Facts`: one table completes another's rows, so their folder must be read whole."""


@dataclass
class Facts:
    """Facts about a whole table, shared between the pieces in which it is read.

    A whole column decides how its cells are read: one 25/12/2021 shows that the day comes first.
    So a piece notes each fact that it found and each that it missed, and is read again if another
    piece has found one that it missed.
    """

    found: set[Hashable] = field(default_factory=set)
    missed: set[Hashable] = field(default_factory=set)


@dataclass(frozen=True)
class Hints:
    """What a user has said about their files, where the files are ambiguous."""

    columns: tuple[str, ...] = ()
    date_order: str | None = None
    encoding: str | None = None
    levels: Mapping[str, float] = field(default_factory=dict)
    unknown: str | None = None
    absent: str | None = None  # what to do with posts and channels that newer files lack
    has_dump: bool = False  # the store holds a dump, of which a lone Posts.csv may be a part
    facts: Facts | None = None  # set when a file is read in pieces

    def anywhere(self, fact: Hashable, is_here: bool) -> bool:
        """Whether a fact holds in this piece of the input, or was found in another."""
        if self.facts:
            is_here = is_here or fact in self.facts.found
            (self.facts.found if is_here else self.facts.missed).add(fact)
        return is_here


@dataclass(frozen=True)
class Table:
    """Trimmed text cells under our column names, null where empty, and a LINE column.

    `headings` gives the user's own heading for each of our columns.
    """

    name: str
    kind: str
    rows: pl.DataFrame
    headings: Mapping[str, str]
    hints: Hints
    dropped: Dropped
    unit: str = "line"
    decimal_comma: bool = False
    has_header: bool = True

    def __getitem__(self, column: str) -> pl.Series:
        """A column, all null if the table lacks it."""
        if column in self.rows.columns:
            return self.rows[column]
        return pl.repeat(None, self.rows.height, dtype=pl.String, eager=True).alias(column)

    def anywhere(self, column: str, fact: str, holds: pl.Series | bool) -> bool:
        """Whether a fact holds of some cell in a column, in this piece of the table or another."""
        is_here = holds if isinstance(holds, bool) else holds.any()
        return self.hints.anywhere((self.name, column, fact), is_here)

    def keep(self, wanted: pl.Series, reason: str) -> Self:
        return replace(self, rows=self.dropped.keep(self.rows, wanted, reason))

    def with_column(self, values: pl.Series) -> Self:
        return replace(self, rows=self.rows.with_columns(values))

    def refuse(self, faulty: pl.Series, column: str, problem: str) -> None:
        """Raise for the first `faulty` row. `problem` may hold {value}."""
        if faulty.any():
            row = faulty.arg_true()[0]
            problem = problem.replace("{value}", quoted(self[column][row]))
            raise InputError(f"{self.name}, {self.unit} {self.rows[LINE][row]}: {problem}")

    def required(self, column: str) -> pl.Series:
        self.refuse(self[column].is_null(), column, f"the {column} is empty.")
        return self[column]
