"""The default model, which learns from the network's own hidden ratings."""

import json
import threading
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.base.parts import ModelCache, Saved
from trustprop.base.progress import step
from trustprop.prediction.averages import OwnRecords
from trustprop.prediction.learned.blend import Blend
from trustprop.prediction.learned.examples import hidden_examples
from trustprop.prediction.learned.features.pairs import Features
from trustprop.prediction.learned.grades import Grades
from trustprop.prediction.learned.trees import Trees
from trustprop.prediction.model import Model, Part, Prediction, path_parts
from trustprop.prediction.ratings import Ratings, at

LEAST_TO_BLEND = 30  # known ratings; fewer cannot calibrate an interval
LEAST_FOR_TREES = 1_000  # known ratings; fewer fill too few leaves
_PAIRS_AT_ONCE = 200_000  # bounds the memory of the feature matrix
_KINDS = ("rater", "ratee", "match", "returned", "times", "attributes", "paths")


@dataclass(frozen=True)
class LearnedFit:
    """`learner` is trees, blend or none. `state` is one cell of JSON: all that it learnt."""

    NAME: ClassVar[str] = "learned"
    VERSION: ClassVar[int] = 1

    learner: str
    state: pl.DataFrame

    def save(self) -> Saved:
        return Saved({"state": self.state.lazy()}, {"learner": self.learner})

    @classmethod
    def load(cls, saved: Saved) -> Self:
        return cls(saved.values["learner"], saved.tables["state"].collect())


def fit_learned(ratings: Ratings, seed: int) -> LearnedFit:
    known, scale = int(ratings.known.sum()), ratings.scale
    if known < LEAST_TO_BLEND or not scale.spread:
        return LearnedFit("none", pl.DataFrame({"json": ["{}"]}))
    grades = Grades.of(ratings)
    examples = hidden_examples(ratings, grades, seed)
    if known >= LEAST_FOR_TREES:
        name, saved = "trees", Trees.fit(examples, scale, grades, seed).saved
    else:
        name, saved = "blend", Blend.fit(examples, scale).saved
    return LearnedFit(name, pl.DataFrame({"json": [json.dumps(saved)]}))


class Learned(Model):
    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        self.fitted = fit = (cache or ModelCache()).get(
            LearnedFit, lambda: fit_learned(ratings, self.seed)
        )
        self._simpler = OwnRecords().fit(ratings) if fit.learner == "none" else None
        self._ratings = ratings
        self._grades = grades = Grades.of(ratings)
        saved = json.loads(fit.state.item())
        self._everyone: Features | None = None
        self._is_used, self._gathering = False, threading.Lock()
        self._learner = (
            Trees(saved, ratings.scale, grades)
            if fit.learner == "trees"
            else Blend(saved, ratings.scale)
        )
        return self

    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        if self._simpler:
            return self._simpler.score(rater, ratee)
        batches, features = [], self._features(rater, ratee)
        with step("Predicting", len(rater)) as advance:
            for start in range(0, len(rater), _PAIRS_AT_ONCE):
                some = slice(start, start + _PAIRS_AT_ONCE)
                batches.append(vars(self._learner.predict(features(rater[some], ratee[some]))))
                advance(len(rater[some]))
        return Prediction(
            **{name: np.concatenate([b[name] for b in batches]) for name in batches[0]}
        )

    def explain(self, rater: int, ratee: int) -> list[Part]:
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
        parts = [Part(kind, amount) for kind, amount in amounts.items() if amount]
        return [Part("mean", start), *parts, *paths]

    def _features(self, a: Ints, b: Ints) -> Features:
        """Everyone's features, built once and kept.

        If the first request is for one pair, as from the command line, only that pair's
        neighbourhood is built. The values are the same.
        """
        is_lone, self._is_used = len(a) == 1 and not self._is_used, True
        if is_lone:
            return Features(self._ratings, self._ratings, self._grades, np.r_[a, b])
        with self._gathering, step("Gathering everyone's records"):
            self._everyone = self._everyone or Features(self._ratings, self._ratings, self._grades)
            return self._everyone

    def _paths(self, features: Features, a: Ints, b: Ints, total: float) -> list[Part]:
        """The paths' amount, divided among common acquaintances. The model sees only their means,
        so a path takes its acquaintance's weight and the value of its weaker link."""
        acquaintances, value = features.acquaintances, features.ratings.value
        (common,) = acquaintances.common(a, b)
        if not len(common.person):
            return [Part("no paths", total)] if total else []
        near = np.where(common.a_k >= 0, at(value, common.a_k), at(value, common.k_a))
        far = np.where(common.k_b >= 0, at(value, common.k_b), at(value, common.b_k))
        estimates = np.minimum(near, far)
        weights = acquaintances.weights(common.person)
        paths: list[tuple[int, ...]] = [(int(a[0]), int(k), int(b[0])) for k in common.person]
        return path_parts(paths, weights, estimates, total)
