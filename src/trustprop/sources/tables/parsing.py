"""The one reader of users' tables: delimited text, workbooks, Parquet, JSON and frames."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from trustprop.base.errors import InputError, quoted
from trustprop.base.notes import note
from trustprop.model.records import Dropped
from trustprop.sources.files import limits
from trustprop.sources.files.decoding import decode
from trustprop.sources.tables import delimited, typed_formats
from trustprop.sources.tables.header import (
    COMMENT,
    SAMPLE,
    Header,
    Row,
    UnknownColumnsError,
    assumed_header,
    columns_with,
    unknown_columns,
    width,
    written_header,
)
from trustprop.sources.tables.layouts import LAYOUTS, simplified
from trustprop.sources.tables.table import LINE, Hints, Table

JSON_START = r'\s*(\[\s*)?\{\s*"'
MAIL_HEADERS = r"(?im)^From: .*\n(?:(?:[\w-]+:|[ \t]).*\n)*?(?:Subject|Date|Message-ID): "

_TOTAL = r"(?i)^((grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal|итого|合計):?$"
_OPENING = 10_000  # characters; enough lines to tell names from weighted ids


def table_from_bytes(name: str, data: bytes, kinds: Sequence[str], hints: Hints) -> Table:
    """The table in a file, as the one of `kinds` that its header fits."""
    if data.startswith(b"PAR1"):
        return table_from_frame(name, typed_formats.parquet(name, data), kinds, hints)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _from_workbook(name, data, kinds, hints)
    text = decode(name, data, hints.encoding)
    if re.match(JSON_START, text):
        return table_from_frame(name, typed_formats.json_rows(name, text), kinds, hints)
    return table_from_text(name, text, *dialect_of(name, text, kinds, hints), hints)


def table_from_frame(
    name: str, frame: Any, kinds: Sequence[str], hints: Hints, lines: pl.Series | int = 1
) -> Table:
    """The table in a Polars or pandas frame.

    lines: for messages, the line that each row came from, or the number of the first row.
    """
    rows = typed_formats.as_polars(frame)
    header, positions = frame_header(name, rows.columns, kinds, hints)
    cells = pl.DataFrame(
        {ours: typed_formats.as_text(name, rows[:, at]) for ours, at in positions.items()}
    )
    if isinstance(lines, int):
        return _filled(_empty(name, header, hints, "row"), cells.with_row_index(LINE, lines))
    return _filled(_empty(name, header, hints, "line"), cells.insert_column(0, lines))


def frame_header(
    name: str, columns: list[str], kinds: Sequence[str], hints: Hints
) -> tuple[Header, dict[str, int]]:
    """A frame's header, and the position of each column that we keep."""
    header = known_header([columns], kinds, hints)
    if not header and not (hints.columns and "=" not in hints.columns[0]):
        raise unknown_columns(name, [columns], kinds, hints)
    header = header or assumed_header(name, [columns], kinds, hints)
    return header, _positions(name, header, len(columns), hints)


def table_from_text(
    name: str, text: str, header: Header, separator: str, hints: Hints, first_line: int = 1
) -> Table:
    """The table in delimited text: a whole file, or its rows from `first_line` on."""
    header = header if first_line == 1 else replace(header, first=0)
    table = replace(_empty(name, header, hints, "line"), decimal_comma=separator == ";")
    return _from_cells(table, header, delimited.split(name, text, separator, first_line))


