"""The plain facts shown beside a score."""

import polars as pl

from trustprop.base.arrays import Ints
from trustprop.model.dataset import IS_SETTLING, IS_WRITTEN
from trustprop.ranking.network import Network


def evidence(network: Network, people: Ints, answers: pl.DataFrame) -> pl.DataFrame:
    """A row for each of `people`.

    From posts: their number of these `answers`, of those `accepted` or merged, and the day
    that they were `last_active` anywhere.
    From ratings: how many `ratings` they received, and their `mean_rating`.
    """
    dataset = network.dataset
    listed = pl.DataFrame({"number": people}, schema={"number": pl.Int32})

    def beside(rows: pl.DataFrame, person: str, **facts: pl.Expr) -> pl.DataFrame:
        theirs = rows.filter(pl.col(person).is_in(listed["number"].implode()))
        found = theirs.group_by(number=person).agg(**facts)
        return listed.join(found, "number", "left", maintain_order="left")

    if dataset.posts.height:
        listed = beside(answers, "author", answers=pl.len(), accepted=IS_SETTLING.sum())
        last = pl.col("created").filter(IS_WRITTEN).max().dt.date()
        listed = beside(dataset.posts, "author", last_active=last)
    if dataset.ratings.height:
        # A list is summed in order; a group is not, and its last digit would vary with the threads.
        listed = beside(
            dataset.ratings, "ratee", ratings=pl.len(), mean_rating=pl.col("rating").sort()
        )
        listed = listed.with_columns(pl.col("mean_rating").list.mean())
    counts = pl.col(pl.UInt32)
    return listed.with_columns(counts.fill_null(0).cast(pl.Int64))
