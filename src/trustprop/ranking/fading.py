"""How evidence fades with age."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, days_of, sums

_LONGEST_GAP = 90
_LEAST_WEEKS = 26
_PRESENCE_HALF_LIVES = 16  # the whole history spans this many half-lives
_PRIOR_ACTS = 3  # smoothing, so that a single recent answer does not count as regular activity

NO_DATES = (
    "Without dates, a large ring of fake accounts cannot be told from the real community.",
    "Check the seeds with `seeds`, or give `from_=`.",
)


def ages(times: pl.Series, among: pl.Series | None = None) -> Floats:
    """Days before the latest of these times. A missing time gets the median age.

    With `among`, ages are measured along those times, and a gap between two of them counts as
    at most 90 days. So neither a long silence nor a stray date ages everything else.
    """
    clock = np.sort(days_of((times if among is None else among).drop_nulls()))
    if not len(clock):
        return np.zeros(len(times))
    gaps = np.diff(clock, prepend=clock[0])
    elapsed = np.cumsum(gaps if among is None else np.minimum(gaps, _LONGEST_GAP))
    age = elapsed[-1] - np.interp(days_of(times), clock, elapsed)
    return np.nan_to_num(age, nan=float(elapsed[-1] - np.median(elapsed)))


def fade(age: Floats, half_life: float | None) -> Floats:
    """Exponential decay by age. It never reaches 0, so old evidence alone still ranks people."""
    return np.exp2(-np.minimum(age / half_life, 200)) if half_life else np.ones(len(age))


def presence(
    person: pl.Series, times: pl.Series, weight: Floats, people: int, among: pl.Series | None = None
) -> Floats:
    """Each person's recent activity / √(their total activity), scaled so that the highest is 1.

    A score already grows with activity, so the root keeps that from counting twice. The history
    is that of the times `among` which these are, by default their own.
    """
    among = times if among is None else among
    half_life = ages(among, among).max(initial=0) / _PRESENCE_HALF_LIVES
    recent = sums(person, weight * fade(ages(times, among), half_life), people)
    found = recent / np.sqrt(_PRIOR_ACTS + sums(person, weight, people))
    return found / (found.max(initial=0) or 1)


class Periods:
    """The weeks that have any activity; or the days, if there are few such weeks."""

    def __init__(self, times: pl.Series) -> None:
        self.is_dated = times.n_unique() > 1 and 2 * times.count() > len(times)
        known = times.drop_nulls()
        length = "1w" if known.dt.truncate("1w").n_unique() >= _LEAST_WEEKS else "1d"
        self.of = pl.col(times.name).dt.truncate(length)
        self._starts = known.dt.truncate(length).unique().sort()

    def at(self, part: float) -> pl.Expr:
        """The start of the period at this quantile of all periods."""
        return pl.lit(self._starts[int(part * (len(self._starts) - 1))])