def dialect_of(name: str, text: str, kinds: Sequence[str], hints: Hints) -> tuple[Header, str]:
    """The header and the separator, from the text's first rows."""
    samples = {separator: delimited.sample(text, separator) for separator in delimited.SEPARATORS}
    headers = _known_headers(samples, kinds, hints)
    if not set(headers) - {" "} and re.search(MAIL_HEADERS, text[:_OPENING]):
        raise InputError(
            f"{name} seems to be mail, but does not start as a message or a mailbox does. Delete"
            " what comes before the first message."
        )
    if headers:
        # Prefer the most columns named, then the earliest row, then any separator but a space.
        fits = {
            each: (len(header.positions), -header.first, each != " ", width(header.headings))
            for each, header in headers.items()
        }
        separator = max(fits, key=fits.__getitem__)
        header = headers[separator]
    else:
        one_column = all(len(LAYOUTS[kind].required) == 1 for kind in kinds)
        # "Ada Byron" is one name, and "17 0.5" is a person and a weight.
        has_amounts = "seeds" in kinds and re.search(r"(?m)^\S+ +[\d.]+$", text[:_OPENING])
        separator = delimited.most_regular(samples, one_column and not has_amounts)
        header = assumed_header(name, samples[separator], kinds, hints)
    if not header.is_written and not hints.columns and len(header.positions) > 1:
        note(f"{name} has no header, so its columns are read as {', '.join(header.positions)}.")
    return header, separator


def _from_workbook(name: str, data: bytes, kinds: Sequence[str], hints: Hints) -> Table:
    sheets = typed_formats.sheets(name, data)
    samples = {title: rows["cells"].head(SAMPLE).to_list() for title, rows in sheets.items()}
    headers = _known_headers(samples, kinds, hints)
    if len(headers) != 1 and len(sheets) > 1:
        raise (InputError if headers else UnknownColumnsError)(
            f"{name}: cannot tell which of the sheets {quoted(', '.join(headers or sheets))} to"
            " read. Save the one that you want as a file of its own."
        )
    if not sheets:
        raise UnknownColumnsError(f"{name} has no rows.")
    title = next(iter(headers or sheets))
    header = headers.get(title) or assumed_header(name, samples[title], kinds, hints)
    return _from_cells(_empty(name, header, hints, "row"), header, [sheets[title]])


def _known_headers(
    samples: dict[str, list[Row]], kinds: Sequence[str], hints: Hints
) -> dict[str, Header]:
    return {key: h for key, rows in samples.items() if (h := known_header(rows, kinds, hints))}


def known_header(rows: Sequence[Row], kinds: Sequence[str], hints: Hints) -> Header | None:
    """The file's own header, if we know it once `columns=` has renamed its headings."""
    pairs = [column.partition("=") for column in hints.columns]
    if pairs and not all(theirs for _, _, theirs in pairs):
        return None
    renamed = {simplified(theirs): ours for ours, _, theirs in pairs}

    def ours(row: Row) -> Row:
        plain = [simplified(cell or "") for cell in row]
        # If another heading in this row is renamed to one of ours, set the original one aside.
        taken = {simplified(renamed[each]) for each in plain if each in renamed}
        return [
            renamed.get(each, f"their {cell}" if each in taken else cell)
            for each, cell in zip(plain, row, strict=True)
        ]

    return written_header([ours(row) for row in rows] if pairs else rows, kinds)


def _positions(name: str, header: Header, count: int, hints: Hints) -> dict[str, int]:
    """The position of each column that we keep."""
    if count > limits.COLUMNS:
        raise InputError(f"{name} has more than {limits.COLUMNS:,} columns.")
    positions = dict(header.positions)
    plain = [simplified(heading or "") for heading in header.headings]
    for position in positions.values():
        if plain.count(plain[position]) > 1:
            raise InputError(f"{name} has two columns headed {quoted(header.headings[position])}.")
    others = {
        heading: position
        for position, heading in enumerate(header.headings)
        if heading and position not in positions.values() and heading not in (*positions, LINE)
    }
    expected = LAYOUTS[header.kind].expected
    if expected and expected not in positions and others and header.is_written:
        other = next(iter(others))
        is_in_order = (positions.get("rater"), positions.get("ratee"), len(positions)) == (0, 1, 2)
        raise InputError(
            f"{name}: is {quoted(other)} the {expected}? If so, give"
            f" {columns_with(hints, {expected: other})}. If there is none,"
            f" {'give `columns=rater,ratee`' if is_in_order else 'delete the other columns'}."
        )
    for ours, _, theirs in (column.partition("=") for column in hints.columns):
        if theirs and ours in LAYOUTS[header.kind].columns and ours not in positions:
            raise InputError(
                f"{name} has no column headed {quoted(theirs)}, which `columns=` names."
            )
    return positions | others if LAYOUTS[header.kind].is_open else positions


