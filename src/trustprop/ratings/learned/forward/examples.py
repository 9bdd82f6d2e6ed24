"""Training examples: each rating, with the features as they stood a little before it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.prediction.ratings import Ratings, rating_draws
from trustprop.ratings.learned.examples import Examples
from trustprop.ratings.learned.forward.history import WEEK, Course, History

_LEAST_WEEKS = 50  # a shorter history gets shorter "weeks", so that most examples have a past
_MOST_AT_ONCE = 0.5  # if a larger fraction of ratings share one time, their order says too little
_MOST_EXAMPLES = 100_000  # ratings; bounds the time to train
_LATEST = 0.15  # of the examples, held out for calibrating
_MOST_FROM_NEWCOMERS = 5  # per ratee and week. More are a flood, and all are left out
_OLDEST_WEIGHT = 0.25  # relative to the newest example, since a community's habits drift


def runs_forward(ratings: Ratings) -> bool:
    """Whether the ratings have an order in time to learn from. Undated ones count as earliest."""
    if not ratings.is_dated:
        return False
    days = np.nan_to_num(ratings.day[ratings.known], nan=float(np.nanmin(ratings.day)))
    return bool(np.unique(days, return_counts=True)[1].max() <= _MOST_AT_ONCE * len(days))


@dataclass(frozen=True)
class Lessons:
    """The ratings to learn from, each with the `moment` at which it is to be predicted."""

    rater: Ints
    ratee: Ints
    rating: Floats
    moment: Floats
    held: Flags
    weight: Floats

    @classmethod
    def of(cls, ratings: Ratings, course: Course, seed: int) -> Self:
        """Each rating twice: as predicted up to a day before it, and up to a week before it."""
        week = min(WEEK, float(course.days[-1] - course.days[0]) / _LEAST_WEEKS)
        rows = _chosen(ratings, course, week, seed)
        place = np.tile(np.arange(1, len(rows) + 1) / len(rows), 2)
        horizon, rows = np.repeat([week / WEEK, week], len(rows)), np.tile(rows, 2)
        a, b = ratings.rater[rows], ratings.ratee[rows]
        moment = course.dated(ratings.day[rows]) - horizon * rating_draws(a, b, seed + 1)
        held, weight = place > 1 - _LATEST, _OLDEST_WEIGHT ** (1 - place)
        return cls(a, b, ratings.given[rows], moment, held, weight)

    def split(self, most: int) -> list[Self]:
        batches = np.array_split(np.arange(len(self.rater)), min(most, len(self.rater)))
        return [type(self)(*(each[rows] for each in vars(self).values())) for rows in batches]

    def examples(self, history: History) -> Examples:
        found = history(self.rater, self.ratee, self.moment)
        return Examples(
            **vars(found), rating=self.rating, held=self.held, weight=self.weight, is_forward=True
        )


def forward_examples(ratings: Ratings, seed: int) -> Examples:
    history = History(ratings)
    return Lessons.of(ratings, history.course, seed).examples(history)


def _chosen(ratings: Ratings, course: Course, week: float, seed: int) -> Ints:
    """The positions of the ratings to learn from, in order of time."""
    draws = rating_draws(ratings.rater, ratings.ratee, seed)
    rows = np.flatnonzero(ratings.known & (draws * ratings.known.sum() < _MOST_EXAMPLES))
    rows = rows[np.argsort(course.dated(ratings.day[rows]), kind="stable")]
    is_established, weeks = course.is_established[rows], course.dated(ratings.day[rows]) // week
    groups = pl.DataFrame({"ratee": ratings.ratee[rows], "week": weeks, "kind": is_established})
    alike = groups.select(pl.len().over(groups.columns)).to_series().to_numpy()
    return rows[is_established | (alike <= _MOST_FROM_NEWCOMERS)]
