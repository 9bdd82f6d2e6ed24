"""Rank correlation, and the curves of a score used as a classifier."""

from dataclasses import dataclass

import numpy as np

from trustprop.base.arrays import Flags, Floats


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
    """One point for each distinct score as the threshold, from the highest down."""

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
