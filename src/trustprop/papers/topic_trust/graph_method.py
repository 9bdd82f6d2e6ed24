"""What the papers' methods share: the trust graph, and seeds that are central in it."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.papers.topic_trust.graph import trust_graph
from trustprop.papers.topic_trust.seeds import central_seeds
from trustprop.ranking.graph import row_scaled
from trustprop.ranking.method import Method, Query
from trustprop.ranking.subject import Subject

PASSED = "passed on trust"


@dataclass(kw_only=True)
class GraphMethod(Method):
    takes_any_subject = False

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
        """Everyone's score, from seeds of which there is at least one."""
