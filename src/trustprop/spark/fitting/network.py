"""The ratings as columns on disk, from which a task takes the rows that it needs."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, days_of
from trustprop.model.dataset import Cleaned, Dataset
from trustprop.prediction.ratings import Ratings
from trustprop.prediction.scale import Scale
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.workspace import Workspace

_COLUMNS = {"rater": np.int32, "ratee": np.int32, "given": np.float64, "day": np.float64}


@dataclass(frozen=True)
class Measured(Ratings):
    """Some or all of a network's ratings, with what was measured on all of them."""

    scale: Scale = field(kw_only=True)
    is_dated: bool = field(kw_only=True)


@dataclass(frozen=True)
class OnDisk:
    """The ratings as memory-mapped columns. `edges` are the bounds of slices that fit in a task."""

    space: Workspace
    edges: tuple[int, ...]

    @classmethod
    def laid_out(cls, cleaned: OnCluster, size: int) -> Self:
        """Write the columns, with one column of one shard in memory at a time."""
        space, dataset = cleaned.whole.space, cleaned.dataset()
        for name, kind in _COLUMNS.items():
            pieces = (
                _column(space.scan("ratings", [shard]), name) for shard in cleaned.whole.shards
            )
            space.join_arrays("network", name, pieces, kind)
        # A single rating is enough to get the people and their attributes.
        one = {"ratings": dataset.cleaned.tables["ratings"].drop_nulls("rating").head(1)}
        people = Ratings.of(
            Dataset(dataset.records, Cleaned({**dataset.cleaned.tables, **one}, {}, {}))
        )
        whole = replace(people, **_mapped(space))
        facts = {name: getattr(whole, name) for name in ("size", "attributes", "scale", "is_dated")}
        space.keep("network", "facts", facts)
        return cls(space, (*range(0, len(whole), size), len(whole)))

    def whole(self) -> Measured:
        """All the ratings, memory-mapped, so that nothing is read until it is used."""
        return Measured(**_mapped(self.space), **self.space.fetch("network", "facts"))

    def slices(self) -> Iterator[Measured]:
        """Yield each slice, memory-mapped anew so that its memory is freed after use."""
        facts = self.space.fetch("network", "facts")
        for start, end in pairwise(self.edges):
            columns = {name: each[start:end] for name, each in _mapped(self.space).items()}
            yield Measured(**columns, **facts)

    def touching(self, is_chosen: Flags) -> tuple[Ratings, Flags]:
        """The ratings that these people gave or got, and their mask over all the ratings."""
        wanted, found = [], []
        for some in self.slices():
            wanted.append(is_chosen[some.rater] | is_chosen[some.ratee])
            found.append(some[wanted[-1]])
        columns = [np.concatenate([getattr(some, name) for some in found]) for name in _COLUMNS]
        rater, ratee, given, day = columns
        ratings = Ratings(rater, ratee, given, day, found[0].size, found[0].attributes)
        return ratings, np.concatenate(wanted)


def _column(rows: pl.LazyFrame, name: str) -> np.ndarray:
    values = rows.select({"given": "rating", "day": "time"}.get(name, name)).collect().to_series()
    return days_of(values) if name == "day" else values.to_numpy()


def _mapped(space: Workspace) -> dict[str, Any]:
    return {name: space.mapped("network", name) for name in _COLUMNS}
