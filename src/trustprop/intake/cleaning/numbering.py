"""People and topics get their numbers, which follow from the ids and counts alone."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import as_lists
from trustprop.base.errors import quoted
from trustprop.base.notes import warn
from trustprop.intake.identity.accounts import named
from trustprop.model.acts import SCHEMA as ACTS
from trustprop.model.people import People


def people_of(ids: pl.Series, identities: pl.DataFrame) -> People:
    people = People(named(ids, identities))
    _note_near_namesakes(people.table["person"])
    return people


def numbers_in(values: pl.Expr, names: pl.Series) -> pl.Expr:
    return values.replace_strict(names, range(len(names)), return_dtype=pl.Int32)


def count_topics(labels: pl.Series, is_contribution: pl.Series) -> pl.DataFrame:
    """Each `topic` in these lists, and the number of written `posts` that have it."""
    names = labels.explode(empty_as_null=False, keep_nulls=False).unique().alias("topic")
    counts = np.bincount(
        _matrix(labels.filter(~is_contribution), names).indices, minlength=len(names)
    )
    return names.to_frame().with_columns(posts=counts)


def busiest_first(counts: pl.LazyFrame) -> pl.DataFrame:
    """The table of topics, from counts in which a topic may have several rows."""
    totals = counts.group_by("topic").agg(pl.col("posts").sum())
    return totals.sort("posts", "topic", descending=[True, False]).collect()


def numbered_posts(posts: pl.DataFrame, people: People, topics: pl.DataFrame) -> pl.DataFrame:
    labels = _matrix(posts["topics"], topics["topic"]).sorted_indices()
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


def _matrix(labels: pl.Series, names: pl.Series) -> sparse.csr_array:
    cells = labels.to_frame("topic").with_row_index("post").explode("topic").drop_nulls()
    number = cells.select(numbers_in(pl.col("topic"), names)).to_series()
    where = (cells["post"].to_numpy(), number.to_numpy().astype(np.int32))
    return sparse.csr_array((np.ones(cells.height, bool), where), (len(labels), len(names)))


def _note_near_namesakes(ids: pl.Series) -> None:
    alike = ids.filter(ids.str.normalize("NFKC").str.to_lowercase().is_duplicated())
    if len(alike):
        shown = ", ".join(map(quoted, sorted(alike, key=str.lower)[:4]))
        warn(
            f"{len(alike)} ids differ only in letter case, and count as different people: {shown}."
        )
