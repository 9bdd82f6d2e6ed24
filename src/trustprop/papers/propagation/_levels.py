"""Kernels that carry a rater's estimates along paths, level by level.

This is a bidirectional breadth-first search. Levels grow forwards from the rater while that is the
cheaper side. Otherwise a `ball` grows backwards from the targets, and later levels are computed
only inside it. Either way, sums run in order of person, and so give the same digits.
"""

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.base.compiled import kernel

Links = tuple[Ints, Ints, Floats]
"""Where each person's ratings start, the person at the other end of each, and its value."""

Function = tuple[Floats, Floats, Floats, float, float]
"""Terms, the table, its borders, and the ends of the scale."""

Found = tuple[Ints, Floats]
"""Each person's distance from the rater, 0 if they are not reached, and their estimate."""

_SEARCH_IF_BUSIER = 16  # a binary search costs about as much as scanning this many ratings
_BALL_COST = 3  # following a rating backwards costs about as much as this many forwards


@kernel
def _one_step(t12: float, t23: float, function: Function) -> float:
    """A cell of the table if there is one, else linear in the terms."""
    terms, table, borders, _, _ = function
    if len(table):
        return table[np.searchsorted(borders, t12), np.searchsorted(borders, t23)]
    return terms[0] + terms[1] * t12 + terms[2] * t23 + terms[3] * t12 * t23


@kernel
def _of_rater(functions: Function, rater: int) -> Function:
    terms, table, borders, low, high = functions
    return terms[rater], table, borders, low, high


@kernel
def each_step(rater: Ints, t12: Floats, t23: Floats, functions: Function) -> Floats:
    """t13 for each rater, t12 and t23. The terms of `functions` have a row for each person."""
    t13 = np.empty(len(rater))
    for path in range(len(rater)):
        t13[path] = _one_step(t12[path], t23[path], _of_rater(functions, rater[path]))
    return t13


@kernel
def _arriving(person: int, level: Ints, inward: Links, function: Function, found: Found) -> float:
    """The mean over the paths from one level's people, weighted by t12; NaN if none has weight."""
    (starts, rater, value), (distance, estimate) = inward, found
    first, last, total, weights = starts[person], starts[person + 1], 0.0, 0.0
    # Look from the person's raters or from the level's people, whichever are fewer.
    is_busy = last - first > _SEARCH_IF_BUSIER * len(level)
    for place in range(len(level)) if is_busy else range(first, last):
        edge = place
        if is_busy:
            edge = first + np.searchsorted(rater[first:last], level[place])
            if edge == last or rater[edge] != level[place]:
                continue
        t12 = estimate[rater[edge]]
        if t12 > 0 and distance[rater[edge]] == distance[level[0]]:
            total += t12 * _one_step(t12, value[edge], function)
            weights += t12
    return total / weights


@kernel
def _next_level(
    level: Ints, outward: Links, function: Function, found: Found, weight: Floats, into: Ints
) -> int:
    """Write into `into` the people first reached from `level`, and return how many they are."""
    (starts, ratee, value), (distance, estimate) = outward, found
    count, further = 0, distance[level[0]] + 1
    for person in level:
        t12 = estimate[person]
        for edge in range(starts[person], starts[person + 1] if t12 > 0 else 0):
            onward = ratee[edge]
            if distance[onward] == 0:
                into[count], distance[onward], weight[onward] = onward, further, 0
                count += 1
            if distance[onward] == further:
                estimate[onward] += t12 * _one_step(t12, value[edge], function)
                weight[onward] += t12
    for person in into[:count]:
        estimate[person] = min(max(estimate[person] / weight[person], function[3]), function[4])
    into[:count].sort()
    return count


@kernel
def _next_level_among(
    people: Ints, level: Ints, inward: Links, function: Function, found: Found, into: Ints
) -> int:
    """As `_next_level`, but only among `people`, by looking at the ratings that they received."""
    (distance, estimate), count = found, 0
    for person in people:
        if distance[person] == 0:
            mean = _arriving(person, level, inward, function, found)
            if not np.isnan(mean):
                into[count], distance[person] = person, distance[level[0]] + 1
                estimate[person] = min(max(mean, function[3]), function[4])
                count += 1
    into[:count].sort()
    return count


