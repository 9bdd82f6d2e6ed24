"""The default model for lists of vouches, which follows chains by a fixed rule.

Lists say 1 of nearly everyone whom they name, so a model that learns from them would say 1 of any
stranger too.
"""

from collections import defaultdict
from statistics import fmean
from typing import Self

import numpy as np

from trustprop.base.arrays import Ints
from trustprop.base.fitted import ModelCache
from trustprop.prediction.model import Basis, Prediction, Predictor, Term
from trustprop.prediction.ratings import Ratings

LONGEST_CHAIN = 4  # steps; a longer one says nothing

_KEPT = 0.5  # of the trust, at each step after the first
_BASES = {0: Basis.NOTHING, 1: Basis.OWN_RECORDS, 2: Basis.TWO_STEP_PATHS}

Paths = list[tuple[tuple[int, ...], float]]


class Chains(Predictor):
    """Trust is the mean of what the nearest lists say of someone, halved for each step after the
    first. Only someone with trust above 0 passes it on. With no chain, it is 0.

    Nothing calibrates it, so the interval is the whole scale, and there is no chance of distrust.
    """

    def fit(self, ratings: Ratings, cache: ModelCache | None = None) -> Self:
        self._entries: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for giver, taker, value in zip(ratings.rater, ratings.ratee, ratings.given, strict=True):
            self._entries[int(giver)].append((int(taker), float(value)))
        return self

    def score(self, rater: Ints, ratee: Ints) -> Prediction:
        trust, basis = np.zeros(len(rater)), np.zeros(len(rater), int)
        for giver in np.unique(rater):
            reached = self._reached(int(giver))
            for row in np.flatnonzero(rater == giver):
                if paths := reached.get(int(ratee[row])):
                    trust[row] = _trust(paths)
                    basis[row] = _BASES.get(len(paths[0][0]) - 1, Basis.LONGER_PATHS)
        ones = np.ones(len(rater))
        return Prediction(trust, -ones, ones, np.sign(trust), np.nan * ones, basis)

    def explain(self, rater: int, ratee: int) -> list[Term]:
        paths = self._reached(rater).get(ratee, [])
        terms = [Term("path", value / len(paths), people) for people, value in paths]
        return terms or [Term("no paths", 0)]

    def _reached(self, rater: int) -> dict[int, Paths]:
        """For each person within reach: a path through each of the nearest lists, and its value."""
        reached: dict[int, Paths] = {rater: [((rater,), 1)]}
        trusted = [rater]
        for step in range(LONGEST_CHAIN):
            found: dict[int, Paths] = defaultdict(list)
            for giver in trusted:
                way = max(reached[giver], key=lambda path: path[1])[0]
                for taker, value in self._entries.get(giver, ()):
                    if taker not in reached:
                        found[taker].append(((*way, taker), value * _KEPT**step))
            reached |= found
            trusted = [person for person, paths in found.items() if _trust(paths) > 0]
        return reached


def _trust(paths: Paths) -> float:
    return fmean(value for _, value in paths)
