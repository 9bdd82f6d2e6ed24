"""A propagation function applied along paths (Overgoor, Wulczyn and Potts 2012)."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from trustprop.base.arrays import Floats, Ints, starts_of
from trustprop.base.fitted import ModelCache
from trustprop.base.progress import step
from trustprop.base.threads import thread_pool
from trustprop.papers.propagation.functions import FUNCTIONS, TERMS, Function
from trustprop.papers.propagation.triads import saved_sums, triad_sums
from trustprop.prediction.averages import Effects
from trustprop.prediction.model import (
    Basis,
    Prediction,
    Predictor,
    Term,
    normal_prediction,
    path_parts,
)
from trustprop.prediction.ratings import Ratings

MOST_STEPS = 6  # bounds the search; few pairs in a social network are further apart
_CHUNKS = 16  # of the pairs, to share among threads


class PathModel(Predictor):
    """A breadth-first search from the rater, in which each person j gets one estimate:

        t(j) = Σₖ t(k) · f(t(k), t(k→j)) / Σₖ t(k)

    f is the propagation function, and k runs over those one step nearer who rated j and whose own
    estimate is above 0. Each t(j) is clipped to the scale. The direct rating is not a path.

    Where no path has weight, or there was no triad to fit a `function`, `Effects` answers.
    """

    def __init__(self, seed: int = 0, name: str = "lmer") -> None:
        self._name = name  # in FUNCTIONS

    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        if self._name == "sp-avg":  # the sums by level are not stored
            sums = triad_sums(ratings, with_cells=True)
        else:
            sums = saved_sums(ratings, cache or ModelCache()).as_arrays()
        function = FUNCTIONS[self._name](ratings, sums) if len(sums.raters) else None
        return self.following(ratings, function)

    def following(self, ratings: Ratings, function: Function | None) -> Self:
        """Use a `function` that is already fitted, in place of `fit`."""
        self._ratings, self.function = ratings, function
        return self

    @cached_property
    def _fallback(self) -> Effects:
        return Effects().fit(self._ratings)

    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        trust, steps = self.follow(rater, ratee)
        basis = np.where(steps == 2, Basis.TWO_STEP_PATHS, Basis.LONGER_PATHS)
        variance = self.function.variance[rater] if self.function else np.zeros(len(rater))
        found = normal_prediction(self._ratings.scale, trust, variance, basis)
        if (lost := steps == 0).any():
            for name, values in vars(self._fallback.score(rater[lost], ratee[lost])).items():
                getattr(found, name)[lost] = values
        return found

    def follow(self, rater: Ints, ratee: Ints) -> tuple[Floats, Ints]:
        """Each pair's estimate before clipping, and the steps in its paths; 0 if there are none."""
        trust, steps = np.zeros(len(rater)), np.zeros(len(rater), np.int64)
        if self.function is None:
            return trust, steps
        has_rated = self._ratings.position(rater, ratee) >= 0
        could_arrive = (rater >= 0) & (np.diff(self._ratings.received.indptr)[ratee] > has_rated)
        nobody = np.full(len(rater), -1)

        def walk(job: tuple[Ints, Ints, int]) -> None:
            pairs, avoided, most = job
            trust[pairs], steps[pairs], _, _ = self._walk(
                rater[pairs], ratee[pairs], avoided[pairs], most
            )

        with step("Following paths", 3 * _CHUNKS) as advance, thread_pool() as pool:
            # A path must not pass through its own target. If the rater has rated the target, a path
            # of over two steps could do so. So each such pair gets a search that avoids the target.
            for wanted, avoided, most in (
                (~has_rated, nobody, MOST_STEPS),
                (has_rated, nobody, 2),
                (has_rated, ratee, MOST_STEPS),
            ):
                pairs = np.flatnonzero(wanted & could_arrive & (steps == 0))
                chunks = np.array_split(pairs[np.argsort(rater[pairs], kind="stable")], _CHUNKS)
                list(pool.map(walk, [(chunk, avoided, most) for chunk in chunks if len(chunk)]))
                advance(_CHUNKS)
        return trust, steps

    def explain(self, rater: int, ratee: int) -> list[Term]:
        """The prediction's terms. Each last intermediary is shown by its most trusted path."""
        a, b, function = np.array([rater]), np.array([ratee]), self.function
        if function is None:
            return self._fallback.explain(rater, ratee)
        trust, steps, distance, estimate = self._walk(a, b, b, MOST_STEPS)
        if not steps[0]:
            return self._fallback.explain(rater, ratee)

        def before(person: int, level: int) -> Ints:
            starts, raters, _ = self._inward
            raters = raters[starts[person] : starts[person + 1]]
            return raters[(distance[raters] == level) & (estimate[raters] > 0)]

        last = before(ratee, steps[0] - 1)
        paths = []
        for person in last:
            path = [int(person), ratee]
            for level in range(steps[0] - 2, 0, -1):
                earlier = before(path[0], level)
                path.insert(0, int(earlier[estimate[earlier].argmax()]))
            paths.append((rater, *path))
        t12, t23 = estimate[last], self._ratings.value[self._ratings.position(last, b)]
        typical = function(np.array([-1]), t12, t23)
        mean, typical_trust = self._ratings.scale.mean, float(np.average(typical, weights=t12))
        own = (
            [Term("rater", trust[0] - typical_trust)]
            if function.fit and function.fit.effects.size
            else []
        )
        return [Term("mean", mean), *own, *path_parts(paths, t12, typical, typical_trust - mean)]

    @cached_property
    def _inward(self) -> tuple[Ints, Ints, Floats]:
        received = self._ratings.received
        links = received.indptr, received.indices, self._ratings.value[received.data]
        return _leading_on(*links)

    @cached_property
    def _outward(self) -> tuple[Ints, Ints, Floats]:
        return _leading_on(self._ratings.starts, self._ratings.ratee, self._ratings.value)

    def _walk(
        self, rater: Ints, ratee: Ints, avoided: Ints, most: int
    ) -> tuple[Floats, Ints, Ints, Floats]:
        """`follow` for pairs sorted by rater, plus the last rater's distances and estimates."""
        from trustprop.papers.propagation import _levels

        assert self.function
        ratings = self._ratings
        first = np.flatnonzero(np.r_[True, (np.diff(rater) != 0) | (np.diff(avoided) != 0)])
        target_starts = np.r_[first, len(rater)]
        walks = (
            rater[first].astype(np.int64),
            avoided[first].astype(np.int64),
            target_starts,
            ratee.astype(np.int64),
        )
        trust, steps = np.zeros(len(rater)), np.zeros(len(rater), np.int64)
        distance, estimate = np.zeros(ratings.size, np.int8), np.zeros(ratings.size)
        _levels.propagate(
            self._outward,
            self._inward,
            self.function.for_kernels,
            walks,
            most,
            trust,
            steps,
            (distance, estimate),
        )
        return trust, steps, distance, estimate


def _leading_on(starts: Ints, others: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
    """The links without dead ends: people who link to nobody, or only back to the same person.

    No path passes through a dead end, and most of a busy person's links lead to one.
    """
    counts = np.diff(starts)
    owner = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    first = np.r_[others, -1][starts[:-1]]
    is_kept = counts[others] > (first[others] == owner)
    return starts_of(is_kept)[starts], others[is_kept].astype(np.int32), values[is_kept]


def shortest_steps(ratings: Ratings, rater: Ints, ratee: Ints) -> Ints:
    """The steps in each pair's shortest path, whatever its ratings; 0 if there is none."""
    ones = replace(ratings, given=np.ones(len(ratings)))
    terms = np.ones((ones.size, len(TERMS)))
    function = Function(ones.scale, terms, np.zeros((0, 0)), np.zeros(ones.size))
    return PathModel().following(ones, function).follow(rater, ratee)[1]
