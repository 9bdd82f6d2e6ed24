"""Dates such as 1970 or 2999, which a missing value or a wrong clock leaves behind."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from trustprop.intake.cleaning.venues import venue_names
from trustprop.model.records import TIME, Records

STRAY = "stray date, whose row is kept as undated"

# Dates are stray if a long gap separates them from all the others. The longer the gap, the more of
# them there may be: (years of the gap, the largest share of all dates).
_GAPS = ((3, 0.01), (20, 0.34))
_LEAST_DATES = 20  # among fewer, a gap of a few years is normal

# Rows are known by their origin and, where they have that column, their site.
_KEY = pl.concat_str(pl.col("origin").fill_null(""), "^site$", separator="\n", ignore_nulls=True)
_ALWAYS = (datetime.min, datetime.max)


@dataclass(frozen=True)
class Span:
    """The period in which each venue was active, by `_KEY`. Only for venues with stray dates."""

    bounds: dict[str, tuple[datetime, datetime]] = field(default_factory=dict)

    @classmethod
    def of(cls, records: Records) -> "Span":
        times = [
            records.posts.select("origin", "site", time="created"),
            records.acts.select("origin", site=pl.lit(None, pl.String), time="time"),
        ]
        dated = pl.concat(times).drop_nulls("time")
        days = dated.group_by("origin", "site", pl.col("time").dt.truncate("1d")).len().collect()
        days = days.with_columns(venue_names(days, records), key=_KEY)
        bounds: dict[str, tuple[datetime, datetime]] = {}
        overall = _active_time(days, _GAPS[-1:])  # for a venue with too few dates of its own
        for own in days.partition_by("venue"):
            found = _active_time(own, _GAPS) if own["len"].sum() >= _LEAST_DATES else overall
            if found != _ALWAYS:
                bounds |= dict.fromkeys(own["key"], found)
        return cls(bounds)

    def is_stray(self, column: str) -> pl.Expr:
        if not self.bounds:
            return pl.lit(False)
        start, end = (
            _KEY.replace_strict(list(self.bounds), side, default=None, return_dtype=TIME)
            for side in zip(*self.bounds.values(), strict=True)
        )
        return ~pl.col(column).is_between(start, end, "left").fill_null(True)

    def without_strays(self, records: Records) -> Records:
        return records.replace(
            posts=records.posts.with_columns(pl.when(~self.is_stray("created")).then("created")),
            acts=records.acts.with_columns(pl.when(~self.is_stray("time")).then("time")),
        )


def _active_time(
    counted: pl.DataFrame, limits: tuple[tuple[int, float], ...]
) -> tuple[datetime, datetime]:
    """The period that excludes stray dates, given the count (`len`) of dates per day (`time`)."""
    days, counts = counted.group_by("time").agg(pl.sum("len")).sort("time")
    if len(days) < 2:
        return _ALWAYS
    day, total = days.dt.epoch("d").to_numpy(), int(counts.sum())
    earlier = counts.cum_sum().to_numpy()[:-1].astype(int)
    gaps, outside = np.diff(day), np.minimum(earlier, total - earlier)
    low, high = day[np.searchsorted(earlier, [total / 4, 3 * total / 4])]
    is_cut = np.zeros(len(gaps), bool)
    for years, share in limits:
        most = max(share * total, total >= _LEAST_DATES)
        is_cut |= (gaps > max(365 * years, high - low)) & (outside <= most)
    before, after = (
        np.flatnonzero(is_cut & side) for side in (2 * earlier < total, 2 * earlier > total)
    )
    return (
        days[int(before[-1]) + 1] if len(before) else datetime.min,
        days[int(after[0])] + timedelta(days=1) if len(after) else datetime.max,
    )
