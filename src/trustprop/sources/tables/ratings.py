"""A table of ratings."""

import polars as pl

from trustprop.base.errors import quoted
from trustprop.base.notes import warn
from trustprop.data.acts import as_acts
from trustprop.sources.collector import Collector
from trustprop.sources.tables import dates, values
from trustprop.sources.tables.table import Table

_SMALLEST, _LARGEST = 1e-30, 1e15  # so that a rating's square neither vanishes nor overflows
_UNIX_TIMES = (5e8, 3e9)  # the years 1985 to 2065


def read_ratings(table: Table, into: Collector) -> None:
    """Where there is no rating column, each row is a rating of 1."""
    ratings = pl.DataFrame(
        [table.required("rater"), table.required("ratee"), dates.times(table, "time")]
    )
    given = _ratings(table) if "rating" in table.headings else 1.0
    into.add("acts", as_acts(ratings.with_columns(rating=given)))


def _ratings(table: Table) -> pl.Series:
    """Numbers, with names replaced by `levels=` and `unknown=` by null."""
    cells = table["rating"]
    unknown = (table.hints.unknown or "").lower()
    if table.hints.unknown != "":
        table.refuse(
            cells.is_null(),
            "rating",
            "the rating is empty. If that means \"I can't tell\", give `unknown=''`.",
        )
    levels: dict[str, str | None] = {
        name.lower(): repr(value) for name, value in table.hints.levels.items()
    }
    if levels or unknown:
        spelt = cells.str.to_lowercase()
        cells = spelt.replace_strict(
            levels | {unknown: None}, default=cells, return_dtype=pl.String
        )
    ratings = values.numbers(
        table.with_column(cells),
        "rating",
        advice=" For named ratings give `levels=`, as in `levels=Low=1,High=2`; for one that means"
        ' "I can\'t tell", `unknown=`.',
    )
    is_extreme = (ratings != 0) & ~ratings.abs().is_between(_SMALLEST, _LARGEST)
    table.refuse(is_extreme, "rating", "the rating {value} is too large or too small to work with.")
    if "time" not in table.headings and not table.anywhere(
        "rating", "no time", ~ratings.is_between(*_UNIX_TIMES)
    ):
        table.refuse(
            ratings.is_not_null() & (not table.hints.columns),
            "rating",
            "the rating {value} looks like a Unix time. Give `columns=rater,ratee,time` if it is"
            " one, or `columns=rater,ratee,rating`.",
        )
    as_number = pl.Series([unknown]).cast(pl.Float64, strict=False)[0]
    if as_number is not None and not levels:
        ratings = ratings.replace(as_number, None)
    if unknown and not table.anywhere("rating", "unknown", ratings.is_null()):
        warn(f"No rating in {table.name} is the `unknown=` one, {quoted(unknown)}.")
    return ratings
