"""The records as they stood at a time."""

from datetime import datetime

import polars as pl

from trustprop.base.errors import InputError
from trustprop.intake.cleaning.stray_dates import Span
from trustprop.model.acts import RATING
from trustprop.model.records import CONTRIBUTION, QUESTION, Dropped, Records, collected

UNDATED_VOTES = (
    "Some scores and acceptances have no dates, as where there is no Votes.xml. They are final, so"
    " an earlier post may carry votes that came later."
)


def before(records: Records, cut: datetime) -> Records:
    """What was there before `cut`. Where votes are dated, scores and acceptances are counted anew.

    A vote is dated to its day, so it counts only once that day is over.
    """
    dropped, records = Dropped(records.dropped), Span.of(records).without_strays(records)
    posts, acts = collected(records.posts), collected(records.acts)
    if not posts["created"].count() + acts["time"].count():
        raise InputError("This needs dates, and the data has none.")
    answers = posts.filter(pl.col("parent").is_not_null() | (pl.col("kind") != QUESTION))
    if answers.height and not answers["created"].count():
        raise InputError("This needs dates, and the answers have none.")
    posts = _earlier(posts, "created", "post", cut, dropped)
    midnight = cut.replace(hour=0, minute=0, second=0, microsecond=0)
    votes = _earlier(records.votes.collect(), "created", "vote", midnight, dropped)
    tally = votes.group_by("origin", id="post").agg(
        score=pl.col("value").cast(pl.Int64).sum(), accepted=(pl.col("value") == 0).any()
    )
    then = posts.select("origin", "id").join(tally, ["origin", "id"], "left", maintain_order="left")
    is_dated = pl.col("origin").is_in(_dated_origins(records).implode())
    posts = posts.with_columns(
        closed=pl.when(pl.col("closed") < cut).then("closed"),
        accepted_answer=pl.when(~is_dated).then("accepted_answer"),
        score=pl.when(is_dated).then(then["score"].fill_null(0)).otherwise("score"),
        accepted=pl.when(is_dated).then(then["accepted"].fill_null(False)).otherwise("accepted"),
    )
    is_rating = pl.col("kind") == RATING
    acts = pl.concat(
        _earlier(acts.filter(which), "time", kind, cut, dropped)
        for kind, which in (("rating", is_rating), ("act", ~is_rating))
    )
    return records.replace(posts=posts, votes=votes, acts=acts).counting(dropped)


def since(records: Records, start: datetime) -> Records:
    """Only the posts, votes and acts from `start` on, in memory."""
    times = {"posts": "created", "votes": "created", "acts": "time"}
    return records.replace(
        **{
            name: records.tables[name].filter(pl.col(time) >= start).collect()
            for name, time in times.items()
        }
    )


def without_words(records: Records) -> Records:
    """In memory, to be cut many times where no subject is asked about."""
    blank = pl.lit([], records.posts.collect_schema()["words"])
    return records.replace(posts=collected(records.posts.with_columns(words=blank)))


def has_undated_votes(records: Records) -> bool:
    undated = records.posts.filter(
        ~pl.col("origin").is_in(_dated_origins(records).implode()),
        pl.col("kind").ne_missing(CONTRIBUTION),
        (pl.col("score") != 0) | pl.col("accepted") | (pl.col("accepted_answer") != ""),
    )
    return undated.select(pl.len()).collect().item() > 0


def _dated_origins(records: Records) -> pl.Series:
    return (
        records.votes.drop_nulls("created").select(pl.col("origin").unique()).collect().to_series()
    )


def _earlier(
    rows: pl.DataFrame, time: str, kind: str, cut: datetime, dropped: Dropped
) -> pl.DataFrame:
    rows = dropped.keep(rows, pl.col(time).is_not_null(), f"undated {kind}, in a view of the past")
    return dropped.keep(rows, pl.col(time) < cut, f"{kind} after the as-of date")
