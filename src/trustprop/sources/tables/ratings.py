"""A table of ratings."""

import polars as pl

from trustprop.base.errors import quoted
from trustprop.base.notes import warn
from trustprop.model.acts import as_acts
from trustprop.sources.collector import Collector
from trustprop.sources.tables import dates, values
from trustprop.sources.tables.header import columns_with
from trustprop.sources.tables.table import Table

_SMALLEST, _LARGEST = 1e-30, 1e15  # so that a rating's square neither vanishes nor overflows
_UNIX_TIMES = (5e8, 3e9)  # the years 1985 to 2065
_MUTUAL = ["undirected", "mutual"]


def read_ratings(table: Table, into: Collector) -> None:
    into.add("acts", as_acts(both_ways(ratings_of(table), _is_undirected(table))))


def ratings_of(table: Table) -> pl.DataFrame:
    """`rater`, `ratee`, `time`, and `rating`, which is 1 where there is no such column."""
    ratings = pl.DataFrame(
        [table.required("rater"), table.required("ratee"), dates.times(table, "time")]
    )
    return ratings.with_columns(rating=_ratings(table) if "rating" in table.headings else 1.0)


def both_ways(ratings: pl.DataFrame, is_mutual: pl.Series | bool, sign: int = 1) -> pl.DataFrame:
    """Each mutual rating followed by its reverse, times `sign`."""
    if not (is_mutual if isinstance(is_mutual, bool) else is_mutual.any()):
        return ratings
    rows = ratings.with_row_index()
    back = rows.filter(is_mutual, pl.col("rater") != pl.col("ratee")).with_columns(
        rater="ratee", ratee="rater", rating=sign * pl.col("rating")
    )
    return pl.concat([rows, back]).sort("index", maintain_order=True).drop("index")


def _is_undirected(table: Table) -> pl.Series | bool:
    if "direction" not in table.headings:
        return False
    cells = table["direction"].str.to_lowercase()
    if "rating" not in table.headings:
        as_rating = columns_with(table.hints, {"rating": table.headings["direction"]})
        table.refuse(
            ~cells.is_in(["directed", *_MUTUAL]),
            "direction",
            f"is {{value}} the rating? If so, give {as_rating}. If not, delete its column.",
        )
    return cells.is_in(_MUTUAL).fill_null(False)


def _ratings(table: Table) -> pl.Series:
    """The ratings as numbers: names are mapped by `levels=`, and the `unknown=` value is null."""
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
        as_time, as_rating = (
            f"{ours}={table.headings['rating']}" if table.has_header else f"rater,ratee,{ours}"
            for ours in ("time", "rating")
        )
        table.refuse(
            ratings.is_not_null() & (not table.hints.columns),
            "rating",
            f"the rating {{value}} looks like a Unix time. Give `columns={as_time}` if it is one,"
            f" or `columns={as_rating}`.",
        )
    as_number = pl.Series([unknown]).cast(pl.Float64, strict=False)[0]
    if as_number is not None and not levels:
        ratings = ratings.replace(as_number, None)
    if unknown and not table.anywhere("rating", "unknown", ratings.is_null()):
        warn(f"No rating in {table.name} is the `unknown=` one, {quoted(unknown)}.")
    return ratings
