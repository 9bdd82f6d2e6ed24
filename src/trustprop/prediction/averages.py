"""The models that use no paths: `mean`, `global`, `rater` and `effects`."""

from typing import Self

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, starts_of, sums
from trustprop.base.fitted import ModelCache
from trustprop.prediction.model import Basis, Prediction, Predictor, Term, normal_prediction
from trustprop.prediction.ratings import Ratings

_ROUNDS = 8  # of alternating least squares; a fixed number keeps the cost linear
_PRIOR_RATINGS = 3  # the ridge penalty, so that one rating gives a quarter of its effect


class Mean(Predictor):
    """Predicts the overall mean; or a person's own mean, if `of` is "rater" or "ratee"."""

    def __init__(self, seed: int = 0, of: str | None = None) -> None:
        self._of = of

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


class Effects(Predictor):
    """rating ≈ mean + generosity[rater] + reputation[ratee], by ridge regression.

    Each effect is shrunk as if the person had three more ratings, all of them typical.
    """

    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        known, size = ratings.known, ratings.size
        rater, ratee = ratings.rater[known].astype(np.intp), ratings.ratee[known].astype(np.intp)
        surplus = ratings.given[known] - ratings.scale.mean
        given, received = np.bincount(rater, minlength=size), np.bincount(ratee, minlength=size)
        gave, got = sums(rater, surplus, size), sums(ratee, surplus, size)
        rated = sparse.csr_array((np.ones(len(ratee)), ratee, starts_of(given)), (size, size))
        generosity: Floats = np.zeros(size)
        for _ in range(_ROUNDS):
            reputation = (got - generosity @ rated) / (received + _PRIOR_RATINGS)
            generosity = (gave - rated @ reputation) / (given + _PRIOR_RATINGS)
        residuals = surplus - generosity[rater] - reputation[ratee]
        penalty = _PRIOR_RATINGS * (np.sum(generosity**2) + np.sum(reputation**2))
        self._variance = (np.sum(residuals**2) + penalty) / max(len(surplus) - 1, 1)
        self._scale, self._given, self._received = ratings.scale, given, received
        self.generosity, self.reputation = generosity, reputation
        return self

    def expected(self, rater: Ints, ratee: Ints) -> Floats:
        return self._scale.mean + self.generosity[rater] + self.reputation[ratee]

    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        given, received = self._given[rater], self._received[ratee]
        # A new rating varies as the residuals do, and the two effects are uncertain as well.
        uncertainty = 1 / (given + _PRIOR_RATINGS) + 1 / (received + _PRIOR_RATINGS)
        variance = self._variance * (1 + uncertainty)
        basis = np.where(given + received, Basis.OWN_RECORDS, Basis.NOTHING)
        return normal_prediction(self._scale, self.expected(rater, ratee), variance, basis)

    def explain(self, rater: int, ratee: int) -> list[Term]:
        effects = [Term("rater", self.generosity[rater]), Term("ratee", self.reputation[ratee])]
        return [Term("mean", self._scale.mean), *effects]
