"""Kernels that add up triads.

Person p's ratings are `starts[p]` to `starts[p + 1]` of `ratee` and `value`, in order of ratee.
"""

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.base.compiled import kernel

_SEARCH_IF_BUSIER = 16  # a binary search costs about as much as scanning this many ratings


@kernel
def _closing(starts: Ints, ratee: Ints, first: int, second: int, marks: Ints, found: Ints) -> int:
    """List in `found` the ratings by `second` of people whom `first` rated, and count them.

    `marks` is not 0 for those people. If `second` gave far more ratings, use binary search.
    """
    count = 0
    begin, end = starts[second], starts[second + 1]
    if end - begin > _SEARCH_IF_BUSIER * (starts[first + 1] - starts[first]):
        for third in ratee[starts[first] : starts[first + 1]]:
            begin += np.searchsorted(ratee[begin:end], third)
            if begin < end and ratee[begin] == third and marks[third]:
                found[count] = begin
                count += 1
    else:
        # Always written and only sometimes kept: a branch here would be mispredicted often.
        for edge in range(np.uint64(begin), np.uint64(end)):
            found[np.uint64(count)] = edge
            count += marks[np.uint32(ratee[edge])] != 0
    return count


@kernel
def triad_sums(
    starts: Ints,
    ratee: Ints,
    value: Floats,
    known: Flags,
    level: Ints,
    raters: Ints,
    begin: int,
    end: int,
    products: Floats,
    cells: Floats,
) -> None:
    """For each of `raters`, add up the products of (1, t12, t23, t12·t23, t13) over their triads.

    A triad counts only if its t12 is one of the ratings from `begin` to `end`.
    `products` is raters × 5 × 5. `cells`, levels × levels × 3, takes the count, sum and sum of
    squares of t13 for each pair of levels of t12 and t23; it is skipped if empty.
    """
    marks = np.zeros(len(starts), np.uint8)
    direct = np.empty(len(starts))
    found = np.empty(len(starts), np.uint32)
    for row, first in enumerate(raters):
        own = range(starts[first], starts[first + 1])
        for edge in own:
            marks[ratee[edge]], direct[ratee[edge]] = known[edge], value[edge]
        out = products[row]
        for edge in range(max(starts[first], begin), min(starts[first + 1], end)):
            count = _closing(starts, ratee, first, ratee[edge], marks, found)
            if count == 0:
                continue
            s2 = s22 = s3 = s23 = s33 = 0.0
            for onward in found[:count]:
                t23, t13 = value[onward], direct[np.uint32(ratee[onward])]
                s2, s22, s3 = s2 + t23, s22 + t23 * t23, s3 + t13
                s23, s33 = s23 + t23 * t13, s33 + t13 * t13
            if len(cells):
                for onward in found[:count]:
                    cell, t13 = cells[level[edge], level[onward]], direct[ratee[onward]]
                    cell[0], cell[1], cell[2] = cell[0] + 1, cell[1] + t13, cell[2] + t13 * t13
            # Term i is t12 ** (i % 2) * t23 ** (i // 2), and t12 is the same for all of these.
            t12 = value[edge]
            by_t12, by_t23 = (1.0, t12, t12 * t12), (float(count), s2, s22)
            for i in range(4):
                for j in range(4):
                    out[i, j] += by_t12[i % 2 + j % 2] * by_t23[i // 2 + j // 2]
                out[i, 4] += by_t12[i % 2] * (s23 if i // 2 else s3)
            out[4, 4] += s33
        out[4, :4] = out[:4, 4]
        for edge in own:
            marks[ratee[edge]] = 0


@kernel
def listed_sums(
    rater: Ints,
    row: Ints,
    t12: Floats,
    t23: Floats,
    t13: Floats,
    mean: float,
    unit: float,
    products: Floats,
) -> None:
    """Add each triad's products, in standard units, to its rater's `row`."""
    for triad in range(len(rater)):
        first, second = (t12[triad] - mean) / unit, (t23[triad] - mean) / unit
        terms = (1.0, first, second, first * second, (t13[triad] - mean) / unit)
        own = np.uint64(row[rater[triad]])
        for i in range(5):
            for j in range(5):
                products[own, i, j] += terms[i] * terms[j]
