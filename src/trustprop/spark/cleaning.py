"""The layout of a cluster, on which the one sequence of cleaning steps runs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.intake.cleaning.partitions import Grouping, Part, Summary
from trustprop.intake.cleaning.steps import run_cleaning
from trustprop.intake.identity.erasure import erase
from trustprop.model.dataset import TABLES, Cleaned, Dataset
from trustprop.model.records import LARGE_TABLES, SCHEMAS, Dropped, Records, conform
from trustprop.model.settings import Settings
from trustprop.spark import threads
from trustprop.spark.merging import Merged
from trustprop.spark.runtime.cluster import PART, Tables
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.parts import scattered
from trustprop.spark.runtime.workspace import Workspace

_SMALL_TABLES = [name for name in SCHEMAS if name not in LARGE_TABLES]
_SHARED = "all"


@dataclass(frozen=True)
class Stretch:
    """Some consecutive `parts` of the workspace, seen as one. A task opens it from this."""

    space: Workspace
    stage: str
    parts: range
    first_record: int = 0
    is_whole: bool = False
    regrouped: Tables | None = None

    @property
    def records(self) -> Records:
        large = {name: self.space.scan(f"{self.stage} {name}", self.parts) for name in LARGE_TABLES}
        small = {name: self.space.scan(f"small {name}") for name in _SMALL_TABLES}
        return Records.of(**large | {"posts": conform("posts", large["posts"])}, **small)

    def scan(self, name: str) -> pl.LazyFrame:
        is_shared = self.space.path(name, _SHARED).exists()
        return self.space.scan(name, [_SHARED] if is_shared else self.parts)

    def __getitem__(self, name: str) -> pl.DataFrame:
        if self.regrouped and name in self.regrouped:
            return self.regrouped[name]
        return self.scan(name).collect().rechunk()

    def __setitem__(self, name: str, rows: pl.DataFrame) -> None:
        self.space.write(name, _SHARED if self.is_whole else self.parts.start, rows)

    def part(self, number: int, starts: Ints, regrouped: Tables | None = None) -> "Stretch":
        own = range(number, number + 1)
        return replace(
            self, parts=own, first_record=int(starts[number]), is_whole=False, regrouped=regrouped
        )


@dataclass(frozen=True)
class OnCluster:
    """The records and the dataset as they lie in the workspace."""

    whole: Stretch
    starts: Ints
    settings: Settings
    dropped_from_records: Dropped
    dropped: dict[str, int]
    merged: dict[str, int]

    @property
    def space(self) -> Workspace:
        return self.whole.space

    @property
    def parts(self) -> range:
        return self.whole.parts

    def has_row(self, table: str, condition: pl.Expr) -> bool:
        return not self.whole.scan(table).filter(condition).head(1).collect().is_empty()

    def dataset(self) -> Dataset:
        tables = {name: self.whole.scan(name) for name in TABLES}
        records = self.whole.records.counting(self.dropped_from_records)
        return Dataset(records, Cleaned(tables, self.dropped, self.merged))


def clean(engine: Engine, merged: Merged, outline: Records, settings: Settings) -> OnCluster:
    """`outline` has the tables that are as small as the people: accounts, shares and the like."""
    for name in _SMALL_TABLES:
        engine.space.write(f"small {name}", 0, outline.tables[name].collect())
    whole, dropped = Stretch(engine.space, "merged", merged.parts, is_whole=True), merged.dropped
    if settings.erased:
        dropped = Dropped.sum([dropped, *_erase(_Spread(engine, merged, whole), settings)])
        whole = replace(whole, stage="erased")
    cleaned = run_cleaning(_Spread(engine, merged, whole), settings, dropped)
    engine.space.discard("linked", "threaded", "chosen", "standing")
    return OnCluster(whole, merged.starts, settings, dropped, cleaned.dropped, cleaned.merged)


def _erase(layout: "_Spread", settings: Settings) -> list[Dropped]:
    def leave_out(part: Part) -> Dropped:
        large = Records.of(**{name: part.records.tables[name] for name in LARGE_TABLES})
        records = erase(large, settings.erased)
        for name in LARGE_TABLES:
            part[f"erased {name}"] = records.tables[name].collect()
        return Dropped(records.dropped)

    return layout.each("Leaving people out", leave_out)


class _Spread:
    """A `Layout` with a task for each part."""

    def __init__(self, engine: Engine, merged: Merged, whole: Stretch) -> None:
        self._engine, self._merged, self._whole = engine, merged, whole

    def each(
        self,
        title: str,
        rule: Callable[[Part], Summary],
        together: tuple[str, Grouping] | None = None,
    ) -> list[Summary]:
        cluster, whole, starts = self._engine.cluster, self._whole, self._merged.starts
        if together is None:
            return cluster.each(title, whole.parts, lambda part: rule(whole.part(part, starts)))
        name, addressed = together[0], self._addresser(*together)
        return cluster.regroup(
            title,
            whole.parts,
            lambda part: {name: addressed(part)},
            len(whole.parts),
            lambda part, got: rule(whole.part(part, starts, got)),
        )

    def once(self, title: str, rule: Callable[[Part], Summary]) -> Summary:
        whole = self._whole
        return self._engine.cluster.alone(title, lambda: rule(whole))

    def whole(self, name: str) -> pl.LazyFrame:
        return self._whole.scan(name)

    def _addresser(self, name: str, grouping: Grouping) -> Callable[[int], pl.DataFrame]:
        """From a part's number to its rows of the table, each with the PART that it goes to."""
        space, starts = self._engine.space, self._merged.starts
        if grouping == "thread":
            return threads.addresser(self._engine, self._merged, name)
        if grouping == "author":
            return lambda part: scattered(space.read(name, part), "author", len(starts) - 1)

        def at_home(part: int) -> pl.DataFrame:
            posts = space.read(name, part)
            home = np.searchsorted(starts, posts["record"].to_numpy(), "right") - 1
            return posts.with_columns(pl.Series(PART, home))

        return at_home
