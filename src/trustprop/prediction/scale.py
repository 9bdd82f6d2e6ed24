"""The scale on which a network's ratings are given."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from trustprop.base.arrays import Floats, Ints

MOST_LEVELS = 41  # enough for −10 to 10 in halves
_BINS = 10  # deciles, so that the table of `sp-avg` has 100 cells


@dataclass(frozen=True)
class Scale:
    """`levels` are the distinct ratings. With over MOST_LEVELS the scale is continuous, and they
    are the middles of its deciles."""

    low: float
    high: float
    mean: float
    spread: float
    levels: Floats
    is_continuous: bool

    @classmethod
    def of(cls, ratings: Floats) -> Self:
        levels = np.unique(ratings)
        low, high = float(levels[0]), float(levels[-1])
        if is_continuous := len(levels) > MOST_LEVELS:
            levels = np.unique(np.quantile(ratings, (np.arange(_BINS) + 0.5) / _BINS))
        spread = float(ratings.std()) if low < high else 0.0
        return cls(low, high, float(ratings.mean().clip(low, high)), spread, levels, is_continuous)

    @property
    def borders(self) -> Floats:
        """The points halfway between levels."""
        return (self.levels[1:] + self.levels[:-1]) / 2

    def level_numbers(self, values: Floats) -> Ints:
        return np.searchsorted(self.borders, values)

    def nearest(self, values: Floats) -> Floats:
        """The nearest rating that the scale allows."""
        return self.clip(values) if self.is_continuous else self.levels[self.level_numbers(values)]

    def clip(self, values: Floats) -> Floats:
        return np.clip(values, self.low, self.high)

    def standard(self, values: Floats) -> Floats:
        """In standard deviations from the mean, where sums of powers lose no precision."""
        return (values - self.mean) / self.unit

    @property
    def unit(self) -> float:
        return self.spread or 1.0
