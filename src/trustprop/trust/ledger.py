"""How far trusted people stand behind each answer. Trust is conserved, and moves only along acts.

Each act of a seed carries 1, up to as many in a period as they have witnessed answers. Anyone else
passes on most of what they received, split over their acts, at most 1 each, and keeps the rest.
What people keep backs the answers to their questions, and then their own answers. So whatever its
shape, a group without a seed can back only a fixed multiple of what outsiders gave it. Each period
has its own accounts, so old trust cannot back new answers.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Flags, Floats, Ints, sums
from trustprop.base.fitted import Fitted
from trustprop.model.acts import MERGE
from trustprop.trust.evidence import PERIODS, Evidence
from trustprop.trust.seeds import Seeds
from trustprop.trust.witnesses import witnessed

PASSED_ON = 0.7

RATE = 8.0
"""The worth that one unit of trust backs: about four ordinary answers."""

_THREAD_BACKS = 6  # the most worth that an asker backs in a thread, so a crowd cannot drain them
_LEAST_COST = 0.01  # even a worthless answer costs something, so that its backing is defined
_LEAST_SEEDS_TO_CAP = 5  # fewer seeds make a personal view, in which scores are not capped
_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Ledger(Fitted):
    """acts: those of the evidence, each with the `amount` of trust that it carries.
    answers: those of the evidence, each with its `backing` from 0 to 1, and how many `witnessed`
        answers its author has in its venue. Their `weight` is lowered by that number.
    """

    NAME = "ledger"
    VERSION = 1 + Seeds.VERSION

    acts: pl.LazyFrame
    answers: pl.DataFrame

    @cached_property
    def earning(self) -> pl.DataFrame:
        """The answers that can add to a score, with only the columns that ranking needs."""
        answers = self.answers.select(
            *("post", "record", "thread", "venue", "author", "asker", "created", "is_work"),
            *("heeded", "weight", "backing", "witnessed"),
            amount=pl.col("backing") * pl.col("worth"),
        )
        return answers.filter(pl.col("amount") > 0).rechunk()

    @cached_property
    def unbacked(self) -> pl.DataFrame:
        """The approved answers that nobody backs."""
        return self.answers.filter("is_approved", "is_work", backing=0)


def ledger(
    evidence: Evidence,
    seeds: Floats,
    passed_on: float | None = None,
    chosen: pl.DataFrame | None = None,
) -> Ledger:
    """Trust does not pass between venues. Of the `seeds`, those who were `chosen` for some venues
    (see `seeds_by_venue`) are seeds only there."""
    books = []
    for venue, own in evidence.by_venue().items():
        local, is_outright = seeds.copy(), seeds > 0
        if chosen is not None:
            here = chosen.filter(venue=venue)
            local[np.setdiff1d(chosen["person"], here["person"])] = 0
            is_outright[np.setdiff1d(chosen["person"], here.filter("founder")["person"])] = False
        books.append(_in_venue(own, local, is_outright, passed_on, chosen is None))
    return Ledger(pl.concat(b.acts for b in books), pl.concat(b.answers for b in books))


def _in_venue(
    evidence: Evidence,
    seeds: Floats,
    is_outright: Flags,
    passed_on: float | None,
    is_personal: bool,
) -> Ledger:
    acts, answers = evidence.acts, evidence.answers
    # An account is one person in one period. Account 0 stands for unknown people, and stays empty.
    ends = ((acts, "giver"), (acts, "taker"), (answers, "asker"), (answers, "author"))
    keys = [
        np.where(rows[end] == NOBODY, -1, rows[end].cast(pl.Int64) * PERIODS + rows["period"])
        for rows, end in ends
    ]
    accounts, numbers = np.unique(np.concatenate([[-1], *keys]), return_inverse=True)
    giver, taker, asker, author = np.split(
        numbers[1:], np.cumsum([len(each) for each in keys[:-1]])
    )
    weight = np.r_[seeds / (seeds.max(initial=0) or 1), 0][accounts // PERIODS]

    witnesses, is_attested = np.full(len(seeds), np.inf), _is_attested(evidence)
    if is_capped := np.count_nonzero(seeds) >= _LEAST_SEEDS_TO_CAP:
        witnesses = witnessed(evidence, seeds > 0, is_outright, is_attested).clip(1)
    attested = sums(author, is_attested & (is_capped or not is_personal), len(weight))

    # A seed's question is an act too: it vouches for the answers that it gets.
    is_first = answers.select(pl.struct("thread", "asker").is_first_distinct()).to_series()
    strength, asked = acts["strength"].to_numpy(), sums(asker, is_first, len(weight))
    done = np.maximum(sums(giver, strength, len(weight)) + asked, 1)
    issued = weight * np.minimum(np.r_[witnesses, 0][accounts // PERIODS] / done, 1)
    carried, kept = _spread(
        giver, taker, strength, issued, PASSED_ON if passed_on is None else passed_on
    )
    kept += issued * asked + attested
    answers = _backed(answers, asker, author, weight, kept)
    answers = answers.with_columns(witnessed=witnesses[answers["author"].to_numpy()])
    answers = answers.with_columns(pl.col("weight") * _seen())
    return Ledger(acts.with_columns(amount=strength * carried[giver]).lazy(), answers)


def _seen() -> pl.Expr:
    """With h witnessed answers, someone's nth latest counts (h/n)², so all count less than 2h."""
    done = (pl.col("backing") * pl.col("weight")).cum_sum(reverse=True)
    nth = done.over("author", order_by=["created", "record"])
    return (pl.col("witnessed") / nth).clip(0, 1) ** 2


