"""What the people whom a and b both know say about the pair."""

from dataclasses import dataclass

import numpy as np

from trustprop.base.arrays import Floats, Ints, sums
from trustprop.ratings.learned.features.acquaintances import Acquaintances, Common
from trustprop.ratings.learned.features.profiles import Columns, Side, numbered, ratio

_PRIOR_WEIGHT = 0.2  # shrinks a mean residual towards 0, as one acquaintance of degree 25 would
_EXPONENTS = (-5, 3)  # in standard deviations, so that one extreme rating cannot take all weight


@dataclass(frozen=True)
class PathFeatures:
    """Means over the two-step paths in each of their four directions.

    `surprise` is each rating's residual under `Effects`. It and `value` are in standard units.
    """

    acquaintances: Acquaintances
    value: Floats
    surprise: Floats
    grade: Ints
    grades: int

    def __call__(self, a: Ints, b: Ints) -> Columns:
        batches = [self._batch(common) for common in self.acquaintances.common(a, b)]
        columns = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
        fewer = np.minimum(self.acquaintances.counts[a], self.acquaintances.counts[b])
        return columns | {"paths_overlap": ratio(columns["paths_common"], fewer)}

    def _batch(self, common: Common) -> Columns:
        value, surprise = self.value, self.surprise
        size = common.pairs.stop - common.pairs.start
        weights = self.acquaintances.weights(common.person)
        columns = {
            "paths_common": sums(common.pair, np.ones(len(weights)), size),
            "paths_closeness": sums(common.pair, weights, size),
        }
        for way, near, far in (
            ("onward", common.a_k, common.k_b),
            ("both_rate", common.a_k, common.b_k),
            ("both_rated", common.k_a, common.k_b),
            ("backward", common.k_a, common.b_k),
        ):
            exists = np.flatnonzero((near >= 0) & (far >= 0))
            side, weight = Side(common.pair[exists], size), weights[exists]
            first, second = value[near[exists]], value[far[exists]]
            first_surprise, second_surprise = surprise[near[exists]], surprise[far[exists]]
            found = {
                "count": side.count.astype(float),
                "first": side.mean(first),
                "second": side.mean(second),
                "product": side.mean(first * second, weight),
                "gap": side.mean(np.abs(first - second), weight),
                "first_surprise": side.mean(first_surprise, weight, _PRIOR_WEIGHT),
                "second_surprise": side.mean(second_surprise, weight, _PRIOR_WEIGHT),
                "accord": side.mean(first_surprise * second_surprise, weight, _PRIOR_WEIGHT),
                "trusted": side.mean(second, weight * np.exp(np.clip(first, *_EXPONENTS))),
                "weakest": side.highest(np.minimum(first, second)),
            }
            columns |= {f"paths_{way}_{name}": values for name, values in found.items()}
        for name, link in (("near", common.a_k), ("far", common.k_b)):
            cells = common.pair[link >= 0] * self.grades + self.grade[link[link >= 0]]
            votes = sums(cells, np.ones(len(cells)), size * self.grades).reshape(size, -1)
            columns |= numbered(f"paths_{name}", list(ratio(votes.T, votes.sum(axis=1))))
        return columns
