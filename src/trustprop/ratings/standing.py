"""The default ranking of a rating network: what trusted people give, less what they take away.

Trust spreads by TrustRank over the positive ratings. A seed scores only what others give it, and a
lone seed nothing. A rating below the network's neutral one is negative.

Without dates, a negative rating takes away its share of all the rater's ratings, times the rater's
trust. That happens once and is not passed on. With dates, praise fades, and negative ratings take
away a part of it: see `lately.py`.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Floats, Ints, starts_of, sums
from trustprop.base.notes import warn
from trustprop.papers.topic_trust.graph import SEED_COUNT, central_seeds, rating_graph
from trustprop.papers.topic_trust.walk import DAMPING, Walk, pagerank
from trustprop.ranking.fading import NO_DATES, Periods, ages, fade, presence
from trustprop.ranking.graph import edges_to, largest_circle
from trustprop.ranking.method import Method, Query, edge_parts
from trustprop.ranking.network import Network
from trustprop.ranking.neutral import signed
from trustprop.ranking.ordering import best_first, equal_seeds
from trustprop.ranking.subject import Subject
from trustprop.ratings.lately import Lately, lately


@dataclass(kw_only=True)
class ByRatings(Method):
    """damping: the part of their trust that people pass on.
    active: whether to favour people who gave ratings lately.
    """

    counts_distrust = True

    damping: float | None = None
    active: bool = False

    def choose_seeds(self, subject: Subject) -> Floats:
        if self.seeds_by:
            return _without_denounced(self.network, central_seeds(self, subject))
        return founding_seeds(self.network, self.seed_count)

    def score(self, query: Query) -> Floats:
        return self.flows(query).sum(axis=0)

    def explain(self, query: Query, person: int) -> pl.DataFrame:
        return rating_parts(self.flows(query), person)

    def flows(self, query: Query) -> sparse.csr_array:
        """What each rater adds to each ratee's score, as raters × ratees."""
        network, ratings = self.network, self.network.dataset.ratings
        if not (
            ratings.height
            and (seeds := self.seeds(query)).any()
            and (shares := query.subject.shares(network)).any()
        ):
            return sparse.csr_array((network.size, network.size))
        damping = DAMPING if self.damping is None else self.damping
        kept = damping * shares * (seeds < 1)
        if self.active:
            kept *= presence(ratings["rater"], ratings["time"], np.ones(ratings.height), len(kept))
        given, (ratee, starts) = _given(network, seeds, damping, self.half_life), _edges(network)
        given *= kept.take(ratee)
        return sparse.csr_array((given, ratee, starts), (network.size, network.size))


def rating_parts(flows: sparse.csr_array, person: int) -> pl.DataFrame:
    received = edges_to(flows, person)
    trust, distrust = np.maximum(received, 0), np.minimum(received, 0)
    return pl.concat([edge_parts("trust", trust), edge_parts("distrust", distrust)])


def _given(network: Network, seeds: Floats, damping: float, half_life: float | None) -> Floats:
    """What each rating of `_with_parts` passes on or takes away, before damping."""
    ratings, size = _with_parts(network), network.size
    rater, ratee, part = (ratings[name].to_numpy() for name in ("rater", "ratee", "part"))
    if _is_dated(network):
        now = _lately(network, seeds, damping)
        given = now.passed * (
            fade(ages(ratings["time"]), half_life) if half_life else now.freshness
        )
        fall = sums(ratee, now.blame, size)
        at_stake = sums(ratee, given, size) + now.debt / np.where(fall > 0, fall, 1)
        given -= now.blame * at_stake[ratee]
        # In one person's view, their own bad experience is not outvoted by what others say.
        given += np.minimum(part, 0) * (seeds[rater] == 1) * (1 - damping)
    else:
        if half_life:
            part = part * fade(ages(ratings["time"]), half_life)
        walk = network.remembered(("praise", half_life), lambda: _along_praise(ratings, part, size))
        given = np.repeat(walk(seeds, damping), np.diff(_edges(network)[1]))
        given *= part
    return given


def _edges(network: Network) -> tuple[Ints, Ints]:
    """The ratee of each rating of `_with_parts`, and where each rater's ratings start."""

    def work_out() -> tuple[Ints, Ints]:
        rater, ratee = (_with_parts(network)[name].to_numpy() for name in ("rater", "ratee"))
        return ratee, starts_of(np.bincount(rater, minlength=network.size)).astype(ratee.dtype)

    return network.remembered("edges of ratings", work_out)


