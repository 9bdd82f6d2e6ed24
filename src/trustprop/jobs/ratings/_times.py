"""Pairs as they stood at a time, answered by models that saw nothing later.

If the pairs have few distinct times, each time gets its own fit. With many, that would take hours,
so models are fitted at cut-offs that depend only on the earlier ratings.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.base.errors import InputError
from trustprop.intake.cleaning.stray_dates import Span
from trustprop.intake.identity.accounts import identities, persons_of
from trustprop.intake.past import before
from trustprop.jobs.community import Community
from trustprop.model.acts import ratings_in
from trustprop.ratings.learned.forward.examples import runs_forward
from trustprop.ratings.learned.model import LEAST_FOR_TREES

# By how much the ratings may grow before a model is fitted again. Trees that run forward read each
# pair's own past, and so stay good for longer.
_FORWARD_GROWTH, _OTHER_GROWTH, _NO_GROWTH = 1.25, 1.02, 1.0
_FEW_TIMES = 3
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Stretch:
    """Pairs that one fit answers.

    fitted: the community that the model learns from.
    later: if given, the model reads each pair from this one, as of the pair's own time.
    """

    pairs: pl.DataFrame
    fitted: Community
    later: Community | None = None


def stretches(community: Community, pairs: pl.DataFrame, is_default: bool) -> Iterator[Stretch]:
    """Group the pairs by the fit that answers them. A pair with no `time` is answered as of now."""
    if not pairs["time"].count():
        yield Stretch(pairs, community)
        return
    if (now := pairs.filter(pl.col("time").is_null())).height:
        yield Stretch(now, community)
    dated = pairs.drop_nulls("time").sort("time", maintain_order=True)
    past = _Past(community)
    if dated["time"].n_unique() <= _FEW_TIMES:
        for (time,), some in dated.group_by("time", maintain_order=True):
            yield Stretch(some, community if time > past.end else past.before(time))
    elif is_default:
        yield from _for_default(past, dated)
    else:
        yield from past.fits(dated, _OTHER_GROWTH)


def _for_default(past: "_Past", pairs: pl.DataFrame) -> Iterator[Stretch]:
    for stretch in past.fits(pairs, _FORWARD_GROWTH):
        then = stretch.fitted
        if then.dataset.ratings["rating"].count() < LEAST_FOR_TREES:
            yield from past.fits(stretch.pairs, _NO_GROWTH)
        elif not (then.ratings.scale.spread and runs_forward(then.ratings)):
            yield from past.fits(stretch.pairs, _OTHER_GROWTH)
        else:
            for some in past.between_replacements(stretch.pairs):
                yield Stretch(some, then, past.before(some["time"][-1]))


class _Past:
    """The dated ratings as they were recorded, with those that were replaced later."""

    def __init__(self, community: Community) -> None:
        records = community.records
        acts = Span.of(records).without_strays(records).acts
        acts = acts.with_columns(persons_of(pl.col("giver", "taker"), identities(records).table))
        self._ratings = ratings_in(acts).drop_nulls("time").sort("time", "rating").collect()
        if self._ratings.is_empty():
            raise InputError("`pairs=` has times, and the ratings have none. Delete that column.")
        self.end: datetime = self._ratings["time"][-1]
        self.before = lru_cache(maxsize=1)(
            lambda time: Community(before(records, time), community.settings, community.sources)
        )

    def fits(self, pairs: pl.DataFrame, growth: float) -> Iterator[Stretch]:
        """Group the pairs by the last fit before each pair's time."""
        times = self._ratings["time"]
        cuts = pl.concat([times[:1], times.gather(self._fit_counts(growth) - 1) + _INSTANT])
        numbers = (cuts.search_sorted(pairs["time"], "right").cast(int) - 1).clip(0)
        for number, some in _groups(pairs, numbers):
            yield Stretch(some, self.before(cuts[number]))

    def _fit_counts(self, growth: float) -> Ints:
        """The counts of ratings at which a model is fitted: every count while fits are cheap, and
        then after each step of `growth`. Also after a rating that extends the scale, since no model
        predicts outside the scale that it learnt."""
        counts = np.arange(1, self._ratings.height + 1)
        if growth == _NO_GROWTH:
            return counts
        steps = np.floor(np.log(counts / LEAST_FOR_TREES) / np.log(growth))
        rating = self._ratings["rating"].forward_fill()
        extends = (rating.cum_max() - rating.cum_min()).is_first_distinct().to_numpy()
        return counts[(counts < LEAST_FOR_TREES) | (np.diff(steps, prepend=0) != 0) | extends]

    def between_replacements(self, pairs: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """The pairs, split wherever a rating was replaced. A community keeps only each pair's
        latest rating, so it can stand for an earlier time only if none was replaced in between."""
        replaced = self._ratings.filter(~pl.struct("rater", "ratee").is_first_distinct())["time"]
        return (some for _, some in _groups(pairs, replaced.search_sorted(pairs["time"], "left")))


def _groups(pairs: pl.DataFrame, numbers: pl.Series) -> Iterator[tuple[int, pl.DataFrame]]:
    for (number,), some in pairs.group_by(numbers.alias("number"), maintain_order=True):
        yield number, some
