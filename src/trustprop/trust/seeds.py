"""Where trust starts: the founders, and in each later period those whom established people chose.

Nobody becomes a seed by being busy. What counts is recognition, which is any act but a reply: an
acceptance, thanks, a reaction or a rating. Each venue has its own seeds, who are seeds only there.
"""

from math import isqrt

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Flags, Floats, sums
from trustprop.model.acts import REPLY
from trustprop.ranking.graph import largest_circle
from trustprop.ranking.ordering import best_first
from trustprop.trust.evidence import PERIODS, Evidence

FOUNDERS = 20
"""The usual number of founders. A large community has √(its early answerers), if that is more."""

_FOUNDING_ANSWERS = 100  # founding lasts a quarter of the history, or up to half to get this many
_RARE = 0.05  # where a smaller part of early answers is recognised, up-votes have to stand in
_MOST_FROM_ONE = 2  # recognitions from one giver in a period, so that one friend is not enough
# A later seed has this much recognition, and at least 1 in each of two periods; or else far more.
# A ring must therefore draw real people's answers many times, and for a long time.
_STEADY_MERIT = 4
_SUDDEN_MERIT = 15
# With fewer active seeds than this, little trust enters, so heirs with less merit fill the gap.
_LEAST_AT_WORK = 5
_AT_WORK = 3  # answers in a period
_HEIR_GIVERS = 3  # different people who recognise an heir, in each of two periods


def seeds_by_venue(evidence: Evidence, count: int | None = None) -> pl.DataFrame:
    """The seeds of each `venue`, as `established` lists them. With a `count`, only that many."""
    return pl.concat(
        established(own, count).head(count or own.people).with_columns(venue=venue)
        for venue, own in evidence.by_venue().items()
    )


def established(evidence: Evidence, founders: int | None = None) -> pl.DataFrame:
    """One venue's seeds, the most recognised first: `person`, the `period` in which they became a
    seed, their `merit` by then, and whether they are a `founder`."""
    size, answers = evidence.people, evidence.answers.filter(pl.col("worth") > 0)
    last = _last_founding_period(answers) if evidence.is_dated else 0
    early = answers.filter(pl.col("period") <= last)
    recognition = _recognition(evidence, early, answers)
    merit = _founding_merit(evidence, early, recognition.filter(pl.col("period") <= last))
    period = np.full(size, -1)
    period[best_first(merit, founders or max(FOUNDERS, isqrt(early["author"].n_unique())))] = 0
    founder = period >= 0
    merit, periods_with_merit = merit * founder, np.zeros(size)
    replies = evidence.acts.filter(kind=REPLY)
    periods_with_givers, final = np.zeros(size), int(answers["period"].to_numpy().max(initial=0))
    for number in range(final + 1 if evidence.is_dated else 0):
        is_seed, given = period >= 0, recognition.filter(period=number)
        earned = _earned(given, replies.filter(period=number), is_seed)
        merit += earned * ~is_seed
        periods_with_merit += earned >= 1
        is_steady = (merit >= _STEADY_MERIT) & (periods_with_merit >= 2)
        period[~is_seed & (is_steady | (merit >= _SUDDEN_MERIT))] = number
        givers = _givers(given, size)
        periods_with_givers += givers >= _HEIR_GIVERS
        is_at_work = sums(answers.filter(period=number)["author"], None, size) >= _AT_WORK
        vacancies = _LEAST_AT_WORK - int(np.sum(is_at_work & (period >= 0)))
        if vacancies > 0 and number < final:  # so a ring that has just come is never an heir
            is_heir = (period < 0) & (merit > 0) & (periods_with_givers >= 2)
            period[best_first(givers * is_heir, vacancies)] = number
    chosen = best_first(merit * (period >= 0), size)
    everyone = {"person": np.arange(size), "period": period, "merit": merit, "founder": founder}
    return pl.DataFrame(everyone)[chosen]


def _last_founding_period(answers: pl.DataFrame) -> int:
    periods = answers["period"].sort()
    if periods.is_empty():
        return 0
    enough = min(periods[min(_FOUNDING_ANSWERS, len(periods)) - 1], PERIODS // 2 - 1)
    return max(enough, PERIODS // 4 - 1, periods[0])


def _recognition(evidence: Evidence, early: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Acts of recognition: `giver`, `taker`, `period` and `strength`. Where these are rare, an
    up-voted answer counts as recognised by its asker; if votes are rare too, any answer does."""
    columns = ("giver", "taker", "period", "strength")
    acts = evidence.acts.filter(pl.col("kind") != REPLY)
    if early["record"].is_in(acts["record"].implode()).sum() >= _RARE * early.height:
        return acts.select(columns)
    liked = answers.filter(pl.col("score") > 0)
    if early["record"].is_in(liked["record"].implode()).sum() < _RARE * early.height:
        liked = answers
    implied = liked.filter(pl.col("asker") != NOBODY).join(acts, "record", "anti")
    implied = implied.with_columns(giver="asker", taker="author", strength=1.0)
    return pl.concat([acts.select(columns), implied.select(columns)])


def _founding_merit(evidence: Evidence, early: pl.DataFrame, recognition: pl.DataFrame) -> Floats:
    """How many different people recognised each early answerer. Answers that were up-voted, and
    then any answers, only break ties."""
    size = evidence.people
    givers = _givers(recognition, size)
    liked, answered = (
        sums(rows["author"], None, size) for rows in (early.filter(pl.col("score") > 0), early)
    )
    merit = (givers + (liked + answered / (early.height + 1)) / (early.height + 1)) * (answered > 0)
    if evidence.is_dated:
        return merit
    # Without dates, take the largest strongly connected component for the real community.
    ends = (evidence.acts["giver"].to_numpy(), evidence.acts["taker"].to_numpy())
    inside = merit * largest_circle(sparse.csr_array((np.ones(len(ends[0])), ends), (size, size)))
    return inside if inside.any() else merit


def _givers(recognition: pl.DataFrame, size: int) -> Floats:
    return sums(recognition.select("giver", "taker").unique()["taker"], None, size)


def _earned(recognition: pl.DataFrame, replies: pl.DataFrame, is_seed: Flags) -> Floats:
    """Each person's merit from one period. A seed's recognition counts 1. Anyone else has 1 to
    give for each of their questions that a seed answered, and never more than 1 at a time."""
    size = len(is_seed)
    helped = replies.filter(is_seed[replies["giver"]]).select("taker", "thread").unique()
    pairs = (
        recognition.sort("giver", "taker", "strength")
        .group_by("giver", "taker", maintain_order=True)
        .agg(pl.col("strength"))
    )
    giver, given = pairs["giver"].to_numpy(), pairs["strength"].list.sum().to_numpy()
    voice = sums(helped["taker"], None, size) / np.maximum(sums(giver, given, size), 1)
    weight = np.where(is_seed, 1, np.minimum(voice, 1))[giver]
    return sums(pairs["taker"], np.minimum(weight * given, _MOST_FROM_ONE), size)
