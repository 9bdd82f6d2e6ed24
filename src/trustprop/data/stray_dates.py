"""Dates such as 1970 or 2999, which a missing value or a wrong clock leaves behind."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from trustprop.data.records import Records

STRAY = "stray date, whose row is kept as undated"

# Dates are stray if a long silence parts them from all the others. The longer it is, the more of
# them there may be: (years of silence, the largest part of all dates).
_SILENCES = ((3, 0.01), (20, 0.34))
_LEAST_DATES = 20  # among fewer, a silence of a few years is nothing odd


@dataclass(frozen=True)
class Span:
    """The time in which the community was active."""

    start: datetime = datetime.min
    end: datetime = datetime.max

    @classmethod
    def of(cls, records: Records) -> "Span":
        times = pl.concat([records.posts.select(time="created"), records.acts.select("time")])
        counted = times.drop_nulls().group_by(pl.col("time").dt.truncate("1d")).len()
        days, counts = counted.sort("time").collect()
        if len(days) < 2:
            return cls()
        day, total = days.dt.epoch("d").to_numpy(), int(counts.sum())
        earlier = counts.cum_sum().to_numpy()[:-1].astype(int)
        gaps, outside = np.diff(day), np.minimum(earlier, total - earlier)
        low, high = day[np.searchsorted(earlier, [total / 4, 3 * total / 4])]
        is_cut = np.zeros(len(gaps), bool)
        for years, part in _SILENCES:
            most = max(part * total, total >= _LEAST_DATES)
            is_cut |= (gaps > max(365 * years, high - low)) & (outside <= most)
        before, after = (
            np.flatnonzero(is_cut & side) for side in (2 * earlier < total, 2 * earlier > total)
        )
        return cls(
            days[int(before[-1]) + 1] if len(before) else cls.start,
            days[int(after[0])] + timedelta(days=1) if len(after) else cls.end,
        )

    def is_stray(self, column: str) -> pl.Expr:
        return ~pl.col(column).is_between(self.start, self.end, "left").fill_null(True)

    def without_strays(self, records: Records) -> Records:
        return records.replace(
            posts=records.posts.with_columns(pl.when(~self.is_stray("created")).then("created")),
            acts=records.acts.with_columns(pl.when(~self.is_stray("time")).then("time")),
        )
