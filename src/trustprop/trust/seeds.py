"""Where trust starts: the founders, and in each later period those whom established people chose.

Nobody becomes a seed by being busy. What counts is recognition, which is any act but a reply: an
acceptance, thanks, a reaction or a rating. Each venue has its own seeds, who are seeds only there.
"""

from dataclasses import dataclass
from math import isqrt

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Flags, Floats, sums
from trustprop.base.fitted import Fitted
from trustprop.index.echoes import Echoes
from trustprop.model.acts import REPLY
from trustprop.model.dataset import Cleaned
from trustprop.ranking.graph import largest_circle
from trustprop.ranking.ordering import best_first
from trustprop.trust.evidence import PERIODS, Evidence
from trustprop.trust.worth import RARE

FOUNDERS = 20
"""The usual number of founders. A large community has √(its early answerers), if that is more."""

_FOUNDING_ANSWERS = 100  # founding lasts a quarter of the history, or up to half to get this many
_GIVERS = 6  # different people who must recognise a later seed, so that no small group is enough
_MERIT = 5  # how many of those must be seeds, or have been helped by one
# With fewer active seeds than this, little trust enters, so heirs with less merit fill the gap.
_LEAST_AT_WORK = 5
_AT_WORK = 3  # answers in a period


@dataclass(frozen=True)
class Seeds(Fitted):
    """rows: those of `seeds_by_venue`. are_dated: whether every venue had dates to choose by."""

    NAME = "seeds"
    VERSION = 1 + Cleaned.VERSION + Echoes.VERSION

    rows: pl.DataFrame
    are_dated: bool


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
    merit, voiced, replies = merit * founder, [], evidence.acts.filter(kind=REPLY)
    final = int(answers["period"].to_numpy().max(initial=0))
    for number in range(final + 1 if evidence.is_dated else 0):
        is_seed, given = period >= 0, recognition.filter(period=number)
        voiced.append(_voiced(given, replies.filter(period=number), is_seed))
        merit = np.where(is_seed, merit, _givers(pl.concat(voiced), size))
        is_known = _givers(recognition.filter(pl.col("period") <= number), size) >= _GIVERS
        period[~is_seed & is_known & (merit >= _MERIT)] = number
        is_at_work = sums(answers.filter(period=number)["author"], None, size) >= _AT_WORK
        vacancies = _LEAST_AT_WORK - int(np.sum(is_at_work & (period >= 0)))
        if vacancies > 0 and number < final:  # so a ring that has just come is never an heir
            is_heir = (period < 0) & is_known & (merit > 0)
            period[best_first(_givers(given, size) * is_heir, vacancies)] = number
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
    up-voted answer counts as recognised by its asker; if votes are rare too, a chosen one does."""
    columns = ("giver", "taker", "period", "strength")
    acts = evidence.acts.filter(pl.col("kind") != REPLY)
    if early["record"].is_in(acts["record"].implode()).sum() >= RARE * early.height:
        return acts.select(columns)
    liked = answers.filter(pl.col("score") > 0)
    if early["record"].is_in(liked["record"].implode()).sum() < RARE * early.height:
        liked = answers.filter("is_chosen")
    implied = liked.filter(pl.col("asker") != NOBODY).join(acts, "record", "anti")
    implied = implied.with_columns(giver="asker", taker="author", strength="heeded")
    return pl.concat([acts.select(columns), implied.select(columns)])


def _founding_merit(evidence: Evidence, early: pl.DataFrame, recognition: pl.DataFrame) -> Floats:
    """How many different people recognised each early answerer. Their chosen answers break ties,
    and whoever has none has no merit."""
    size = evidence.people
    givers = _givers(recognition, size)
    chosen = sums(early["author"], early["heeded"] * early["is_chosen"], size)
    merit = (givers + chosen / (early.height + 1)) * (chosen >= 1)
    if evidence.is_dated:
        return merit
    # Without dates, take the largest strongly connected component for the real community.
    ends = (evidence.acts["giver"].to_numpy(), evidence.acts["taker"].to_numpy())
    inside = merit * largest_circle(sparse.csr_array((np.ones(len(ends[0])), ends), (size, size)))
    return inside if inside.any() else merit


def _givers(recognition: pl.DataFrame, size: int) -> Floats:
    """How many different people recognised each person. Weak acts of one giver add up to 1."""
    rows = recognition.sort("taker", "giver", "strength")
    pair = rows.select(pl.struct("taker", "giver").rle_id()).to_series().to_numpy()
    given = sums(pair, rows["strength"], 0)[pair]
    return sums(rows["taker"], rows["strength"].to_numpy() / np.maximum(given, 1), size).round(9)


def _voiced(recognition: pl.DataFrame, replies: pl.DataFrame, is_seed: Flags) -> pl.DataFrame:
    """One period's recognition, weighted by its givers' voices. A seed's counts in full. Anyone
    else has 1 to give for each of their questions that a seed answered."""
    size, giver = len(is_seed), recognition["giver"].to_numpy()
    helped = replies.filter(is_seed[replies["giver"]]).select("taker", "thread").unique()
    given = sums(giver, recognition["strength"], size)
    voice = np.minimum(sums(helped["taker"], None, size) / np.maximum(given, 1), 1)
    return recognition.with_columns(pl.col("strength") * np.where(is_seed, 1, voice)[giver])
