"""Records that one task has read, and what the driver knows of them."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from trustprop.model.records import OWN_TABLES, SCHEMAS, Dropped, Records
from trustprop.sources.platforms import on_mailing_list
from trustprop.spark.shards import Sizes, pair_key, post_key, sampled
from trustprop.spark.workspace import Workspace

READ_TABLES = [name for name in SCHEMAS if name not in OWN_TABLES]


@dataclass(frozen=True)
class Batch:
    """name: its shard in the workspace. source: its place among the sources.
    rows: the height of each table that has any.
    sites: up to two of its posts' sites, which is enough to tell whether there are several.
    """

    name: str
    source: int
    rows: dict[str, int]
    dropped: Dropped
    post_keys: pl.Series
    pair_keys: pl.Series
    sites: set[str | None]

    @classmethod
    def saved(
        cls, space: Workspace, name: str, source: int, records: Records, sizes: Sizes
    ) -> Self:
        tables = {table: records.tables[table].collect() for table in READ_TABLES}
        heights = {table: rows.height for table, rows in tables.items() if rows.height}
        for table in heights:
            space.write(f"read {table}", name, tables[table])
        posts = tables["posts"]
        # Mail is threaded by subject, and a forum by its topics. A thread must not be cut in two.
        can_be_cut = ~on_mailing_list() & pl.col("thread").is_null()
        return cls(
            name,
            source,
            heights,
            Dropped(records.dropped),
            sampled(posts.filter(can_be_cut), post_key(), sizes.posts),
            sampled(tables["acts"], pair_key(), sizes.rows),
            set(posts["site"].str.to_lowercase().unique().head(2)),
        )

    def scan(self, space: Workspace, table: str) -> pl.LazyFrame:
        return space.scan(f"read {table}", [self.name]) if table in self.rows else no_rows(table)


def no_rows(table: str) -> pl.LazyFrame:
    """An empty table, with words as text, as the workspace has them."""
    words = {"words": pl.List(pl.String)} if table == "posts" else {}
    return pl.LazyFrame(schema=SCHEMAS[table] | words)


def records_of(**tables: pl.DataFrame | pl.LazyFrame) -> Records:
    """Records with only these tables filled."""
    return Records.of(**{"posts": no_rows("posts"), **tables})
