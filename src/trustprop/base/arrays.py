"""Array types, and conversion between Polars lists and flat arrays."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

NOBODY = -1
"""The number that stands for a missing person."""


def starts_of(lengths: Ints) -> Ints:
    """The offsets of consecutive runs of these lengths: each run's start, then the total."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def sums(groups: Ints | pl.Series, values: ArrayLike | None, count: int) -> Floats:
    """The sum of `values`, or of ones, in each group. Unlike Polars, it adds in a fixed order."""
    weights = None if values is None else np.asarray(values, float)
    return np.bincount(groups, weights, count).astype(float, copy=False)


def maxima(groups: Ints, values: Floats, count: int) -> Floats:
    """The largest of 0 and the `values` in each group, for at least `count` groups."""
    found = np.zeros(max(count, int(groups.max()) + 1) if len(groups) else count)
    np.maximum.at(found, groups, values)
    return found


def flatten(lists: pl.Series) -> tuple[Ints, Ints]:
    """A column of lists as (starts, values): list i is `values[starts[i]:starts[i + 1]]`."""
    values = lists.explode(empty_as_null=False, keep_nulls=False).to_physical()
    return starts_of(lists.list.len().fill_null(0).to_numpy()), values.to_numpy()


def as_lists(starts: Ints, values: Ints) -> pl.Series:
    """The reverse of `flatten`."""
    lengths = np.diff(starts)
    cells = pl.DataFrame({"list": np.repeat(np.arange(len(lengths)), lengths), "values": values})
    filled = cells.set_sorted("list").group_by("list", maintain_order=True).agg("values")["values"]
    empty = pl.Series([[]], dtype=filled.dtype)
    return pl.concat([empty, filled]).gather(np.cumsum(lengths > 0) * (lengths > 0))


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of `range(start, start + length)` for each start and length."""
    ends = np.cumsum(lengths, dtype=np.int64)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)


def days_of(times: pl.Series) -> Floats:
    """Days since 1970, NaN where there is no time."""
    return times.dt.epoch("us").to_numpy() / 86_400e6
