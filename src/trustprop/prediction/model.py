"""What every model of ratings offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.base.fitted import ModelCache
from trustprop.prediction.ratings import Ratings
from trustprop.prediction.scale import Scale

COVERAGE = 0.9
NORMAL_QUANTILE = 1.6448536269514722  # COVERAGE of a normal lies within this many deviations
_LEAST_SPREAD = 1e-100  # avoids 0 / 0 where all ratings are equal


class Basis(IntEnum):
    """The best evidence that a prediction rests on."""

    NOTHING = 0
    OWN_RECORDS = 1
    TWO_STEP_PATHS = 2
    LONGER_PATHS = 3

    def __str__(self) -> str:
        return ("nothing", "own records", "two-step paths", "longer paths")[self]


@dataclass(frozen=True)
class Prediction:
    """For each pair: the expected rating, its 90% interval, the likeliest rating, the chance of
    one below 0, and a `Basis`."""

    trust: Floats
    low: Floats
    high: Floats
    level: Floats
    distrust: Floats
    basis: Ints


@dataclass(frozen=True)
class Term:
    """One term of a prediction. A path's `people` run from the rater to the ratee."""

    kind: str
    amount: float
    people: tuple[int, ...] = ()


class Predictor(ABC):
    """A model of ratings. People are numbers, and NOBODY is someone never seen."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    @abstractmethod
    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        """Learn from the ratings. A slow fit goes through the `cache`, so that a store keeps it."""

    @abstractmethod
    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        """A prediction for each pair."""

    @abstractmethod
    def explain(self, rater: int, ratee: int) -> list[Term]:
        """Parts that add up to the prediction before it is clipped to the scale."""


def normal_prediction(scale: Scale, expected: Floats, variance: Floats, basis: Ints) -> Prediction:
    """A prediction whose interval and chance of distrust assume normal errors."""
    from scipy.special import ndtr

    trust, spread = scale.clip(expected), np.sqrt(variance)
    margin = NORMAL_QUANTILE * spread
    low, high = scale.clip(trust - margin), scale.clip(trust + margin)
    distrust = ndtr(-trust / np.maximum(spread, _LEAST_SPREAD))
    return Prediction(trust, low, high, scale.nearest(trust), distrust, basis)


def path_parts(
    paths: list[tuple[int, ...]], weights: Floats, estimates: Floats, total: float
) -> list[Term]:
    """Divide `total` among paths by weight, with more to those whose own estimate is higher.

    A path's amount is its share of the weight × (its estimate − the weighted mean + `total`).
    """
    weights = weights / weights.sum()
    amounts = weights * (estimates - weights @ estimates + total)
    return [Term("path", float(amount), path) for amount, path in zip(amounts, paths, strict=True)]
