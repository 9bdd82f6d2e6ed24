"""A venue is one site, forum, mailing list, workspace or repository: the manual's "source".

Each has its own seeds, clock and labels. A forum's categories or a workspace's channels all belong
to one venue, so a ring cannot get seeds of its own by posting in only one of them.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats


def by_venue(rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """The rows of each `venue` that has any, in order of venue."""
    if _is_one_venue(rows):  # spares a copy
        return {rows["venue"][0]: rows}
    return {key[0]: some for key, some in sorted(rows.partition_by("venue", as_dict=True).items())}


def at_least_one_venue(rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """`by_venue`, but no rows give one empty group, so that a result still has its columns."""
    return by_venue(rows) or {0: rows}


def within_venues(rows: pl.DataFrame, work_out: Callable[[pl.DataFrame], Floats]) -> Floats:
    """A value for each row, worked out from the rows of its own venue alone."""
    if _is_one_venue(rows):
        return np.asarray(work_out(rows), float)
    values = np.zeros(rows.height)
    for some in by_venue(rows.with_row_index("row")).values():
        values[some["row"].to_numpy()] = work_out(some)
    return values


def _is_one_venue(rows: pl.DataFrame) -> bool:
    return rows.height > 0 and rows["venue"].min() == rows["venue"].max()
