"""When a and b were active, and what they gave and got at the time that they would have met."""

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.prediction.ratings import at
from trustprop.ratings.learned.features.profiles import Columns, Side, numbered


class TimeFeatures:
    """Times are days before the last known rating. The pair's own time is never used."""

    def __init__(self, age: Floats, value: Floats, given: Side, received: Side) -> None:
        self._age = age
        self._newest = np.fmin(given.lowest(age), received.lowest(age))
        self._oldest = np.fmax(given.highest(age), received.highest(age))
        self._timelines = {"gave": given.ordered(age, value), "got": received.ordered(age, value)}

    def __call__(self, a: Ints, b: Ints, returned: Ints) -> Columns:
        newest, oldest, back = self._newest, self._oldest, at(self._age, returned)
        # Estimate when the two met: at the rating in return, or else when the newer one joined.
        meeting = np.nan_to_num(np.where(np.isnan(back), np.fmin(oldest[a], oldest[b]), back))
        columns = {
            "times_returned": back,
            "times_arrival": oldest[a] - oldest[b],
            "times_departure": newest[a] - newest[b],
            "times_overlap": np.minimum(oldest[a], oldest[b]) - np.maximum(newest[a], newest[b]),
        }
        for role, people in (("rater", a), ("ratee", b)):
            columns[f"times_{role}_idle"] = newest[people]
            columns[f"times_{role}_tenure"] = oldest[people] - newest[people]
            columns[f"times_{role}_stayed"] = meeting - newest[people]
            columns[f"times_{role}_had_been"] = oldest[people] - meeting
            for name, timeline in self._timelines.items():
                # An age of −1 is below every key, so the values above it are the latest two.
                _, latest, idle = timeline.around(people, np.full(len(a), -1.0))
                columns[f"{role}_{name}_latest"] = latest
                columns[f"times_{role}_{name}_idle"] = idle
                columns |= numbered(f"{role}_{name}_then", timeline.around(people, meeting))
        return columns
