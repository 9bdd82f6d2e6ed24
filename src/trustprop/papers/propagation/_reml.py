"""The kernel of the REML criterion. Arrays have the groups last, so that loops use SIMD."""

import numpy as np

from trustprop.base.arrays import Floats
from trustprop.base.compiled import kernel

BLOCK = 256  # groups solved together, few enough for their work arrays to stay in the CPU's cache


@kernel
def _add_product(target: Floats, factor: float, one: Floats, other: Floats) -> None:
    for group in range(BLOCK):
        target[group] += factor * one[group] * other[group]


@kernel
def _copy(target: Floats, source: Floats) -> None:
    """Copy in a loop, since Numba's own array assignment is many times slower."""
    for place in range(len(target)):
        target[place] = source[place]


@kernel
def _scale(target: Floats, factors: Floats) -> None:
    for group in range(BLOCK):
        target[group] *= factors[group]


@kernel
def solve_groups(rows: Floats, factor: Floats, solved: Floats, lanes: Floats) -> float:
    """Solve (I + ΛᵀZᵀZΛ) T = ΛᵀZᵀ[X y] for every group, and return the summed log-determinants.

    rows: blocks × random × columns × BLOCK, each group's Zᵀ[X y]; `solved` takes T likewise.
    lanes: columns × columns × BLOCK, takes the sums of [X y]ᵀZΛT, in its upper triangle.
    """
    _, random, columns, _ = rows.shape
    ones, log_determinant = np.ones(BLOCK), 0.0
    scaled, system = np.empty((random, columns, BLOCK)), np.empty((random, random, BLOCK))
    for block in range(len(rows)):
        scaled[:], system[:] = 0, 0
        for a in range(random):
            system[a, a] = 1
            for i in range(a, random):
                for j in range(columns):
                    _add_product(scaled[a, j], factor[i, a], rows[block, i, j], ones)
            for b in range(random):
                for j in range(b, random):
                    _add_product(system[a, b], factor[j, b], scaled[a, j], ones)
        right, determinant = solved[block], ones.copy()
        _copy(right.ravel(), scaled.ravel())
        for pivot in range(random):  # Gauss-Jordan; the system is positive definite
            _scale(determinant, system[pivot, pivot])
            inverse = 1 / system[pivot, pivot]
            for j in range(pivot + 1, random):
                _scale(system[pivot, j], inverse)
            for j in range(columns):
                _scale(right[pivot, j], inverse)
            for other in range(random):
                if other != pivot:
                    for j in range(pivot + 1, random):
                        _add_product(system[other, j], -1.0, system[other, pivot], system[pivot, j])
                    for j in range(columns):
                        _add_product(right[other, j], -1.0, system[other, pivot], right[pivot, j])
        # Multiplying in pairs halves the number of logarithms.
        log_determinant += np.log(determinant[::2] * determinant[1::2]).sum()
        for a in range(random):
            for i in range(columns):
                for j in range(i, columns):
                    _add_product(lanes[i, j], 1.0, scaled[a, i], right[a, j])
    return log_determinant


@kernel
def gradient(rows: Floats, factor: Floats, solved: Floats, pull: Floats, lanes: Floats) -> None:
    """Add half the criterion's gradient in Λ to `lanes`, random × random × BLOCK.

    With H = ZᵀV⁻¹[X y], that is the sum over groups of T's first columns less H · pull · Tᵀ.
    """
    _, random, columns, _ = rows.shape
    ones = np.ones(BLOCK)
    pulled, effect = np.empty((random, columns, BLOCK)), np.empty((random, BLOCK))
    weighted = np.empty(BLOCK)
    for block in range(len(rows)):
        right = solved[block]
        pulled[:] = 0
        for a in range(random):
            for j in range(columns):
                for k in range(columns):
                    _add_product(pulled[a, j], pull[j, k], right[a, k], ones)
            for i in range(a, random):
                _add_product(lanes[i, a], 1.0, right[a, i], ones)
        for j in range(columns):
            effect[:] = 0
            for k in range(random):
                for a in range(k + 1):
                    _add_product(effect[k], factor[k, a], right[a, j], ones)
            for i in range(random):
                _copy(weighted, rows[block, i, j])
                for k in range(random):
                    _add_product(weighted, -1.0, rows[block, i, k], effect[k])
                for a in range(i + 1):
                    _add_product(lanes[i, a], -1.0, weighted, pulled[a, j])
