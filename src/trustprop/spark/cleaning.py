"""Shards on a cluster, on which the intake's own cleaning steps run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.intake.cleaning.shards import Shard, Summary, Together
from trustprop.intake.cleaning.steps import run_cleaning
from trustprop.intake.cleaning.threads import threads
from trustprop.intake.identity.erasure import erase
from trustprop.model.dataset import TABLES, Cleaned, Dataset
from trustprop.model.records import LARGE_TABLES, SCHEMAS, Dropped, Records, conform
from trustprop.model.settings import Settings
from trustprop.spark.cluster import Cluster, Tables
from trustprop.spark.merging import Merged
from trustprop.spark.shards import SHARD, Ranges, scattered
from trustprop.spark.workspace import Workspace

_SMALL_TABLES = [name for name in SCHEMAS if name not in LARGE_TABLES]
_SHARED = "all"


@dataclass(frozen=True)
class SavedShard:
    """The shard of this `number` in the workspace, or with None all of them as one.

    prefix: the start of the workspace names of the records' large tables.
    starts: the first record of each shard, and then the number of records.
    regrouped: tables that a shuffle has just brought, in place of the saved ones.
    """

    space: Workspace
    prefix: str
    starts: Ints
    number: int | None = None
    regrouped: Tables | None = None

    @property
    def shards(self) -> range:
        every = range(len(self.starts) - 1)
        return every if self.number is None else every[self.number : self.number + 1]

    @property
    def first_record(self) -> int:
        return int(self.starts[self.shards.start])

    @property
    def records(self) -> Records:
        large = {name: self.scan(f"{self.prefix} {name}") for name in LARGE_TABLES}
        small = {name: self.scan(name) for name in _SMALL_TABLES}
        return Records.of(**large | {"posts": conform("posts", large["posts"])}, **small)

    def scan(self, name: str) -> pl.LazyFrame:
        is_shared = self.space.path(name, _SHARED).exists()
        return self.space.scan(name, [_SHARED] if is_shared else self.shards)

    def __getitem__(self, name: str) -> pl.DataFrame:
        if self.regrouped and name in self.regrouped:
            return self.regrouped[name]
        return self.scan(name).collect().rechunk()

    def __setitem__(self, name: str, rows: pl.DataFrame) -> None:
        self.space.write(name, _SHARED if self.number is None else self.number, rows)


@dataclass(frozen=True)
class OnCluster:
    """The records and the dataset as saved in the workspace."""

    whole: SavedShard
    settings: Settings
    dropped_from_records: Dropped
    dropped: dict[str, int]
    merged: dict[str, int]

    def dataset(self) -> Dataset:
        tables = {name: self.whole.scan(name) for name in TABLES}
        records = self.whole.records.counting(self.dropped_from_records)
        return Dataset(records, Cleaned(tables, self.dropped, self.merged))


def clean(cluster: Cluster, merged: Merged, outline: Records, settings: Settings) -> OnCluster:
    """Erase and clean in shards. `outline` has the small tables, already without erased people."""

    def leave_out(shard: Shard) -> Dropped:
        large = Records.of(**{name: shard.records.tables[name] for name in LARGE_TABLES})
        records = erase(large, settings.erased)
        for name in LARGE_TABLES:
            shard[f"erased {name}"] = records.tables[name].collect()
        return Dropped(records.dropped)

    whole, dropped = SavedShard(cluster.space, "merged", merged.starts), merged.dropped
    for name in _SMALL_TABLES:
        whole[name] = outline.tables[name].collect()
    if settings.erased:
        lost = _Tasks(cluster, whole).each("Leaving people out", leave_out)
        whole, dropped = replace(whole, prefix="erased"), Dropped.sum([dropped, *lost])
    cleaned = run_cleaning(_Tasks(cluster, whole), settings, dropped)
    cluster.space.discard("linked", "links", "threaded", "chosen", "standing", "by person")
    return OnCluster(whole, settings, dropped, cleaned.dropped, cleaned.merged)


@dataclass(frozen=True)
class _Tasks:
    """An implementation of `Shards` that runs one Spark task for each shard."""

    cluster: Cluster
    whole: SavedShard

    def each(
        self, title: str, rule: Callable[[Shard], Summary], together: Together | None = None
    ) -> list[Summary]:
        whole, shards = self.whole, self.whole.shards

        def apply(number: int, regrouped: Tables | None = None) -> Summary:
            return rule(replace(whole, number=number, regrouped=regrouped))

        if together is None:
            return self.cluster.each(title, shards, apply)
        name, addressed = together[0], self._addresser(*together)
        return self.cluster.regroup(
            title, shards, lambda shard: {name: addressed(shard)}, len(shards), apply
        )

    def once(self, title: str, rule: Callable[[Shard], Summary]) -> Summary:
        return self.cluster.alone(title, partial(rule, self.whole))

    def scan(self, name: str) -> pl.LazyFrame:
        return self.whole.scan(name)

    def _addresser(self, name: str, by: str) -> Callable[[int], pl.DataFrame]:
        """A function that reads a shard's rows of the table, and adds the SHARD each goes to."""
        space, starts = self.whole.space, self.whole.starts
        if by == "thread":
            return _thread_addresser(self.cluster, self.whole.shards, name)
        if by == "author":
            return lambda shard: scattered(space.read(name, shard), "author", len(starts) - 1)
        if by == "rater":
            raters = self.scan(name).select(pl.col("rater").unique().sort()).collect().to_series()
            each = 1 + len(raters) // (len(starts) - 1)
            ranges = Ranges(raters.gather_every(each, each))
            return lambda shard: ranges.addressed(space.read(name, shard), pl.col("rater"))

        def at_home(shard: int) -> pl.DataFrame:
            posts = space.read(name, shard)
            home = np.searchsorted(starts, posts["record"].to_numpy(), "right") - 1
            return posts.with_columns(pl.Series(SHARD, home))

        return at_home


def _thread_addresser(cluster: Cluster, shards: range, name: str) -> Callable[[int], pl.DataFrame]:
    """Posts go to the shard that holds their thread's question.

    Each shard follows its own posts' parents as far as it can. One task then follows the links
    between shards, for which it needs only the posts that have replies in another shard.
    """
    space = cluster.space

    def within(shard: int) -> None:
        posts = space.scan(name, [shard]).select("origin", "id", "parent").collect()
        outside = posts["parent"].gather(threads(posts))  # null if the question is in this shard
        space.write("links", shard, posts.with_columns(outside, home=shard))

    def between() -> None:
        links = space.scan("links", shards)
        wanted = links.select("origin", id="parent").drop_nulls().unique()
        found = links.join(wanted, ["origin", "id"], "semi").collect(engine="streaming")
        homes = found.select("origin", parent="id", goes_to=found["home"].gather(threads(found)))
        space.write("thread homes", 0, homes)

    def addressed(shard: int) -> pl.DataFrame:
        links = space.scan("links", [shard]).join(
            space.scan("thread homes"), ["origin", "parent"], "left", maintain_order="left"
        )
        goes_to = links.select(pl.coalesce("goes_to", "home").alias(SHARD)).collect()
        return space.read(name, shard).hstack(goes_to)

    cluster.each("Finding the questions", shards, within)
    cluster.alone("Finding the questions", between)
    return addressed