@kernel
def _take_in(people: Ints, ball: Ints, size: int, is_in_ball: Ints) -> int:
    for person in people:
        if not is_in_ball[person]:
            ball[size], is_in_ball[person] = person, 1
            size += 1
    return size


@kernel
def _forget(people: Ints, found: Found) -> None:
    for person in people:
        found[0][person], found[1][person] = 0, 0


@kernel
def propagate(
    outward: Links,
    inward: Links,
    functions: Function,
    walks: tuple[Ints, Ints, Ints, Ints],
    most_steps: int,
    trust: Floats,
    steps: Ints,
    found: Found,
) -> None:
    """Go from each rater until each of their targets has an estimate.

    functions: its terms have a row for each person.
    walks: each walk's rater, the one person whom it must avoid (or −1), where its targets start,
        and the targets.
    trust, steps: filled for each target that a path with weight reaches.
    found: starts at 0, and ends as the last walk left it.
    """
    (starts, ratee, value), (in_starts, in_rater, _) = outward, inward
    (raters, avoided, target_starts, targets), (distance, estimate) = walks, found
    people = len(distance)
    weight, queue = np.empty(people), np.empty(people, np.int64)
    ball, is_in_ball = np.empty(people, np.int64), np.zeros(people, np.uint8)
    within = np.zeros(most_steps, np.int64)  # the ball's people within so many steps of a target
    end = depth = 0
    for walk, rater in enumerate(raters):
        _forget(queue[:end], found)
        is_in_ball[ball[: within[depth]]] = 0
        queue[0], distance[rater], begin, depth, within[0] = rater, -1, 1, 0, 0
        if avoided[walk] >= 0:
            queue[1], distance[avoided[walk]], begin = avoided[walk], -1, 2
        end = begin
        for edge in range(starts[rater], starts[rater + 1]):
            rated = ratee[edge]
            if distance[rated] == 0:
                queue[end], distance[rated], estimate[rated] = rated, 1, value[edge]
                end += 1
        function = _of_rater(functions, rater)
        pairs, whole_begin, whole_end = (
            range(target_starts[walk], target_starts[walk + 1]),
            begin,
            end,
        )
        for length in range(2, most_steps + 1):
            is_waiting = False
            for pair in pairs:
                if not steps[pair]:
                    mean = _arriving(targets[pair], queue[begin:end], inward, function, found)
                    if not np.isnan(mean):
                        trust[pair], steps[pair] = mean, length
                        continue
                    is_waiting = True
                    if length == 2:
                        within[0] = _take_in(targets[pair : pair + 1], ball, within[0], is_in_ball)
            if not is_waiting or length == most_steps:
                break
            last_whole = queue[whole_begin:whole_end]
            rim = ball[within[depth - 1] if depth else 0 : within[depth]]
            forwards = backwards = 0
            for person in last_whole:
                forwards += (starts[person + 1] - starts[person]) * (estimate[person] > 0)
            for person in rim:
                backwards += in_starts[person + 1] - in_starts[person]
            if not forwards:
                break
            _forget(queue[whole_end:end], found)
            if forwards <= _BALL_COST * backwards:
                count = _next_level(last_whole, outward, function, found, weight, queue[whole_end:])
                whole_begin, whole_end = whole_end, whole_end + count
            else:
                depth += 1
                within[depth] = within[depth - 1]
                for person in rim:
                    theirs = in_rater[in_starts[person] : in_starts[person + 1]]
                    within[depth] = _take_in(theirs, ball, within[depth], is_in_ball)
            begin, end = whole_begin, whole_end
            for reach in range(depth, 0, -1):
                near, level = ball[: within[reach]], queue[begin:end]
                count = _next_level_among(near, level, inward, function, found, queue[end:])
                begin, end = end, end + count
