"""The default model, which learns from the network's own ratings: hidden, or in order of time."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.base.fitted import Fitted, ModelCache
from trustprop.base.progress import step
from trustprop.prediction.averages import Effects
from trustprop.prediction.model import Prediction, Predictor, Term, path_parts
from trustprop.prediction.ratings import Ratings, at
from trustprop.prediction.scale import Scale
from trustprop.ratings.learned.blend import Blend
from trustprop.ratings.learned.examples import Examples, hidden_examples
from trustprop.ratings.learned.features.pairs import Features, Found
from trustprop.ratings.learned.features.profiles import stacked
from trustprop.ratings.learned.forward.examples import forward_examples, runs_forward
from trustprop.ratings.learned.forward.history import History
from trustprop.ratings.learned.grades import Grades, on_ratings
from trustprop.ratings.learned.trees import Trees

LEAST_TO_BLEND = 30  # known ratings; fewer cannot calibrate an interval
LEAST_FOR_TREES = 1_000  # known ratings; fewer fill too few leaves
_PAIRS_AT_ONCE = 200_000  # bounds the memory of the feature matrix
_MOST_DRIFT = 0.05  # standard deviations; if a grade's mean moves further, the grades changed
_KINDS = ("rater", "ratee", "match", "returned", "times", "attributes", "paths")


@dataclass(frozen=True)
class LearnedFit(Fitted):
    """`learner` is trees, blend or none. `state` has one cell, with its parameters as JSON."""

    NAME = "learned"
    VERSION = 3

    learner: str
    state: pl.DataFrame


UNLEARNED = LearnedFit("none", pl.DataFrame({"json": ["{}"]}))


@dataclass(frozen=True)
class Plan:
    """How to learn from a network."""

    scale: Scale
    grades: Grades
    is_forward: bool
    has_trees: bool

    @classmethod
    def of(cls, ratings: Ratings) -> Self | None:
        """The plan for these ratings, or None if they are too few or all equal."""
        known, scale = int(ratings.known.sum()), ratings.scale
        if known < LEAST_TO_BLEND or not scale.spread:
            return None
        return cls(scale, Grades.of(ratings), runs_forward(ratings), known >= LEAST_FOR_TREES)

    def fit(self, examples: Examples, seed: int) -> LearnedFit:
        if self.has_trees:
            name, saved = "trees", Trees.fit(examples, self.scale, self.grades, seed)
        else:
            name, saved = "blend", Blend.fit(examples, self.scale)
        return LearnedFit(name, pl.DataFrame({"json": [json.dumps(saved)]}))


def fit_learned(ratings: Ratings, seed: int) -> LearnedFit:
    if not (plan := Plan.of(ratings)):
        return UNLEARNED
    if plan.is_forward:
        return plan.fit(forward_examples(ratings, seed), seed)
    return plan.fit(hidden_examples(ratings, plan.grades, seed), seed)


def still_suits(old: Ratings, new: Ratings) -> bool:
    """Whether a model trained on the `old` ratings can be used with the `new`, which must call for
    the same kind of learner, scale and grades."""

    def kind(ratings: Ratings) -> tuple[float, ...]:
        size = int(np.digitize(ratings.known.sum(), [LEAST_TO_BLEND, LEAST_FOR_TREES]))
        scale = ratings.scale
        return size, runs_forward(ratings), scale.low, scale.high, len(scale.levels)

    then, now = Grades.of(old).means, Grades.of(new).means
    if kind(old) != kind(new) or len(then) != len(now):
        return False
    return bool(np.abs(then - now).max() <= _MOST_DRIFT * old.scale.unit)


class Learned(Predictor):
    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        self.fitted = fit = (cache or ModelCache()).get(
            LearnedFit, lambda: fit_learned(ratings, self.seed)
        )
        self._simpler = Effects().fit(ratings) if fit.learner == "none" else None
        self._ratings = ratings
        self._grades = grades = Grades.of(ratings)
        saved = json.loads(fit.state.item())
        self.is_forward = fit.learner != "none" and runs_forward(ratings)
        self._everyone: Features | History | None = None
        self._is_used, self._gathering = False, threading.Lock()
        self._learner = (
            Trees(saved, ratings.scale, grades)
            if fit.learner == "trees"
            else Blend(saved, ratings.scale)
        )
        return self

    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        if self._simpler:
            return on_ratings(self._simpler.score(rater, ratee), self._grades.values)
        features = self._features(rater, ratee)
        return self._in_batches(len(rater), lambda some: features(rater[some], ratee[some]))

    def score_at(self, ratings: Ratings, rater: Ints, ratee: Ints, day: Floats) -> Prediction:
        """Predict each pair from the `ratings` before its `day`. The model must be `is_forward`.

        The `ratings` may be later than those it learnt from, and may number people differently.
        """
        history = History(ratings, like=self._history())
        return self._in_batches(
            len(rater), lambda some: history(rater[some], ratee[some], day[some])
        )

    def counted(self) -> Flags:
        """Which ratings count in their ratee's record."""
        if self.is_forward:
            return self._history().is_established
        return np.ones(len(self._ratings), bool)

    def _in_batches(self, count: int, features: Callable[[slice], Found]) -> Prediction:
        batches = []
        with step("Predicting", count) as advance:
            for start in range(0, count, _PAIRS_AT_ONCE):
                found = features(slice(start, start + _PAIRS_AT_ONCE))
                batches.append(vars(self._learner.predict(found)))
                advance(len(found.basis))
        return on_ratings(Prediction(**stacked(batches)), self._grades.values)

    def explain(self, rater: int, ratee: int) -> list[Term]:
        if self._simpler:
            return self._simpler.explain(rater, ratee)
        a, b = np.array([rater]), np.array([ratee])
        features = self._features(a, b)
        found = features(a, b)
        start, contributions = self._learner.contributions(found)
        kinds = np.array([name.partition("_")[0] for name in found.names])
        amounts = {
            kind: float(contributions[kinds == kind].sum()) for kind in _KINDS if kind in kinds
        }
        paths = self._paths(features, a, b, amounts.pop("paths"))
        parts = [Term(kind, amount) for kind, amount in amounts.items() if amount]
        return [Term("mean", start), *parts, *paths]

    def _features(self, a: Ints, b: Ints) -> Features | History:
        """Everyone's features, built once and kept.

        If the first request is for one pair, as from the command line, only that pair's
        neighbourhood is built. The values are the same.
        """
        is_lone, self._is_used = len(a) == 1 and not self._is_used, True
        if is_lone and not self.is_forward:
            return Features(self._ratings, self._ratings, self._grades, np.r_[a, b])
        with self._gathering, step("Gathering everyone's records"):
            self._everyone = self._everyone or (
                History(self._ratings)
                if self.is_forward
                else Features(self._ratings, self._ratings, self._grades)
            )
            return self._everyone

    def _history(self) -> History:
        history = self._features(np.empty(0, int), np.empty(0, int))
        assert isinstance(history, History)
        return history

    def _paths(self, features: Features | History, a: Ints, b: Ints, total: float) -> list[Term]:
        """The paths' amount, divided among common acquaintances. The model sees only their means,
        so a path takes its acquaintance's weight and the value of its weaker link."""
        acquaintances, value = features.acquaintances, features.ratings.value
        (common,) = acquaintances.common(a, b)
        k_b = features.counted(common.k_b) if isinstance(features, History) else common.k_b
        is_path = np.maximum(k_b, common.b_k) >= 0
        if not is_path.any():
            return [Term("no paths", total)] if total else []
        near = np.where(common.a_k >= 0, at(value, common.a_k), at(value, common.k_a))
        far = np.where(k_b >= 0, at(value, k_b), at(value, common.b_k))
        estimates, through = np.minimum(near, far)[is_path], common.person[is_path]
        weights = acquaintances.weights(through)
        paths: list[tuple[int, ...]] = [(int(a[0]), int(k), int(b[0])) for k in through]
        return path_parts(paths, weights, estimates, total)
