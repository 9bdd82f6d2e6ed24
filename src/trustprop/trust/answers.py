"""The default ranking of posts. A score is a sum over someone's answers on the subject:

    backing × worth × relevance

1. `worth.py` gives each answer its worth, by its substance and how it was received.
2. `seeds.py` chooses where trust starts: the founders, and each later generation.
3. `ledger.py` spreads their trust along acts, and finds how far it backs each answer.
4. `relevance.py` says how far each answer is on the subject.
5. `limits.py` bounds what a few friends can add, and keeps the lead for those with evidence.

Each venue has its own seeds, ledger and clock, and a score adds up over the venues.
"""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.base.notes import warn
from trustprop.base.progress import step
from trustprop.model.venues import within_venues
from trustprop.papers.topic_trust.graph import central_seeds
from trustprop.ranking.fading import NO_DATES, ages, fade
from trustprop.ranking.method import PARTS, Method, Query
from trustprop.ranking.subject import Subject
from trustprop.trust import limits, reasons
from trustprop.trust.active import is_current, presence_on
from trustprop.trust.ledger import Ledger, ledger
from trustprop.trust.relevance import with_relevance
from trustprop.trust.standing import SEEDS, established_in, evidence_of, own_ledger, own_seeds

_NOTHING_EARNED = pl.DataFrame(
    schema={"author": pl.Int32, "record": pl.UInt32, "thread": pl.UInt32}
    | {"amount": pl.Float64, "closeness": pl.Float64}
)


@dataclass(kw_only=True)
class ByAnswers(Method):
    """damping: the part of their trust that people pass on.
    active: whether to favour people who answered lately.
    """

    damping: float | None = None
    active: bool = False
    _ledger: tuple[tuple[bool, bytes], Ledger] | None = field(default=None, init=False, repr=False)
    _earned: tuple[Query, pl.DataFrame] | None = field(default=None, init=False, repr=False)

    @property
    def seeds_by_topic(self) -> bool:
        return self.seeds_by is not None

    def choose_seeds(self, subject: Subject) -> Floats:
        if self.seeds_by:
            return central_seeds(self, subject)
        if not self.network.dataset.answer_count:
            return np.zeros(self.network.size)
        if not SEEDS.of(self.network).are_dated:
            warn(*NO_DATES)
        return own_seeds(self.network, self.seed_count)

    def seed_venues(self) -> pl.DataFrame | None:
        return None if self.seeds_by else established_in(self.network, self.seed_count)

    def score(self, query: Query) -> Floats:
        answers = self.earned(query)
        return sums(answers["author"], answers["amount"], self.network.size)

    def explain(self, query: Query, person: int) -> pl.DataFrame:
        return self.answer_parts(query, self.earned(query), person)

    def answer_parts(self, query: Query, earned: pl.DataFrame, person: int) -> pl.DataFrame:
        if (theirs := earned.filter(author=person)).is_empty():
            return PARTS.to_frame()
        reasons.tell_standing(self, query, theirs, self.active)
        book = self.ledger(query)
        rest = book.answers.select("post", pl.exclude(theirs.columns))
        theirs = theirs.join(rest, "post", maintain_order="left")
        return reasons.answer_parts(self.network, book, theirs, query.subject)

    def ledger(self, query: Query) -> Ledger:
        """The ledger for the query's seeds. The latest is cached, since every subject shares it."""
        network, seeds = self.network, self.seeds(query)
        if self.damping is None and np.array_equal(seeds, own_seeds(network)):
            return own_ledger(network)
        is_chosen = query.seeds is None
        key = is_chosen, seeds.tobytes()
        if not (last := self._ledger) or last[0] != key:
            chosen = self.seed_venues() if is_chosen else None
            with step("Following trust through the answers"):
                self._ledger = last = key, ledger(evidence_of(network), seeds, self.damping, chosen)
        return last[1]

    def caveat(self, query: Query) -> str | None:
        if (answers := self.earned(query)).is_empty():
            return None
        if not (thin := reasons.thin_evidence(answers, query.subject, self.active)):
            return None
        missed = reasons.unbacked_answer(self.network, self.ledger(query), answers, query.subject)
        return f"{thin} {missed}" if missed else thin

    def earned(self, query: Query) -> pl.DataFrame:
        """The answers that count on the subject, each with the `amount` that it adds. Those of the
        latest query are cached, since a job may ask for its scores and then for its reasons."""
        if not (last := self._earned) or last[0] is not query:
            self._earned = last = query, self._amounts(query)
        return last[1]

    def _amounts(self, query: Query) -> pl.DataFrame:
        network = self.network
        if not network.dataset.answer_count or not self.seeds(query).any():
            return _NOTHING_EARNED
        book = self.ledger(query)
        answers = with_relevance(network, book, book.earning, query.subject)
        amount = pl.col("amount") * pl.col("relevance")
        if self.half_life:
            amount *= fade(within_venues(answers, lambda own: ages(own["created"])), self.half_life)
        answers = answers.with_columns(amount=amount).filter(pl.col("amount") > 0)
        if query.seeds is not None:  # leave out a sole seed, who is asking about other people
            answers = answers.filter(query.seeds[answers["author"].to_numpy()] < 1)
        answers = _scaled(answers, "varied", limits.for_one_asker(answers))
        answers = _scaled(answers, "allowed", within_venues(answers, limits.as_witnessed))

        present: Floats = np.ones(answers.height)
        is_fresh = answers["is_work"]
        if self.active:
            present = within_venues(answers, partial(presence_on, network, book))
            is_fresh &= pl.Series(within_venues(answers, partial(is_current, network, book)) > 0)
        answers = _scaled(answers, "presence", present).with_columns(
            is_fresh=is_fresh,
            may_lead=is_fresh if (is_fresh & answers["is_close"]).any() else "is_work",
        )
        return _scaled(answers, "behind", limits.behind_leaders(answers))


def _scaled(answers: pl.DataFrame, name: str, factor: Floats) -> pl.DataFrame:
    """The factor is kept as a column, for the reasons."""
    amount = pl.Series("amount", answers["amount"].to_numpy() * factor)
    return answers.with_columns(pl.Series(name, factor), amount)
