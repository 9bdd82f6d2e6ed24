"""One side of each person's record: the ratings that they gave, or those that they received."""

import numpy as np

from trustprop.base.arrays import Floats, Ints, starts_of, sums

Columns = dict[str, Floats]


class Side:
    """Ratings grouped by `owner`. All values are in standard units.

    With `only`, the statistics are valid for those people alone. `count` always covers everyone.
    """

    def __init__(self, owner: Ints, size: int, only: Ints | None = None) -> None:
        self.rows = slice(None) if only is None else np.flatnonzero(np.isin(owner, only))
        self.owner = owner[self.rows].astype(np.intp)
        self.size = size
        self.count = np.bincount(owner, minlength=size)

    def mean(self, values: Floats, weights: Floats | None = None, prior: float = 0) -> Floats:
        """Each person's mean, shrunk by `prior` values of 0; NaN where they have no weight."""
        total: Floats | Ints = self.count
        weighted = values[self.rows]
        if weights is not None:
            total = sums(self.owner, weights[self.rows], self.size)
            weighted = weighted * weights[self.rows]
        return ratio(sums(self.owner, weighted, self.size), (total + prior) * (total > 0))

    def highest(self, values: Floats) -> Floats:
        highest = np.full(self.size, -np.inf)
        np.maximum.at(highest, self.owner, values[self.rows])
        return np.where(highest > -np.inf, highest, np.nan)

    def lowest(self, values: Floats) -> Floats:
        return -self.highest(-values)

    def ordered(self, keys: Floats, values: Floats) -> "Ordered":
        starts = starts_of(np.bincount(self.owner, minlength=self.size))
        return Ordered(self.owner, starts, keys[self.rows], values[self.rows])


class Ordered:
    """Each person's `values` in order of their `keys`."""

    def __init__(self, owner: Ints, starts: Ints, keys: Floats, values: Floats) -> None:
        # A sentinel entry comes last, so that the arrays are never empty.
        keys, values = np.r_[keys, 0], np.r_[values, 0]
        places = _places(np.r_[owner, len(starts)], keys)
        order = np.argsort(places, kind="stable")
        self._starts, self._places = starts, places[order]
        self._keys, self._values = keys.astype(np.float32)[order], values.astype(np.float32)[order]

    def around(self, people: Ints, points: Floats) -> list[Floats]:
        """The mean of the two values just below each point, that of the two just above it, and
        the distance to the nearest key."""
        people = people % (len(self._starts) - 1)
        rows = np.searchsorted(self._places, _places(people, points)) + np.arange(-2, 2)[:, None]
        is_theirs = (self._starts[people] <= rows) & (rows < self._starts[people + 1])
        rows %= len(self._places)
        values = self._values[rows] * is_theirs
        distances = np.where(is_theirs, np.abs(self._keys[rows] - points), np.nan)
        return [
            ratio(values[:2].sum(axis=0), is_theirs[:2].sum(axis=0)),
            ratio(values[2:].sum(axis=0), is_theirs[2:].sum(axis=0)),
            np.fmin(distances[1], distances[2]),
        ]


def _places(owner: Ints, keys: Floats) -> Ints:
    """Whole numbers that sort by owner and then by key, so one sorted array serves everyone."""
    # A float's bits sort as the float does, once sign and magnitude become a signed integer.
    bits = keys.astype(np.float32).view(np.int32).astype(np.int64)
    return (owner.astype(np.int64) << 32) + np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)


def numbered(name: str, columns: list[Floats]) -> Columns:
    return {f"{name}_{number}": column for number, column in enumerate(columns)}


def ratio(top: Floats, bottom: Floats | Ints) -> Floats:
    """NaN where `bottom` is 0."""
    return top / np.where(bottom > 0, bottom, np.nan)
