"""Text split into cells, with the line on which each row starts."""

import csv
from collections.abc import Iterator
from itertools import islice

import polars as pl

from trustprop.base.errors import InputError
from trustprop.sources.files import limits
from trustprop.sources.tables.header import SAMPLE, Row, regularity
from trustprop.sources.tables.table import LINE

SEPARATORS = ("\t", ";", ",", "|", " ")

# Text is split in batches, to bound the memory in use.
_BATCH = 50_000  # rows, if the text has quotes
_UNQUOTED_BATCH = 2 * limits.MEGABYTE  # characters, if it has none
_LEAST_REGULAR = 0.5  # the share of rows of one width; titles and notes may be the rest


def sample(text: str, separator: str) -> list[Row]:
    """The first rows, as far as they can be read with this separator."""
    reader = csv.reader(_lines(text, separator), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    try:
        for row in islice(reader, SAMPLE):
            rows.append([cell.strip() or None for cell in row[: limits.COLUMNS + 1]])
    except csv.Error:
        pass  # the wrong separator, or a fault that the full reading will name
    return rows


def most_regular(samples: dict[str, list[Row]], may_be_one_column: bool) -> str:
    """The first of SEPARATORS that gives rows of one width.

    Commas and spaces come late in that order, since values such as 0,9 also hold them.
    """
    for separator, rows in samples.items():
        share, common = regularity(rows)
        if common > 1 and share >= _LEAST_REGULAR and not (may_be_one_column and separator == " "):
            return separator
    return "\t"


def split(name: str, text: str, separator: str, first_line: int = 1) -> Iterator[pl.DataFrame]:
    """Split the text into batches of rows, each with its LINE and a list of `cells`."""
    if '"' not in text:
        yield from _split_unquoted(text, separator, first_line)
        return
    # Strict reading finds a quote that is never closed, which would swallow the rows below it.
    reader = csv.reader(
        _lines(text, separator), delimiter=separator, skipinitialspace=True, strict=True
    )
    starts: list[int] = []
    rows: list[str] = []
    line = first_line
    try:
        for row in reader:
            starts.append(line)
            rows.append("\0".join(row))  # Polars takes strings far faster than lists
            line = reader.line_num + first_line
            if len(rows) == _BATCH:
                yield _frame(starts, rows)
                starts, rows = [], []
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quoted field is not closed properly, or is too long ({error})."
        ) from None
    yield _frame(starts, rows)


def _frame(starts: list[int], rows: list[str]) -> pl.DataFrame:
    cells = pl.Series("cells", rows, pl.String).str.split("\0")
    return pl.DataFrame([pl.Series(LINE, starts, pl.UInt32), cells])


def _split_unquoted(text: str, separator: str, first_line: int) -> Iterator[pl.DataFrame]:
    line = pl.col("cells")
    cells = line.str.extract_all(r"[^ \t]+") if separator == " " else line.str.split(separator)
    start, number = 0, first_line
    while start <= len(text):
        end = text.find("\n", start + _UNQUOTED_BATCH)
        end = len(text) if end < 0 else end
        lines = pl.Series("cells", [text[start:end]]).str.split("\n").explode().to_frame()
        yield lines.with_row_index(LINE, number).with_columns(cells)
        start, number = end + 1, number + lines.height


def _lines(text: str, separator: str) -> Iterator[str]:
    csv.field_size_limit(limits.FIELD)
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        line = text[start:end]
        yield line.replace("\t", " ") if separator == " " else line
        start = end
