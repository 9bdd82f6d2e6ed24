"""Who is still around."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.ranking.fading import ages, fade
from trustprop.trust.ledger import Ledger

_HALF_LIVES_IN_HISTORY = 16
_PRIOR_ANSWERS = 3  # so that one answer yesterday is not yet a habit


def presence(book: Ledger, venue: int, people: int) -> Floats:
    """Recent answers in a venue, on any subject, over the root of all; 1 for the most present.

    A score already grows with the number of answers, so the root keeps that from counting twice.
    """
    answers = book.answers.filter(pl.col("backing") * pl.col("substance") > 0, venue=venue)
    weight = (answers["backing"] * answers["substance"]).to_numpy()
    return _lately(answers["author"], answers["created"], weight, people)


def presence_by_ratings(ratings: pl.DataFrame, people: int) -> Floats:
    """The same by the ratings that someone gave."""
    return _lately(ratings["rater"], ratings["time"], np.ones(ratings.height), people)


def _lately(person: pl.Series, times: pl.Series, weight: Floats, people: int) -> Floats:
    age = ages(times, times)
    recent = sums(person, weight * fade(age, age.max(initial=0) / _HALF_LIVES_IN_HISTORY), people)
    found = recent / np.sqrt(_PRIOR_ANSWERS + sums(person, weight, people))
    return found / (found.max(initial=0) or 1)
