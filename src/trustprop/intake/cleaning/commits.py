"""A change counts once: a pull request stands for the commits that it brought in."""

import polars as pl

from trustprop.model.records import IN_PULL_REQUEST, QUESTION


def in_pull_requests(posts: pl.DataFrame) -> pl.DataFrame:
    """Drop such a commit's opening post, and make its other posts replies to the pull request."""
    if not posts["pull"].count():
        return posts
    has_pull, is_opening = pl.col("pull").is_not_null(), pl.col("kind") == QUESTION
    return posts.with_columns(
        origin=pl.when(has_pull).then("venue").otherwise("origin"),
        parent=pl.coalesce("pull", "parent"),
        thread=pl.when(~has_pull).then("thread"),
        removed=pl.coalesce("removed", pl.when(has_pull, is_opening).then(pl.lit(IN_PULL_REQUEST))),
    )


def each_part_once(posts: pl.DataFrame) -> pl.DataFrame:
    """One row for each person's part in a change, however many of its commits name them.

    Where one person wrote all of a pull request's commits, that is its author, under whatever
    address. Where there are several, the others are co-authors.
    """
    if not posts["is_claimed"].count() + posts["pull"].count():
        return posts
    is_change, has_pull = pl.col("is_contribution"), pl.col("pull").is_not_null()
    is_written = is_change & has_pull & pl.col("is_claimed").is_null()
    is_noted = pl.col("is_claimed").is_not_null() | is_written
    columns = ("record", "thread", "author", "asker", "is_contribution", "is_claimed", "pull")
    rows = posts.select(columns).filter(
        pl.col("thread").is_in(pl.col("thread").filter(is_noted).implode())
    )
    is_shared = pl.when(is_written).then("author").drop_nulls().n_unique().over("thread") > 1
    is_own = (pl.col("author") == pl.col("asker")).fill_null(False)
    kept = rows.filter(~is_written | is_shared, ~(is_noted & is_own))
    kept = kept.sort(is_noted, "is_claimed", "record")
    kept = kept.unique(["thread", "author", "is_contribution"], keep="first")
    return posts.filter(~is_noted | pl.col("record").is_in(kept["record"].implode())).with_columns(
        is_claimed=pl.col("is_claimed") | is_written
    )