def _along_praise(ratings: pl.DataFrame, part: Floats, size: int) -> Walk:
    rater, ratee = (ratings[name].to_numpy()[part > 0] for name in ("rater", "ratee"))
    return Walk(sparse.csr_array((part[part > 0], (rater, ratee)), (size, size)))


def _with_parts(network: Network) -> pl.DataFrame:
    """The ratings that are not neutral, each with its `signed` value and its `part`. That is its
    share of the rater's positive ratings; or for a negative one, of all the rater's ratings."""

    def work_out() -> pl.DataFrame:
        value = signed(pl.col("rating"), network.neutral)
        ratings = network.dataset.ratings.with_columns(signed=value).filter(pl.col("signed") != 0)
        rater, rating = ratings["rater"].to_numpy(), ratings["signed"].to_numpy()
        said, praised = (
            sums(rater, each, network.size)[rater]
            for each in (np.abs(rating), np.maximum(rating, 0))
        )
        return ratings.with_columns(part=rating / np.where(rating > 0, praised, said)).rechunk()

    return network.remembered("ratings with parts", work_out)


def praise_in(network: Network) -> pl.DataFrame:
    return network.dataset.ratings.filter(pl.col("rating") > network.neutral)


def _lately(network: Network, seeds: Floats, damping: float = DAMPING) -> Lately:
    return lately(_with_parts(network), network.neutral, seeds, damping)


def _is_dated(network: Network) -> bool:
    times = _with_parts(network)["time"]
    return network.remembered("ratings are dated", lambda: Periods(times).is_dated)


def _denounced(network: Network, seeds: Floats) -> Flags:
    """Who has lost all their praise to recent negative ratings, when trust starts from `seeds`."""
    ratings = _with_parts(network)
    if not (seeds.any() and (ratings["signed"] < 0).any() and _is_dated(network)):
        return np.zeros(network.size, bool)
    blame = _lately(network, seeds).blame
    return sums(ratings["ratee"], blame, network.size) >= 1


def with_voices(network: Network, seeds: Floats) -> pl.DataFrame:
    """The dated ratings that are not neutral, each with the `voice` of its rater."""
    ratings = _with_parts(network)
    if not (seeds.any() and _is_dated(network)):
        return ratings.clear().with_columns(voice=0.0)
    return ratings.with_columns(voice=_lately(network, seeds).voice).drop_nulls("time")


def _without_denounced(network: Network, seeds: Floats) -> Floats:
    """Drop the denounced seeds and rescale the rest, unless none would be left."""
    others = seeds * ~_denounced(network, seeds)
    return others / others.sum() if others.any() else seeds


def founding_seeds(network: Network, count: int | None) -> Floats:
    """The most central people of the network's first half, since a newcomer cannot forge dates.

    Only the largest strongly connected component counts, so a ring that nobody real has rated
    stays out unless it is larger still. A denounced founder is replaced by the next best.
    """
    is_dated, merit = network.remembered("founders", lambda: _founders(network))
    if not is_dated:
        warn(*NO_DATES)
    chosen = network.remembered(
        ("founders in good standing", count),
        lambda: _in_good_standing(network, merit, count or SEED_COUNT),
    )
    return equal_seeds(chosen, network.size)


def _in_good_standing(network: Network, merit: Floats, count: int) -> list[int]:
    while True:
        chosen: list[int] = best_first(merit, count).tolist()
        fallen = _denounced(network, equal_seeds(chosen, network.size))
        merit = merit * ~fallen
        if not (fallen[chosen].any() and merit.any()):
            return chosen


def _founders(network: Network) -> tuple[bool, Floats]:
    ratings = praise_in(network)
    periods, merit = Periods(ratings["time"]), np.zeros(network.size)
    if periods.is_dated:
        ratings = ratings.filter(periods.of <= periods.at(1 / 2))
    graph = rating_graph(ratings, network.size)
    members = np.flatnonzero(largest_circle(graph) & (graph.sum(axis=1) > 0))
    if len(members):
        merit[members] = pagerank(graph[members][:, members])
    return periods.is_dated, merit
