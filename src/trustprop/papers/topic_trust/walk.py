"""Solving equation 5: the stationary distribution of a random walk that restarts at the seeds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.ranking.graph import LARGE, row_scaled

DAMPING = 0.85
TOLERANCE = 1e-9
_ROUNDING = 1e-12  # a row whose sum is this near to 1 passes everything on

Fill = Callable[[Floats], Floats] | None
"""A function that maps everyone's trust to what each person receives from those with no edges."""


class Walk:
    """A transition matrix whose rows sum to at most 1. Call it with seeds for everyone's trust."""

    def __init__(self, transition: sparse.csr_array) -> None:
        self.transition = transition
        self._core: Any = None

    def __call__(self, seeds: Floats, damping: float, fill: Fill = None) -> Floats:
        graph = self.transition
        if graph.nnz <= LARGE or fill:
            return _iterated(graph, seeds, damping, fill)
        from trustprop.papers.topic_trust import _push

        edges = graph.indptr, graph.indices, graph.data
        self._core = self._core or _push.core_of(edges)
        return _push.push(edges, self._core, seeds, float(damping), TOLERANCE)


def _iterated(transition: sparse.csr_array, seeds: Floats, damping: float, fill: Fill) -> Floats:
    """Power iteration, to an L1 error of at most TOLERANCE.

    Whatever a row does not pass on goes back to the seeds.
    Each step shrinks the error by `damping`, so the error is at most damping / (1 − damping)
    times the last change. The paper's signed sum of changes is always 0 and bounds nothing.
    """
    inflow = transition.T.tocsr()
    inflow.eliminate_zeros()
    unspent = np.maximum(1 - transition.sum(axis=1), 0)
    unspent[unspent < _ROUNDING] = 0
    trust = seeds
    while True:
        passed = inflow @ trust
        stranded = np.sum(trust * unspent)
        if fill:
            filled = fill(trust)
            passed += filled
            stranded = max(stranded - filled.sum(), 0)
        updated = damping * passed + (1 - damping + damping * stranded) * seeds
        change = np.abs(updated - trust).sum()
        trust = updated
        if not damping * change > TOLERANCE * (1 - damping):
            return trust


def pagerank(graph: sparse.csr_array) -> Floats:
    people = graph.shape[0]
    return Walk(row_scaled(graph))(np.full(people, 1 / people), DAMPING)
