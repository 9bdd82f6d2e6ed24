"""Saved LightGBM trees, evaluated in NumPy, so that a few predictions need not import LightGBM.

That import takes over a second where scikit-learn and pandas are installed, since it loads them.
"""

import re

import numpy as np

from trustprop.base.arrays import Floats, Ints, starts_of

# In a split's `decision_type`, bit 1 sends missing values left, and bits 2 and 3 hold the kind of
# value that counts as missing.
_MISSING_GO_LEFT = 2
_NAN_IS_MISSING = 2


def can_follow(text: str) -> bool:
    """Splits by category are left to LightGBM."""
    return "\ncat_threshold=" not in text


class TreeText:
    """The trees in LightGBM's text format, numbered throughout. A negative child c is leaf ~c."""

    def __init__(self, text: str) -> None:
        def joined(key: str, kind: type) -> np.ndarray:
            return np.fromstring(
                " ".join(re.findall(rf"\n{key}=(.*)", text)).strip(), kind, sep=" "
            )

        self._outputs = int(joined("num_class", int)[0])
        leaves = joined("num_leaves", int)
        first_leaf, first_split = starts_of(leaves)[:-1], starts_of(leaves - 1)[:-1]
        self._roots = np.where(leaves > 1, first_split, ~first_leaf)
        self._feature, self._threshold = joined("split_feature", int), joined("threshold", float)
        self._value, flags = joined("leaf_value", float), joined("decision_type", int)
        self._nan_goes_left = np.where(
            flags >> 2 == _NAN_IS_MISSING, flags & _MISSING_GO_LEFT > 0, self._threshold >= 0
        )
        tree = np.repeat(np.arange(len(leaves)), leaves - 1)
        children = np.stack([joined("right_child", int), joined("left_child", int)])
        self._children = children + np.where(children < 0, -first_leaf[tree], first_split[tree])

    def __call__(self, matrix: Floats) -> Floats:
        """The raw scores; rows × outputs."""
        node: Ints = np.tile(self._roots, len(matrix))
        values = matrix.astype(float).ravel()
        row_start = np.repeat(np.arange(len(matrix)) * matrix.shape[1], len(self._roots))
        while len(inner := np.flatnonzero(node >= 0)):
            split = node[inner]
            value = values[row_start[inner] + self._feature[split]]
            goes_left = value <= self._threshold[split]
            goes_left |= np.isnan(value) & self._nan_goes_left[split]
            node[inner] = self._children[goes_left.view(np.uint8), split]
        leaves = self._value[~node].reshape(len(matrix), -1, self._outputs)
        return np.cumsum(leaves, axis=1)[:, -1]  # in LightGBM's order, so to the same last digit
