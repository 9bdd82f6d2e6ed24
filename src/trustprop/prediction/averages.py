"""The models that use no paths: `mean`, `global`, `rater` and `effects`."""

from typing import ClassVar, Self

import numpy as np

from trustprop.base.arrays import Ints, sums
from trustprop.base.fitted import ModelCache
from trustprop.prediction.effects import Effects
from trustprop.prediction.model import (
    Basis,
    Model,
    Prediction,
    Term,
    normal_prediction,
    records_basis,
)
from trustprop.prediction.ratings import Ratings


class Mean(Model):
    """The mean of all ratings. Subclasses take a separate mean for each rater or ratee."""

    _of: ClassVar[str | None] = None

    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        self._scale, of = ratings.scale, self._of
        known = ratings[ratings.known]
        surplus = known.given - self._scale.mean
        owners = self._owners(known.rater, known.ratee)
        self._counts = np.bincount(owners, minlength=ratings.size) if of else np.zeros(1)
        self._offsets = sums(owners, surplus, ratings.size) / np.maximum(self._counts, 1) * bool(of)
        freedom = len(known) - max(int(np.count_nonzero(self._counts)), 1)
        residual = np.sum((surplus - self._offsets[owners]) ** 2)
        self._variance = residual / freedom if freedom else self._scale.spread**2
        return self

    def _owners(self, rater: Ints, ratee: Ints) -> Ints:
        return {"rater": rater, "ratee": ratee, None: np.zeros_like(rater)}[self._of]

    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        owners = self._owners(rater, ratee)
        counts = self._counts[owners]
        variance = np.where(
            counts, self._variance * (1 + 1 / np.maximum(counts, 1)), self._scale.spread**2
        )
        basis = np.where(counts, Basis.OWN_RECORDS, Basis.NOTHING)
        return normal_prediction(
            self._scale, self._scale.mean + self._offsets[owners], variance, basis
        )

    def explain(self, rater: int, ratee: int) -> list[Term]:
        offset = float(self._offsets[self._owners(np.array(rater), np.array(ratee))])
        return [Term("mean", self._scale.mean), *([Term(self._of, offset)] if self._of else [])]


class RaterMean(Mean):
    _of = "rater"


class RateeMean(Mean):
    _of = "ratee"


class OwnRecords(Model):
    """The mean, plus the rater's and the ratee's shrunken effects."""

    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        self._scale = ratings.scale
        self.effects = Effects.of(ratings)
        return self

    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        effects = self.effects
        return normal_prediction(
            self._scale,
            effects.expected(rater, ratee),
            effects.variance(rater, ratee),
            records_basis(effects, rater, ratee),
        )

    def explain(self, rater: int, ratee: int) -> list[Term]:
        return [
            Term("mean", self.effects.mean),
            Term("rater", self.effects.generosity[rater]),
            Term("ratee", self.effects.reputation[ratee]),
        ]
