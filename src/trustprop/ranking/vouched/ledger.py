"""Trust as a conserved quantity, which moves only along acts that the giver chose.

Answering someone vouches for them, and so do accepting their answer and rating them well. Each
act of a seed carries 1. Anyone else passes on most of what they received, split over their acts,
at most 1 each, and keeps the rest. Answers are paid for out of what people keep, at one rate for
all. So whatever its shape, a group without a seed can pay itself at most that rate times what
outsiders gave it. Acts and answers fade alike, so old trust cannot pay for new answers.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.data.acts import strengths
from trustprop.data.dataset import Dataset
from trustprop.ranking.fading import HALF_LIVES_IN_HISTORY, ages, fade

PASSED_ON = 0.7
ACT_BUYS = 0.015
"""The part of the community's whole score that one act of a seed buys, within these rates."""
LEAST_RATE, MOST_RATE = 0.1, 8.0
ACT_HOLDS = 0.026
"""The most of any one ranking that such an act can hold, however well it is aimed."""

_THREAD_PAYS = 6
_MOST_VOTES = 20
_LEAST_SEEDS_TO_CAP = 5
_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Ledger:
    """acts: `kind`, `giver`, `taker`, `amount`, and the `record` of the answer concerned, if any.
    kept: what each person received and did not pass on.
    answers: the dataset's answers to others, with these added:
        `post`, the row; `effort`, which sums to 1 over a person's answers in a thread; `worth`;
        `fresh`, how little it has faded; `paid`, the part of it that is met; and `by_asker`, the
        asker's part in that.
    allowance: the largest part of a ranking's score that each person may hold.
    """

    acts: pl.DataFrame
    kept: Floats
    answers: pl.DataFrame
    allowance: Floats


def ledger(dataset: Dataset, seeds: Floats, passed_on: float | None = None) -> Ledger:
    passed_on = PASSED_ON if passed_on is None else passed_on
    size, seeds = len(seeds), seeds / (seeds.max(initial=0) or 1)
    posts = dataset.posts.drop("topics").with_row_index("post")
    answers = _valued(posts.filter("is_answer", pl.col("author") != pl.col("asker")))
    answers = answers.filter(pl.col("author") != NOBODY).with_columns(fresh=1.0)

    # Time is measured on the posts of those whom trust reaches, so others cannot move the clock.
    acts = dataset.acts.with_columns(strengths(dataset.acts)).filter(pl.col("strength") > 0)
    reached = pl.Series(_reached(acts, seeds)).implode()
    clock = answers.filter(pl.col("author").is_in(reached) | pl.col("asker").is_in(reached))[
        "created"
    ]
    half_life = float(ages(clock, clock).max(initial=0)) / HALF_LIVES_IN_HISTORY
    answers = answers.with_columns(fresh=fade(ages(answers["created"], clock), half_life))
    acts = acts.with_columns(pl.col("strength") * fade(ages(acts["time"], clock), half_life))
    acts, kept = _spread(acts, seeds, passed_on)

    # A seed's question is an act too: it can pay for the answers that it gets.
    threads = answers.filter(pl.col("asker") != NOBODY).unique(
        "thread", keep="last", maintain_order=True
    )
    funds = kept + _THREAD_PAYS * seeds * sums(threads["asker"], threads["fresh"], size)
    # A lively community can afford a higher rate, since one act there buys less of it.
    rate = np.clip(
        ACT_BUYS * _held(_settled(answers, seeds, funds), size).sum(), LEAST_RATE, MOST_RATE
    )
    answers = _settled(answers, seeds, rate * funds)
    is_capped = (seeds == 0) & (np.count_nonzero(seeds) >= _LEAST_SEEDS_TO_CAP)
    return Ledger(
        acts, kept, answers, np.where(is_capped, ACT_HOLDS * _held(answers, size) / rate, 1)
    )


