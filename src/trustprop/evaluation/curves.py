"""Rank correlation, and the curves of a score used as a classifier."""

from dataclasses import dataclass

import numpy as np

from trustprop.base.arrays import Flags, Floats


def spearman(one: Floats, other: Floats) -> tuple[float | None, float | None]:
    """ρ with ties at their mean rank, and its two-sided p. None where a side is constant."""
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
    """None unless there are both positives and negatives."""
    if positive.all() or not positive.any():
        return None
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.r_[np.diff(scores[order]) != 0, True])
    hits = np.cumsum(positive[order])[ends]
    misses = ends + 1 - hits
    return Curve(hits / (ends + 1), hits / hits[-1], misses / misses[-1])
