"""Stores of format 2, with the columns and tables that were added since."""

import polars as pl

from trustprop.base.fitted import Saved
from trustprop.model.records import DELETED, QUESTION, SCHEMAS, Records, conform
from trustprop.sources.discourse import DISCOURSE
from trustprop.sources.github import GITHUB
from trustprop.sources.slack import SLACK

# Slack's exports start a day at midnight in California, and other tools' at midnight in UTC.
_SAME_DAY_FROM = 8  # o'clock, UTC
_WIDENED = ("origins", "posts", "accounts")


def migrated(saved: Saved, version: int) -> Records:
    """Upgrade records of an older `Records.VERSION`. Before version 4 they had no containers."""
    if version >= 4:  # the other tables are as they were, and are checked only when used
        older = Records.load(saved)
        added = {name: Records.of().tables[name] for name in SCHEMAS.keys() - set(saved.tables)}
        widened = {name: conform(name, older.tables[name]) for name in _WIDENED}
        return older.replace(**added, **widened)
    tables = {name: conform(name, rows) for name, rows in saved.tables.items()}
    origins = tables["origins"].collect()

    def is_on(platform: str) -> pl.Expr:
        return pl.col("origin").is_in(origins.filter(platform=platform)["origin"].implode())

    created = pl.col("created")
    container = (
        pl.when(is_on(GITHUB))
        .then(pl.col("thread") + "#" + pl.col("id").str.extract(r"^([a-z_-]+)"))
        .when(is_on(DISCOURSE), pl.col("id") != pl.col("address"))
        .then("thread")
        .when(is_on(SLACK), created.dt.hour() >= _SAME_DAY_FROM)
        .then(pl.col("site") + "/" + created.dt.to_string("%F"))
    )
    posts, categories = tables["posts"].with_columns(container=container), tables["categories"]
    if SLACK in origins["platform"]:
        posts = _with_deleted_openings(posts)
        seen = posts.filter(origin=SLACK).select(pl.max("seen")).collect().item()
        categories = categories.with_columns(
            is_general=pl.when(is_on(SLACK)).then(False),
            seen=pl.when(is_on(SLACK)).then(pl.lit(seen, SCHEMAS["categories"]["seen"])),
        )
    records = Records.of(**tables | {"posts": posts, "categories": categories})
    return records.counting(saved.values["dropped"])


def _with_deleted_openings(posts: pl.LazyFrame) -> pl.LazyFrame:
    """Keep a deleted Slack opening as a question with no words, since its replies outlive it."""
    is_kept = pl.all_horizontal(
        pl.col("origin") == SLACK,
        pl.col("kind") == QUESTION,
        pl.col("removed") == DELETED,
        pl.col("removed").ne_missing(DELETED).any().over("origin", "thread"),
    ).fill_null(False)
    nothing = pl.lit([], SCHEMAS["posts"]["words"])
    return posts.with_columns(
        removed=pl.when(~is_kept).then("removed"),
        words=pl.when(is_kept).then(nothing).otherwise("words"),
    )
