"""What one person has done, in each venue."""

from typing import Any

import polars as pl

from trustprop.ranking.network import Network
from trustprop.trust.code.work import REPLIED, REVIEWED, plain_work

_COUNTS = ("merged", "closed", "open", "reviews", "answers", "questions")


def record_of(network: Network, person: int | None) -> pl.DataFrame:
    """A row for each `source` where they took part: the counts, `first_seen` and `last_seen`.

    Reviews and answers count once in a thread, and never in their own.
    """
    dataset, is_theirs = network.dataset, pl.col("author").eq_missing(person)
    posts = dataset.posts.filter(is_theirs)
    posts = posts.with_columns(dataset.recorded("state", posts["record"]))
    is_opening, state, day = ~pl.col("is_answer"), pl.col("state"), pl.col("created").dt.date()
    is_change = is_opening & pl.col("is_change")
    written = posts.group_by("venue").agg(
        merged=(is_change & (state == "merged")).sum(),
        closed=(is_change & (state == "closed")).sum(),
        open=(is_change & state.is_in(["open", "draft"])).sum(),
        questions=(is_opening & ~is_change).sum(),
        first_seen=day.min(),
        last_seen=day.max(),
    )
    work = plain_work(network).filter(is_theirs)
    helped = work.group_by("venue").agg(
        reviews=(pl.col("did") == REVIEWED).sum(), answers=(pl.col("did") == REPLIED).sum()
    )
    rows = written.join(helped, "venue", "full", coalesce=True).sort("venue")
    return rows.select(
        dataset.venues["venue"].gather(rows["venue"]).alias("source"),
        pl.col(_COUNTS).fill_null(0).cast(pl.Int64),
        "first_seen",
        "last_seen",
    )


def totals_of(network: Network, person: int | None, record: pl.DataFrame) -> dict[str, Any]:
    """The sums of their `record`. Someone is also seen when they rate or are rated."""
    is_theirs = pl.any_horizontal(pl.col("rater", "ratee").eq_missing(person))
    rated = network.dataset.ratings.filter(is_theirs)["time"].dt.date()
    days = pl.concat([record["first_seen"], record["last_seen"], rated])
    counts = record.select(pl.sum(*_COUNTS)).row(0, named=True)
    return counts | {"first_seen": days.min(), "last_seen": days.max()}
