"""The kernels that go through the ratings in order of time."""

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.base.compiled import kernel

HALF_LIVES = (3, 30, 180)  # days, for the short, middle and long term
LATEST = (1, 3, 10)  # how many of the last ratings are averaged, whatever their age
SETTLING_DAYS = 30  # longer than a throwaway account is kept
_JUDGED_ON = 10  # a rater's latest ratings from established members
_LEAST_ACCUSERS = 2  # so that one angry member cannot take away another's standing
_PRIOR_RATINGS = 3  # as in `Effects`
_PRIOR_WEIGHT = 0.5  # shrinks a faded mean, so that an old record tends to the overall mean
SUMMARY = (
    *("count", "effect", "poor", "lowest", "highest", "streak", "idle", "age"),
    *(f"last_{count}" for count in LATEST),
    *(f"{what}_{days}" for days in HALF_LIVES for what in ("weight", "mean", "poor")),
)
_FIRST_LATEST, _FIRST_FADED = SUMMARY.index("last_1"), SUMMARY.index("weight_3")


@kernel
def by_established(rater: Ints, ratee: Ints, day: Floats, given: Floats, size: int) -> Flags:
    """For ratings in order of time, whether the rater was established on giving it.

    People become established when an established member rates them 0 or more, or SETTLING_DAYS
    after their own first rating. In the network's first SETTLING_DAYS, everyone is. Nobody is
    established while most of their latest ratings from established members are negative.
    """
    since, found = np.full(size, np.inf), np.zeros(len(day), np.bool_)
    got, was_negative = np.zeros(size, np.int64), np.zeros((size, _JUDGED_ON), np.bool_)
    earlier = 0
    for row in range(len(day)):
        while day[earlier] < day[row]:
            if found[earlier] and not np.isnan(given[earlier]):
                b = ratee[earlier]
                was_negative[b, got[b] % _JUDGED_ON] = given[earlier] < 0
                got[b] += 1
            earlier += 1
        a, b = rater[row], ratee[row]
        accusers = was_negative[a].sum()
        is_denounced = accusers >= _LEAST_ACCUSERS and 2 * accusers > min(got[a], _JUDGED_ON)
        is_settled = since[a] < day[row] or day[row] < day[0] + SETTLING_DAYS
        found[row] = is_settled and not is_denounced
        since[a] = min(since[a], day[row] + SETTLING_DAYS)
        if found[row] and given[row] >= 0:
            since[b] = min(since[b], day[row])
    return found


@kernel
def summarise(
    timelines: tuple[Ints, Floats, Floats, Flags],
    owners: Ints,
    moments: Floats,
    most_idle: float,
    out: Floats,
) -> None:
    """Write the SUMMARY of each owner's ratings before a moment, in order of owner and moment.

    timelines: (starts, day, value, whether it is poor), with each owner's in order of time.
    most_idle: the days after the latest rating at which a timeline stops ageing.
    out: moments × SUMMARY, full of NaN, which stays where there is no rating to go by.
    """
    starts, day, value, is_poor = timelines
    faded = np.zeros((len(HALF_LIVES), 3))  # sums of 1, value and poor, as of the latest rating
    first = end = streak = 0
    total = poor = lowest = highest = 0.0
    for row, owner in enumerate(owners):
        if row == 0 or owner != owners[row - 1]:
            first = end = starts[owner]
            total, poor, lowest, highest, streak = 0.0, 0.0, np.inf, -np.inf, 0
            faded[:] = 0
        while end < starts[owner + 1] and day[end] < moments[row]:
            for number, half_life in enumerate(HALF_LIVES):
                kept = 0.5 ** ((day[end] - day[max(end - 1, first)]) / half_life)
                faded[number, 0] = kept * faded[number, 0] + 1
                faded[number, 1] = kept * faded[number, 1] + value[end]
                faded[number, 2] = kept * faded[number, 2] + is_poor[end]
            total, poor = total + value[end], poor + is_poor[end]
            lowest, highest = min(lowest, value[end]), max(highest, value[end])
            streak = max(streak, 0) + 1 if is_poor[end] else min(streak, 0) - 1
            end += 1
        count = out[row, 0] = end - first
        if not count:
            continue
        idle = min(moments[row] - day[end - 1], most_idle)
        age, effect = day[end - 1] - day[first] + idle, total / (count + _PRIOR_RATINGS)
        for column, found in enumerate(
            (effect, poor / count, lowest, highest, float(streak), idle, age)
        ):
            out[row, 1 + column] = found
        for number, latest in enumerate(LATEST):
            out[row, _FIRST_LATEST + number] = value[max(end - latest, first) : end].mean()
        for number, half_life in enumerate(HALF_LIVES):
            kept, column = 0.5 ** (idle / half_life), _FIRST_FADED + 3 * number
            weight = out[row, column] = kept * faded[number, 0]
            out[row, column + 1] = kept * faded[number, 1] / (weight + _PRIOR_WEIGHT)
            out[row, column + 2] = kept * faded[number, 2] / (weight + _PRIOR_WEIGHT)
