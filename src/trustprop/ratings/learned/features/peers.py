"""Collaborative filtering: how people like a rated b, and how a rated people like b."""

import numpy as np

from trustprop.base.arrays import Floats, Ints, sums
from trustprop.prediction.ratings import Ratings
from trustprop.ratings.learned.features.profiles import Columns, Side, numbered, ratio

# These shrink the peers' mean residual towards 0, by overlap and by agreement. Overlap weights are
# far smaller than agreement weights, which are 1 for a peer with nothing in common.
_PRIOR_WEIGHTS = np.array([0.01, 1])
_PRIOR_VOTES = 0.1  # an owner with no record is expected to grade as others do
_PRIOR_RATINGS = 0.5  # a person with no record has the overall distribution of grades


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


class Habits:
    """A confusion matrix for each owner: the `other` person's usual grade × the grade here.

    With raters as owners: which grade does a give to someone whom others mostly grade 2? This is
    in the manner of Dawid and Skene (1979).
    """

    def __init__(self, side: Side, other: Ints, grade: Ints, overall: Floats) -> None:
        """`overall` is each grade's share of all ratings."""
        owner, size, other = side.owner, side.size, other.astype(np.intp)
        self._overall, grades = overall, len(overall)
        counts = np.bincount(other * grades + grade, minlength=size * grades)
        self._records = counts.reshape(size, grades)
        other, grade = other[side.rows], grade[side.rows]
        others, cell = self._records.sum(axis=1)[other] - 1, owner * grades + grade
        self._table = np.empty((size, grades, grades), np.float32)
        for seen in range(grades):
            count = self._records[other, seen] - (grade == seen)
            standing = self._standing(count, others, overall[seen])
            self._table[:, seen] = sums(cell, standing, size * grades).reshape(size, grades)

    def __call__(self, owner: Ints, other: Ints) -> tuple[Floats, Floats]:
        """The chance of each grade, pairs × grades, and the weight of the evidence."""
        records = self._records[other]
        standing = self._standing(records, records.sum(axis=1, keepdims=True), self._overall)
        votes = np.einsum("ps,psg->pg", standing, self._table[owner])
        weight = votes.sum(axis=1)
        return (votes + _PRIOR_VOTES * np.sqrt(standing)) / (weight[:, None] + _PRIOR_VOTES), weight

    @staticmethod
    def _standing(count: Ints, total: Ints, overall: Floats) -> Floats:
        """A grade's smoothed share of a record, squared so that the commonest grade dominates."""
        return ((count + _PRIOR_RATINGS * overall) / (total + _PRIOR_RATINGS)) ** 2
