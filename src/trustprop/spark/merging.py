"""Batches into parts in which copies meet, and which lie in the records' own order."""

from dataclasses import dataclass

import polars as pl

from trustprop.base.arrays import Ints, starts_of
from trustprop.data.merging import check_different_sites, merge
from trustprop.data.records import Dropped, Records
from trustprop.spark.reading.batches import READ_TABLES, Batch, no_rows, records_of
from trustprop.spark.runtime.cluster import Tables
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.parts import Ranges, pair_key, post_key, scattered
from trustprop.spark.runtime.workspace import Workspace


@dataclass(frozen=True)
class Merged:
    """`homes` tells a post's part by its id. Part p has the records from `starts[p]` on."""

    homes: Ranges
    starts: Ints
    dropped: Dropped

    @property
    def parts(self) -> range:
        return range(len(self.starts) - 1)

    def scan(self, space: Workspace, table: str) -> pl.LazyFrame:
        return space.scan(f"merged {table}", self.parts)

    def outline(self, space: Workspace) -> Records:
        """The users and links, with one bare post or rating for each person who has any."""
        posters = self.scan(space, "posts").select("user").unique()
        ratings = self.scan(space, "ratings")
        rated = pl.concat([ratings.select("rater"), ratings.select(rater="ratee")]).unique()
        return records_of(
            users=self.scan(space, "users").sort("user"),
            links=self.scan(space, "links").sort("origin"),
            posts=pl.concat([no_rows("posts"), posters], how="diagonal"),
            ratings=pl.concat(
                [no_rows("ratings"), rated.with_columns(ratee="rater")], how="diagonal"
            ),
        )


def merge_batches(engine: Engine, batches: list[Batch]) -> Merged:
    space, sizes = engine.space, engine.sizes
    homes = Ranges.of((batch.post_keys for batch in batches), sizes.posts)
    pairs = Ranges.of((batch.pair_keys for batch in batches), sizes.rows)
    others = sum(batch.rows.get(table, 0) for batch in batches for table in ("votes", "users"))
    parts = max(len(homes), len(pairs), 1 + others // sizes.rows)
    has_sites = len({origin for batch in batches for origin in batch.origins}) > 1

    def send(batch: Batch) -> Tables:
        posts, votes, users, ratings, links = (
            batch.scan(space, table).with_columns(source=batch.source).collect()
            for table in READ_TABLES
        )
        titles = posts.select("origin", "id", "created", "title").drop_nulls().filter(has_sites)
        return {
            "posts": homes.addressed(posts, post_key()),
            "votes": scattered(votes, "id", parts),
            "users": scattered(users, "user", parts),
            "ratings": pairs.addressed(ratings, pair_key()),
            "links": scattered(links, "origin", parts),
            # A thousand ids in a row stay together, so a copied site has many in one part.
            "titles": scattered(titles, pl.col("id").str.head(-3), parts),
        }

    def receive(part: int, got: Tables) -> tuple[int, Dropped]:
        check_different_sites(got["titles"].unique())
        sources = pl.concat(got[table]["source"] for table in READ_TABLES).unique().sort()
        merged = merge([_from_source(got, source) for source in sources] or [records_of()])
        for table in READ_TABLES:
            space.write(f"merged {table}", part, getattr(merged, table).collect())
        return merged.posts.select(pl.len()).collect().item(), Dropped(merged.dropped)

    heights, dropped = zip(
        *engine.cluster.regroup("Merging the sources", batches, send, parts, receive), strict=True
    )
    space.discard(*(f"read {table}" for table in READ_TABLES))
    counted = Dropped.sum([*dropped, *(batch.dropped for batch in batches)])
    return Merged(homes, starts_of(pl.Series(heights).to_numpy()), counted)


def _from_source(got: Tables, source: int) -> Records:
    return records_of(
        **{name: got[name].filter(source=source).drop("source") for name in READ_TABLES}
    )
