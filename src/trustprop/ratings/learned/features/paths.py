"""Features from the common neighbours of a and b, whichever way the ratings run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, runs, sums
from trustprop.prediction.ratings import Ratings
from trustprop.ratings.learned.features.profiles import Columns, Side, numbered, ratio, stacked

_LOOKUPS_AT_ONCE = 2_000_000  # bounds the memory of a batch
_FORWARD = 1 << 32  # a cell's upper 32 bits are for the rating given, the lower for that received
_PRIOR_WEIGHT = 0.2  # shrinks a mean residual towards 0, as one acquaintance of degree 25 would
_EXPONENTS = (-5, 3)  # in standard deviations, so that one extreme rating cannot take all weight


@dataclass(frozen=True)
class Common:
    """One entry for each acquaintance k that some pairs (a, b) have in common.

    `pairs` is the slice of the pairs covered, and `pair` counts from its start. The last four are
    positions of ratings, −1 where there is none: `a_k` is a's rating of k.
    """

    pairs: slice
    pair: Ints
    person: Ints
    a_k: Ints
    k_a: Ints
    b_k: Ints
    k_b: Ints


class Acquaintances:
    """The network without its directions, for finding common neighbours."""

    def __init__(self, ratings: Ratings) -> None:
        self._size = size = ratings.size
        given = sparse.csr_array(
            (np.arange(1, len(ratings) + 1), ratings.ratee, ratings.starts), (size, size)
        )
        # One cell holds the positions of the ratings in both directions.
        both = given * _FORWARD + given.T.tocsr()
        self._starts, self._known, self._cells = both.indptr, both.indices, both.data
        forward, backward = np.divmod(both.data, _FORWARD)
        self.returned = backward[forward > 0] - 1  # for each rating, the one in return, or −1
        self.counts = np.diff(both.indptr)
        self._keys = np.repeat(np.arange(size) * size, self.counts) + both.indices

    def weights(self, people: Ints) -> Floats:
        """1 / √degree, because sharing an acquaintance who knows everyone says little."""
        return 1 / np.sqrt(self.counts[people])

    def common(self, a: Ints, b: Ints) -> Iterator[Common]:
        """The pairs' common neighbours, in batches. A pair costs the smaller of its two degrees."""
        a, b = a.astype(np.int64) % self._size, b.astype(np.int64) % self._size
        a_walks = self.counts[a] <= self.counts[b]
        walked, searched = np.where(a_walks, a, b), np.where(a_walks, b, a)
        work = np.cumsum(self.counts[walked] + 1)
        start = 0
        while start < len(a):
            end = max(int(np.searchsorted(work, work[start] + _LOOKUPS_AT_ONCE)), start + 1)
            some = slice(start, end)
            lengths = self.counts[walked[some]]
            pair = np.repeat(np.arange(end - start), lengths)
            near = runs(self._starts[walked[some]], lengths)
            keys = searched[some][pair] * self._size + self._known[near]
            far = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
            found = np.flatnonzero(self._keys[far] == keys)
            pair, near, far = pair[found], near[found], far[found]
            flipped = ~a_walks[some][pair]
            a_k, k_a = np.divmod(self._cells[np.where(flipped, far, near)], _FORWARD)
            b_k, k_b = np.divmod(self._cells[np.where(flipped, near, far)], _FORWARD)
            yield Common(some, pair, self._known[near], a_k - 1, k_a - 1, b_k - 1, k_b - 1)
            start = end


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
        columns = stacked([self._batch(common) for common in self.acquaintances.common(a, b)])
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
