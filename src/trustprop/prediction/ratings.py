"""A rating network as arrays, with its people's attributes, and ways to hide some ratings."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Flags, Floats, Ints, days_of, starts_of
from trustprop.base.errors import InputError
from trustprop.model.dataset import Dataset
from trustprop.model.people import People
from trustprop.prediction.scale import Scale

_WORTH_A_COPY = 0.7  # a neighbourhood with a larger fraction of the ratings is not worth copying


@dataclass(frozen=True)
class Attributes:
    """What `people=` says of each person, as numbers.

    values: (people + 1) × attributes, NaN where missing. Text is coded from 0, commonest first.
    """

    values: Floats
    is_text: list[bool]

    @classmethod
    def of(cls, rows: pl.DataFrame, people: People) -> Self:
        groups = rows.sort("attribute").partition_by("attribute", maintain_order=True)
        values = np.full((len(people) + 1, len(groups)), np.nan, np.float32)
        is_text = []
        for column, group in enumerate(groups):
            numbers = group["value"].cast(pl.Float32, strict=False)
            is_text.append(not numbers.is_finite().fill_null(False).all())
            if is_text[-1]:
                kinds = group["value"].value_counts().sort("count", "value", descending=True)
                numbers = group["value"].replace_strict(kinds["value"], range(kinds.height))
            values[people.numbers(group["person"]), column] = numbers.to_numpy()
        return cls(values, is_text)

    def features(self, rater: Ints, ratee: Ints) -> dict[str, Floats]:
        """For each attribute: the rater's, the ratee's, and how far they differ."""
        features = {}
        for column, is_text in enumerate(self.is_text):
            one, other = self.values[rater, column], self.values[ratee, column]
            kind = "kind" if is_text else "amount"
            features[f"attributes_rater_{kind}_{column}"] = one
            features[f"attributes_ratee_{kind}_{column}"] = other
            gap = np.abs(one - other)
            features[f"attributes_gap_{column}"] = np.minimum(gap, 1) if is_text else gap
        return features


@dataclass(frozen=True)
class Ratings:
    """One entry a pair, sorted by pair.

    given: the ratings, NaN for an "I can't tell".
    day: days since 1970, NaN where there is no time.
    size: one more than the number of people. NOBODY, which is −1, indexes that last blank row.
    ids: the dataset's people, followed by those who are only in `people=`.
    """

    rater: Ints
    ratee: Ints
    given: Floats
    day: Floats
    size: int
    attributes: Attributes | None = None
    ids: pl.Series = field(default_factory=pl.Series)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        rows = dataset.ratings
        if not rows["rating"].count():
            raise InputError(
                "This needs ratings, and the data has none between two people.",
                advice="For posts, `rank` with `from_=` gives one person's view.",
            )
        people, attributes = dataset.people, None
        if (facts := dataset.records.attributes.collect()).height:
            listed = facts["person"].unique().sort()
            newcomers = listed.filter(people.numbers(listed) == NOBODY)
            if len(newcomers) == len(listed):
                raise InputError("Nobody in `people=` is in the data.")
            people = People(pl.concat([dataset.persons["person"], newcomers]).to_frame())
            attributes = Attributes.of(facts, people)
        rater, ratee, given = (rows[name].to_numpy() for name in ("rater", "ratee", "rating"))
        day, ids = days_of(rows["time"]), people.table["person"]
        return cls(rater, ratee, given, day, len(ids) + 1, attributes, ids)

    def __len__(self) -> int:
        return len(self.rater)

    def __getitem__(self, wanted: Flags) -> Self:
        columns = ("rater", "ratee", "given", "day")
        return replace(self, **{name: getattr(self, name)[wanted] for name in columns})

    def undated(self) -> Self:
        return replace(self, day=np.full(len(self), np.nan))

    def frame(self) -> pl.DataFrame:
        """`rater` and `ratee` as ids, `rating` and `time`."""
        time = pl.Series(np.round(self.day * 86_400e6), nan_to_null=True)
        columns = {"rater": self.ids.gather(self.rater), "ratee": self.ids.gather(self.ratee)}
        return pl.DataFrame(columns | {"rating": self.given, "time": time.cast(pl.Datetime("us"))})

    def near(self, people: Ints) -> Self:
        """The ratings that involve these people or their neighbours; all, if few would be cut."""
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
        """The index of each pair's rating, or −1."""
        keys = rater.astype(np.int64) % self.size * self.size + ratee % self.size
        found = np.minimum(np.searchsorted(self._keys, keys), len(self) - 1)
        return np.where(self._keys[found] == keys, found, -1)


def at(values: Floats, positions: Ints) -> Floats:
    """`values` at each position, and NaN at −1."""
    return np.where(positions >= 0, values[positions], np.nan)


def rating_draws(rater: Ints, ratee: Ints, seed: int) -> Floats:
    """A number in [0, 1) for each rating, which depends on nothing but its pair and the seed."""
    mixed = (rater.astype(np.uint64) << np.uint64(32)) + ratee.astype(np.uint64)
    mixed += np.random.default_rng(seed).integers(2**64, dtype=np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53  # the top 53 bits, which a float holds exactly


def pair_draws(rater: Ints, ratee: Ints, seed: int) -> Floats:
    """As `rating_draws`, but equal for both directions of a pair, which are hidden together."""
    return rating_draws(np.minimum(rater, ratee), np.maximum(rater, ratee), seed)


def later_than(day: Floats, part: float) -> Flags:
    """Which rows are later than the `part` quantile of the known days."""
    return day > np.nanquantile(day, part)
