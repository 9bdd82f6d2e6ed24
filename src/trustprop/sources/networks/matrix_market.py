"""A Matrix Market file, in which row i rates column j."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from trustprop.base.errors import InputError
from trustprop.sources.networks.declared import COMMENTS, Declaration, no_people
from trustprop.sources.tables import values
from trustprop.sources.tables.header import Header
from trustprop.sources.tables.parsing import table_from_text
from trustprop.sources.tables.ratings import both_ways, ratings_of
from trustprop.sources.tables.table import Hints, Table

BANNER = r"(?i)\s*%+ ?MatrixMarket\b"

_HEADER = re.compile(
    rf"{BANNER}\s+matrix\s+(?P<layout>coordinate|array)\s+(?P<field>real|double|integer|pattern)"
    rf"\s+(?P<symmetry>general|symmetric|skew-symmetric)[ \t]*\n(?P<comments>{COMMENTS})"
    r"[ \t]*(?P<rows>\d{1,12})[ \t]+(?P<columns>\d{1,12})(?:[ \t]+(?P<entries>\d{1,12}))?[ \t]*$",
    re.MULTILINE,
)


def ratings_in(name: str, text: str, hints: Hints) -> pl.DataFrame:
    header = _HEADER.match(text)
    if not header or (header["layout"].lower() == "coordinate") != bool(header["entries"]):
        raise InputError(
            f"{name} does not start as a Matrix Market file of real, integer or pattern entries"
            " does: with its banner, and then a line that gives its size."
        )
    size, symmetry = int(header["rows"]), header["symmetry"].lower()
    if size != int(header["columns"]):
        raise no_people(name, f"it has {size:,} rows but {int(header['columns']):,} columns")
    if re.search(r"(?im)^%+ *kind:.*bipartite", header["comments"]) or (
        Declaration.of(header["comments"]).is_bipartite
    ):
        raise no_people(name, "its header says that it is bipartite")
    names = ["rater", "ratee", "rating"][: 2 if header["field"].lower() == "pattern" else 3]
    names = names if header["entries"] else ["rating"]
    columns = Header("ratings", 0, {each: at for at, each in enumerate(names)}, names, False)
    line = header[0].count("\n") + 1
    table = table_from_text(
        name, text[header.end() :], columns, " ", replace(hints, columns=()), line
    )
    if header["entries"]:
        _check_count(table, int(header["entries"]))
        for end in ("rater", "ratee"):
            number = table.required(end).cast(pl.Int64, strict=False).fill_null(0)
            table.refuse(~number.is_between(1, size), end, f"{{value}} is not from 1 to {size}.")
    else:
        table = _from_array(table, size, symmetry)
    # The banner has said what the columns are, as `columns=` would.
    ratings = ratings_of(replace(table, hints=replace(hints, columns=tuple(names))))
    return both_ways(ratings, symmetry != "general", -1 if symmetry == "skew-symmetric" else 1)


def _from_array(table: Table, size: int, symmetry: str) -> Table:
    """Entries come column by column; if symmetric, only the lower triangle. A zero is no rating."""
    if symmetry == "general":
        _check_count(table, size * size)
        column, row = np.divmod(np.arange(size * size), size)
    else:
        skips_diagonal = int(symmetry == "skew-symmetric")
        side = size - skips_diagonal
        _check_count(table, side * (side + 1) // 2)
        column, row = np.triu_indices(size, skips_diagonal)
    ends = {"rater": pl.Series(row + 1), "ratee": pl.Series(column + 1)}
    rows = table.rows.with_columns(**{end: each.cast(pl.String) for end, each in ends.items()})
    return replace(table, rows=rows.filter(values.numbers(table, "rating") != 0))


def _check_count(table: Table, expected: int) -> None:
    if table.rows.height != expected:
        raise InputError(
            f"{table.name} has {table.rows.height:,} entries where its header gives {expected:,}."
            " It may have been cut short."
        )
