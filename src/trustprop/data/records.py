"""What the sources say, under their own ids and before any setting has shaped it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Any, Self

import polars as pl

from trustprop.base.progress import step

TIME = pl.Datetime("us")
"""Times are in UTC, without a zone."""

SCHEMAS: dict[str, dict[str, Any]] = {
    # An account on one site. Posts name a `user`; several users can be one `person`.
    "users": {"user": pl.String, "person": pl.String, "name": pl.String},
    "posts": {
        "origin": pl.String,  # the site, forum or list within which `id` is unique
        "id": pl.String,
        "parent": pl.String,  # null for a question
        "references": pl.List(pl.String),  # for a reply by mail, its ancestors in place of a parent
        "user": pl.String,
        "created": TIME,
        "edited": TIME,
        "site": pl.String,  # the label under --topic-by site
        "title": pl.String,
        "tags": pl.List(pl.String),
        "score": pl.Float64,
        "accepted": pl.Boolean,
        "accepted_answer": pl.String,  # another way to say it, from the question's side
        "removed": pl.String,  # why nothing but the id is left of it
        "words": pl.List(pl.Categorical),
    },
    "votes": {
        "origin": pl.String,
        "id": pl.Int64,
        "post": pl.String,
        "value": pl.Int8,  # 1 up, -1 down, 0 for an acceptance
        "created": TIME,
    },
    # A null rating is an "I can't tell". The rows are in the order read.
    "ratings": {"rater": pl.String, "ratee": pl.String, "rating": pl.Float64, "time": TIME},
    # A post's address is `prefix` followed by its id.
    "links": {"origin": pl.String, "prefix": pl.String},
    # The user's own topic shares, which stand in for the topic model.
    "shares": {"person": pl.String, "topic": pl.String, "share": pl.Float64},
    "attributes": {"person": pl.String, "attribute": pl.String, "value": pl.String},
}

ROW_GROUP = 500_000
"""Rows in a group of a Parquet file. Polars writes the whole vocabulary for each, so not fewer."""

_MOST_ROWS_HELD = 500_000

MAIL = "mail"
"""The origin of every mail message, since their ids are unique everywhere."""

ERASED = "post by an excluded person"
"""The one reason for removal that leaves a question's answers standing."""


@dataclass(frozen=True)
class Records:
    """One lazy table for each of `SCHEMAS`, and the count of rows dropped for each reason."""

    users: pl.LazyFrame
    posts: pl.LazyFrame
    votes: pl.LazyFrame
    ratings: pl.LazyFrame
    links: pl.LazyFrame
    shares: pl.LazyFrame
    attributes: pl.LazyFrame
    dropped: Mapping[str, int]


def collected(rows: pl.LazyFrame) -> pl.DataFrame:
    """A large table, without the copy in small pieces that Polars' streaming engine would make."""
    return rows.collect(engine="in-memory")


def spilled(records: Records) -> Records:
    """Large records, moved to nameless temporary files to leave the memory to the models."""
    tables: dict[str, Any] = {}
    for name in ("posts", "votes"):
        rows = collected(getattr(records, name))
        if rows.height > _MOST_ROWS_HELD:
            with step("Setting the records aside"), TemporaryFile() as file:
                rows.write_parquet(file, compression="lz4", row_group_size=ROW_GROUP)
                file.seek(0)
                tables[name] = pl.scan_parquet(file)  # Polars keeps a handle of its own
    return replace(records, **tables)


def conform(table: str, rows: pl.DataFrame) -> pl.DataFrame:
    """`rows` with exactly the columns of `table`; those it lacks are null."""
    schema = SCHEMAS[table]
    return rows.with_columns(
        (pl.col(name) if name in rows.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in schema.items()
    ).select(*schema)


def conformed(table: str, rows: pl.LazyFrame) -> pl.LazyFrame:
    """Rows that have the columns of `table`, with its types."""
    return rows.cast(pl.Schema(SCHEMAS[table]))


def blanked(posts: pl.DataFrame) -> pl.DataFrame:
    """Removed posts without their author and text. Their ids stay, so that they stay removed."""
    standing = pl.col("removed").is_null()
    if posts["removed"].null_count() == posts.height:
        return posts
    return posts.with_columns(
        pl.when(standing).then(pl.col("user", "title", "score", "accepted", "words"))
    )


class Dropped(Counter[str]):
    """Rows left out, by reason."""

    @classmethod
    def sum(cls, counts: Iterable[Mapping[str, int]]) -> Self:
        total = cls()
        for some in counts:
            total.update(some)
        return total

    def add(self, reason: str, count: int = 1) -> None:
        if count:
            self[reason] += count

    def keep(self, rows: pl.DataFrame, wanted: pl.Expr | pl.Series, reason: str) -> pl.DataFrame:
        """The `wanted` rows. The others are counted under `reason`."""
        kept = rows.filter(wanted)
        self.add(reason, rows.height - kept.height)
        return kept
