"""The neutral rating: higher ones are praise, and lower ones count against the ratee.

It is the middle of a scale such as 1 to 5 stars. It is 0 on a signed scale, and where every rating
is praise: counts, weights, and ranks such as Advogato's Apprentice, Journeyer and Master.
"""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.ranking.fading import Periods
from trustprop.ranking.graph import largest_circle

# The middle of a scale, by its top. It ignores whether the scale starts at 0 or 1, so that the
# first rating of 0 changes nothing.
_MIDDLES: dict[float, float] = {
    1: 0.5,
    2: 1,
    3: 2,
    4: 2.5,
    5: 3,
    6: 3,
    7: 4,
    10: 5,
    20: 10,
    100: 50,
}
_USUAL_ENDS = (1, 5, 10, 100)
_ENOUGH = 30  # the fewest ratings from which to judge their distribution
_RARE = 1 / 20  # a smaller fraction of the ratings may be outliers
# A lowest level with such a name is a beginner's rank, not a complaint.
_FIRST_RANK = re.compile(
    r"apprentice|beginner|novice|learner|student|junior|observer|member|acquaintance|contact"
    r"|bronze|good|friend",
    re.IGNORECASE,
)


def guess_neutral(ratings: pl.DataFrame, levels: Mapping[str, float]) -> float:
    """Guess the neutral rating from `Dataset.ratings` and the user's values for named `levels`."""
    ratings = ratings.drop_nulls("rating")
    every = ratings["rating"].to_numpy()
    if len(levels) > 1 and np.isin(every, list(levels.values())).all():
        return _of_levels(levels)
    if not ((every >= 0) & (every < every.max(initial=0))).any():
        return 0  # there is at most one positive value
    founding = _founding(ratings)
    given = founding["rating"].to_numpy()
    top = np.quantile(given, 1 - _RARE, method="higher")
    by_founders = every[ratings["rater"].is_in(founding["rater"].implode()).to_numpy()]
    if np.mean(given < 0) >= _RARE or by_founders.min() <= -top / 2:
        return 0
    if top < 1 and np.mean(given < 0.5) >= _RARE and _are_ranks(given):
        return 0
    if top == 4 and (given.max() == 5 or len(given) < _ENOUGH):
        top = 5  # five stars, of which the fifth is rare
    # On a scale, many ratings are in the upper half. Counts and weights are mostly small.
    middle = _MIDDLES.get(_end_of_scale(top), 0)
    return middle if middle and np.mean(given > middle) > 1 / 3 else _middle_unless_counts(given)


def _end_of_scale(top: float) -> float:
    return next((end for end in _MIDDLES if top <= end), np.inf)


def _founding(ratings: pl.DataFrame) -> pl.DataFrame:
    """The ratings that newcomers cannot add to: those from the first half of the history, given by
    its largest strongly connected component. Either limit is dropped if it leaves too few."""
    if (periods := Periods(ratings["time"])).is_dated:
        early = ratings.filter(periods.of <= periods.at(1 / 2))
        ratings = early if early.height >= _ENOUGH else ratings
    ends = ratings.select("rater", "ratee").to_numpy().T
    size = ends.max(initial=0) + 1
    circle = largest_circle(sparse.csr_array((np.ones(ratings.height), ends), (size, size)))
    inner = ratings.filter(circle[ends[0]])
    return inner if inner.height >= _ENOUGH else ratings


def _of_levels(levels: Mapping[str, float]) -> float:
    lowest, highest = min(levels.values()), max(levels.values())
    if lowest < 0 or any(_FIRST_RANK.fullmatch(n) for n in levels if levels[n] == lowest):
        return 0
    return round((lowest + highest) / 2, 12)  # so that 0.3 is the very middle of 0.2 and 0.4


def _are_ranks(fractions: Floats) -> bool:
    """Whether these are ranks like Advogato's: three or four unevenly spaced levels, with a
    minority at the top. A scale from bad to good has even steps, or most people get its top."""
    levels, counts = np.unique_counts(fractions)
    is_common = (parts := counts / len(fractions)) >= _RARE
    steps, common = np.diff(levels[is_common]), parts[is_common]
    is_short = len(fractions) >= _ENOUGH and len(common) in (3, 4) and common.sum() >= 1 - _RARE
    return bool(is_short and common[-1] < 1 / 2 and not np.allclose(steps, steps[0]))


def _middle_unless_counts(given: Floats) -> float:
    """The neutral rating when most ratings are low: 0 if they crowd at the bottom, like counts."""
    end, at_bottom = _end_of_scale(given.max()), np.mean(given == given.min())
    if end not in _USUAL_ENDS:
        is_bottom_commonest = at_bottom == np.unique_counts(given).counts.max() / len(given)
        return 0 if is_bottom_commonest else _MIDDLES.get(end, 0)
    has_full_marks = np.mean(given == end) >= max(_RARE, at_bottom / 8)
    thins_out = np.mean(given <= 0.4 * end) > 2 / 3 and not has_full_marks
    return 0 if thins_out else _MIDDLES[end]


def signed(rating: pl.Expr, neutral: float) -> pl.Expr:
    """Ratings with a sign: praise is unchanged, a neutral rating is 0, and a low one negative.

    The lowest sixth of a scale, such as one star of five, is as far below 0 as the top is above.
    """
    low = (3 * (rating - neutral)).clip(-2 * neutral)
    return pl.when(rating.is_between(0, neutral)).then(low).otherwise(rating)
