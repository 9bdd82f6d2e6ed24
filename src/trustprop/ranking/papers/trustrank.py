"""TrustRank (Gyöngyi et al. 2004) and TS-TrustRank (Chen et al. 2020), on arrays."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.ranking.graph import LARGE, row_scaled
from trustprop.ranking.papers.coverage import UniformRows, covered_and_scaled

TOLERANCE = 1e-9


def trustrank(
    graph: sparse.csr_array, seeds: Floats, damping: float, dead_ends: str = "seeds"
) -> Floats:
    """Solve x = damping · Pᵀx + (1 − damping) · seeds (equation 5), where `seeds` sums to 1.

    Someone with no edges passes their trust to the seeds, or to everyone under `uniform`.
    """
    return walk(row_scaled(graph), seeds, damping, dead_ends)


def walk(transition: sparse.csr_array, seeds: Floats, damping: float, dead_ends: str) -> Floats:
    """`trustrank` on a graph whose rows are scaled already."""
    fill = None
    if dead_ends == "uniform":
        empty = transition.sum(axis=1) == 0

        def fill(trust: Floats) -> Floats:
            return np.full(len(trust), trust[empty].sum() / len(trust))

    return stationary(transition, seeds, damping, fill)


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
    return stationary(transition, share_weighted(seeds, shares), damping, fill)


def share_weighted(seeds: Floats, shares: Floats) -> Floats:
    """Equation 13. It is 0/0 where no seed has a share, and then the seeds stay as they are."""
    weighted = seeds * shares
    return weighted / weighted.sum() if weighted.any() else seeds


def pagerank(graph: sparse.csr_array, damping: float = 0.85) -> Floats:
    people = graph.shape[0]
    return trustrank(graph, np.full(people, 1 / people), damping)


def stationary(
    transition: sparse.csr_array,
    seeds: Floats,
    damping: float,
    fill: Callable[[Floats], Floats] | None = None,
) -> Floats:
    """Power iteration, to an L1 error of at most TOLERANCE. What a row leaves goes to the seeds.

    Each step shrinks the error by `damping`, so the error is at most damping / (1 − damping)
    times the last change. The paper's signed sum of changes is always 0 and bounds nothing.
    """
    if transition.nnz > LARGE and fill is None:
        from trustprop.ranking.papers import _push

        return _push.push(
            transition.indptr, transition.indices, transition.data, seeds, float(damping), TOLERANCE
        )
    inflow = transition.T.tocsr()
    inflow.eliminate_zeros()
    unspent = np.maximum(1 - transition.sum(axis=1), 0)
    unspent[unspent < 1e-12] = 0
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
