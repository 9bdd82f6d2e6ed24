"""Kernels of TrustRank on a large graph. Person p's edges are `starts[p]` to `starts[p + 1]`."""

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.base.compiled import kernel

# A sweep pushes residuals above this fraction of the mean. Under 0.5, both signs get pushed.
_EAGERNESS = 0.45
# The fraction of a residual that is pushed. At 1, two people who trust each other oscillate.
_STRIDE = 0.92
_MANY_EDGES = 64
_VISIT_COST = 1  # visiting a person takes as long as following this many edges


Edges = tuple[Ints, Ints, Floats]
"""Where each person's edges start, their takers, and their weights. Rows sum to at most 1."""

Core = tuple[Ints, Edges, Floats]
"""The people who both receive trust and pass it on, often a third of everyone; the edges among
them; and the part of each one's trust that those edges carry."""


@kernel
def core_of(edges: Edges) -> Core:
    starts, takers, weights = edges
    is_reached = np.zeros(len(starts) - 1, np.bool_)
    for taker in takers:
        is_reached[np.uint32(taker)] = True
    inner = _by_edges(is_reached & (starts[1:] > starts[:-1]), edges)
    number = np.full(len(is_reached), -1, np.int32)
    number[inner] = np.arange(len(inner))
    inner_starts, count = np.zeros(len(inner) + 1, np.uint64), np.uint64(0)
    inner_takers, inner_weights = np.empty(len(takers) + 1, np.uint32), np.empty(len(takers) + 1)
    parts = np.zeros(len(inner))
    for row, person in enumerate(inner):
        part = 0.0
        for edge in range(np.uint64(starts[person]), np.uint64(starts[person + 1])):
            taker = number[np.uint32(takers[edge])]
            inner_takers[count], inner_weights[count] = taker, weights[edge]
            count += np.uint64(taker >= 0)
            part += weights[edge] * (taker >= 0)
        inner_starts[row + 1], parts[row] = count, part
    return inner, (inner_starts, inner_takers, inner_weights), parts


@kernel
def _by_edges(is_inner: Flags, edges: Edges) -> Ints:
    """The core, sorted by number of edges within it, which helps branch prediction."""
    starts, takers, _ = edges
    inner = np.flatnonzero(is_inner)
    counts, places = np.zeros(len(inner), np.int64), np.zeros(_MANY_EDGES + 2, np.int64)
    for row, person in enumerate(inner):
        count = 0
        for edge in range(np.uint64(starts[person]), np.uint64(starts[person + 1])):
            count += is_inner[np.uint32(takers[edge])]
        counts[row] = min(count, _MANY_EDGES)
        places[counts[row] + 1] += 1
    places, ordered = np.cumsum(places), np.empty_like(inner)
    for row, person in enumerate(inner):
        ordered[places[counts[row]]] = person
        places[counts[row]] += 1
    return ordered


@kernel
def push(edges: Edges, core: Core, seeds: Floats, damping: float, tolerance: float) -> Floats:
    """The stationary trust, to an L1 error of at most `tolerance`.

    Only the core is solved iteratively. One step carries trust into it from the seeds outside it,
    and a final step from the solution gives everyone's trust.
    """
    inner, inner_edges, parts = core
    held = seeds.copy()
    held[inner] = 0
    entering = _stepped(edges, held, seeds, damping)[inner]
    entered = entering.sum()
    if entered > 0:
        solved, restarted = _settle(inner_edges, parts, entering / entered, damping, tolerance)
        held[inner] = solved * (entered / restarted)
    trust = _stepped(edges, held, seeds, damping)
    return np.maximum(trust, 0) / trust.sum()


@kernel
def _stepped(edges: Edges, held: Floats, seeds: Floats, damping: float) -> Floats:
    """The seeds' trust, and what everyone passes on of what they hold."""
    (starts, takers, weights), trust = edges, seeds.copy()
    for person in range(len(held)):
        passed = damping * held[person]
        if passed != 0:
            for edge in range(np.uint64(starts[person]), np.uint64(starts[person + 1])):
                trust[np.uint32(takers[edge])] += passed * weights[edge]
    return trust


@kernel
def _settle(
    edges: Edges, parts: Floats, seeds: Floats, damping: float, tolerance: float
) -> tuple[Floats, float]:
    """Solve for the unnormalised trust. Also return the total that restarted at the seeds.

    Each person's residual is what one more step would add to their trust. A sweep pushes those
    whose residual is large for their number of edges, so the work goes where the error is. What
    restarts goes back to the seeds, which keeps the residuals' sum at 0 and lets them cancel.
    """
    (starts, takers, weights), people = edges, len(seeds)
    trust, residual = np.zeros(people), seeds.copy()
    chosen, queue = np.flatnonzero(seeds), np.empty(people, np.uint32)
    costs = (starts[1:] - starts[:-1] + _VISIT_COST).astype(np.float32)
    whole_cost = starts[-1] + _VISIT_COST * people
    error, restarted, restarting = 1.0, 1.0, -1.0
    while True:
        threshold, count = _EAGERNESS * error / whole_cost, 0
        for person in range(people):
            queue[np.uint64(count)] = person
            count += abs(residual[person]) > threshold * costs[person]
        for person in queue[:count]:
            amount = _STRIDE * residual[person]
            residual[person] -= amount
            trust[person] += amount
            passed = damping * amount
            for edge in range(starts[person], starts[person + 1]):
                residual[takers[edge]] += passed * weights[edge]
            restarting += amount - passed * parts[person]
        for seed in chosen:
            residual[seed] += restarting * seeds[seed]
        restarted, restarting = restarted + restarting, 0.0
        error, total = _sums(residual, trust)
        if error <= tolerance * (1 - damping) * total:
            return trust, restarted


@kernel
def _sums(residual: Floats, trust: Floats) -> tuple[float, float]:
    """Σ|residual| and Σ trust, in eight lanes so that the compiler may add them side by side."""
    errors, totals = np.zeros(8), np.zeros(8)
    whole = len(trust) // 8
    for block in range(whole):
        for lane in range(8):
            errors[lane] += abs(residual[8 * block + lane])
            totals[lane] += trust[8 * block + lane]
    rest = 8 * whole
    return errors.sum() + np.abs(residual[rest:]).sum(), totals.sum() + trust[rest:].sum()