def _empty(name: str, header: Header, hints: Hints, unit: str) -> Table:
    theirs = {ours: simplified(header.headings[at] or "") for ours, at in header.positions.items()}
    return Table(
        name, header.kind, pl.DataFrame(), theirs, hints, Dropped(), unit, False, header.is_written
    )


def _from_cells(table: Table, header: Header, batches: Iterable[pl.DataFrame]) -> Table:
    """Fill an empty table from batches of LINE and `cells`, a list of each row's fields."""
    expected = len(header.headings)
    positions = _positions(table.name, header, expected, table.hints)
    cells, skip, kept = pl.col("cells"), header.first, []
    for batch in batches:
        rows, skip = batch.slice(skip), max(0, skip - batch.height)
        first = rows["cells"].list.first().str.strip_chars()
        is_odd = (
            (rows["cells"].list.len() > expected)
            | first.str.contains("^[#%`]")
            | first.eq_missing(header.headings[0])
        )
        if is_odd.any():
            not_data = _not_data(table, header, rows.filter(is_odd))
            rows = rows.filter(~pl.col(LINE).is_in(not_data.implode()))
        picked = {ours: cells.list.get(at, null_on_oob=True) for ours, at in positions.items()}
        kept.append(rows.select(LINE, **picked))
    return _filled(table, pl.concat(kept))


def _not_data(table: Table, header: Header, rows: pl.DataFrame) -> pl.Series:
    """The lines of comments and repeated headers. A row with too many fields is an error."""
    cells, expected, data = pl.col("cells"), len(header.headings), rows
    first, filled = cells.list.first(), cells.list.join("").str.strip_chars()
    is_comment = first.str.contains(COMMENT) | (first.str.contains("^[#%]") & (filled == first))
    if len(header.positions) > 1 or not header.is_written:
        data = table.dropped.keep(data, ~is_comment.fill_null(False), "comment line")
    if header.is_written:
        heading = "".join(cell or "" for cell in header.headings)
        data = table.dropped.keep(data, filled != heading, "repeated header")
    faulty = data.filter(cells.list.slice(expected).list.join("").str.strip_chars() != "")
    if faulty.height and (header.is_written or not table.hints.columns):
        raise InputError(
            f"{table.name}, {table.unit} {faulty[LINE][0]}: {len(faulty['cells'][0])} fields where"
            f" {expected} are expected. Put quotes around a value that holds the separator."
        )
    return rows.join(data, LINE, "anti")[LINE]


def _filled(table: Table, rows: pl.DataFrame) -> Table:
    """Fill the table with `rows` (LINE and text columns), trimmed and normalised to NFC."""
    text = pl.exclude(LINE)
    rows = rows.with_columns(text.str.strip_chars().replace("", None))
    for cells in rows.drop(LINE):
        if len(unusual := (cells.str.len_bytes() != cells.str.len_chars()).arg_true()):
            usual = cells.gather(unusual).str.normalize("NFC").str.replace_all("\xa0", " ")
            rows = rows.with_columns(cells.clone().scatter(unusual, usual))
    rows = rows.filter(pl.any_horizontal(text.is_not_null()))
    # A spreadsheet's last row may say "Total" in place of an id, and name nobody.
    for first, person in (("id", "author"), ("thread", "author"), ("rater", "ratee")):
        if {first, person} <= set(rows.columns):
            is_total = pl.col(first).str.contains(_TOTAL) & pl.col(person).is_null()
            rows = table.dropped.keep(rows, ~is_total.fill_null(False), "totals row")
    table = replace(table, rows=rows)
    for column in rows.columns[1:]:
        table.refuse(
            table[column].str.len_bytes() > limits.FIELD,
            column,
            f"a field is longer than the limit of {limits.FIELD // limits.MEGABYTE} MB.",
        )
    return table
