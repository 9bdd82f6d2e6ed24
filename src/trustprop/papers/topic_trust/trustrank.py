"""TrustRank (Gyöngyi et al. 2004) and TS-TrustRank, equations 5, 6 and 10 to 13."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.base.errors import InputError, check_choice
from trustprop.papers.topic_trust.coverage import UniformRows, covered_and_scaled
from trustprop.papers.topic_trust.graph import PASSED, GraphMethod, answer_graph
from trustprop.papers.topic_trust.walk import DAMPING, Walk
from trustprop.ranking.graph import edges_to
from trustprop.ranking.method import Query, edge_parts, plain_parts


def trustrank(walk: Walk, seeds: Floats, damping: float, dead_ends: str = "seeds") -> Floats:
    """Solve x = damping · Pᵀx + (1 − damping) · seeds (equation 5), where `seeds` sums to 1.

    Someone with no edges passes their trust to the seeds, or to everyone under `uniform`.
    """
    fill = None
    if dead_ends == "uniform":
        empty = walk.transition.sum(axis=1) == 0

        def fill(trust: Floats) -> Floats:
            return np.full(len(trust), trust[empty].sum() / len(trust))

    return walk(seeds, damping, fill)


def ts_trustrank(
    graph: sparse.csr_array,
    seeds: Floats,
    shares: Floats,
    damping: float,
    power: float,
    dead_ends: str = "seeds",
) -> Floats:
    """TrustRank over covered edges (equations 10 to 13).

    Under `uniform` an empty row becomes 1/N before coverage. Under either rule, a row that
    coverage empties passes its trust to the seeds.
    """
    fill = None
    if dead_ends == "uniform":
        empty = graph.sum(axis=1) == 0
        rows = UniformRows(shares, power)

        def fill(trust: Floats) -> Floats:
            return rows(trust * empty)

    transition = covered_and_scaled(graph, shares, power)
    return Walk(transition)(share_weighted(seeds, shares), damping, fill)


def share_weighted(seeds: Floats, shares: Floats) -> Floats:
    """Weight the seeds by their shares (equation 13). If none has a share, they stay unchanged."""
    weighted = seeds * shares
    return weighted / weighted.sum() if weighted.any() else seeds


@dataclass(kw_only=True)
class TrustRank(GraphMethod):
    damping: float = DAMPING
    dead_ends: str = "seeds"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("dead_ends", self.dead_ends, ("seeds", "uniform"))

    def transition(self, query: Query) -> sparse.csr_array:
        return self.scaled_graph

    def spread(self, query: Query, seeds: Floats) -> Floats:
        walk = self.network.remembered(("walk", self.half_life), lambda: Walk(self.scaled_graph))
        return trustrank(walk, seeds, self.damping, self.dead_ends)

    def explain(self, query: Query, person: int) -> pl.DataFrame:
        """A part for each giver. The rest came from restarts at the seeds, or from dead ends."""
        trust = self.score(query)
        passed = self.damping * trust * edges_to(self.transition(query), person)
        parts, origins = [edge_parts(PASSED, passed)], []
        if self.seeds(query)[person]:
            origins.append("chosen as a seed")
        if self.dead_ends == "uniform":
            origins.append("spread from dead ends")
        if origins:
            rest = max(trust[person] - passed.sum(), 0)
            parts.append(plain_parts([(", or ".join(origins), rest, None)]))
        return pl.concat(parts)


@dataclass(kw_only=True)
class TSTrustRank(TrustRank):
    needs_topic = True

    coverage_power: float = 9  # the best in the paper's own experiment

    def transition(self, query: Query) -> sparse.csr_array:
        return covered_and_scaled(self.graph, self.shares(query), self.coverage_power)

    def spread(self, query: Query, seeds: Floats) -> Floats:
        return ts_trustrank(
            self.graph, seeds, self.shares(query), self.damping, self.coverage_power, self.dead_ends
        )


@dataclass(kw_only=True)
class TopicTrustRank(TrustRank):
    """The rival of section 5.5: TrustRank on the topic's own answers."""

    needs_topic = True

    def transition(self, query: Query) -> sparse.csr_array:
        network, topic = self.network, query.subject.topic(self.network)
        if topic is None or not len(network.labels.posts_of(topic)):
            raise InputError("topic-trustrank needs posts in the topic, and this data has none.")
        return answer_graph(network.answers_in(topic), network.size, self.half_life)

    def spread(self, query: Query, seeds: Floats) -> Floats:
        return trustrank(Walk(self.transition(query)), seeds, self.damping, self.dead_ends)
