"""The one map between people's ids, which are text, and their numbers, which index arrays."""

from bisect import bisect_left
from functools import cached_property

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Ints
from trustprop.base.errors import InputError, not_found, quoted
from trustprop.model.addresses import first_address
from trustprop.model.marks import mark

# A binary search for one id, and starting a join, each cost as much as joining this many rows.
_SEARCH_COST, _JOIN_COST = 1_000, 20_000
_MOST_SUGGESTED = 20_000  # names to compare with a misspelt one, which takes a second


class People:
    """A table of `person` and `name`, usually sorted by id. A person's number is their row."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.table = table

    def __len__(self) -> int:
        return self.table.height

    def numbers(self, ids: pl.Series) -> Ints:
        """The number of each id, or NOBODY."""
        if len(ids) * _SEARCH_COST < _JOIN_COST + len(self) and self._is_sorted:
            return np.array([self._number(each) for each in ids.to_list()], np.int32)
        numbered = self.table.select("person").with_row_index("number")
        found = ids.to_frame("person").join(numbered, "person", "left", maintain_order="left")
        return found["number"].cast(pl.Int32).fill_null(NOBODY).to_numpy()

    def _number(self, person: str | None) -> int:
        known = self.table["person"]
        row = len(self) if person is None else bisect_left(known, person)
        return row if row < len(self) and known[row] == person else NOBODY

    @cached_property
    def _is_sorted(self) -> bool:
        return self.table["person"].is_sorted()

    def at(self, numbers: Ints) -> pl.DataFrame:
        """The `person` and `name` of each number; null for NOBODY."""
        rows = pl.Series(numbers, dtype=pl.Int64)
        rows = rows.replace(NOBODY, None) if rows.min() == NOBODY else rows
        return pl.DataFrame([column.gather(rows) for column in self.table])

    def find(self, text: str, suggests: bool = True) -> int:
        """The number of the person with this id, or of the only one with this name."""
        text = text.strip()
        if (number := self.numbers(pl.Series([text]))[0]) != NOBODY:
            return int(number)
        person, name = pl.col("person"), pl.col("name")
        for matches in (
            name == text,
            name.str.to_lowercase() == text.lower(),
            person == text.removeprefix("'"),  # as escaped in our own CSV
            name.str.to_lowercase() == text.removeprefix("@").lower(),
            person == mark(first_address(text) or text),
        ):
            found = self.table.with_row_index("number").filter(matches)
            if found.height == 1:
                return found["number"].item()
            if found.height:
                ids = ", ".join(found["person"].head(10))
                raise InputError(
                    f"{found.height} people are called {quoted(text)}. Use an id: {ids}."
                )
        known = pl.concat([self.table["name"], self.table["person"]])
        if not suggests:
            known = known.clear()
        if len(known) > _MOST_SUGGESTED:
            alike = known.str.to_lowercase().str.starts_with(text[:2].lower())
            known = known.filter(alike).head(_MOST_SUGGESTED)
        raise not_found("person", text, known)
