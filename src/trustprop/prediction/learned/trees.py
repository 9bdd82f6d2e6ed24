"""Boosted trees: one set for the rating, and one for the chances of each grade."""

from functools import cache
from typing import Any, Self

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import TrustpropError
from trustprop.base.progress import step
from trustprop.prediction.learned.calibration import quantile_by_basis
from trustprop.prediction.learned.examples import Examples
from trustprop.prediction.learned.features.pairs import Found
from trustprop.prediction.learned.grades import Grades
from trustprop.prediction.learned.tree_text import TreeText, can_follow
from trustprop.prediction.model import COVERAGE, Prediction
from trustprop.prediction.scale import Scale

# Strongly regularised, since ratings are noisy and many features say nearly the same.
_SETTINGS = {
    "num_leaves": 63,
    "min_data_in_leaf": 60,
    "lambda_l2": 20,
    "feature_fraction": 0.25,
    "extra_trees": True,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,  # each histogram is summed by one thread, in one order
    "verbose": -1,
}
_RATING_RATE, _GRADE_RATE = 0.07, 0.1  # learning rates; a round for grades costs a tree for each
_MOST_ROUNDS = 400  # bounds the time to train, and the size of a store
_PATIENCE = 20  # rounds without a gain on the held-out pairs, before stopping early
_FEW_PAIRS = 100  # below this, `TreeText` is quicker than importing LightGBM
_LEAST_TO_CALIBRATE = 50  # held-out ratings of one basis, so that five lie outside the interval
_ATTRIBUTION_STEPS = 200  # Gauss–Legendre nodes, enough for an explanation to add up


class Trees:
    """The expected rating is the mean of what the two sets of trees say.

    The interval is conformal: it holds the ratings that are no more extreme, by the chances of
    the grades, than nine in ten of the held-out ratings with the same basis were.
    """

    def __init__(self, saved: dict[str, Any], scale: Scale, grades: Grades) -> None:
        self.saved, self._scale, self._grades = saved, scale, grades
        self._booster = cache(lambda name: _lightgbm().Booster(model_str=saved[name]))
        self._text = cache(lambda name: TreeText(saved[name]) if can_follow(saved[name]) else None)

    @classmethod
    def fit(cls, examples: Examples, scale: Scale, grades: Grades, seed: int) -> Self:
        classes = {
            "objective": "multiclass",
            "num_class": len(grades),
            "learning_rate": _GRADE_RATE,
        }
        with step("Learning to predict ratings"):
            saved: dict[str, Any] = {
                "rating": _train(
                    examples, scale.standard(examples.rating), {"learning_rate": _RATING_RATE}, seed
                ),
                "grade": _train(examples, grades.numbers(examples.rating), classes, seed),
            }
        trees = cls(saved, scale, grades)
        chances = _softmax(trees._scores("grade", examples.features[examples.held]))
        extremity = grades.extremity(chances, examples.rating[examples.held])
        saved["tails"] = quantile_by_basis(
            extremity, examples.basis[examples.held], 1 - COVERAGE, "lower", _LEAST_TO_CALIBRATE
        )
        return trees

    def predict(self, found: Found) -> Prediction:
        scale, grades = self._scale, self._grades
        chances = _softmax(self._scores("grade", found.matrix))
        rating = scale.mean + scale.unit * self._scores("rating", found.matrix)[:, 0]
        trust = scale.clip((rating + (chances * grades.means).sum(axis=1)) / 2)
        low, high = grades.interval(chances, np.array(self.saved["tails"])[found.basis])
        level = trust if scale.is_continuous else grades.likeliest(chances)
        low, high = np.minimum(low, trust), np.maximum(high, trust)
        return Prediction(trust, low, high, level, grades.distrust(chances), found.basis)

    def contributions(self, found: Found) -> tuple[float, Floats]:
        """For one pair, a starting value and what each column adds to it.

        These are Shapley values. Those of the grades are in log-odds, and are converted to the
        ratings' scale by integrated gradients, from the starting log-odds to the predicted ones.
        """
        direct = (
            self._scale.unit * self._booster("rating").predict(found.matrix, pred_contrib=True)[0]
        )
        odds = self._booster("grade").predict(found.matrix, pred_contrib=True)
        odds = odds.reshape(len(self._grades), -1)
        start, pushes, means = odds[:, -1], odds[:, :-1], self._grades.means
        points, weights = np.polynomial.legendre.leggauss(_ATTRIBUTION_STEPS)
        chances = _softmax(start + (points[:, None] + 1) / 2 * pushes.sum(axis=1))
        gradient = weights / 2 @ (chances * (means - (chances @ means)[:, None]))
        base = self._scale.mean + direct[-1] + _softmax(start[None])[0] @ means
        return float(base / 2), (direct[:-1] + gradient @ pushes) / 2

    def _scores(self, name: str, matrix: Floats) -> Floats:
        """What one set of trees says; rows × outputs."""
        is_few = len(matrix) < _FEW_PAIRS
        if is_few and (text := self._text(name)):
            return text(matrix)
        threads = 1 if is_few else 0  # 0 is all cores, too many for each web request
        scores = self._booster(name).predict(matrix, raw_score=True, num_threads=threads)
        return scores.reshape(len(matrix), -1)


def _softmax(odds: Floats) -> Floats:
    weights = np.exp(odds - odds.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _train(examples: Examples, target: Floats | Ints, settings: dict[str, Any], seed: int) -> str:
    """Boost with early stopping on the held-out pairs, and return the model as text."""
    lightgbm, held = _lightgbm(), examples.held
    settings = _SETTINGS | settings | {"seed": seed}
    kinds = [number for number, name in enumerate(examples.names) if "_kind_" in name]
    training = lightgbm.Dataset(
        examples.features[~held], target[~held], categorical_feature=kinds, params=settings
    )
    booster = lightgbm.train(
        settings,
        training,
        _MOST_ROUNDS,
        [training.create_valid(examples.features[held], target[held])],
        callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False)],
    )
    return booster.model_to_string()


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise TrustpropError(
            f"LightGBM could not be loaded ({error}). It needs OpenMP: on macOS run `brew install"
            " libomp`, on Debian `apt install libgomp1`. Or give `model=lmer`."
        ) from None
    return lightgbm
