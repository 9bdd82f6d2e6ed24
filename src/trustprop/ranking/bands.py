"""Where a score stands among everyone's, in terms that need no scale."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats
from trustprop.ranking.ordering import significant

_BANDS = {"top 1%": 0.01, "top 10%": 0.1, "top 25%": 0.25, "upper half": 0.5}


def bands(scores: Floats) -> pl.DataFrame:
    """For each person, the `percentile` (how many in a hundred score lower) and its `band`."""
    rounded = significant(scores)
    in_order, people = np.sort(rounded), len(scores)
    lower = np.searchsorted(in_order, rounded)
    place = people - lower  # the last of a tie, so that a band never holds more than its part
    tests = {"distrusted": scores < 0, "no trust yet": scores == 0}
    tests |= {name: place <= np.ceil(part * people) for name, part in _BANDS.items()}
    band = np.select(list(tests.values()), list(tests), "lower half")
    return pl.DataFrame({"percentile": 100 * lower // people, "band": band})