def capped(scores: Floats, allowance: Floats) -> Floats:
    """Scores lowered so that each is within its allowance of their total, or nearly."""
    lowered = scores
    for _ in range(3):
        lowered = np.minimum(scores, allowance * lowered.sum(axis=-1, keepdims=True))
    return lowered


def _valued(answers: pl.DataFrame) -> pl.DataFrame:
    """Votes can be forged, so they count for little, and what they add must be paid for too."""
    effort = 1 / pl.len().over("thread", "author")
    rivals = pl.len().over("thread")
    lead = (pl.col("score").rank().over("thread") - (rivals + 1) / 2) / rivals
    merit = 1 + pl.col("score").clip(0, _MOST_VOTES).log1p() + 0.5 * pl.col("accepted")
    return answers.with_columns(effort=effort, worth=effort * merit.sqrt() * (1 + lead / 2))


def _reached(acts: pl.DataFrame, seeds: Floats) -> Ints:
    from scipy.sparse.csgraph import breadth_first_order

    start, chosen = len(seeds), np.flatnonzero(seeds)
    ends = (np.r_[acts["giver"], np.full(len(chosen), start)], np.r_[acts["taker"], chosen])
    graph = sparse.csr_array((np.ones(len(ends[0])), ends), (start + 1, start + 1))
    return breadth_first_order(graph, start, return_predecessors=False)


def _spread(acts: pl.DataFrame, seeds: Floats, passed_on: float) -> tuple[pl.DataFrame, Floats]:
    """The acts with the amount that each carries, and what each person keeps."""
    giver, taker, strength = (acts[name].to_numpy() for name in ("giver", "taker", "strength"))
    given = sums(giver, strength, len(seeds))
    inflow = sparse.csr_array((strength, (taker, giver)), (len(seeds), len(seeds)))
    part = passed_on / np.where(given > 0, given, np.inf)
    carried, is_settled = seeds, False
    while not is_settled:
        updated = np.minimum(seeds + part * (inflow @ carried), 1)
        change = np.sum((updated - carried) * given)
        carried, is_settled = updated, change <= _TOLERANCE * np.sum(updated * given)
    kept = np.maximum(inflow @ carried - (carried - seeds) * given, 0)
    return acts.select("kind", "giver", "taker", "record", amount=strength * carried[giver]), kept


def _settled(answers: pl.DataFrame, seeds: Floats, funds: Floats) -> pl.DataFrame:
    """Askers pay first, and authors the rest from what they have left. A seed costs nothing."""
    asker, author, thread = (answers[name].to_numpy() for name in ("asker", "author", "thread"))
    worth, fresh = answers["worth"].to_numpy() * (1 - seeds[author]), answers["fresh"].to_numpy()
    # Nobody pays for an answer to an ownerless question, or deleting an account would mint trust.
    # No thread pays much, or a crowd in one thread could spend all that its asker has.
    in_thread = sums(thread, worth, 0)[thread]
    claimed = (asker != NOBODY) * (worth > 0) * _THREAD_PAYS / np.maximum(in_thread, _THREAD_PAYS)
    by_asker, left = _pro_rata(funds, np.maximum(asker, 0), claimed * worth * fresh)
    by_asker *= claimed
    by_author, _ = _pro_rata(left, author, (1 - by_asker) * worth * fresh)
    unseeded = by_asker + (1 - by_asker) * by_author
    paid = seeds[author] + (1 - seeds[author]) * unseeded
    return answers.with_columns(paid=paid, by_asker=(1 - seeds[author]) * by_asker)


def _pro_rata(funds: Floats, payer: Ints, cost: Floats) -> tuple[Floats, Floats]:
    """The part of each cost that its payer can meet, and what each payer has left."""
    owed = sums(payer, cost, len(funds))
    part = np.minimum(funds, owed) / np.where(owed > 0, owed, 1)
    return part[payer], np.maximum(funds - owed, 0)


def _held(answers: pl.DataFrame, people: int) -> Floats:
    return sums(answers["author"], answers["paid"] * answers["worth"] * answers["fresh"], people)
