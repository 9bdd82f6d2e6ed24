"""What the known ratings say about a pair (a, b), as columns for a learned model.

A column's name starts with the part of an explanation that it belongs to. Ratings are in the
standard units of the whole network's scale. A rating's `surprise` is its residual under `Effects`.
"""

from dataclasses import dataclass, replace

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.prediction.averages import Effects
from trustprop.prediction.model import Basis
from trustprop.prediction.ratings import Ratings, at
from trustprop.ratings.learned.features.paths import Acquaintances, PathFeatures
from trustprop.ratings.learned.features.peers import Habits, Peers
from trustprop.ratings.learned.features.profiles import Columns, Side, TimeFeatures, numbered
from trustprop.ratings.learned.grades import Grades

_MOST_EXPONENT = 3  # in standard deviations, so that one reputation cannot take all the weight


@dataclass(frozen=True)
class Found:
    """`matrix` is pairs × `names`, with NaN where nothing is known."""

    names: list[str]
    matrix: Floats
    basis: Ints

    @staticmethod
    def of(columns: Columns, has_record: Flags) -> "Found":
        basis = np.where(has_record, Basis.OWN_RECORDS, Basis.NOTHING)
        basis[columns["paths_common"] > 0] = Basis.TWO_STEP_PATHS
        matrix = np.stack(list(columns.values()), axis=1, dtype=np.float32)
        return Found(list(columns), matrix, basis)


class Features:
    """Features of pairs, computed from the `visible` ratings: all or part of the `whole`."""

    def __init__(
        self, visible: Ratings, whole: Ratings, grades: Grades, around: Ints | None = None
    ) -> None:
        """With `around`, build only what pairs of those people need, which is much faster."""
        effects = Effects().fit(visible)
        overall = np.bincount(grades.numbers(visible.value), minlength=len(grades)) / len(visible)
        day = visible.day
        if whole.is_dated:
            day = np.nan_to_num(day, nan=float(np.nanmedian(day)))
        visible = replace(visible, given=visible.value, day=day)
        self.ratings = ratings = visible if around is None else visible.near(around)
        scale, rater, ratee, size = whole.scale, ratings.rater, ratings.ratee, ratings.size
        self._value = value = scale.standard(ratings.value)
        self._surprise = (ratings.value - effects.expected(rater, ratee)) / scale.unit
        self._generosity = effects.generosity / scale.unit
        self._reputation = effects.reputation / scale.unit
        self._grade_means = scale.standard(grades.means)
        self.acquaintances = Acquaintances(ratings)

        given, received = Side(rater, size, around), Side(ratee, size, around)
        grade = grades.numbers(ratings.value)
        self._profiles = self._profile(given, received, grade)
        self._ratees_by_reputation = given.ordered(self._reputation[ratee], value)
        self._raters_by_generosity = received.ordered(self._generosity[rater], value)
        self._giving = Habits(given, ratee, grade, overall)
        self._getting = Habits(received, rater, grade, overall)
        self._paths = PathFeatures(self.acquaintances, value, self._surprise, grade, len(grades))
        self._peers = Peers(ratings, grade, len(grades), self._surprise)
        self._times = None
        if whole.is_dated:
            self._times = TimeFeatures(day.max() - ratings.day, value, given, received)

    def __call__(self, a: Ints, b: Ints) -> Found:
        returned = self.ratings.position(b, a)
        columns = {
            f"{role}_{name}": values[people]
            for role, people in (("rater", a), ("ratee", b))
            for name, values in self._profiles.items()
        }
        columns |= self._match(a, b) | self._peers(a, b)
        columns["returned_rating"] = at(self._value, returned)
        columns["returned_surprise"] = at(self._surprise, returned)
        columns |= self._paths(a, b)
        if self._times:
            columns |= self._times(a, b, returned)
        if self.ratings.attributes:
            columns |= self.ratings.attributes.features(a, b)
        return Found.of(columns, self.acquaintances.counts[a] + self.acquaintances.counts[b] > 0)

    def _profile(self, given: Side, received: Side, grade: Ints) -> Columns:
        """What each person gave and got."""
        rater, ratee, value = self.ratings.rater, self.ratings.ratee, self._value
        back = at(value, self.acquaintances.returned)
        is_returned = ~np.isnan(back)
        echo = np.nan_to_num(np.abs(value - back))
        columns: Columns = {}
        for name, side, effect, other, theirs in (
            ("gave", given, self._generosity, ratee, self._reputation),
            ("got", received, self._reputation, rater, self._generosity),
        ):
            fame, reputation = np.log1p(received.count)[other], self._reputation[other]
            standing = fame * np.exp(np.minimum(reputation, _MOST_EXPONENT))
            profile = {
                "effect": effect,
                "count": side.count.astype(float),
                "mean": side.mean(value),
                "spread": side.mean(self._surprise**2),
                "lowest": side.lowest(value),
                "highest": side.highest(value),
                "company": side.mean(reputation),
                "company_generosity": side.mean(self._generosity[other]),
                "company_fame": side.mean(fame),
                "by_standing": side.mean(value - theirs[other], standing, prior=1),
                "returned": side.mean(is_returned * 1.0),
                "when_returned": side.mean(value, is_returned * 1.0),
                "when_not_returned": side.mean(value, ~is_returned * 1.0),
                "echo": side.mean(echo, is_returned * 1.0),
            }
            over = [side.mean((grade > lower) * 1.0) for lower in range(len(self._grade_means) - 1)]
            profile |= numbered("over", over)
            columns |= {f"{name}_{what}": c.astype(np.float32) for what, c in profile.items()}
        return columns

    def _match(self, a: Ints, b: Ints) -> Columns:
        """How a has rated people like b, and how b has been rated by people like a."""
        generosity, reputation = self._generosity[a], self._reputation[b]
        columns = {
            "match_expected": generosity + reputation,
            "match_advantage": reputation - self._reputation[a],
        }
        columns |= numbered("match_ratees", self._ratees_by_reputation.around(a, reputation))
        columns |= numbered("match_raters", self._raters_by_generosity.around(b, generosity))
        for name, (chances, weight) in (
            ("giving", self._giving(a, b)),
            ("getting", self._getting(b, a)),
        ):
            expected = (chances * self._grade_means).sum(axis=1)
            columns |= numbered(f"match_{name}", [*chances.T, expected, weight])
        return columns
