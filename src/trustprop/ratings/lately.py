"""Dated ratings: how fresh each is, and whom established members have lately denounced.

The constants were chosen on Bitcoin OTC, at other cuts than those of `evaluation/going_bad.py`.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, sums
from trustprop.papers.topic_trust.walk import Walk
from trustprop.ranking.fading import ages, fade

# Praise.
_HALF_LIFE = 1 / 30  # as a fraction of the history
# The shortest half-life. A young or small network would otherwise forget in hours or a few ratings.
_LEAST_DAYS, _LEAST_RATINGS = 30, 50
# Discount newcomers, or a recent ring would dominate.
_HALF_LIVES_TO_SETTLE = 6  # after which a newcomer counts half
_NEWCOMER = 0.05  # what a newcomer counts at first

# Voice: how much someone's ratings count in blaming others.
_ESTABLISHED = 0.98  # the most trusted, who hold this part of all trust, have a full voice
_HALF_VOICE = 1 / 20  # of the history. Voice grows with age, so new puppets have little
_FIRST_VOICE = 0.001
_ROUNDS = 3  # each round discounts ratings whose rater was already blamed in the previous round

# Blame.
_RATINGS_TO_HALVE = 5  # someone's reputation is about their last ten ratings
_DENOUNCED = 1 / 20  # this share of negative ratings costs all praise, since they are rare
_RATED_LOW = 1 / 4  # the same for low stars, which are given more freely
_GOOD_RECORD = 1 / 10  # this part of someone's positive ratings counts as recent, however old
_LONE_ACCUSER = 2  # the loudest accuser cancels at most this many of those ratings,
_LONE_ACCUSER_PART = 1 / 4  # or this part of them if that is more


@dataclass(frozen=True)
class Lately:
    """For each rating:
    passed: the trust that it passes on, before damping.
    freshness: how much it counts now. It is above 1 for recent praise between settled members.
    voice: from 0 to 1, how far its rater is heard.
    blame: the part of the ratee's praise that it takes. At a sum of 1, they are denounced.

    For each person:
    debt: the trust lost on top of their praise, so that blame also lowers people with no praise.
    """

    passed: Floats
    freshness: Floats
    voice: Floats
    blame: Floats
    debt: Floats


def lately(ratings: pl.DataFrame, neutral: float, seeds: Floats, damping: float) -> Lately:
    """Compute freshness, voice and blame. `ratings` has each rating's `signed` value and its `part`
    of the rater's ratings. Seeds keep a full voice. A `neutral` above 0 means that the negative
    ratings were low stars or the like."""
    rater, ratee, rating = (ratings[name].to_numpy() for name in ("rater", "ratee", "signed"))
    praise, size = np.maximum(ratings["part"].to_numpy(), 0), len(seeds)

    def spread(kept: Floats) -> Floats:
        graph = sparse.csr_array((praise * kept[rater], (rater, ratee)), (size, size))
        return Walk(graph)(seeds, damping)

    def grown(age: Floats, half_life: float, at_first: float) -> Floats:
        """Each person's weight, which grows from `at_first` to 1 as their first praise ages."""
        found = np.where(seeds > 0, 1.0, at_first)
        np.maximum.at(found, ratee[flow > 0], 1 - fade(age[flow > 0], half_life))
        return found

    kept = np.ones(size)
    trust = spread(kept)
    flow, is_heard = trust[rater] * praise, trust[rater] > 0
    days = ages(ratings["time"], ratings["time"].filter(is_heard))
    # Only praise makes time pass, or a complaint could help by ageing everyone else's record.
    praise_days = ages(ratings["time"], ratings["time"].filter(flow > 0))
    # History is measured in trust given, so neither a silence nor a flood of fakes moves the clock.
    age = _later(flow, days) / (flow.sum() or 1)

    blame: Floats = np.zeros(len(rating))
    debt: Floats = np.zeros(size)
    full_voice = _least_established(trust)
    tenure = np.minimum(age, praise_days / (praise_days.max() or 1))
    seniority = grown(tenure, _HALF_VOICE, _FIRST_VOICE)
    voice = standing = (np.minimum(trust / full_voice, 1) * seniority)[rater]
    if (rating[is_heard] < 0).any():
        # With the square root, −1 counts a third as much as −10.
        worst = 2 * neutral or -rating[is_heard].min()
        severity = np.sqrt(np.clip(-rating / worst, 0, 1))
        tolerated = _RATED_LOW if neutral else _DENOUNCED
        for _ in range(_ROUNDS):
            # Only earlier blame lowers a voice, so retaliation does not silence a victim.
            blamed = _blame_before(blame, days, rater, ratee) * (seeds[rater] == 0)
            voice = standing * np.maximum(1 - blamed, 0)
            since = _later(voice, days, ratee)
            if neutral:  # only praise ages a low rating, or a 2 after a 1 could raise a score
                since = np.where(rating < 0, _later(voice * (rating > 0), days, ratee), since)
            recent = voice * fade(since, _RATINGS_TO_HALVE)
            heard = sums(ratee, recent * np.where(rating < 0, severity, 1), size)
            record = sums(ratee, voice * (rating > 0), size)
            blame = _blame(ratee, recent * severity, heard, record, tolerated)
        fall = sums(ratee, blame, size)
        debt = full_voice * np.maximum(fall - np.minimum(heard, 1), 0)
        # Nearly everyone has a few low stars. If those blocked trust, it would gather in rings.
        kept = np.where(seeds > 0, 1.0, fall < 1 if neutral else np.maximum(1 - fall, 0))
        trust = spread(kept)

    ratings_since = _later((flow > 0).astype(float), days)
    half_lives = np.min(
        [age / _HALF_LIFE, praise_days / _LEAST_DAYS, ratings_since / _LEAST_RATINGS], 0
    )
    left = fade(half_lives, 1)
    # In a network too young for much to have faded, newcomers are discounted less.
    settled = grown(half_lives, _HALF_LIVES_TO_SETTLE, max(_NEWCOMER, left.min()))
    freshness = left * settled[rater] * settled[ratee]
    if flow.any():  # the scores' total stays about what it is without fading
        freshness /= np.average(freshness, weights=flow)
    return Lately((trust * kept)[rater] * praise, freshness, voice, blame, debt)


