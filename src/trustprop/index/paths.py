"""The files that each change touches, under the names that they have now, and what it fixes."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

import polars as pl

from trustprop.base.fitted import Fitted
from trustprop.model.dataset import Cleaned, Dataset
from trustprop.model.paths import ROUTINE, looks_generated
from trustprop.model.records import IS_OPENING, Records, collected

BULK = 20
"""A change of n files, where n is above this, counts (BULK / n)² for each that it did not add."""


@dataclass(frozen=True)
class PathIndex(Fitted):
    """cells: each `thread` and `path`, with the `venue`, the change's `weight` for that file,
        whether the file `is_generated`, and whether it `is_listed` among the change's files, and
        not only known from a comment on it.
    files: the `venue`, `path` and `is_generated` of the files that the clones have now.
    renames: `venue`, `old`, `new` and `time`, in order.
    fixes: each merged `change` and the `issue` that it says it fixes, both as threads.
    """

    NAME = "paths"
    VERSION = 1 + Cleaned.VERSION

    cells: pl.DataFrame
    files: pl.DataFrame
    renames: pl.DataFrame
    fixes: pl.DataFrame

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        records = dataset.records
        venues = dataset.venues.select(site=pl.col("venue").cast(pl.String))
        venues = venues.with_columns(venue=pl.int_range(pl.len(), dtype=pl.Int32))
        clones = records.clones.select("origin", "site").collect().join(venues, "site")
        files, renames = (
            rows.collect().join(clones, "origin", maintain_order="left").drop("origin", "site")
            for rows in (records.files, records.renames)
        )
        files = files.with_columns(pl.col("is_generated") | looks_generated(pl.col("path")))
        posts = _posts_of_changes(dataset)
        cells = _cells(posts, renames, clones["venue"]).join(
            files, ["venue", "path"], "left", maintain_order="left"
        )
        is_generated = pl.col("is_generated").fill_null(looks_generated(pl.col("path")))
        return cls(cells.with_columns(is_generated), files, renames, _fixes(dataset, posts))

    @cached_property
    def weighed(self) -> pl.DataFrame:
        """The cells, in which a generated file has little `weight`."""
        part = pl.when("is_generated").then(ROUTINE).otherwise(1)
        return self.cells.with_columns(pl.col("weight") * part)

    @cached_property
    def known(self) -> pl.Series:
        """Every path that a change touches or a clone has."""
        return pl.concat([self.cells["path"], self.files["path"]]).unique().sort()

    def paths_of(self, threads: pl.Series, only_listed: bool = False) -> pl.Series:
        """The list of each thread's paths."""
        cells = self.cells.filter("is_listed") if only_listed else self.cells
        lists = (
            cells.filter(pl.col("thread").is_in(threads.implode())).group_by("thread").agg("path")
        )
        found = threads.to_frame("thread").join(lists, "thread", "left", maintain_order="left")
        return found["path"].fill_null([])

    def later_names(self, paths: pl.Series) -> pl.Series:
        """What the files that once had these paths are called now."""
        first = self.renames.filter(pl.col("old").is_in(paths.implode()))
        return followed(first.select("venue", "time", path="old"), self.renames).unique()


def followed(cells: pl.DataFrame, renames: pl.DataFrame) -> pl.Series:
    """The present name of the file that each `path` meant in its `venue` at its `time`."""
    paths = cells["path"].clone()
    steps = renames.with_row_index("step").rename({"old": "path"})
    moving = cells.select("venue", "path", "time").with_row_index("row")
    moving = moving.join(steps, ["venue", "path"], "semi").with_columns(after=-1)
    while moving.height:
        moves = moving.join(steps, ["venue", "path"], suffix="_moved").filter(
            pl.col("time_moved") >= pl.col("time"), pl.col("step") > pl.col("after")
        )
        moving = moves.sort("step").unique("row", keep="first")
        moving = moving.select("row", "venue", "time", path="new", after="step")
        paths.scatter(moving["row"], moving["path"])
    return paths


def _posts_of_changes(dataset: Dataset) -> pl.DataFrame:
    """The posts that name paths or fixes, each with its `thread`. For a commit that came by a pull
    request, that is the pull request's."""
    records = dataset.records
    telling = records.posts.with_row_index("record").filter(
        (pl.col("paths").list.len() > 0) | (pl.col("fixes").list.len() > 0)
    )
    rows = collected(
        telling.select(
            *("record", "site", "pull", "paths", "fixes", "is_routine"),
            time=pl.coalesce("closed", "created", datetime.min),
            is_listed=IS_OPENING,
        )
    )
    pulls = _openings(records).rename({"origin": "site", "id": "pull", "record": "opening"})
    if rows["pull"].count():
        rows = rows.join(pulls.collect(), ["site", "pull"], "left")
        rows = rows.with_columns(record=pl.coalesce("opening", "record"))
    return rows.join(dataset.posts.select("record", "thread", "venue"), "record")


def _openings(records: Records) -> pl.LazyFrame:
    posts = records.posts.with_row_index("record").filter(IS_OPENING)
    return posts.select("origin", "id", "record")


def _cells(posts: pl.DataFrame, renames: pl.DataFrame, cloned: pl.Series) -> pl.DataFrame:
    """`cloned` are the venues whose whole history is known."""
    cells = posts.select("thread", "venue", "time", "is_listed", "is_routine", path="paths")
    cells = cells.explode("path").drop_nulls("path")
    cells = cells.with_columns(followed(cells, renames))
    cells = cells.group_by("thread", "path").agg(
        pl.first("venue"),
        pl.any("is_listed"),
        pl.min("time"),
        is_routine=pl.col("is_routine").min().fill_null(False),
    )
    bulk = (BULK / pl.len().over("thread")).clip(0, 1) ** 2
    is_first = pl.col("time").rank("max").over("venue", "path") == 1
    bulk = pl.when(is_first, pl.col("venue").is_in(cloned.implode())).then(1).otherwise(bulk)
    weight = bulk * pl.when("is_routine").then(ROUTINE).otherwise(1)
    return cells.with_columns(weight=weight).drop("is_routine", "time").sort("thread", "path")


def _fixes(dataset: Dataset, posts: pl.DataFrame) -> pl.DataFrame:
    merged = dataset.posts.filter("is_contribution")["thread"]
    links = posts.filter(pl.col("thread").is_in(merged.implode()))
    links = links.select("venue", change="thread", id="fixes").explode("id").drop_nulls()
    issues = dataset.posts.filter(~pl.col("is_answer"), ~pl.col("is_change"), links.height > 0)
    issues = issues.select("venue", dataset.recorded("id", issues["record"]), issue="thread")
    return links.join(issues, ["venue", "id"]).select("change", "issue").unique().sort(pl.all())
