"""A scale cut into a few grades, and what the chances of each grade say about a rating."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from trustprop.base.arrays import Floats, Ints, sums
from trustprop.prediction.model import COVERAGE, Prediction
from trustprop.prediction.ratings import Ratings

MOST_GRADES = 6  # each grade costs a tree in every round of boosting
_MOST_VALUES = 200  # bounds the pairs × values table of chances
_WIDEST_TAIL = 0.499  # just under a half, so that the median is inside despite rounding
_TAIL = (1 - COVERAGE) / 2


@dataclass(frozen=True)
class Grades:
    """values: the distinct ratings, or evenly spaced quantiles where there are very many.
    grade: each value's grade.
    within: each value's share of the ratings in its grade.
    """

    values: Floats
    grade: Ints
    within: Floats

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        """Merge adjacent values, the rarest and closest first, but never across 0."""
        given = ratings.given[ratings.known]
        values, counts = np.unique(given, return_counts=True)
        if len(values) > _MOST_VALUES:
            points = np.quantile(given, np.linspace(0, 1, _MOST_VALUES), method="nearest")
            values, counts = np.unique(points, return_counts=True)
        grade = np.arange(len(values))
        while True:
            sizes = sums(grade, counts, grade[-1] + 1)
            if len(sizes) <= MOST_GRADES:
                return cls(values, grade, counts / sizes[grade])
            means = sums(grade, counts * values, len(sizes)) / sizes
            costs = np.diff(means) / (1 / sizes[1:] + 1 / sizes[:-1])
            costs[(means[:-1] < 0) & (means[1:] >= 0)] = np.inf
            grade = grade - (grade > costs.argmin())

    def __len__(self) -> int:
        return int(self.grade[-1]) + 1

    @property
    def means(self) -> Floats:
        return sums(self.grade, self.within * self.values, len(self))

    def numbers(self, ratings: Floats) -> Ints:
        return self.grade[np.searchsorted((self.values[1:] + self.values[:-1]) / 2, ratings)]

    def likeliest(self, chances: Floats) -> Floats:
        return self.values[self._value_chances(chances).argmax(axis=1)]

    def distrust(self, chances: Floats) -> Floats:
        return chances[:, self.means < 0].sum(axis=1)

    def interval(self, chances: Floats, least: Floats) -> tuple[Floats, Floats]:
        """The interval of the ratings whose smaller tail is at least `least`; it has the median."""
        each = self._value_chances(chances)
        up_to = np.cumsum(each, axis=1)
        inside = np.minimum(up_to, 1 - up_to + each) >= np.minimum(least, _WIDEST_TAIL)[:, None]
        return self.values[inside.argmax(axis=1)], self.values[::-1][inside[:, ::-1].argmax(axis=1)]

    def _value_chances(self, chances: Floats) -> Floats:
        return chances[:, self.grade] * self.within


def on_ratings(found: Prediction, values: Floats) -> Prediction:
    """Move each interval's ends onto `values`, the ratings that exist, in rising order.

    The interval is widened to hold the likeliest and the expected rating. Then it is made to agree
    with `distrust`: it covers a side of 0 exactly if that side has a chance of 5% or more.
    """
    last = len(values) - 1
    least, most = np.minimum(found.trust, found.level), np.maximum(found.trust, found.level)
    low = np.minimum(values.searchsorted(found.low), values.searchsorted(least, "right") - 1)
    high = np.maximum(values.searchsorted(found.high, "right") - 1, values.searchsorted(most))
    if 0 < (zero := values.searchsorted(0)) <= last:
        low = np.where(found.distrust >= _TAIL, np.minimum(low, zero - 1), np.maximum(low, zero))
        high = np.where(
            found.distrust > 1 - _TAIL, np.minimum(high, zero - 1), np.maximum(high, zero)
        )
    return replace(found, low=values[low.clip(0, last)], high=values[high.clip(0, last)])
