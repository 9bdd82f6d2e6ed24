"""The site of each answer, in a table of several sites that was read in pieces."""

from dataclasses import replace

import polars as pl

from trustprop.sources.tables.posts.rows import homes_of, origins
from trustprop.spark.cluster import Cluster, Tables
from trustprop.spark.reading.batches import Batch, records_of
from trustprop.spark.shards import scattered

_SITE = pl.col("site").str.to_lowercase()


def with_origins(cluster: Cluster, batches: list[Batch]) -> list[Batch]:
    """Set the origins in one table's batches, where an answer's question may be in another."""
    if len(batches) < 2 or len({each for batch in batches for each in batch.sites}) < 2:
        return batches
    space, sizes, first = cluster.space, cluster.sizes, batches[0]
    shards = 1 + sum(batch.rows.get("posts", 0) for batch in batches) // sizes.posts

    def send_ids(batch: Batch) -> Tables:
        ids = batch.scan(space, "posts").select("id", "parent", _SITE).collect()
        return {"ids": scattered(ids, "id", shards)}

    def find_homes(shard: int, got: Tables) -> bool:
        space.write("homes", f"{first.name}-{shard}", homes_of(got["ids"]))
        return got["ids"]["id"].is_unique().all()

    title = "Finding the answers' sites"
    are_ids_unique = all(cluster.regroup(title, batches, send_ids, shards, find_homes))

    def send_posts(batch: Batch) -> Tables:
        posts = batch.scan(space, "posts").collect()
        return {"posts": scattered(posts, pl.coalesce("parent", "id"), shards)}

    def settle(shard: int, got: Tables) -> Batch:
        name, posts = f"{first.name}-{shard}", got["posts"]
        found = origins(posts.select("parent", _SITE), space.read("homes", name), are_ids_unique)
        is_settled = pl.col("thread").is_not_null()  # a table of threads names its own origins
        posts = posts.with_columns(origin=pl.when(is_settled).then("origin").otherwise(found))
        records = records_of(posts=posts)
        return Batch.saved(space, name, first.source, records, sizes)

    settled = cluster.regroup(title, batches, send_posts, shards, settle)
    return [*map(_without_posts, batches), *settled]


def _without_posts(batch: Batch) -> Batch:
    rows = {table: height for table, height in batch.rows.items() if table != "posts"}
    return replace(batch, rows=rows, post_keys=batch.post_keys.clear())
