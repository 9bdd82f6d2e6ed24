"""Conformal calibration of the intervals, separately for each basis of a prediction."""

from typing import Literal

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.prediction.model import Basis


def quantile_by_basis(
    scores: Floats, basis: Ints, level: float, rounding: Literal["lower", "higher"], least: int
) -> list[float]:
    """For each `Basis`, the `level` quantile of its scores; of all, if it has under `least`."""
    groups = [scores[basis == each] for each in Basis]
    return [
        float(np.quantile(group if len(group) >= least else scores, level, method=rounding))
        for group in groups
    ]
