"""Kernels that walk a rating network.

Person p's ratings are `starts[p]` to `starts[p + 1]` of `ratee` and `value`, in order of ratee.
"""

import numpy as np

from trustprop.data.arrays import Flags, Floats, Ints
from trustprop.data.compiled import kernel

_SEARCH_IF_BUSIER = 16


@kernel
def _closing(starts: Ints, ratee: Ints, first: int, second: int, marks: Ints, found: Ints) -> int:
    """List in `found` the ratings by `second` of people whom `first` rated, and count them.

    `marks` is not 0 for those people. A much busier `second` is searched and not walked.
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

    Only those count whose t12 is one of the ratings from `begin` to `end`.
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


@kernel
def one_step(t12: float, t23: float, terms: Floats, table: Floats, borders: Floats) -> float:
    """The propagation function: a cell of `table` if there is one, else linear in `terms`."""
    if len(table):
        return table[np.searchsorted(borders, t12), np.searchsorted(borders, t23)]
    return terms[0] + terms[1] * t12 + terms[2] * t23 + terms[3] * t12 * t23


@kernel
def propagate(
    outward: tuple[Ints, Ints, Floats],
    inward: tuple[Ints, Ints, Floats],
    function: tuple[Floats, Floats, Floats, float, float],
    walks: tuple[Ints, Ints, Ints, Ints],
    most_steps: int,
    trust: Floats,
    steps: Ints,
    distance: Ints,
    estimate: Floats,
) -> None:
    """Go level by level from each rater until each of their targets has an estimate.

    function: each person's terms, the table, its borders, and the ends of the scale.
    walks: each walk's rater, the one person whom it must avoid (or −1), where its targets start,
        and the targets.
    trust, steps: filled for each target that a path with weight reaches.
    distance, estimate: for each person; they start at 0, and end as the last walk left them.
    """
    starts, ratee, value = outward
    in_starts, in_rater, in_value = inward
    terms, table, borders, low, high = function
    raters, avoided, target_starts, targets = walks
    weight = np.zeros(len(distance))
    queue = np.empty(len(distance), np.int64)
    end = 0
    for walk, rater in enumerate(raters):
        for person in queue[:end]:
            distance[person], estimate[person], weight[person] = 0, 0, 0
        queue[0], distance[rater], begin, end = rater, -1, 1, 1
        if avoided[walk] >= 0:
            queue[1], distance[avoided[walk]], begin, end = avoided[walk], -1, 2, 2
        for edge in range(starts[rater], starts[rater + 1]):
            if distance[ratee[edge]] == 0:
                queue[end], distance[ratee[edge]], estimate[ratee[edge]] = (
                    ratee[edge],
                    1,
                    value[edge],
                )
                end += 1
        own = terms[rater]
        for level in range(1, most_steps):
            waiting = False
            for pair in range(target_starts[walk], target_starts[walk + 1]):
                if steps[pair]:
                    continue
                target, total, weights = targets[pair], 0.0, 0.0
                first, last = in_starts[target], in_starts[target + 1]
                # Look from the target's raters or from this level's people, whichever are fewer.
                is_busy = last - first > _SEARCH_IF_BUSIER * (end - begin)
                for place in range(begin, end) if is_busy else range(first, last):
                    edge = place
                    if is_busy:
                        edge = first + np.searchsorted(in_rater[first:last], queue[place])
                        if edge == last or in_rater[edge] != queue[place]:
                            continue
                    t12 = estimate[in_rater[edge]]
                    if distance[in_rater[edge]] == level and t12 > 0:
                        total += t12 * one_step(t12, in_value[edge], own, table, borders)
                        weights += t12
                if weights > 0:
                    trust[pair], steps[pair] = total / weights, level + 1
                else:
                    waiting = True
            if not waiting or level + 1 == most_steps or begin == end:
                break
            frontier, begin = queue[begin:end], end
            for person in frontier:
                t12 = estimate[person]
                for edge in range(starts[person], starts[person + 1] if t12 > 0 else 0):
                    onward = ratee[edge]
                    if distance[onward] == 0:
                        queue[end], distance[onward] = onward, level + 1
                        end += 1
                    if distance[onward] == level + 1:
                        estimate[onward] += t12 * one_step(t12, value[edge], own, table, borders)
                        weight[onward] += t12
            for person in queue[begin:end]:
                estimate[person] = min(max(estimate[person] / weight[person], low), high)
