"""Boosted trees: one set for the rating, and one for the chances of each grade."""

from bisect import bisect
from concurrent.futures import as_completed
from functools import cache, partial
from typing import Any

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.base.errors import TrustpropError
from trustprop.base.progress import step
from trustprop.base.threads import thread_pool
from trustprop.prediction.model import COVERAGE, Basis, Prediction
from trustprop.prediction.scale import Scale
from trustprop.ratings.learned.examples import Examples
from trustprop.ratings.learned.features.pairs import Found
from trustprop.ratings.learned.grades import Grades, on_ratings
from trustprop.ratings.learned.tree_text import TreeText, can_follow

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
    "num_threads": 1,  # LightGBM's threads busy-wait, so whole models train in parallel instead
    "verbose": -1,
}
# Ratings come in bursts, so they hold less evidence than their number suggests.
_FORWARD_SETTINGS = {"num_leaves": 20, "feature_fraction": 0.15}
_FORWARD_ROUNDS, _FORWARD_PACE = 60, 1.5  # fewer rounds at higher rates learn as much
_TAILS = np.geomspace(0.001, 0.5, 144).tolist()  # candidate tail probabilities, 4% apart
_RATING_RATE, _GRADE_RATE = 0.07, 0.1  # learning rates; a round for grades costs a tree for each
_MOST_ROUNDS = 400  # bounds the time to train, and the size of a store
_PATIENCE = 20  # rounds without a gain on the held-out pairs, before stopping early
_FEW_PAIRS = 100  # below this, `TreeText` is quicker than importing LightGBM
_PAIRS_A_THREAD = 5_000
_LEAST_TO_CALIBRATE = 50  # held-out ratings of one basis, so that five lie outside the interval
_ATTRIBUTION_STEPS = 200  # Gauss–Legendre nodes, enough for an explanation to add up


