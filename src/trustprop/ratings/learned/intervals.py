"""Intervals that a reader can take at their word."""

from dataclasses import replace

import numpy as np

from trustprop.base.arrays import Floats
from trustprop.prediction.model import COVERAGE, Prediction

TAIL = (1 - COVERAGE) / 2


def on_ratings(found: Prediction, values: Floats) -> Prediction:
    """Move each interval's ends onto `values`, the ratings that exist, in rising order.

    It takes in the likeliest and the expected rating. Above all it agrees with `distrust`: it
    reaches below 0, or up to 0 and over, exactly if that side has a chance of TAIL or more.
    """
    last = len(values) - 1
    least, most = np.minimum(found.trust, found.level), np.maximum(found.trust, found.level)
    low = np.minimum(values.searchsorted(found.low), values.searchsorted(least, "right") - 1)
    high = np.maximum(values.searchsorted(found.high, "right") - 1, values.searchsorted(most))
    if 0 < (zero := values.searchsorted(0)) <= last:
        low = np.where(found.distrust >= TAIL, np.minimum(low, zero - 1), np.maximum(low, zero))
        high = np.where(
            found.distrust > 1 - TAIL, np.minimum(high, zero - 1), np.maximum(high, zero)
        )
    return replace(found, low=values[low.clip(0, last)], high=values[high.clip(0, last)])
