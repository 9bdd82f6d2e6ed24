"""Topic coverage (equation 9): trust fades on its way to someone with a smaller share."""

from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats, Ints
from trustprop.base.compiled import kernel
from trustprop.base.errors import InputError
from trustprop.ranking.graph import LARGE, along_rows, reweighted, row_scaled

_MOST_POWER = 1000  # far past the point at which only the best taker gets anything


def coverage(giver: Any, taker: Any, power: float) -> Any:
    """Equation 9: (taker's share / giver's share) ** power where the taker's is smaller, else 1.

    It takes arrays or single numbers, since the kernel below is compiled from it too.
    """
    has_no_share = giver == 0  # then 0/0 becomes 1/1
    return ((np.minimum(taker, giver) + has_no_share) / (giver + has_no_share)) ** power


def check_power(power: float) -> None:
    if not 0 < power <= _MOST_POWER:
        raise InputError(
            f"`coverage_power=` must be above 0 and at most {_MOST_POWER}, not {power}."
        )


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
        exponent = int(power) if power == int(power) else power  # a whole power is far quicker
        rows = _compiled_rows()(graph.indptr, graph.indices, graph.data, shares, exponent)
        return reweighted(graph, rows)
    takers = shares[graph.indices]
    best = reweighted(graph, takers).max(axis=1).toarray()
    givers = np.where(best > 0, np.minimum(shares, best), shares)
    rates = coverage(along_rows(graph, givers), takers, power)
    return row_scaled(reweighted(graph, graph.data * rates))


def _covered_rows(
    starts: Ints, takers: Ints, weights: Floats, shares: Floats, power: float
) -> Floats:
    """The weights of `covered_and_scaled`, a row at a time."""
    covered = np.empty(len(weights))
    for person in range(len(shares)):
        edges = range(np.uint64(starts[person]), np.uint64(starts[person + 1]))
        best = total = 0.0
        for edge in edges:
            covered[edge] = shares[np.uint32(takers[edge])]
            best = max(best, covered[edge])
        giver = min(shares[person], best) if best > 0 else shares[person]
        for edge in edges:
            covered[edge] = weights[edge] * coverage(giver, covered[edge], power)
            total += covered[edge]
        scale = 1 / total if total > 0 else 0.0
        for edge in edges:
            covered[edge] *= scale
    return covered


@cache
def _compiled_rows() -> Any:
    from numba.extending import register_jitable

    register_jitable(error_model="numpy")(coverage)
    return kernel(_covered_rows)


class UniformRows:
    """The effect of rows of 1/N, covered and scaled, without building them.

    With people in order of share, such a row is 1 towards those above. Towards those below, it is
    the ratio of the two people's coverage from the largest share. So two running sums give every
    person's inflow. They are kept as logarithms, since the powers underflow.
    """

    def __init__(self, shares: Floats, power: float) -> None:
        self._people = len(shares)
        holders = np.flatnonzero(shares)
        self._holders = holders[np.argsort(shares[holders], kind="stable")]
        self._others = shares == 0
        self._logs = power * np.log(coverage(shares.max(), shares[self._holders], 1))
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
