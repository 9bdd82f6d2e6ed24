"""What became of each thread, and whose turn it is."""

from datetime import datetime, timedelta

import polars as pl

from trustprop.attention.waiting.chat import asks
from trustprop.attention.waiting.filler import filler_in
from trustprop.base.arrays import NOBODY
from trustprop.model.dataset import IS_SETTLING, Dataset
from trustprop.model.records import CONTRIBUTION, ERASED, IS_OPENING
from trustprop.ranking.network import Network

_LIVE_DAYS = {"chat": 60, "question": 90, "issue": 365, "change": 365}
"""For each kind of thread: after this many days without a post, it is long dead."""


class Turns:
    """threads: the opening post of each thread that asks something of the community, with its
        `kind`, whether it `is_draft`, whether it `is_ended` by a closing, a merge or an accepted
        answer, and the time when it `ended`.
    replies: each with whether it `is_response`: by someone other than the asker, and no filler;
        and whether it `is_own`: by the asker, and more than a word of thanks.
    """

    def __init__(self, network: Network) -> None:
        dataset = network.dataset
        self.threads = network.remembered("asking threads", lambda: _threads(dataset))
        by_other = (pl.col("author") != pl.col("asker")) | (pl.col("author") == NOBODY)
        is_filler = pl.col("record").is_in(filler_in(network).implode())
        replies = dataset.posts.filter("is_answer")
        thanks = dataset.recorded("thanks", replies["record"]).fill_null(False)
        self.replies = replies.with_columns(thanks).select(
            *("thread", "author", "created", "is_contribution"),
            is_own=~by_other & ~(is_filler & pl.col("thanks")),
            is_response=by_other & ~is_filler & ~pl.col("is_contribution"),
        )
        erased = network.remembered("erased replies", lambda: _erased_replies(dataset))
        if erased.height:
            self.replies = pl.concat([self.replies, erased], how="vertical_relaxed")

    def with_first_answers(self) -> pl.DataFrame:
        """The threads, with the time when each was first `answered` by a response or a merge."""
        answers = self.replies.filter(pl.col("is_response") | pl.col("is_contribution"))
        firsts = answers.group_by("thread").agg(answered=pl.min("created"))
        return self.threads.join(firsts, "thread", "left")

    def waiting(self, time: datetime | None = None) -> pl.DataFrame:
        """The threads that wait at this time, or else now: with `since` when, the time of their
        `latest` post, and the `reviewer` to whom a change's author has replied, if any.

        A thread waits until its first response. A change waits again once its author has replied.
        """
        threads, replies, created = self.threads, self.replies, pl.col("created")
        is_open = ~pl.col("is_ended")
        if time:
            threads, replies = threads.filter(created <= time), replies.filter(created <= time)
            is_open |= pl.col("ended") > time
        threads = threads.filter(is_open, ~pl.col("is_draft"), ~pl.col("lacks_replies"))
        replies = replies.join(threads, "thread", "semi").sort("created", "author")
        responded = created.filter("is_response").max()
        turns = replies.group_by("thread").agg(
            pl.any("is_response"),
            latest=created.max(),
            reviewer=pl.col("author").filter("is_response").last(),
            returned=created.filter("is_own", created > responded).min(),
        )
        threads = threads.join(turns, "thread", "left", maintain_order="left")
        is_back = pl.col("is_change") & pl.col("returned").is_not_null()
        return threads.filter(~pl.col("is_response").fill_null(False) | is_back).with_columns(
            since=pl.coalesce("returned", created), latest=pl.max_horizontal("latest", created)
        )


def is_live(end: pl.Expr | datetime, days: int | None = None) -> pl.Expr:
    """Whether a row of `Turns.waiting` has had a post lately. Without dates, it is live."""
    most = (
        pl.lit(days) if days else pl.col("kind").replace_strict(_LIVE_DAYS, return_dtype=pl.Int64)
    )
    return ((end - pl.col("latest")) / timedelta(days=1) < most).fill_null(True)


def _erased_replies(dataset: Dataset) -> pl.DataFrame:
    """Rows of `Turns.replies`. A thread does not wait again because its helper was erased."""
    posts = dataset.records.posts.select(
        "origin", "id", "kind", "thread", "parent", "created", "removed", is_opening=IS_OPENING
    )
    is_reply = ~pl.col("is_opening") & pl.col("kind").ne_missing(CONTRIBUTION)
    erased = (
        posts.filter(is_reply, removed=ERASED)
        .select("origin", "created", key=pl.coalesce("thread", "parent"))
        .collect()
    )
    if erased.is_empty():
        return erased
    openings = posts.with_row_index("record").filter("is_opening")
    keys = openings.select("origin", "record", key=pl.coalesce("thread", "id")).collect()
    return erased.join(keys, ["origin", "key"], nulls_equal=True).select(
        thread="record",
        author=NOBODY,
        created="created",
        is_contribution=False,
        is_own=False,
        is_response=True,
    )


def _landed(dataset: Dataset) -> pl.Series:
    """The open changes that a newer clone has merged. A commit from before the end of the
    repository's own data only mentions the change, which was still open then."""
    records = dataset.records
    columns = ("origin", "id", "site", "state", "thread_kind", "closed", "seen", "landed_as")
    posts = records.posts.select(columns)
    commits = posts.join(records.clones.select("origin"), "origin")
    keys = commits.select("site", "closed", key="landed_as").explode("key", empty_as_null=False)
    changes = posts.with_row_index("record").with_columns(end=pl.max("seen").over("origin"))
    changes = changes.filter(state="open", thread_kind="change")
    changes = changes.select("record", "site", "end", key="#" + pl.col("id"))
    named = changes.join(keys, ["site", "key"])
    return named.filter(pl.col("closed") > pl.col("end")).collect()["record"]


def _threads(dataset: Dataset) -> pl.DataFrame:
    columns = ("origin", "thread_kind", "state", "closed", "lacks_replies")
    recorded = dataset.records.posts.select(columns).with_row_index("record")
    opened = dataset.posts.filter(~pl.col("is_answer"))
    opened = opened.lazy().join(recorded, "record", maintain_order="left").collect()
    clones = dataset.records.clones.collect()["origin"]
    is_commit = pl.col("origin").is_in(clones.implode())
    kind = pl.col("thread_kind").cast(pl.String).fill_null("question")
    opened = opened.filter(~is_commit.fill_null(False)).with_columns(kind=kind)
    if (chat := opened.filter(kind="chat")["record"]).len():
        chatter = chat.filter(~asks(dataset.recorded("text", chat)))
        opened = opened.filter(~pl.col("record").is_in(chatter.implode()))
    settling = dataset.posts.filter(IS_SETTLING).group_by("thread")
    settled = settling.agg(settled=pl.min("created"), is_settled=pl.lit(True))
    is_closed = pl.col("closed").is_not_null() | pl.col("state").is_in(["closed", "merged"])
    if len(clones):
        is_closed |= pl.col("record").is_in(_landed(dataset).implode())
    return opened.join(settled, "thread", "left", maintain_order="left").select(
        *dataset.posts.columns,
        "kind",
        pl.col("lacks_replies").fill_null(False),
        is_draft=pl.col("state").eq_missing("draft"),
        is_ended=(is_closed | pl.col("is_settled")).fill_null(False),
        ended=pl.min_horizontal("closed", "settled"),
    )
