"""The default ranking of a rating network: what trusted people give, less what they take away."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, sums
from trustprop.base.notes import warn
from trustprop.ranking.fading import Periods, ages, fade
from trustprop.ranking.graph import largest_circle, reweighted
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, equal_seeds
from trustprop.ranking.papers.graph import rating_graph
from trustprop.ranking.papers.seeds import SEED_COUNT
from trustprop.ranking.papers.walk import DAMPING, pagerank, stationary
from trustprop.ranking.vouched.seeds import NO_DATES


def rating_flows(
    network: Network, seeds: Floats, damping: float | None, half_life: float | None
) -> sparse.csr_array:
    """What each rater gives each ratee, raters × ratees. A score is the sum of its column.

    Trust spreads by TrustRank over the positive ratings. A negative rating then takes away its
    part of all that the rater has said, times the rater's trust. That happens once and is not
    passed on. A seed scores only what others give it, and a lone seed nothing.
    """
    damping = DAMPING if damping is None else damping
    signed = network.remembered(("signed", half_life), lambda: _signed(network, half_life))
    trust = stationary(reweighted(signed, np.maximum(signed.data, 0)), seeds, damping)
    given = signed.data * np.repeat(damping * trust, np.diff(signed.indptr))
    return reweighted(signed, given * (seeds[signed.indices] < 1))


def _signed(network: Network, half_life: float | None) -> sparse.csr_array:
    """A positive rating's part of the rater's praise, and a negative one's of all they said."""
    ratings, size = network.dataset.ratings.filter(pl.col("rating") != 0), network.size
    rater, ratee, rating = (column.to_numpy() for column in ratings.drop("time"))
    said, praised = (
        sums(rater, each, size)[rater] for each in (np.abs(rating), np.maximum(rating, 0))
    )
    parts = rating / np.where(rating > 0, praised, said) * fade(ages(ratings["time"]), half_life)
    return sparse.csr_array((parts, (rater, ratee)), (size, size))


def founding_seeds(network: Network, count: int | None) -> Floats:
    """The most central people of the network's first half, since a newcomer cannot forge dates.

    Only the largest group in which trust runs from everyone to everyone counts, so a ring that
    nobody real has rated stays out unless it is larger than that group.
    """
    is_dated, merit = network.remembered("founders", lambda: _founders(network))
    if not is_dated:
        warn(NO_DATES)
    return equal_seeds(best_first(merit, count or SEED_COUNT).tolist(), network.size)


def _founders(network: Network) -> tuple[bool, Floats]:
    ratings = network.dataset.ratings.filter(pl.col("rating") > 0)
    periods, merit = Periods(ratings["time"]), np.zeros(network.size)
    if periods.is_dated:
        ratings = ratings.filter(periods.of <= periods.at(1 / 2))
    graph = rating_graph(ratings, network.size)
    members = np.flatnonzero(largest_circle(graph) & (graph.sum(axis=1) > 0))
    if len(members):
        merit[members] = pagerank(graph[members][:, members])
    return periods.is_dated, merit
