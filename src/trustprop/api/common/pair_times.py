"""Pairs as they stood at a time, answered by models that saw nothing later."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
import polars as pl

from trustprop.api.common.community import Community
from trustprop.base.errors import InputError
from trustprop.data.acts import ratings_in
from trustprop.data.past import before

# By how much the ratings may grow before a model is fitted again. A fit for each time would take
# hours. One that runs forward reads each pair's own past, and so stays good for longer.
FORWARD_GROWTH, OTHER_GROWTH = 1.25, 1.02


def stretches(community: Community, pairs: pl.DataFrame, growth: float) -> Iterator[pl.DataFrame]:
    """Pairs in order of `time`, in runs during which the ratings grew by at most `growth`."""
    times = ratings_in(community.records.acts).select("time").drop_nulls().collect().to_series()
    if times.is_empty():
        raise InputError("`pairs=` has times, and the ratings have none. Delete that column.")
    pairs = pairs.sort("time", maintain_order=True)
    counts, start = np.searchsorted(np.sort(times.to_numpy()), pairs["time"].to_numpy()), 0
    while start < len(counts):
        end = int(np.searchsorted(counts, growth * counts[start], "right"))
        yield pairs[start:end]
        start = end


def as_it_stood(community: Community, time: datetime) -> Community:
    """Itself, with what it has fitted, if no rating is as late as that."""
    later = ratings_in(community.records.acts).filter(pl.col("time") >= time)
    if later.head(1).collect().is_empty():
        return community
    return Community(before(community.records, time), community.settings, community.sources)
