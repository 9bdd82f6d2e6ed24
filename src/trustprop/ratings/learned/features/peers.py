"""Collaborative filtering: how a's peers rated b, and how a rated b's peers."""

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.prediction.ratings import Ratings
from trustprop.ratings.learned.features.profiles import Columns, numbered, ratio

# These shrink the peers' mean residual towards 0. Weights by overlap are far smaller than those by
# agreement, where a peer with nothing in common has 1.
_PRIOR_WEIGHTS = np.array([0.01, 1])


class Peers:
    """A rater's peers rated the same people. A ratee's peers were rated by the same people."""

    def __init__(self, ratings: Ratings, grade: Ints, grades: int, surprise: Floats) -> None:
        received, grade = ratings.received, grade.astype(np.int8)
        self._size, self._grades = ratings.size, grades
        self._given = (ratings.starts, ratings.ratee.astype(np.int32), grade, surprise)
        self._received = (
            received.indptr.astype(np.int64),
            received.indices.astype(np.int32),
            grade[received.data],
            surprise[received.data],
        )

    def __call__(self, a: Ints, b: Ints) -> Columns:
        from trustprop.ratings.learned.features import _peers

        a, b = a.astype(np.int64) % self._size, b.astype(np.int64) % self._size
        columns: Columns = {}
        for name, outward, inward, owners, targets in (
            ("raters", self._given, self._received, a, b),
            ("ratees", self._received, self._given, b, a),
        ):
            order = np.argsort(owners, kind="stable")
            votes = np.zeros((len(a), 2, self._grades + 1))
            _peers.poll(outward, inward, owners[order], targets[order], votes)
            votes[order] = votes.copy()
            weight = votes[:, :, :-1].sum(axis=2)
            parts = ratio(votes[:, :, :-1], weight[:, :, None]).reshape(len(a), -1)
            surprise = votes[:, :, -1] / (weight + _PRIOR_WEIGHTS)
            columns |= numbered(f"match_peer_{name}", [*parts.T, *weight.T, *surprise.T])
        return columns