def _blame(ratee: Ints, against: Floats, heard: Floats, record: Floats, tolerated: float) -> Floats:
    """The part of its ratee's praise that each rating takes. The inputs are in units of one voice.

    against: each rating's negative weight.
    heard, record: each person's recent ratings of any sign, and all their positive ones.
    """
    # A long record forgives as many low stars as negative ratings, so any seller can still fall.
    counted = _GOOD_RECORD * (_DENOUNCED / tolerated) * record
    # Everyone starts with one good rating, so that a faint voice alone does little.
    blame = against / tolerated / (heard + 1 + counted)[ratee]
    loudest = np.zeros(len(heard))
    np.maximum.at(loudest, ratee, blame)
    excess = np.maximum(loudest - np.maximum(_LONE_ACCUSER / (record + 1), _LONE_ACCUSER_PART), 0)
    total = sums(ratee, blame, len(heard))
    return blame * (1 - excess / np.where(total > 0, total, 1))[ratee]


def _blame_before(blame: Floats, days: Floats, rater: Ints, ratee: Ints) -> Floats:
    """For each rating, the blame that its rater had been given by then."""
    weight = np.r_[blame, np.zeros(len(blame))]
    return _later(weight, -np.r_[days, days], np.r_[ratee, rater])[len(blame) :]


def _least_established(trust: Floats) -> float:
    most_first = np.sort(trust)[::-1]
    return float(most_first[np.searchsorted(most_first.cumsum(), _ESTABLISHED * trust.sum())])


def _later(weight: Floats, days: Floats, group: Ints | None = None) -> Floats:
    """For each rating, the total weight of the newer ratings in its group. `days` is age."""
    group = np.zeros(len(days), np.int32) if group is None else group
    order = np.lexsort((days, group))
    before = np.r_[0, np.cumsum(weight[order])[:-1]]
    starts_group = np.diff(group[order], prepend=-1) != 0
    starts_moment = starts_group | (np.diff(days[order], prepend=0) != 0)
    at_moment, at_group = (
        np.maximum.accumulate(before * starts) for starts in (starts_moment, starts_group)
    )
    found = np.empty(len(days))
    found[order] = at_moment - at_group
    return found
