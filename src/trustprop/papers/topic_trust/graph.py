"""The trust graph (section 5.2, equation 15), and what the methods that run on it share.

It is people × people, with an edge from whoever trusts.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats
from trustprop.papers.topic_trust.coverage import check_power
from trustprop.papers.topic_trust.walk import pagerank
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.graph import row_scaled
from trustprop.ranking.method import Method, Query, check_damping
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, equal_seeds
from trustprop.ranking.subject import Subject

PASSED = "passed on trust"
SEED_COUNT = 10
_ROUNDING = 1e-12  # so that where all shares are equal, each is at least their mean


@dataclass(kw_only=True)
class GraphMethod(Method):
    takes_any_subject = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for option, check in (("damping", check_damping), ("coverage_power", check_power)):
            if option in self.options():
                check(getattr(self, option))

    @property
    def graph(self) -> sparse.csr_array:
        return trust_graph(self.network, self.half_life)

    @property
    def scaled_graph(self) -> sparse.csr_array:
        return self.network.remembered(
            ("scaled graph", self.half_life), lambda: row_scaled(self.graph)
        )

    def shares(self, query: Query) -> Floats:
        return query.subject.shares(self.network)

    def choose_seeds(self, subject: Subject) -> Floats:
        return central_seeds(self, subject)

    def score(self, query: Query) -> Floats:
        seeds = self.seeds(query)
        return self.spread(query, seeds) if seeds.any() else np.zeros(self.network.size)

    @abstractmethod
    def spread(self, query: Query, seeds: Floats) -> Floats:
        """Everyone's score. There is at least one seed."""


def central_seeds(method: Method, subject: Subject) -> Floats:
    """The paper's candidate seeds, with equal weights: the best by PageRank or inverse PageRank.
    On a topic, only people whose share of it is at least the mean are candidates."""
    network, is_inverse = method.network, method.seeds_by == "inverse-pagerank"
    graph = trust_graph(network, method.half_life)
    merit = network.remembered(
        ("pagerank", is_inverse, method.half_life),
        lambda: pagerank(graph.T.tocsr() if is_inverse else graph),
    )
    if (topic := subject.topic(network)) is not None:
        shares = network.shares(topic)
        merit = merit * ((shares > 0) & (shares >= shares.mean() * (1 - _ROUNDING)))
    return equal_seeds(best_first(merit, method.seed_count or SEED_COUNT).tolist(), network.size)


def trust_graph(network: Network, half_life: float | None) -> sparse.csr_array:
    """The sum of the answer graph and the rating graph. Either may be empty."""

    def build() -> sparse.csr_array:
        dataset, size = network.dataset, network.size
        answers = answer_graph(dataset.answers, size, half_life)
        return answers + rating_graph(dataset.ratings, size, half_life)

    return network.remembered(("graph", half_life), build)


def answer_graph(
    answers: pl.DataFrame, people: int, half_life: float | None = None
) -> sparse.csr_array:
    """Edges from asker to answerer, weighted by number of answers; rows sum to 1 (equation 15)."""
    edges = answers.filter(pl.col("asker") != NOBODY, pl.col("asker") != pl.col("author"))
    ends = (edges["asker"].to_numpy(), edges["author"].to_numpy())
    return row_scaled(
        sparse.csr_array((fade(ages(edges["created"]), half_life), ends), shape=(people, people))
    )


def rating_graph(
    ratings: pl.DataFrame, people: int, half_life: float | None = None
) -> sparse.csr_array:
    """The positive ratings, divided by the largest if that is above 1."""
    edges = ratings.filter(pl.col("rating") > 0)
    weights = edges["rating"].to_numpy()
    weights = weights / weights.max(initial=1) * fade(ages(edges["time"]), half_life)
    ends = (edges["rater"].to_numpy(), edges["ratee"].to_numpy())
    return sparse.csr_array((weights, ends), shape=(people, people))
