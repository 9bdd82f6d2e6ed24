"""A weighted sum of a few features, for networks too small for trees."""

from dataclasses import replace
from typing import Any

import numpy as np

from trustprop.base.arrays import Floats
from trustprop.prediction.model import (
    COVERAGE,
    NORMAL_QUANTILE,
    Basis,
    Prediction,
    normal_prediction,
)
from trustprop.prediction.scale import Scale
from trustprop.ratings.learned.examples import Examples
from trustprop.ratings.learned.features.pairs import Found

# The weights before any data: the `effects` model, plus some of the rating in return.
_PRIOR = {
    "rater_gave_effect": 1.0,
    "ratee_got_effect": 1.0,
    "returned_surprise": 0.3,
    "paths_onward_first_surprise": 0.0,
    "paths_onward_second_surprise": 0.0,
    "paths_onward_product": 0.0,
    "paths_onward_weakest": 0.0,
    "paths_both_rate_accord": 0.0,
    "paths_both_rated_accord": 0.0,
}
# The prior for examples in order of time, where recent ratings take part of a record's weight.
_FORWARD_PRIOR = {
    "rater_gave_effect": 0.8,
    "rater_gave_mean_30": 0.1,
    "ratee_got_effect": 0.5,
    "ratee_got_last_3": 0.2,
    "ratee_got_mean_30": 0.2,
    "returned_surprise": 0.3,
    "paths_onward": 0.0,
    "paths_onward_weakest": 0.0,
}
_PRIOR_STRENGTH = 25  # the ridge penalty: the prior counts as about this many examples
_LEAST_TO_CALIBRATE = 100  # errors of one basis, so that ten lie outside the interval
_GRID_POINTS = 81  # points that store the likeliest rating; twice as fine as the finest scale
_BANDWIDTH = 0.25  # in standard deviations: how near two expected ratings are to count as alike


class Blend:
    """Ridge regression towards a prior, with intervals from its errors on hidden ratings."""

    def __init__(self, saved: dict[str, Any], scale: Scale) -> None:
        self._saved, self._scale = saved, scale

    @staticmethod
    def fit(examples: Examples, scale: Scale) -> dict[str, Any]:
        priors = _FORWARD_PRIOR if examples.is_forward else _PRIOR
        wanted = [examples.names.index(name) for name in priors]
        columns = np.nan_to_num(examples.matrix[:, wanted]).astype(float)
        target, prior = scale.standard(examples.rating), np.array(list(priors.values()))
        weights = np.linalg.solve(
            np.einsum("ni,nj->ij", columns, columns) + _PRIOR_STRENGTH * np.eye(len(prior)),
            np.einsum("ni,n->i", columns, target) + _PRIOR_STRENGTH * prior,
        )
        expected = scale.clip(scale.mean + scale.unit * (columns * weights).sum(axis=1))
        errors = np.abs(expected - examples.rating)
        groups = [errors[examples.basis == each] for each in Basis]
        groups = [group if len(group) >= _LEAST_TO_CALIBRATE else errors for group in groups]
        margins = [float(np.quantile(group, COVERAGE, method="higher")) for group in groups]
        closeness = _closeness(expected, scale)
        return {
            "weights": dict(zip(priors, weights.tolist(), strict=True)),
            "margins": margins,
            "likeliest": _likeliest(closeness, examples.rating, scale),
            "distrust": _distrust(closeness, examples.rating),
        }

    def predict(self, found: Found) -> Prediction:
        expected = self._scale.mean + self._terms(found).sum(axis=1)
        spread = np.array(self._saved["margins"])[found.basis] / NORMAL_QUANTILE
        prediction = normal_prediction(self._scale, expected, spread**2, found.basis)
        distrust = np.interp(prediction.trust, _grid(self._scale), self._saved["distrust"])
        prediction = replace(prediction, distrust=distrust)
        if self._scale.is_continuous:
            return prediction
        nearest = np.abs(prediction.trust[:, None] - _grid(self._scale)).argmin(axis=1)
        return replace(prediction, level=np.array(self._saved["likeliest"])[nearest])

    def contributions(self, found: Found) -> tuple[float, Floats]:
        return self._scale.mean, self._terms(found)[0]

    def _terms(self, found: Found) -> Floats:
        weights = np.array([self._saved["weights"].get(name, 0) for name in found.names])
        return self._scale.unit * np.nan_to_num(found.matrix) * weights


def _grid(scale: Scale) -> Floats:
    return np.linspace(scale.low, scale.high, _GRID_POINTS)


def _closeness(expected: Floats, scale: Scale) -> Floats:
    """Kernel weights that add up to 1 for each point of the grid; points × examples."""
    distances = np.abs(_grid(scale)[:, None] - expected)
    weights = np.exp(-distances / (_BANDWIDTH * scale.unit))
    return weights / weights.sum(axis=1, keepdims=True)


def _distrust(closeness: Floats, rating: Floats) -> list[float]:
    """For each point of the grid, how often a rating that was expected near it was negative.

    Isotonic regression makes this fall as the expected rating rises, since few examples are noisy.
    """
    from scipy.optimize import isotonic_regression

    parts = np.einsum("gn,n->g", closeness, rating < 0)
    return isotonic_regression(parts, increasing=False).x.clip(0, 1).tolist()


def _likeliest(closeness: Floats, rating: Floats, scale: Scale) -> list[float]:
    """For each point of the grid, the kernel-weighted mode of the ratings expected near it."""
    is_level = scale.level_numbers(rating)[:, None] == np.arange(len(scale.levels))
    return scale.levels[np.einsum("gn,nl->gl", closeness, is_level).argmax(axis=1)].tolist()
