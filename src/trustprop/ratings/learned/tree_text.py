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
    """The trees in LightGBM's text format, concatenated. A negative child c is leaf number ~c."""

    def __init__(self, text: str) -> None:
        def joined(key: str, kind: type) -> np.ndarray:
            return np.fromstring(
                " ".join(re.findall(rf"\n{key}=(.*)", text)).strip(), kind, sep=" "
            )

        self._outputs = int(joined("num_class", int)[0])
        leaves = joined("num_leaves", int)
        self._first_leaf, self._first_split = starts_of(leaves)[:-1], starts_of(leaves - 1)[:-1]
        self._roots = np.where(leaves > 1, 0, ~0)
        self._feature, self._threshold = joined("split_feature", int), joined("threshold", float)
        self._flags, self._value = joined("decision_type", int), joined("leaf_value", float)
        self._left, self._right = joined("left_child", int), joined("right_child", int)

    def __call__(self, matrix: Floats) -> Floats:
        """The raw scores; rows × outputs."""
        node: Ints = np.tile(self._roots, (len(matrix), 1))
        while (node >= 0).any():
            row, tree = np.nonzero(node >= 0)
            split = self._first_split[tree] + node[row, tree]
            value, flags = matrix[row, self._feature[split]].astype(float), self._flags[split]
            goes_left = np.where(
                np.isnan(value) & (flags >> 2 == _NAN_IS_MISSING),
                flags & _MISSING_GO_LEFT > 0,
                np.where(np.isnan(value), 0, value) <= self._threshold[split],
            )
            node[row, tree] = np.where(goes_left, self._left[split], self._right[split])
        values = self._value[self._first_leaf + ~node].reshape(len(matrix), -1, self._outputs)
        return np.cumsum(values, axis=1)[:, -1]  # in LightGBM's order, so to the same last digit
