"""A rating network as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Floats, Ints, starts_of
from trustprop.base.errors import InputError
from trustprop.model.dataset import Dataset
from trustprop.prediction.attributes import Attributes
from trustprop.prediction.scale import Scale

_MICROSECONDS_A_DAY = 86_400e6
_WORTH_A_COPY = 0.7  # of the ratings


@dataclass(frozen=True)
class Ratings:
    """One entry a pair, sorted by pair.

    given: the ratings, NaN for an "I can't tell".
    day: days since 1970, NaN where there is no time.
    size: one more than the number of people. NOBODY, which is −1, indexes that last blank row.
    """

    rater: Ints
    ratee: Ints
    given: Floats
    day: Floats
    size: int
    attributes: Attributes | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        rows = dataset.ratings
        if not rows["rating"].count():
            raise InputError(
                "This needs ratings, and the data has none between two people. For posts,"
                " `rank` with `from_=` gives one person's view."
            )
        attributes = Attributes.of(dataset)
        return cls(
            rows["rater"].to_numpy(),
            rows["ratee"].to_numpy(),
            rows["rating"].to_numpy(),
            days_of(rows["time"]),
            len(attributes.people if attributes else dataset.people) + 1,
            attributes,
        )

    def __len__(self) -> int:
        return len(self.rater)

    def __getitem__(self, wanted: Flags) -> Self:
        return replace(
            self,
            rater=self.rater[wanted],
            ratee=self.ratee[wanted],
            given=self.given[wanted],
            day=self.day[wanted],
        )

    def near(self, people: Ints) -> Self:
        """At least the ratings given or received by these people or by anyone whom they know."""
        is_near = np.zeros(self.size, bool)
        is_near[people] = True
        touching = is_near[self.rater] | is_near[self.ratee]
        is_near[self.rater[touching]] = is_near[self.ratee[touching]] = True
        wanted = is_near[self.rater] | is_near[self.ratee]
        wanted[0] = True  # keep one rating even for strangers, since lookups need a row
        return self[wanted] if wanted.mean() < _WORTH_A_COPY else self

    @cached_property
    def known(self) -> Flags:
        """Which ratings are not an "I can't tell". Only these are trained on or evaluated."""
        return ~np.isnan(self.given)

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.given[self.known])

    @cached_property
    def value(self) -> Floats:
        """The ratings, with the mean of the others for each unknown."""
        return self.given if self.known.all() else np.where(self.known, self.given, self.scale.mean)

    @cached_property
    def is_dated(self) -> bool:
        """Whether most ratings have a time, and the times differ."""
        days = self.day[~np.isnan(self.day)]
        return 2 * len(days) > len(self) and bool(days.min() < days.max())

    @cached_property
    def arrivals(self) -> Floats:
        """The day of the first dated rating that each person gave or got, or NaN."""
        first = np.full(self.size, np.nan)
        for people in (self.rater, self.ratee):
            np.fmin.at(first, people, self.day)
        return first

    @cached_property
    def starts(self) -> Ints:
        """Person p gave the ratings from `starts[p]` to `starts[p + 1]`."""
        return starts_of(np.bincount(self.rater, minlength=self.size))

    @cached_property
    def received(self) -> sparse.csc_array:
        """Raters × ratees, in which a cell is the rating's position."""
        shape = (self.size, self.size)
        return sparse.csr_array((np.arange(len(self)), self.ratee, self.starts), shape).tocsc()

    @cached_property
    def _keys(self) -> Ints:
        return self.rater.astype(np.int64) * self.size + self.ratee

    def position(self, rater: Ints, ratee: Ints) -> Ints:
        """Where each pair's rating stands, or −1."""
        keys = rater.astype(np.int64) % self.size * self.size + ratee % self.size
        found = np.minimum(np.searchsorted(self._keys, keys), len(self) - 1)
        return np.where(self._keys[found] == keys, found, -1)


def days_of(times: pl.Series) -> Floats:
    """Days since 1970, NaN where there is no time."""
    return times.dt.epoch("us").to_numpy() / _MICROSECONDS_A_DAY


def at(values: Floats, positions: Ints) -> Floats:
    """`values` at each position, and NaN at −1."""
    return np.where(positions >= 0, values[positions], np.nan)
