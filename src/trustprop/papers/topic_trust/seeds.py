"""Candidate seeds by PageRank or inverse PageRank, which the paper has a person judge."""

from trustprop.base.arrays import Floats
from trustprop.papers.topic_trust.graph import trust_graph
from trustprop.papers.topic_trust.walk import pagerank
from trustprop.ranking.method import Method
from trustprop.ranking.ordering import best_first, equal_seeds
from trustprop.ranking.subject import Subject

SEED_COUNT = 10
_ROUNDING = 1e-12  # where all shares are equal, each is at least their mean


def central_seeds(method: Method, subject: Subject) -> Floats:
    """The best, in equal parts. On a topic, only those whose share is at least the mean."""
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
