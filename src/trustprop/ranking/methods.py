"""The table of ranking methods. Commands and evaluation offer whatever is listed here."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.base.errors import InputError, check_choice
from trustprop.ranking.explanations import vouched_parts
from trustprop.ranking.network import Network, Query, Setup
from trustprop.ranking.papers import methods as papers
from trustprop.ranking.papers.coverage import covered, covered_and_scaled
from trustprop.ranking.papers.seeds import central_seeds
from trustprop.ranking.papers.trustrank import share_weighted
from trustprop.ranking.vouched.method import vouched, vouched_seeds


@dataclass(frozen=True)
class Method:
    """A way to score everyone, with its defaults. `rank` offers none that `needs_topic`."""

    score: Callable[[Setup], Floats]
    explain: Callable[[Setup, int], pl.DataFrame] | None = None
    damping: float = 0.85
    coverage_power: float = 9
    needs_topic: bool = False
    choose_seeds: Callable[[Network, Query], Floats] = central_seeds

    def setup(self, network: Network, query: Query) -> Setup:
        seeds = self.choose_seeds(network, query) if query.seeds is None else query.seeds
        damping = self.damping if query.damping is None else query.damping
        return Setup(network, query, seeds, damping, query.coverage_power or self.coverage_power)

    def run(self, setup: Setup) -> Floats:
        return self.score(setup) if setup.seeds.any() else np.zeros(setup.network.size)

    def run_all(self, setups: Sequence[Setup]) -> Iterator[Floats]:
        """Side by side, once the first has fitted what they share. A user's method runs alone."""
        yield from map(self.run, setups[:1])
        with ThreadPoolExecutor(os.cpu_count() if self.explain else 1) as pool:
            yield from pool.map(self.run, setups[1:])

    def __call__(self, network: Network, query: Query) -> Floats:
        return self.run(self.setup(network, query))


METHODS = {
    "vouched": Method(vouched, vouched_parts, choose_seeds=vouched_seeds),
    "trustrank": Method(papers.trustrank, papers.trustrank_parts),
    "ts-trustrank": Method(papers.ts_trustrank, papers.ts_trustrank_parts, needs_topic=True),
    "appleseed": Method(papers.appleseed, papers.appleseed_parts, damping=0.95),
    "ts-appleseed": Method(
        papers.ts_appleseed,
        papers.ts_appleseed_parts,
        damping=0.95,
        coverage_power=6,
        needs_topic=True,
    ),
    "topic-trustrank": Method(
        papers.topic_trustrank, papers.topic_trustrank_parts, needs_topic=True
    ),
}


def method_names(on_topic: bool) -> list[str]:
    """Those that `experts` offers, or `rank`. The default comes first."""
    return [name for name, method in METHODS.items() if on_topic or not method.needs_topic]


def find_method(method: str | Method | None, on_topic: bool) -> Method:
    """A method by name. With no name, the first that fits."""
    if isinstance(method, Method):
        if method.needs_topic and not on_topic:
            raise InputError("This method needs a topic, so use it with `experts`.")
        return method
    if callable(method):
        raise InputError("To use a function as the method, pass it through `topic_sensitive`.")
    offered = method_names(on_topic)
    check_choice("--method", method or offered[0], offered)
    return METHODS[method or offered[0]]


def topic_sensitive(
    propagate: Callable[[sparse.csr_array, Floats], Floats],
    *,
    coverage_power: float = 9,
    rescale: bool = True,
) -> Method:
    """Make a propagation method topic-sensitive, by the recipe in section 4.5 of the 2020 paper.

    `propagate(transition, seeds)` returns a score for each person. `transition[i, j]` is the
    part of i's trust that goes to j, multiplied by the topic's coverage; `seeds` sums to 1 and is
    weighted by the seeds' shares. With `rescale`, each row of `transition` sums to 1 or 0, as in
    TS-TrustRank. Without it, what coverage takes is lost, as in TS-Appleseed.

    Pass the result as `method` to `experts`.
    """
    cover = covered_and_scaled if rescale else covered

    def score(setup: Setup) -> Floats:
        shares = setup.shares
        transition = cover(setup.network.transition, shares, setup.power).copy()
        transition.eliminate_zeros()
        scores = np.asarray(propagate(transition, share_weighted(setup.seeds, shares)), float)
        if scores.shape != shares.shape or not np.isfinite(scores).all():
            raise InputError(f"The method must return {len(shares)} finite scores, one a person.")
        return scores

    return Method(score, coverage_power=coverage_power, needs_topic=True)
