"""Appleseed (Ziegler and Lausen 2005) and TS-Appleseed, equations 7, 8 and 14."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, Ints
from trustprop.base.progress import step
from trustprop.papers.topic_trust.coverage import coverage, covered
from trustprop.papers.topic_trust.graph import PASSED, GraphMethod
from trustprop.papers.topic_trust.walk import TOLERANCE
from trustprop.ranking.method import Query, edge_parts

ENERGY = 200.0  # injected at the source, as in the paper
_SOURCES_AT_ONCE = 10  # each takes a column as long as the people, in several arrays


def appleseed(
    graph: sparse.csr_array,
    seeds: Floats,
    spreading: float,
    shares: Floats | None = None,
    power: float = 1,
    sent_to: int | None = None,
) -> Floats:
    """The energy that each person keeps (equations 7 and 8), averaged over sources by `seeds`.

    Everyone but the source has an edge of weight 1 back to it, in place of any real one. The
    source keeps nothing. With `shares`, each scaled edge is multiplied by its coverage and the
    remainder is lost (equation 14).

    With `sent_to`, the result is what each person contributes to the score of `sent_to`.
    """
    shares = np.ones(len(seeds)) if shares is None else shares
    inflow = covered(graph, shares, power).T.tocsr()
    sources = np.flatnonzero(seeds)
    trust = np.zeros(len(seeds))
    with step("Spreading trust", len(sources)) as advance:
        for start in range(0, len(sources), _SOURCES_AT_ONCE):
            some = sources[start : start + _SOURCES_AT_ONCE]
            givers, takers = np.broadcast_arrays(shares[:, None], shares[some])
            back = coverage(givers, takers, power)
            kept, sent = _trips(graph, inflow, some, back, spreading)
            if sent_to is not None:
                kept = sent * inflow[[sent_to]].toarray().T * (some != sent_to)
            trust += (kept * seeds[some]).sum(axis=1)
            advance(len(some))
    return trust


def _trips(
    graph: sparse.csr_array, inflow: sparse.csr_array, sources: Ints, back: Floats, spreading: float
) -> tuple[Floats, Floats]:
    """What each person keeps, and sends along an edge of weight 1 for others to keep.

    Both are people × sources. `back` is the coverage of each person's edge back to each source.

    One unit of energy is followed until it is kept, lost or back at the source. What returns is
    sent out again in the same way, so the total is one trip / (1 − the fraction that returns).
    """
    own = (sources, np.arange(len(sources)))
    given = graph.sum(axis=1)
    passing = spreading / (given[:, None] - graph[:, sources].toarray() + 1)
    leaving = np.zeros(back.shape)
    leaving[own] = 1 / np.where(given[sources] > 0, given[sources], np.inf)
    received, first = np.zeros(back.shape), leaving
    returned = np.zeros(len(sources))
    while True:
        arriving = inflow @ leaving
        arriving[own] = 0
        received += arriving
        leaving = arriving * passing
        returned += (leaving * back).sum(axis=0)
        # What is still on its way will be kept at most once, and everyone keeps 1 − spreading.
        if not 2 * ENERGY * arriving.sum(axis=0).max() > TOLERANCE * (1 - spreading):
            scale = ENERGY * (1 - spreading) / (1 - returned)
            return scale * received, scale * (first + received * passing)


@dataclass(kw_only=True)
class Appleseed(GraphMethod):
    damping: float = 0.95  # the paper's spreading factor

    def spread(self, query: Query, seeds: Floats, sent_to: int | None = None) -> Floats:
        return appleseed(self.graph, seeds, self.damping, sent_to=sent_to)

    def explain(self, query: Query, person: int) -> pl.DataFrame:
        return edge_parts(PASSED, self.spread(query, self.seeds(query), person))


@dataclass(kw_only=True)
class TSAppleseed(Appleseed):
    needs_topic = True

    coverage_power: float = 6  # the best in the paper's own experiment

    def spread(self, query: Query, seeds: Floats, sent_to: int | None = None) -> Floats:
        shares = self.shares(query)
        return appleseed(self.graph, seeds, self.damping, shares, self.coverage_power, sent_to)
