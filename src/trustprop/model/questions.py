"""What became of each question."""

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.model.dataset import IS_SETTLING, Dataset


def questions(dataset: Dataset) -> pl.DataFrame:
    """The dataset's questions, each with whether it `is_answered` by anyone but its asker, when it
    was first `answered`, and whether it `is_settled` by an accepted answer or a merge."""
    replies = dataset.posts.filter("is_answer")
    by_other = (pl.col("author") != pl.col("asker")) | (pl.col("author") == NOBODY)
    by_other &= ~pl.col("is_contribution")
    outcomes = replies.group_by("thread").agg(
        is_answered=by_other.any(),
        answered=pl.col("created").filter(by_other).min(),
        is_settled=IS_SETTLING.any(),
    )
    asked = dataset.posts.filter(~pl.col("is_answer"))
    return asked.join(outcomes, "thread", "left", maintain_order="left").with_columns(
        pl.col("is_answered", "is_settled").fill_null(False)
    )


def open_questions(dataset: Dataset) -> pl.DataFrame:
    """The questions that still wait for an answer, newest first."""
    waiting = questions(dataset).filter(~pl.col("is_answered"), ~pl.col("is_settled"))
    is_open = dataset.recorded("closed", waiting["record"]).is_null()
    is_open &= ~dataset.recorded("lacks_replies", waiting["record"]).fill_null(False)
    return waiting.filter(is_open).sort("created", "record", descending=True, nulls_last=True)
