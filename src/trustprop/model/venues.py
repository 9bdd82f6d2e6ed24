"""A venue is one site, forum, mailing list, workspace or repository: the manual's "source".

Each has its own seeds, clock and labels. A forum's categories and a workspace's channels are parts
of one venue, so a group cannot get seeds by keeping to a corner.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats
from trustprop.model.records import MAIL, Records


def venue_names(rows: pl.DataFrame, records: Records) -> pl.Series:
    """The venue of each row's `origin` and `site`.

    That is its origin, but for mail, where it is its list, and for an origin of several workspaces.
    A table's categories are origins of their own, which the workspace "" joins again.
    """
    origin, workspace = pl.col("origin").fill_null(""), pl.col("workspace")
    public = records.categories.filter(pl.col("is_restricted").ne_missing(True)).collect()
    of_tables = public.filter(workspace == "")["origin"].implode()
    venue = pl.when(origin == MAIL).then("site").when(origin.is_in(of_tables)).then(pl.lit(""))
    rows = rows.select("origin", "site", venue=venue)
    channels = public.filter(workspace != "", workspace.n_unique().over("origin") > 1)
    if channels.height:
        named = channels.select("origin", "site", venue=origin + "/" + workspace)
        rows = rows.update(
            named.unique(["origin", "site"]), ["origin", "site"], maintain_order="left"
        )
    return rows.select(pl.coalesce("venue", origin)).to_series()


def by_venue(rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """The rows of each `venue` that has any, in order of venue."""
    if rows["venue"].n_unique() == 1:  # spares a copy
        return {rows["venue"][0]: rows}
    return {key[0]: some for key, some in sorted(rows.partition_by("venue", as_dict=True).items())}


def within_venues(rows: pl.DataFrame, work_out: Callable[[pl.DataFrame], Floats]) -> Floats:
    """A value for each row, worked out from the rows of its own venue alone."""
    values = np.zeros(rows.height)
    for some in by_venue(rows.with_row_index("row")).values():
        values[some["row"].to_numpy()] = work_out(some)
    return values
