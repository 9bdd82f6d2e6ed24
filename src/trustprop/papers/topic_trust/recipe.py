"""Section 4.5: the recipe that makes any propagation method topic-sensitive."""

from collections.abc import Callable
from dataclasses import dataclass

from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.papers.topic_trust.coverage import covered, covered_and_scaled
from trustprop.papers.topic_trust.graph import GraphMethod
from trustprop.papers.topic_trust.trustrank import share_weighted
from trustprop.ranking.method import Method, Query, checked_numbers

Propagate = Callable[[sparse.csr_array, Floats], Floats]


def topic_sensitive(
    propagate: Propagate, *, coverage_power: float = 9, rescale: bool = True
) -> Method:
    """Make a propagation method topic-sensitive, by the recipe in section 4.5 of the 2020 paper.

    `propagate(transition, seeds)` returns a score for each person. `transition[i, j]` is the
    part of i's trust that goes to j, multiplied by the topic's coverage; `seeds` sums to 1 and is
    weighted by the seeds' shares. With `rescale`, each row of `transition` sums to 1 or 0, as in
    TS-TrustRank. Without it, what coverage takes is lost, as in TS-Appleseed.

    Pass the result as `method` to any job that is given a topic.
    """
    return _TopicSensitive(propagate=propagate, coverage_power=coverage_power, rescale=rescale)


@dataclass(kw_only=True)
class _TopicSensitive(GraphMethod):
    needs_topic = True
    is_thread_safe = False  # nothing is known of the user's function

    propagate: Propagate
    coverage_power: float
    rescale: bool

    def spread(self, query: Query, seeds: Floats) -> Floats:
        shares, cover = self.shares(query), covered_and_scaled if self.rescale else covered
        transition = cover(self.scaled_graph, shares, self.coverage_power).copy()
        transition.eliminate_zeros()
        scores = self.propagate(transition, share_weighted(seeds, shares))
        return checked_numbers(scores, len(shares), "scores")
