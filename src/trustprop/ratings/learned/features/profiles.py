"""Statistics of the ratings that each person gave or received, and of when they did."""

from typing import Any

import numpy as np

from trustprop.base.arrays import Floats, Ints, starts_of, sums
from trustprop.prediction.ratings import at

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


class TimeFeatures:
    """When a and b were active, and what they gave and got around the time that they would meet.

    Times are days before the last known rating. The pair's own time is never used.
    """

    def __init__(self, age: Floats, value: Floats, given: Side, received: Side) -> None:
        self._age = age
        self._newest = np.fmin(given.lowest(age), received.lowest(age))
        self._oldest = np.fmax(given.highest(age), received.highest(age))
        self._timelines = {"gave": given.ordered(age, value), "got": received.ordered(age, value)}

    def __call__(self, a: Ints, b: Ints, returned: Ints) -> Columns:
        newest, oldest, back = self._newest, self._oldest, at(self._age, returned)
        # Estimate when the two met: at the rating in return, or else when the newer one joined.
        meeting = np.nan_to_num(np.where(np.isnan(back), np.fmin(oldest[a], oldest[b]), back))
        columns = {
            "times_returned": back,
            "times_arrival": oldest[a] - oldest[b],
            "times_departure": newest[a] - newest[b],
            "times_overlap": np.minimum(oldest[a], oldest[b]) - np.maximum(newest[a], newest[b]),
        }
        for role, people in (("rater", a), ("ratee", b)):
            columns[f"times_{role}_idle"] = newest[people]
            columns[f"times_{role}_tenure"] = oldest[people] - newest[people]
            columns[f"times_{role}_stayed"] = meeting - newest[people]
            columns[f"times_{role}_had_been"] = oldest[people] - meeting
            for name, timeline in self._timelines.items():
                # An age of −1 is below every key, so the values above it are the latest two.
                _, latest, idle = timeline.around(people, np.full(len(a), -1.0))
                columns[f"{role}_{name}_latest"] = latest
                columns[f"times_{role}_{name}_idle"] = idle
                columns |= numbered(f"{role}_{name}_then", timeline.around(people, meeting))
        return columns


def _places(owner: Ints, keys: Floats) -> Ints:
    """Whole numbers that sort by owner and then by key, so one sorted array serves everyone."""
    # A float's bits sort as the float does, once sign and magnitude become a signed integer.
    bits = keys.astype(np.float32).view(np.int32).astype(np.int64)
    return (owner.astype(np.int64) << 32) + np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)


def numbered(name: str, columns: list[Floats]) -> Columns:
    return {f"{name}_{number}": column for number, column in enumerate(columns)}


def stacked(batches: list[Columns]) -> dict[str, Any]:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def ratio(top: Floats, bottom: Floats | Ints) -> Floats:
    """`top` / `bottom`, with NaN where `bottom` is 0."""
    return top / np.where(bottom > 0, bottom, np.nan)
