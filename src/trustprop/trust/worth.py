"""What each answer of one venue is worth. Credit needs someone else's choice."""

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Flags, Floats, sums
from trustprop.model.paths import ROUTINE

RARE = 0.05
"""Where a smaller part of the answers has some sign of approval, its absence says nothing."""

_FOR_VOTES, _MOST_VOTES = 1.5, 20  # the most that votes add, which bounds what forged ones gain
_FOR_RECOGNITION = 0.5
_FULL_LENGTH = 8  # distinct words; a shorter answer counts for less, and one word for nothing
_SHORT_BUT_RECOGNISED = 0.5  # the least substance of an answer that did help its asker
_CLAIMED = 0.5  # the substance of a part in a change that only a trailer tells of

_FREE_REPLIES = 2  # a newcomer's first replies count although nobody has chosen them yet
_BAD_LUCK = 0.75  # someone who is chosen at this part of the usual rate still counts in full
_STEEPNESS = 3  # so that a long run of ignored replies adds up to less than one reply does
_WORK = 0.5
_FOR_ONE_ASKER = 3  # answers that count in full. Any number count for less than twice as many


def valued(answers: pl.DataFrame, is_early: pl.Expr) -> pl.DataFrame:
    """Each person's best answer in each thread, with these columns:

    substance: from 0 to 1, by its own text.
    is_chosen: whether someone voted for, recognised or took up any of their replies there.
    heeded: from 0 to 1, by how often the author's replies are chosen. 1 if it is plainly approved.
    worth: substance × heeded × (1 + what votes and recognition add).
    is_work: whether enough is left of substance × heeded to show anything about its author.
    weight: as a sign of activity: substance × heeded, and less among many for the same asker.

    The venue's customs are read from the answers that are `is_early`, which no newcomer can sway.
    """
    answers = _with_substance(answers, is_early)
    # Votes are anonymous, so they vouch for no chatter. Thanks are inferred from the next post.
    is_approved = ((pl.col("score") > 0) & (pl.col("substance") == 1)) | pl.col("is_approved")
    is_chosen = (
        is_approved | pl.col("thanked") | (pl.col("is_taken_up") & (pl.col("substance") > 0))
    )
    votes = pl.col("score").clip(0, _MOST_VOTES).log1p() / np.log1p(_MOST_VOTES)
    reception = 1 + _FOR_VOTES * votes + _FOR_RECOGNITION * pl.col("recognition")
    answers = answers.with_columns(
        is_approved=is_approved,
        is_chosen=is_chosen.any().over("thread", "author"),
        worth=pl.col("substance") * reception,
    )
    ranked = answers.sort("worth", "length", "record", descending=[True, True, False])
    answers = ranked.filter(pl.struct("thread", "author").is_first_distinct()).sort("post")
    if _usual(answers, pl.col("is_chosen"), is_early) < RARE:
        answers = answers.with_columns(is_chosen=pl.col("substance") > 0)
    heeded = pl.when("is_approved").then(1.0).otherwise(_heeded(answers, is_early))
    return answers.with_columns(
        heeded=heeded,
        worth=pl.col("worth") * heeded,
        is_work=pl.col("substance") * heeded >= _WORK,
        weight=pl.col("substance") * heeded * _varied(),
    )


def _with_substance(answers: pl.DataFrame, is_early: pl.Expr) -> pl.DataFrame:
    # Where answers are short by custom, or all have one placeholder, their text says nothing.
    lengths = answers.filter(is_early).filter(~pl.col("is_sign_off"))["length"].to_numpy()
    full = min(_FULL_LENGTH, np.median(lengths) / 2 if len(lengths) else 0)
    by_text = ((pl.col("length") - 1.0) / (full - 1)).clip(0, 1) ** 2 if full > 1 else pl.lit(1.0)
    if _usual(answers, pl.col("copies_another"), is_early) < 0.5:
        by_text *= ~pl.col("is_copy")
    least = _SHORT_BUT_RECOGNISED * pl.max_horizontal("recognition", "is_verdict")
    # The substance of a merged change is its code, however little is said of it.
    substance = pl.max_horizontal(by_text, least, "is_contribution", "is_sign_off")
    part = pl.when("is_routine").then(ROUTINE).when("is_claimed").then(_CLAIMED).otherwise(1)
    substance *= part * (pl.col("score") >= 0)
    return answers.with_columns(substance=substance)


def _usual(answers: pl.DataFrame, has_it: pl.Expr, is_early: pl.Expr) -> float:
    """The mean, over people, of the part of their replies that have it. One flood is one person."""
    replies = answers.filter(~pl.col("is_contribution"), ~pl.col("is_sign_off")).filter(is_early)
    flags: Flags = replies.select(has_it).to_series().to_numpy()
    having, given = (sums(replies["author"], each, 0) for each in (flags, None))
    return float(np.mean(having[given > 0] / given[given > 0])) if replies.height else 0


def _heeded(answers: pl.DataFrame, is_early: pl.Expr) -> Floats:
    """min(1, the replies that their chosen ones account for / their replies) ^ _STEEPNESS."""
    rate = _BAD_LUCK * max(_usual(answers, pl.col("is_chosen"), is_early), RARE)
    author = answers["author"].to_numpy()
    chosen, given = (sums(author, each, 0)[author] for each in (answers["is_chosen"], None))
    return np.minimum((_FREE_REPLIES + chosen / rate) / given, 1) ** _STEEPNESS


def _varied() -> pl.Expr:
    """n answers for one asker count as n up to k = _FOR_ONE_ASKER, and then as 2k − k²/n."""
    count = (pl.col("substance") > 0).sum().over("author", "asker")
    part = _FOR_ONE_ASKER / count.clip(_FOR_ONE_ASKER)
    return pl.when(pl.col("asker") == NOBODY).then(1.0).otherwise(part * (2 - part))