class Trees:
    """The expected rating is the mean of what the two sets of trees say.

    The interval is conformal: it cuts both tails off the predicted distribution of ratings, by as
    much as still covers 90% of the held-out ratings with the same basis.
    """

    def __init__(self, saved: dict[str, Any], scale: Scale, grades: Grades) -> None:
        self._saved, self._scale, self._grades = saved, scale, grades
        self._booster = cache(lambda name: _lightgbm().Booster(model_str=saved[name]))
        self._text = cache(lambda name: TreeText(saved[name]) if can_follow(saved[name]) else None)

    @classmethod
    def fit(cls, examples: Examples, scale: Scale, grades: Grades, seed: int) -> dict[str, Any]:
        """What to save: both sets of trees as text, and the `tails` that intervals leave out."""
        classes = {"objective": "multiclass", "num_class": len(grades)}
        goals: dict[str, Any] = {
            "grade": (grades.numbers(examples.rating), classes | {"learning_rate": _GRADE_RATE}),
            "rating": (scale.standard(examples.rating), {"learning_rate": _RATING_RATE}),
        }
        # The latest ratings say the most about now, so after calibrating on them, trees that run
        # forward are trained again on all.
        held = examples.held
        samples = [~held, np.ones_like(held)] if examples.is_forward else [~held]
        _lightgbm()
        with (
            step("Learning to predict ratings", 2 * len(samples)) as advance,
            thread_pool() as pool,
        ):
            jobs = {
                (number, name): pool.submit(_train, examples, target, own | {"seed": seed}, rows)
                for name, (target, own) in goals.items()
                for number, rows in enumerate(samples)
            }
            for _ in as_completed(jobs.values()):
                advance(1)
        first, last = (
            {name: jobs[number, name].result() for name in ("rating", "grade")}
            for number in (0, len(samples) - 1)
        )
        return last | {"tails": cls(first, scale, grades)._calibrated_tails(examples)}

    def predict(self, found: Found) -> Prediction:
        tails = np.array(self._saved["tails"])[found.basis]
        return self._prediction(*self._expected(found.matrix), tails, found.basis)

    def _expected(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The expected rating, and the chances of the grades."""
        scale, chances = self._scale, _softmax(self._scores("grade", matrix))
        rating = scale.mean + scale.unit * self._scores("rating", matrix)[:, 0]
        return scale.clip((rating + (chances * self._grades.means).sum(axis=1)) / 2), chances

    def _prediction(self, trust: Floats, chances: Floats, tails: Floats, basis: Ints) -> Prediction:
        grades = self._grades
        low, high = grades.interval(chances, tails)
        level = trust if self._scale.is_continuous else grades.likeliest(chances)
        found = Prediction(trust, low, high, level, grades.distrust(chances), basis)
        return on_ratings(found, grades.values)

    def _calibrated_tails(self, examples: Examples) -> list[float]:
        """For each `Basis`, the largest cut tail that leaves 90% of held-out ratings covered."""
        rating, basis = examples.rating[examples.held], examples.basis[examples.held]
        trust, chances = self._expected(examples.matrix[examples.held])

        def misses(tail: float, rows: Flags) -> float:
            tails = np.full(rows.sum(), tail)
            found = self._prediction(trust[rows], chances[rows], tails, basis[rows])
            return float(np.mean((rating[rows] < found.low) | (rating[rows] > found.high)))

        tails = []
        for each in Basis:
            rows = (basis == each) | (np.count_nonzero(basis == each) < _LEAST_TO_CALIBRATE)
            fitting = bisect(_TAILS, 1 - COVERAGE, key=partial(misses, rows=rows))
            tails.append(_TAILS[max(fitting - 1, 0)])
        return tails

    def contributions(self, found: Found) -> tuple[float, Floats]:
        """For one pair, a starting value and what each column adds to it.

        These are Shapley values. Those of the grades are in log-odds, and are converted to the
        ratings' scale by integrated gradients, from the starting log-odds to the predicted ones.
        """
        rating, odds = (
            self._booster(name).predict(found.matrix, pred_contrib=True, num_threads=1)
            for name in ("rating", "grade")
        )
        direct, odds = self._scale.unit * rating[0], odds.reshape(len(self._grades), -1)
        start, pushes, means = odds[:, -1], odds[:, :-1], self._grades.means
        points, weights = np.polynomial.legendre.leggauss(_ATTRIBUTION_STEPS)
        chances = _softmax(start + (points[:, None] + 1) / 2 * pushes.sum(axis=1))
        gradient = weights / 2 @ (chances * (means - (chances @ means)[:, None]))
        base = self._scale.mean + direct[-1] + _softmax(start[None])[0] @ means
        return float(base / 2), (direct[:-1] + gradient @ pushes) / 2

    def _scores(self, name: str, matrix: Floats) -> Floats:
        """What one set of trees says; rows × outputs."""
        if len(matrix) < _FEW_PAIRS and (text := self._text(name)):
            return text(matrix)
        predict = partial(self._booster(name).predict, raw_score=True, num_threads=1)
        with thread_pool() as pool:
            parts = np.array_split(matrix, 1 + len(matrix) // _PAIRS_A_THREAD)
            scores = np.concatenate(list(pool.map(predict, parts)))
        return scores.reshape(len(matrix), -1)


def _softmax(odds: Floats) -> Floats:
    weights = np.exp(odds - odds.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _train(examples: Examples, target: Floats | Ints, settings: dict[str, Any], rows: Flags) -> str:
    """Boost on these rows, and return the model as text.

    The other rows stop it early if they are a random sample. The latest ratings vary too much
    for that, so trees that run forward get a fixed number of rounds.
    """
    lightgbm = _lightgbm()
    settings = _SETTINGS | settings
    if examples.is_forward:
        settings |= _FORWARD_SETTINGS | {"learning_rate": _FORWARD_PACE * settings["learning_rate"]}
    training = lightgbm.Dataset(
        examples.matrix[rows],
        target[rows],
        weight=None if examples.weight is None else examples.weight[rows],
        categorical_feature=[n for n, name in enumerate(examples.names) if "_kind_" in name],
        params=settings,
    )
    if examples.is_forward:
        return lightgbm.train(settings, training, _FORWARD_ROUNDS).model_to_string()
    booster = lightgbm.train(
        settings,
        training,
        _MOST_ROUNDS,
        [training.create_valid(examples.matrix[~rows], target[~rows])],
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
