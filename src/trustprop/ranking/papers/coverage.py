"""Topic coverage (equation 9): trust fades on its way to someone with a smaller share."""

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.ranking.graph import LARGE, along_rows, reweighted, row_scaled


def coverage(giver: Floats, taker: Floats, power: float) -> Floats:
    """(taker's share / giver's share) ** power where the taker's is smaller, else 1."""
    smaller = taker < giver
    rates = np.ones(smaller.shape)
    rates[smaller] = (taker[smaller] / giver[smaller]) ** power
    return rates


def covered(graph: sparse.csr_array, shares: Floats, power: float) -> sparse.csr_array:
    """Each edge multiplied by its coverage (equation 10)."""
    rates = coverage(along_rows(graph, shares), shares[graph.indices], power)
    return reweighted(graph, graph.data * rates)


def covered_and_scaled(graph: sparse.csr_array, shares: Floats, power: float) -> sparse.csr_array:
    """`covered`, with rows that sum to 1 again.

    Scaling cancels any factor that a row has in common, so each giver's share is first lowered
    to their best taker's. Then no row underflows to nothing, however large the power.
    """
    if graph.nnz > LARGE:
        from trustprop.ranking.papers import _push

        logs = power * np.log(shares, out=np.full(len(shares), -np.inf), where=shares > 0)
        return reweighted(graph, _push.cover(graph.indptr, graph.indices, graph.data, logs))
    takers = shares[graph.indices]
    best = reweighted(graph, takers).max(axis=1).toarray()
    givers = np.where(best > 0, np.minimum(shares, best), shares)
    rates = coverage(along_rows(graph, givers), takers, power)
    return row_scaled(reweighted(graph, graph.data * rates))


class UniformRows:
    """The effect of rows of 1/N, covered and scaled, without building them.

    With people in order of share, such a row is 1 towards those above and (s_j / s_i) ** q
    towards those below, so two running sums give every person's inflow. The sums of powers are
    kept as logarithms, since the powers overflow.
    """

    def __init__(self, shares: Floats, power: float) -> None:
        self._people = len(shares)
        holders = np.flatnonzero(shares)
        self._holders = holders[np.argsort(shares[holders], kind="stable")]
        self._others = shares == 0
        self._logs = power * np.log(shares[self._holders] / shares.max())
        up_to_self = np.exp(np.logaddexp.accumulate(self._logs) - self._logs)
        self._row_sums = up_to_self + np.arange(len(holders))[::-1]

    def __call__(self, trust: Floats) -> Floats:
        """What everyone receives when each person gives `trust` along such a row."""
        received = np.full(self._people, trust[self._others].sum() / self._people)
        given = trust[self._holders] / self._row_sums
        from_below = np.cumsum(given) - given
        with np.errstate(divide="ignore"):
            from_above = np.logaddexp.accumulate((np.log(given) - self._logs)[::-1])[::-1]
        received[self._holders] += from_below + np.exp(from_above + self._logs)
        return received
