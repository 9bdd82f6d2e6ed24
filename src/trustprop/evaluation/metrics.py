"""Measures of a ranking or a classifier, and bootstrap intervals for their means."""

from dataclasses import dataclass

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints

_RESAMPLES = 1_000  # so that 25 lie beyond each end of the interval
_DRAWS_AT_ONCE = 1_000_000


def mean_and_interval(values: Floats, seed: int) -> tuple[float, float, float]:
    """The mean, and the ends of its 95% percentile bootstrap interval.

    Given the differences between two methods on the same cases, this is the paired bootstrap.
    """
    random, size = np.random.default_rng(seed), len(values)
    batches = np.array_split(np.arange(_RESAMPLES), 1 + _RESAMPLES * size // _DRAWS_AT_ONCE)
    means = [random.choice(values, (len(batch), size)).mean(axis=1) for batch in batches]
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return float(values.mean()), float(low), float(high)


def ndcg(listed: Ints, gains: Floats, depth: int = 10) -> float:
    """NDCG at `depth` of the people `listed`. `gains` has an entry for everyone."""
    discounts = 1 / np.log2(np.arange(depth) + 2)
    found, ideal = gains[listed[:depth]], np.sort(gains[gains > 0])[::-1][:depth]
    return float(found @ discounts[: len(found)] / (ideal @ discounts[: len(ideal)]))


def places(scores: Floats, wanted: Ints) -> Ints:
    """The rank, from 1, of each of the `wanted` entries of `scores`. The earlier wins a tie."""
    own = scores[wanted, None]
    ahead = (scores > own) | ((scores == own) & (np.arange(len(scores)) < wanted[:, None]))
    return ahead.sum(axis=1) + 1


def spearman(one: Floats, other: Floats) -> tuple[float | None, float | None]:
    """ρ with ties at their mean rank (Chen et al. 2020, equation 16), and its two-sided p.

    None where a side is constant, or there are under three pairs, which leave p undefined.
    """
    from scipy.stats import spearmanr

    if len(one) < 3 or np.ptp(one) == 0 or np.ptp(other) == 0:
        return None, None
    result = spearmanr(one, other)
    return float(result.statistic), float(result.pvalue)


@dataclass(frozen=True)
class Curve:
    """The PR and ROC curves, with each distinct score as the threshold, from the highest down."""

    precision: Floats
    recall: Floats
    false_positive_rate: Floats

    @property
    def pr_auc(self) -> float:
        """Average precision. Straight lines between the points would flatter a coarse score."""
        return float(np.sum(np.diff(self.recall, prepend=0) * self.precision))

    @property
    def roc_auc(self) -> float:
        return float(np.trapezoid(np.r_[0, self.recall], np.r_[0, self.false_positive_rate]))


def curve(scores: Floats, positive: Flags) -> Curve | None:
    """None unless there are both positives and negatives.

    Recall and the false positive rate are the empirical distribution functions of the two classes'
    negated scores. scikit-learn is not used because, once installed, it slows LightGBM's import.
    """
    from scipy.stats import ecdf

    if positive.all() or not positive.any():
        return None
    thresholds = np.unique(-scores)
    recall = ecdf(-scores[positive]).cdf.evaluate(thresholds)
    false_positive_rate = ecdf(-scores[~positive]).cdf.evaluate(thresholds)
    hits, false_alarms = recall * positive.sum(), false_positive_rate * (~positive).sum()
    return Curve(hits / (hits + false_alarms), recall, false_positive_rate)
