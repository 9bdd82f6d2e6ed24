"""Each person's own record: how generously they rate, and how they are rated."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, starts_of, sums
from trustprop.prediction.ratings import Ratings

_ROUNDS = 8  # of alternating least squares; a fixed number keeps the cost linear
_PRIOR_RATINGS = 3  # the ridge penalty, so that one rating gives a quarter of its effect


@dataclass(frozen=True)
class Effects:
    """rating ≈ mean + generosity[rater] + reputation[ratee].

    Each effect is shrunk as if the person had three more ratings, all of them typical.
    """

    mean: float
    generosity: Floats
    reputation: Floats
    given: Ints
    received: Ints
    residual_variance: float

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        known, mean, size = ratings.known, ratings.scale.mean, ratings.size
        rater, ratee = ratings.rater[known].astype(np.intp), ratings.ratee[known].astype(np.intp)
        surplus = ratings.given[known] - mean
        given, received = np.bincount(rater, minlength=size), np.bincount(ratee, minlength=size)
        gave, got = sums(rater, surplus, size), sums(ratee, surplus, size)
        rated = sparse.csr_array((np.ones(len(ratee)), ratee, starts_of(given)), (size, size))
        generosity: Floats = np.zeros(size)
        for _ in range(_ROUNDS):
            reputation = (got - generosity @ rated) / (received + _PRIOR_RATINGS)
            generosity = (gave - rated @ reputation) / (given + _PRIOR_RATINGS)
        residuals = surplus - generosity[rater] - reputation[ratee]
        penalty = _PRIOR_RATINGS * (np.sum(generosity**2) + np.sum(reputation**2))
        variance = (np.sum(residuals**2) + penalty) / max(len(surplus) - 1, 1)
        return cls(mean, generosity, reputation, given, received, float(variance))

    def expected(self, rater: Ints, ratee: Ints) -> Floats:
        return self.mean + self.generosity[rater] + self.reputation[ratee]

    def variance(self, rater: Ints, ratee: Ints) -> Floats:
        """The variance of a new rating: the residual's, plus that of the two estimated effects."""
        uncertainty = 1 / (self.given[rater] + _PRIOR_RATINGS) + 1 / (
            self.received[ratee] + _PRIOR_RATINGS
        )
        return self.residual_variance * (1 + uncertainty)
