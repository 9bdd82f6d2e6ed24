"""How each person grades others of a given standing, in the manner of Dawid and Skene (1979)."""

import numpy as np

from trustprop.base.arrays import Floats, Ints, sums
from trustprop.ratings.learned.features.profiles import Side

_PRIOR_VOTES = 0.1  # an owner with no record is expected to grade as others do
_PRIOR_RATINGS = 0.5  # a person with no record has the overall distribution of grades


class Habits:
    """A confusion matrix for each owner: the `other` person's usual grade × the grade here.

    With raters as owners: which grade does a give to someone whom others mostly grade 2?
    """

    def __init__(self, side: Side, other: Ints, grade: Ints, overall: Floats) -> None:
        """`overall` is each grade's share of all ratings."""
        owner, size, other = side.owner, side.size, other.astype(np.intp)
        self._overall, grades = overall, len(overall)
        self._records = np.bincount(other * grades + grade, minlength=size * grades).reshape(
            size, grades
        )
        other, grade = other[side.rows], grade[side.rows]
        others = self._records.sum(axis=1)[other] - 1
        self._table = np.empty((size, grades, grades), np.float32)
        for seen in range(grades):
            standing = self._standing(
                self._records[other, seen] - (grade == seen), others, self._overall[seen]
            )
            self._table[:, seen] = sums(owner * grades + grade, standing, size * grades).reshape(
                size, grades
            )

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
