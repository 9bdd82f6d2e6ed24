"""Numbering people and topics. The numbers depend only on the ids and the counts."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import as_lists
from trustprop.base.errors import quoted
from trustprop.base.notes import warn
from trustprop.intake.identity.accounts import named
from trustprop.model.acts import SCHEMA as ACTS
from trustprop.model.dataset import IS_WRITTEN
from trustprop.model.people import People


def people_of(ids: pl.Series, identities: pl.DataFrame) -> People:
    people = People(named(ids, identities))
    _note_near_namesakes(people.table["person"])
    return people


def numbers_in(values: pl.Expr, names: pl.Series) -> pl.Expr:
    if names.is_empty():  # Polars would leave the type as it is
        return values.cast(pl.Int32)
    return values.replace_strict(names, range(len(names)), return_dtype=pl.Int32)


def count_topics(posts: pl.DataFrame) -> pl.DataFrame:
    """Each `topic` of these posts, and the number of written `posts` that have it."""
    cells = posts.select(topic=pl.col("topics").list.unique(), posts=IS_WRITTEN.cast(pl.Int64))
    return cells.explode("topic").drop_nulls().group_by("topic").sum()


def busiest_first(counts: pl.LazyFrame) -> pl.DataFrame:
    """The table of topics, from counts in which a topic may have several rows."""
    totals = counts.group_by("topic").agg(pl.col("posts").sum())
    return totals.sort("posts", "topic", descending=[True, False]).collect()


def numbered_posts(posts: pl.DataFrame, people: People, topics: pl.DataFrame) -> pl.DataFrame:
    # A sparse matrix sorts each post's numbers and drops repeats, far faster than Polars' lists.
    cells = posts.select("topics").with_row_index("post").explode("topics").drop_nulls()
    number = cells.select(numbers_in(pl.col("topics"), topics["topic"])).to_series()
    where, shape = (cells["post"].to_numpy(), number.to_numpy()), (posts.height, topics.height)
    labels = sparse.csr_array((np.ones(cells.height, bool), where), shape).sorted_indices()
    return posts.with_columns(
        author=people.numbers(posts["author"]),
        asker=people.numbers(posts["asker"]),
        topics=as_lists(labels.indptr, labels.indices.astype(np.int32)),
    )


def numbered_ratings(ratings: pl.DataFrame, people: People) -> pl.DataFrame:
    return ratings.with_columns(
        rater=people.numbers(ratings["rater"]), ratee=people.numbers(ratings["ratee"])
    ).sort("rater", "ratee")


def numbered_acts(acts: pl.DataFrame, people: People) -> pl.DataFrame:
    acts = acts.with_columns(
        giver=people.numbers(acts["giver"]), taker=people.numbers(acts["taker"])
    )
    return acts.select(*ACTS).cast(ACTS)


def _note_near_namesakes(ids: pl.Series) -> None:
    alike = ids.filter(ids.str.normalize("NFKC").str.to_lowercase().is_duplicated())
    if len(alike):
        shown = ", ".join(map(quoted, sorted(alike, key=str.lower)[:4]))
        warn(
            f"{len(alike)} ids differ only in letter case, and count as different people: {shown}."
        )
