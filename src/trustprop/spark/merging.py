"""Merging on a cluster: all copies of a row go to one shard, and shards are in order of id."""

from dataclasses import dataclass
from itertools import groupby

import polars as pl

from trustprop.base.arrays import Ints, starts_of
from trustprop.intake.identity.erasure import STARTS_MAIL_THREAD
from trustprop.intake.merging.merge import Plan
from trustprop.model.records import LARGE_TABLES, Dropped, Records, accounts_in_use, conform, height
from trustprop.spark.cluster import Cluster, Tables
from trustprop.spark.reading.batches import READ_TABLES, Batch, records_of
from trustprop.spark.shards import Ranges, pair_key, post_key, scattered
from trustprop.spark.workspace import Workspace

_DIVIDED = (*LARGE_TABLES, "accounts")


@dataclass(frozen=True)
class Merged:
    """The merged records in the workspace. Shard n has the records from `starts[n]` on."""

    plan: Plan
    starts: Ints
    dropped: Dropped

    def scan(self, space: Workspace) -> Records:
        shards = range(len(self.starts) - 1)
        return records_of(**{name: space.scan(f"merged {name}", shards) for name in _DIVIDED})

    def outline(self, space: Workspace) -> Records:
        """The small tables, with a bare post for each account in use and for each mail subject."""
        whole = self.scan(space)
        posts = conform("posts", accounts_in_use(whole).to_frame())
        subjects = whole.posts.filter(STARTS_MAIL_THREAD).select("origin", "account", "title")
        posts = pl.concat([posts, conform("posts", subjects.collect())])
        return self.plan.finished(Records.of(accounts=whole.accounts, posts=posts))


def merge_batches(cluster: Cluster, batches: list[Batch], absent: str | None) -> Merged:
    """Merge the batches into shards. `batches` must be in the order of their sources."""
    space, sizes = cluster.space, cluster.sizes
    sources = [list(some) for _, some in groupby(batches, lambda batch: batch.source)]
    numbered = [(number, batch) for number, some in enumerate(sources) for batch in some]
    plan = cluster.alone(
        "Comparing the sources",
        lambda: Plan.of([_scanned(space, some) for some in sources], absent),
    )
    homes = Ranges.of(
        (_renamed(batch.post_keys, plan.renames[n]) for n, batch in numbered), sizes.posts
    )
    pairs = Ranges.of((batch.pair_keys for batch in batches), sizes.rows)
    accounts = sum(batch.rows.get("accounts", 0) for batch in batches)
    shards = max(len(homes), len(pairs), 1 + accounts // sizes.rows)

    def send(item: tuple[int, Batch]) -> Tables:
        source, batch = item
        prepared = plan.prepared(source, _scanned(space, [batch])).tables
        rows = {name: prepared[name].with_columns(source=source).collect() for name in _DIVIDED}
        acts = rows["acts"]
        on_posts = acts.filter(pl.col("post").is_not_null())
        return {
            "posts": homes.addressed(rows["posts"], post_key()),
            "votes": homes.addressed(rows["votes"], post_key("post")),
            "accounts": scattered(rows["accounts"], "account", shards),
            "acts": pl.concat(
                [
                    pairs.addressed(acts.filter(pl.col("post").is_null()), pair_key()),
                    homes.addressed(on_posts, post_key("post")),
                ]
            ),
        }

    def receive(shard: int, got: Tables) -> tuple[int, Dropped]:
        present = pl.concat(got[name]["source"] for name in _DIVIDED).unique().sort()
        merged = plan.combined([_from_source(got, source) for source in present] or [records_of()])
        for name in _DIVIDED:
            space.write(f"merged {name}", shard, merged.tables[name].collect())
        return height(merged.posts), Dropped(merged.dropped)

    heights, dropped = zip(
        *cluster.regroup("Merging the sources", numbered, send, shards, receive), strict=True
    )
    space.discard(*(f"read {table}" for table in READ_TABLES))
    counted = Dropped.sum([*dropped, plan.dropped, *(batch.dropped for batch in batches)])
    return Merged(plan, starts_of(pl.Series(heights).to_numpy()), counted)


def _scanned(space: Workspace, batches: list[Batch]) -> Records:
    return records_of(
        **{name: pl.concat(batch.scan(space, name) for batch in batches) for name in READ_TABLES}
    )


def _renamed(keys: pl.Series, names: dict[str, str]) -> pl.Series:
    """Keys of posts, under their origins' final names."""
    halves = keys.str.splitn("\0", 2).struct.unnest()
    return halves[:, 0].replace(names) + "\0" + halves[:, 1]


def _from_source(got: Tables, source: int) -> Records:
    return records_of(**{name: got[name].filter(source=source).drop("source") for name in _DIVIDED})
