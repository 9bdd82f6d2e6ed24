"""Metrics of a ranking, and intervals for their means."""

import numpy as np

from trustprop.base.arrays import Floats, Ints

_RESAMPLES = 1_000  # so that 25 lie beyond each end of the interval


def ndcg(listed: Ints, gains: Floats, depth: int = 10) -> float:
    """NDCG at `depth` of the people `listed`. `gains` has an entry for everyone."""
    discounts = 1 / np.log2(np.arange(depth) + 2)
    found, ideal = gains[listed[:depth]], np.sort(gains[gains > 0])[::-1][:depth]
    return float(found @ discounts[: len(found)] / (ideal @ discounts[: len(ideal)]))


def places(scores: Floats, wanted: Ints) -> Ints:
    """The place, from 1, of each of the `wanted` positions when ties are in order of position."""
    own = scores[wanted, None]
    ahead = (scores > own) | ((scores == own) & (np.arange(len(scores)) < wanted[:, None]))
    return ahead.sum(axis=1) + 1


def bootstrap(values: Floats, seed: int) -> tuple[float, float]:
    """A 95% percentile bootstrap interval for the mean."""
    random = np.random.default_rng(seed)
    means = [random.choice(values, len(values)).mean() for _ in range(_RESAMPLES)]
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)
