"""`vouched`, the default ranking. Trust starts at seeds, and moves only along acts that the giver
chose. A score is what someone's answers earn, plus what their ratings give.

1. `seeds.py` chooses long-standing answerers, and `ratings.py` the founders of a rating network.
2. `ledger.py` spreads their trust along the acts, and finds how far each answer is backed by it.
3. `relevance.py` weighs the backed answers by their worth, their age and the topic.
4. `ratings.py` gives each rating its rater's trust, which a negative one takes away.
5. Where there are both answers and ratings, each counts by its part of the evidence.
"""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, sums
from trustprop.base.notes import warn
from trustprop.base.progress import step
from trustprop.ranking.fading import Periods
from trustprop.ranking.graph import edges_to
from trustprop.ranking.method import Method, Query, check_damping, edge_parts
from trustprop.ranking.papers.seeds import central_seeds
from trustprop.ranking.vouched.explanation import answer_parts
from trustprop.ranking.vouched.ledger import Ledger, ledger
from trustprop.ranking.vouched.ratings import founding_seeds, rating_flows
from trustprop.ranking.vouched.relevance import credited
from trustprop.ranking.vouched.seeds import NO_DATES, own_ledger, own_seeds, steady_seeds

_FULL_VOICE = 0.1
"""Answers or ratings that are a smaller part than this of the other kind get lighter seeds."""


@dataclass(kw_only=True)
class Vouched(Method):
    """damping: the part of their trust that people pass on. Posts and ratings have own defaults."""

    damping: float | None = None
    _last: tuple[Floats, Ledger] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_damping(self.damping)

    @property
    def seeds_by_topic(self) -> bool:
        return self.seeds_by is not None

    def choose_seeds(self, topic: int | None) -> Floats:
        if self.seeds_by:
            return central_seeds(self, topic)
        network, count = self.network, self.seed_count
        answers, ratings = network.dataset.answers.height, network.dataset.ratings.height
        seeds: Floats = np.zeros(network.size)
        if answers:
            if not network.remembered(
                "dated", lambda: Periods(network.dataset.posts["created"]).is_dated
            ):
                warn(NO_DATES)
            seeds = steady_seeds(network.dataset, count) if count else own_seeds(network)
        if not ratings:
            return seeds
        by_side = ((seeds, answers), (founding_seeds(network, count), ratings))
        full = _FULL_VOICE * max(answers, ratings)
        seeds = np.maximum(*((some > 0) * min(size / full, 1) for some, size in by_side))
        return seeds / (seeds.sum() or 1)

    def score(self, query: Query) -> Floats:
        answers, flows = self._amounts(query)
        return sums(answers["author"], answers["amount"], self.network.size) + flows.sum(axis=0)

    def explain(self, query: Query, person: int) -> pl.DataFrame:
        answers, flows = self._amounts(query)
        received = edges_to(flows, person)
        parts = [
            edge_parts("trust", np.maximum(received, 0)),
            edge_parts("distrust", np.minimum(received, 0)),
        ]
        if (theirs := answers.filter(author=person)).height:
            seeds = self.seeds(query)
            parts.append(answer_parts(self.network, self.ledger(seeds), theirs, seeds, query.topic))
        return pl.concat(parts)

    def ledger(self, seeds: Floats) -> Ledger:
        """The last one is kept, since every topic shares it."""
        if self.damping is None and np.array_equal(seeds, own_seeds(self.network)):
            return own_ledger(self.network)
        if not (last := self._last) or not np.array_equal(last[0], seeds):
            with step("Following trust through the answers"):
                self._last = last = (seeds, ledger(self.network.dataset, seeds, self.damping))
        return last[1]

    def _amounts(self, query: Query) -> tuple[pl.DataFrame, sparse.csr_array]:
        """The answers, each with the `amount` that it adds to its author's score; and what each
        rater adds to each ratee's."""
        network, seeds = self.network, self.seeds(query)
        answers = pl.DataFrame(schema={"author": pl.Int32, "amount": pl.Float64})
        flows = sparse.csr_array((network.size, network.size))
        if network.dataset.answers.height and seeds.any():
            answers = credited(network, self.ledger(seeds), query.topic, self.half_life)
            if query.seeds is not None:  # a lone viewer is asking about others
                answers = answers.filter(seeds[answers["author"]] < 1)
        if network.dataset.ratings.height and seeds.any():
            flows = rating_flows(network, seeds, self.damping, self.half_life)
            if query.topic is not None:
                flows = (flows * network.shares(query.topic)).tocsr()
        return _balanced(answers, flows)


def _balanced(
    answers: pl.DataFrame, flows: sparse.csr_array
) -> tuple[pl.DataFrame, sparse.csr_array]:
    """In common units: the mean rating that carries trust counts as much as the mean answer."""
    earned, given = answers["amount"].to_numpy(), np.abs(flows.data)
    if not (earned.any() and given.any()):
        return answers, flows
    rate = earned[earned != 0].mean() / given[given != 0].mean()
    if np.count_nonzero(earned) >= np.count_nonzero(given):
        return answers, flows * rate
    return answers.with_columns(pl.col("amount") / rate), flows
