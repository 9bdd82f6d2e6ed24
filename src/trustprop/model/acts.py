"""The ways in which one person vouches for another."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl

from trustprop.base.arrays import NOBODY


@dataclass(frozen=True)
class ActKind:
    """weight: how far such an act vouches, where the best possible rating is 1.
    sentence: what happened to the post, with {} for the giver's name.
    """

    weight: float
    sentence: str


RATING, REPLY, ACCEPTANCE, THANKS = "rating", "reply", "acceptance", "thanks"
APPROVAL, MERGE, REACTION = "approval", "merge", "reaction"

KINDS = {
    RATING: ActKind(1, "rated well by {}"),
    REPLY: ActKind(1, "answered by {}"),
    ACCEPTANCE: ActKind(1, "accepted by {}"),
    THANKS: ActKind(1, "thanked by {}"),
    APPROVAL: ActKind(1, "approved by {}"),
    MERGE: ActKind(1, "merged by {}"),
    REACTION: ActKind(0.5, "reacted to by {}"),
}

SCHEMA = pl.Schema(
    {
        "kind": pl.String,
        "giver": pl.Int32,
        "taker": pl.Int32,
        "value": pl.Float64,
        "time": datetime,
        "record": pl.UInt32,  # the post concerned, as a row of the records
    }
)


def acts_in(answers: pl.DataFrame) -> pl.DataFrame:
    """The acts that a dataset's answers show, each once for a thread and an answerer.

    These are derived rather than stored, since a newer copy of a post can undo an acceptance.
    A trailer is no act, since the person whom it names did not write it.
    """
    asker = pl.col("asker")
    between = answers.filter(asker != NOBODY, asker != pl.col("author"), ~pl.col("is_claimed"))
    return pl.concat(
        rows.filter(pl.struct("thread", "author").is_first_distinct())
        .select(
            kind=pl.lit(kind), giver=giver, taker=taker, value=None, time="created", record="record"
        )
        .cast(SCHEMA)
        for kind, rows, giver, taker in (
            (REPLY, between, "author", "asker"),
            (ACCEPTANCE, between.filter("accepted"), "asker", "author"),
            (THANKS, between.filter("thanked", ~pl.col("accepted")), "asker", "author"),
        )
    )


def with_recorded(answers: pl.DataFrame, recorded: pl.DataFrame) -> pl.DataFrame:
    """The acts that the answers show, and the `recorded` ones.

    Readers record an acceptance only if someone other than the asker gave it. It counts for as
    long as its answer is still accepted.
    """
    is_acceptance, record = pl.col("kind") == ACCEPTANCE, pl.col("record")
    by_others = recorded.filter(is_acceptance)["record"].implode()
    accepted = answers.filter("accepted")["record"].implode()
    return pl.concat(
        [
            acts_in(answers).filter(~(is_acceptance & record.is_in(by_others))),
            recorded.filter(~is_acceptance | record.is_in(accepted)),
        ]
    )


def as_acts(ratings: pl.DataFrame) -> pl.DataFrame:
    """Convert a table of `rater`, `ratee`, `rating` and `time` to acts."""
    return ratings.select(
        kind=pl.lit(RATING), giver="rater", taker="ratee", value="rating", time="time"
    )


def ratings_in(acts: pl.LazyFrame) -> pl.LazyFrame:
    """The reverse of `as_acts`."""
    ratings = acts.filter(kind=RATING)
    return ratings.select(rater="giver", ratee="taker", rating="value", time="time")


def strengths(acts: pl.DataFrame, neutral: float) -> pl.Series:
    """Each act's strength: weight × value / largest value of its kind. With no value, the weight.

    A rating at or below `neutral` vouches for nobody.
    """
    weight = pl.col("kind").replace_strict(
        {name: float(kind.weight) for name, kind in KINDS.items()}, return_dtype=pl.Float64
    )
    value = pl.col("value")
    least = pl.when(pl.col("kind") == RATING).then(neutral).otherwise(0)
    share = pl.when(value > least).then(value / value.max().over("kind"))
    is_plain = value.is_null() & (pl.col("kind") != RATING)
    return acts.select(strength=weight * share.otherwise(is_plain.cast(pl.Float64))).to_series()
