"""`vouched`, the default ranking. A score is a sum over someone's answers on the subject:

    backing × worth × relevance

1. `evidence.py` gives each answer its worth, by its substance and how it was received.
2. `seeds.py` chooses where trust starts: the founders, and each later generation.
3. `ledger.py` spreads their trust along acts, and finds how far it backs each answer.
4. `relevance.py` says how far each answer is on the subject.
5. `presence.py` weighs in who is still around, if that is asked for.

Each venue has its own seeds, ledger and clock, and a score adds up over the venues.
Ratings add to the score through `ratings.py`: each passes on its rater's trust, or takes it away.
"""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, sums
from trustprop.base.notes import warn
from trustprop.base.progress import step
from trustprop.model.venues import within_venues
from trustprop.papers.topic_trust.seeds import central_seeds
from trustprop.ranking.fading import NO_DATES, ages, fade
from trustprop.ranking.graph import edges_to
from trustprop.ranking.method import Method, Query, check_damping, edge_parts
from trustprop.ratings.standing import (
    founding_seeds,
    praise_in,
    rating_flows,
    without_denounced,
)
from trustprop.trust import reasons
from trustprop.trust.ledger import Ledger, capped, ledger
from trustprop.trust.presence import presence, presence_by_ratings
from trustprop.trust.relevance import with_relevance
from trustprop.trust.standing import established_in, evidence_of, own_ledger, own_seeds

_FULL_VOICE = 0.1
"""Answers or ratings that are a smaller part than this of the other kind get lighter seeds."""


@dataclass(kw_only=True)
class Vouched(Method):
    """damping: the part of their trust that people pass on. Posts and ratings have own defaults.
    active: whether to weigh in who is still around.
    """

    takes_words = True

    damping: float | None = None
    active: bool = False
    _ledger: tuple[tuple[bool, bytes], Ledger] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_damping(self.damping)

    @property
    def seeds_by_topic(self) -> bool:
        return self.seeds_by is not None

    def choose_seeds(self, topic: int | None) -> Floats:
        if self.seeds_by:
            return without_denounced(self.network, central_seeds(self, topic))
        network, count = self.network, self.seed_count
        answers, ratings = network.dataset.answers.height, praise_in(network).height
        seeds: Floats = np.zeros(network.size)
        if answers:
            if not evidence_of(network).is_dated:
                warn(NO_DATES)
            seeds = own_seeds(network, count)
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
            reasons.tell_standing(self, query, self.seeds(query), theirs)
            parts.append(reasons.answer_parts(self.network, self.ledger(query), theirs, query))
        return pl.concat(parts)

    def ledger(self, query: Query) -> Ledger:
        """The last one is kept, since every subject shares it."""
        network, seeds = self.network, self.seeds(query)
        if self.damping is None and np.array_equal(seeds, own_seeds(network)):
            return own_ledger(network)
        is_chosen = query.seeds is None and not self.seeds_by
        key = is_chosen, seeds.tobytes()
        if not (last := self._ledger) or last[0] != key:
            chosen = established_in(network, self.seed_count) if is_chosen else None
            with step("Following trust through the answers"):
                self._ledger = last = key, ledger(evidence_of(network), seeds, self.damping, chosen)
        return last[1]

    def _amounts(self, query: Query) -> tuple[pl.DataFrame, sparse.csr_array]:
        """The answers, each with the `amount` that it adds to its author's score; and what each
        rater adds to each ratee's."""
        network, seeds = self.network, self.seeds(query)
        answers = pl.DataFrame(schema={"author": pl.Int32, "amount": pl.Float64})
        flows = sparse.csr_array((network.size, network.size))
        if network.dataset.answers.height and seeds.any():
            answers = self.earned(query)
        if network.dataset.ratings.height and seeds.any() and query.about is None:
            flows = rating_flows(network, seeds, self.damping, self.half_life)
            if query.topic is not None:
                flows = (flows * network.shares(query.topic)).tocsr()
            if self.active:
                around = presence_by_ratings(network.dataset.ratings, network.size)
                flows = (flows * around).tocsr()
        return _balanced(answers, flows)

    def earned(self, query: Query) -> pl.DataFrame:
        """The answers that count on the subject, each with its `amount`."""
        network, book = self.network, self.ledger(query)
        answers = book.answers.filter(pl.col("backing") * pl.col("worth") > 0)
        if query.topic is not None and network.labels.are_own:
            answers = answers.with_columns(relevance=network.shares(query.topic)[answers["author"]])
        elif query.has_subject:
            answers = with_relevance(network, book, answers, query)
        else:
            answers = answers.with_columns(relevance=1.0)
        amount = pl.col("backing") * pl.col("worth") * pl.col("relevance")
        if self.half_life:
            amount *= fade(within_venues(answers, lambda own: ages(own["created"])), self.half_life)

        def present(own: pl.DataFrame) -> Floats:
            return presence(book, own["venue"][0], network.size)[own["author"].to_numpy()]

        answers = answers.with_columns(
            presence=within_venues(answers, present) if self.active else 1.0
        ).with_columns(amount=amount * pl.col("presence"))
        allowed = within_venues(answers, _allowed)
        answers = answers.with_columns(amount=pl.col("amount") * allowed, allowed=allowed)
        if query.seeds is not None:  # a lone viewer is asking about others
            answers = answers.filter(query.seeds[answers["author"].to_numpy()] < 1)
        return answers


def _allowed(answers: pl.DataFrame) -> Floats:
    """The part of each `amount` in one venue that its author's allowance leaves."""
    author = answers["author"].to_numpy()
    scores = sums(author, answers["amount"], 0)
    allowance = np.zeros(len(scores))
    allowance[author] = answers["allowance"].to_numpy()
    return (capped(scores, allowance) / np.where(scores > 0, scores, 1))[author]


def _balanced(
    answers: pl.DataFrame, flows: sparse.csr_array
) -> tuple[pl.DataFrame, sparse.csr_array]:
    """In common units: the mean rating that carries trust counts as much as the mean answer."""
    earned, given = answers["amount"].to_numpy(), np.maximum(flows.data, 0)
    if not (earned.any() and given.any()):
        return answers, flows
    rate = earned[earned != 0].mean() / given[given != 0].mean()
    if np.count_nonzero(earned) >= np.count_nonzero(given):
        return answers, flows * rate
    return answers.with_columns(pl.col("amount") / rate), flows