def _is_attested(evidence: Evidence) -> Flags:
    """Which answers are on the project's own record, though the data does not say who put them
    there: commits, changes that someone else merged, and sign-offs.

    Only a maintainer can merge, so no ring can forge that, and it counts as a seed's act. A trailer
    is only a claim, which its writer's trust must back.
    """
    is_named = pl.col("record").is_in(evidence.acts.filter(kind=MERGE)["record"].implode())
    is_merged = pl.col("is_contribution") & pl.col("accepted") & ~is_named
    is_attested = (is_merged | pl.col("is_sign_off")) & ~pl.col("is_claimed")
    return evidence.answers.select(is_attested).to_series().to_numpy()


def _spread(
    giver: Ints, taker: Ints, strength: Floats, weight: Floats, passed_on: float
) -> tuple[Floats, Floats]:
    """What each account's acts carry for each unit of strength, and what the account keeps."""
    given = sums(giver, strength, len(weight))
    inflow = sparse.csr_array((strength, (taker, giver)), (len(weight), len(weight)))
    part = passed_on / np.where(given > 0, given, np.inf)
    carried, is_settled = weight, False
    while not is_settled:
        updated = np.minimum(weight + part * (inflow @ carried), 1)
        change = np.sum((updated - carried) * given)
        carried, is_settled = updated, change <= _TOLERANCE * np.sum(updated * given)
    return carried, np.maximum(inflow @ carried - (carried - weight) * given, 0)


def _backed(
    answers: pl.DataFrame, asker: Ints, author: Ints, weight: Floats, kept: Floats
) -> pl.DataFrame:
    """An answer is backed first from its asker's account, then from what is left in its author's.
    A seed's answer is backed in full without either."""
    thread, unseeded = answers["thread"].to_numpy(), 1 - weight[author]
    cost = np.maximum(answers["worth"].to_numpy(), _LEAST_COST) * unseeded
    claimed = cost * _THREAD_BACKS / np.maximum(sums(thread, cost, 0)[thread], _THREAD_BACKS)
    from_asker = _pro_rata(RATE * kept, asker, claimed)
    left = np.maximum(RATE * kept - sums(asker, from_asker, len(kept)), 0)
    from_author = _pro_rata(left, author, cost - from_asker)
    cost = np.where(cost > 0, cost, 1)
    return answers.with_columns(backing=1 - unseeded + unseeded * (from_asker + from_author) / cost)


def _pro_rata(funds: Floats, account: Ints, cost: Floats) -> Floats:
    """As much of each cost as its account can meet, all in the same proportion."""
    owed = sums(account, cost, len(funds))
    return cost * (np.minimum(funds, owed) / np.where(owed > 0, owed, 1))[account]
