"""The records as they stood at a time."""

from datetime import datetime

import polars as pl

from trustprop.base.errors import InputError
from trustprop.intake.cleaning.stray_dates import Span
from trustprop.model.acts import RATING
from trustprop.model.on_disk import with_text, without_text
from trustprop.model.records import ASSIGNED, CONTRIBUTION, QUESTION, Dropped, Records, collected

UNDATED_VOTES = (
    "Some scores and acceptances have no dates. They are final, so an earlier post may carry votes"
    " that came later."
)


def before(records: Records, cut: datetime) -> Records:
    """The records before `cut`. Where votes are dated, scores and acceptances are recounted.

    A vote is dated to its day, so it counts only once that day is over.
    """
    dropped, records = Dropped(records.dropped), Span.of(records).without_strays(records)
    posts, acts = collected(without_text(records.posts)), collected(records.acts)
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
        *_evidence_at(cut),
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
    whole = with_text(posts.lazy(), lambda: records.posts)
    return records.replace(posts=whole, votes=votes, acts=acts).counting(dropped)


def _evidence_at(cut: datetime) -> list[pl.Expr]:
    """The evidence columns at `cut`. Files give only last values, so doubtful ones are reset."""
    is_closed, is_last_state = pl.col("closed") < cut, pl.col("seen") < cut
    is_unedited = pl.coalesce("edited", "created") < cut
    is_known = is_closed | (is_last_state & pl.col("closed").is_null()) | pl.col("state").is_null()
    return [
        pl.when(is_known).then("state").otherwise(pl.lit("open")),
        pl.when(is_last_state).then(pl.col(ASSIGNED)),
        pl.when(is_closed | is_unedited).then(pl.col("fixes", "duplicates")),
        pl.when(is_closed).then("moved_to"),
        pl.when(False).then("role"),  # a role is as of the download, whose date is unknown
    ]


def since(records: Records, start: datetime) -> Records:
    """Only the posts, votes and acts from `start` on, in memory."""
    is_recent = pl.col("created") >= start
    posts = without_text(records.posts).filter(is_recent).collect()
    return records.replace(
        posts=with_text(posts.lazy(), lambda: records.posts),
        votes=records.votes.filter(is_recent).collect(),
        acts=records.acts.filter(pl.col("time") >= start).collect(),
    )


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
