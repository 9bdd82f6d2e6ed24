"""Sums over triads (three different people with ratings 1→2, 2→3 and 1→3), without storing any."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.base.fitted import Fitted, ModelCache
from trustprop.base.progress import step
from trustprop.base.threads import thread_pool
from trustprop.prediction.ratings import Ratings
from trustprop.prediction.scale import Scale

# Work is cut by the data alone, so that sums run in the same order on any number of threads.
_STRETCHES, _IN_RATINGS = 32, 4_000_000  # 32 stretches of work for every 4 million ratings
_SAMPLED_EACH = 1_000  # ratings sampled for each stretch, to estimate its work
_VISIT_COST, _SEARCH_COST = 20, 16  # of taking up one t12 and of one binary search, in scan steps


@dataclass(frozen=True)
class TriadSums:
    """Sums over triads, in standard units. A triad whose t13 is unknown does not count.

    raters: those with a triad, in order.
    products: raters × 5 × 5, the sums of products of (1, t12, t23, t12·t23, t13).
    cells: levels × levels × 3, the count, sum and sum of squares of t13 by level of t12 and t23.
    """

    raters: Ints
    products: Floats
    cells: Floats


@dataclass(frozen=True)
class SavedSums(Fitted):
    """sums: `rater`, and `s00` to `s44`, the upper triangle of their products."""

    NAME = "triads"
    VERSION = 1

    sums: pl.DataFrame

    @classmethod
    def of(cls, sums: TriadSums) -> Self:
        columns = {f"s{i}{j}": sums.products[:, i, j] for i in range(5) for j in range(i, 5)}
        return cls(pl.DataFrame({"rater": sums.raters.astype(np.int32), **columns}))

    def as_arrays(self) -> TriadSums:
        names = [f"s{min(i, j)}{max(i, j)}" for i in range(5) for j in range(5)]
        products = np.column_stack([self.sums[name] for name in names]).reshape(-1, 5, 5)
        return TriadSums(self.sums["rater"].to_numpy(), products, np.zeros((0, 0, 3)))


@dataclass(frozen=True)
class Walkable:
    """Ratings as the kernel takes them: in standard units, and with levels if cells are wanted."""

    starts: Ints
    ratee: Ints
    value: Floats
    known: Flags
    level: Ints

    @classmethod
    def of(cls, ratings: Ratings, with_cells: bool = False) -> Self:
        scale, value = ratings.scale, ratings.value
        level = scale.level_numbers(value[: None if with_cells else 0])
        return cls(ratings.starts, ratings.ratee, scale.standard(value), ratings.known, level)

    def stretches(self) -> list[tuple[int, int]]:
        """Ranges of t12 ratings that take about equal work. A busy rater may span several."""
        count = _STRETCHES * (1 + len(self.ratee) // _IN_RATINGS)
        sampled = np.arange(0, len(self.ratee), 1 + len(self.ratee) // (_SAMPLED_EACH * count))
        given = np.diff(self.starts)
        own = given[np.searchsorted(self.starts, sampled, "right") - 1]
        work = np.cumsum(_VISIT_COST + np.minimum(given[self.ratee[sampled]], _SEARCH_COST * own))
        cuts = sampled[np.searchsorted(work, work[-1] * np.arange(count) / count)]
        return list(pairwise([*np.unique(cuts).tolist(), len(self.ratee)]))

    def walk(self, stretch: tuple[int, int], levels: int = 0) -> TriadSums:
        """The sums over the triads whose t12 is in the stretch."""
        from trustprop.papers.propagation import _triads

        begin, end = stretch
        first, last = np.searchsorted(self.starts, [begin, end - 1], "right") - 1
        raters = first + np.flatnonzero(np.diff(self.starts[first : last + 2]) > 1)
        products, cells = np.zeros((len(raters), 5, 5)), np.zeros((levels, levels, 3))
        _triads.triad_sums(*vars(self).values(), raters, begin, end, products, cells)
        has_triad = products[:, 0, 0] > 0
        return TriadSums(raters[has_triad], products[has_triad], cells)


def triad_sums(ratings: Ratings, with_cells: bool = False) -> TriadSums:
    network, parts = Walkable.of(ratings, with_cells), []
    stretches = network.stretches()
    walk = partial(network.walk, levels=len(ratings.scale.levels) * with_cells)
    with step("Adding up triads", len(stretches)) as advance, thread_pool() as pool:
        for part in pool.map(walk, stretches):
            parts.append(part)
            advance(1)
    return added_up(parts)


def saved_sums(ratings: Ratings, cache: ModelCache) -> SavedSums:
    return cache.get(SavedSums, lambda: SavedSums.of(triad_sums(ratings)))


def added_up(parts: Sequence[TriadSums]) -> TriadSums:
    """Merge consecutive stretches' sums, with one entry for a rater who is in several."""
    raters = np.concatenate([part.raters for part in parts])
    products = np.concatenate([part.products for part in parts])
    is_first = np.diff(raters, prepend=-1) > 0
    merged = products[is_first]
    np.add.at(merged, np.cumsum(is_first)[~is_first] - 1, products[~is_first])
    return TriadSums(raters[is_first], merged, np.sum([part.cells for part in parts], axis=0))


def listed_sums(
    scale: Scale, rater: Ints, t12: Floats, t23: Floats, t13: Floats, with_cells: bool = False
) -> TriadSums:
    """As `triad_sums`, but over an explicit list of triads."""
    from trustprop.papers.propagation import _triads

    has_triad = np.bincount(rater) > 0
    products = np.zeros((np.count_nonzero(has_triad), 5, 5))
    _triads.listed_sums(
        rater, np.cumsum(has_triad) - 1, t12, t23, t13, scale.mean, scale.unit, products
    )
    cells = np.zeros((len(scale.levels) * with_cells,) * 2 + (3,))
    if with_cells:
        where = (scale.level_numbers(t12), scale.level_numbers(t23))
        np.add.at(cells, where, scale.standard(t13)[:, None] ** np.arange(3))
    return TriadSums(np.flatnonzero(has_triad), products, cells)
