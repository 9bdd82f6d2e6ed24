"""The period of a digest. Each origin has its own start, since their files arrive apart."""

from collections.abc import Mapping
from datetime import datetime

import polars as pl

from trustprop.base.errors import InputError
from trustprop.model.dataset import Dataset
from trustprop.model.marks import mark

Times = Mapping[str, datetime]
"""By the mark of each origin. The time under OVERALL serves for any other."""

OVERALL = ""


def latest_posts(dataset: Dataset) -> Times:
    ends = _with_origins(dataset).group_by("origin").agg(pl.max("created")).drop_nulls().rows()
    if not ends:
        raise InputError("A digest needs posts with dates, and the data has none.")
    return {mark(origin): end for origin, end in ends} | {OVERALL: max(end for _, end in ends)}


class Period:
    """From after `starts` to the `ends` of the data. `start` is that of the origins with news."""

    def __init__(self, dataset: Dataset, starts: Times, ends: Times) -> None:
        own = {origin: starts.get(origin, starts[OVERALL]) for origin in ends if origin}
        self.end = ends[OVERALL]
        self.start = min((own[each] for each in own if own[each] < ends[each]), default=self.end)
        self._start = pl.lit(starts[OVERALL])
        for (origin,), posts in _with_origins(dataset).group_by("origin"):
            if (start := own.get(mark(origin), starts[OVERALL])) != starts[OVERALL]:
                is_there = pl.col("thread").is_in(posts["thread"].unique().implode())
                self._start = pl.when(is_there).then(start).otherwise(self._start)

    def has(self, time: str = "created") -> pl.Expr:
        """Whether this time of a row with a `thread` lies in the period."""
        return (pl.col(time) > self._start).fill_null(False)


def _with_origins(dataset: Dataset) -> pl.DataFrame:
    origins = dataset.recorded("origin", dataset.posts["record"]).fill_null("")
    return dataset.posts.select("thread", "created", origins)
