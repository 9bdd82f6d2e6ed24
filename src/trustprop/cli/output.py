"""Results, on standard output. Users' text is escaped to suit each format."""

import sys
import textwrap
from math import floor, log10
from shutil import get_terminal_size
from typing import Any

import click
import polars as pl
from rich.cells import cell_len, set_cell_size

import trustprop
from trustprop.cli.terminal import note, plain, with_flags
from trustprop.jobs.formats import spelt, to_csv, to_json

_WIDTH = 100
_BELOW = (
    "title",
    "question_link",
    "detail",
    "evidence",
    "reason",
    "quote",
    "link",
    "words",
    "warning",
    "distinctive",
)
# The columns that are left out first. After these, the last column goes.
_SPARE = (["quality_low", "quality_high"], ["low_name", "high_name"], ["percentile"], ["accepted"])
_SPARE_IF_WAITING = (
    *("score", "answers", "accepted", "last_active", "asked", "requested", "reviewer"),
    *("person", "kind", "waiting_for"),
)
_LEAST_COLUMNS = 4
_KEY_COLUMNS = 2  # the first text columns, which each piece of a divided table repeats
_SHORTENED, _LONGEST = ("name", "topic"), 40  # one long name must not push out other columns
_SMALL = 0.01  # four decimals show at most two digits of a smaller number
_MOST_DECIMALS = 8


def show(result: Any, layout: str) -> None:
    if isinstance(result, str):  # a file in a format of the job's own
        _write("".join(plain(line) + "\n" for line in result.splitlines()), "utf-8")
    elif not isinstance(result, list | dict | pl.DataFrame):
        _show_report(result, layout)
    elif isinstance(result, list):  # a sequence of lines and tables
        for part in result:
            if not isinstance(part, str):
                show(part, layout)
            elif layout == "table":
                _write(plain(with_flags(part)) + "\n")
            elif part:
                note(part)
    elif layout == "json":
        _write(to_json(result) + "\n")
    elif isinstance(result, dict) and "summary" in result:
        _show_facts(result, layout)
    else:
        rows = _counts(result) if isinstance(result, dict) else result
        if layout == "csv":
            _write(to_csv(rows), "utf-8")
        else:
            _show_table(rows)


def _show_report(report: "trustprop.Report", layout: str) -> None:
    if layout != "table":
        show([report.rows(), *report.summary], layout)
        return
    for name, rows in report.tables.items():
        if rows.height:
            _write(_wrapped(with_flags(report.captions[name]), _WIDTH) + "\n")
            _show_table(rows, is_whole=True)
            _write("\n")
    for sentence in report.summary:
        _write(_wrapped(with_flags(sentence), _WIDTH) + "\n")


def _show_facts(facts: dict[str, Any], layout: str) -> None:
    """The `summary` for a reader. CSV has one row, in which bars separate the items of a list."""
    if layout == "table":
        _write("".join(_wrapped(sentence, _WIDTH) + "\n" for sentence in facts["summary"]))
        return
    row = {
        name: "|".join(value) if isinstance(value, list) else value
        for name, value in facts.items()
        if name not in ("sources", "backing", "summary")
    }
    show(pl.DataFrame([row]), layout)


def _counts(counts: dict[str, Any]) -> pl.DataFrame:
    rows = []
    for name, count in counts.items():
        if isinstance(count, dict):
            rows += [(f"{name}: {reason}", each) for reason, each in count.items()]
        else:
            rows.append((name, count))
    return pl.DataFrame(rows, schema=["what", "count"], orient="row")


def _show_table(rows: pl.DataFrame, is_whole: bool = False) -> None:
    """Print a table within 100 columns, or a narrower terminal. No id or link is ever cut.

    Where a row is too long, its sentences and links go under it. Columns that still do not fit are
    left to CSV and JSON; or, if the table must be shown whole, follow as another table.
    """
    width = min(get_terminal_size().columns, _WIDTH) if sys.stdout.isatty() else _WIDTH
    columns = {column.name: _padded(column) for column in _with_shares(rows)}

    def fits() -> bool:
        return sum(len(cells[1]) + 2 for cells in columns.values()) - 2 <= width

    below = [] if fits() else [name for name in _BELOW if name in columns]
    columns = {name: cells for name, cells in columns.items() if name not in below}
    left_out: list[str] = []
    while not fits() and len(columns) > _LEAST_COLUMNS:
        for name in _spare(rows, list(columns), is_whole):
            del columns[name]
            left_out += [name] if name in rows and (is_whole or rows[name].count()) else []
    left_out.sort(key=rows.columns.index)
    header, rule, *lines = (
        "  ".join(line).rstrip() for line in zip(*columns.values(), strict=True)
    )
    printed = [click.style(header, bold=True) if sys.stdout.isatty() else header, rule]
    under = [_once_for_each_group(rows, name) for name in below]
    for number, line in enumerate(lines):
        texts = (text[number] for text in under)
        printed += [line, *(_wrapped(text, width, "    ") for text in texts if text)]
    _write("\n".join(printed) + "\n")
    if left_out and is_whole:
        keys = [name for name in columns if rows[name].dtype == pl.String][:_KEY_COLUMNS]
        _write("\n")
        _show_table(rows.select(*keys, *left_out), is_whole)
    elif left_out:
        note(f"`format=csv` also has {', '.join(left_out)}.")


def _spare(rows: pl.DataFrame, shown: list[str], is_whole: bool) -> list[str]:
    """The columns to leave out next. The two ends of an interval go together."""
    empty = [name for name in shown if name in rows and rows.height and not rows[name].count()]
    is_repeated = {"person", "name"} <= {*shown} and rows["name"].equals(rows["person"])
    repeated = [["name"]] if is_repeated else []
    if "topic" in shown and rows["topic"].n_unique() == 1:
        repeated.append(["topic"])
    spare = [] if is_whole else [*filter(None, [empty]), *repeated, *_SPARE]
    if "waiting_for" in rows:
        spare = [[name] for name in [*empty, *_SPARE_IF_WAITING]]
    last = shown[-2:] if shown[-1].endswith("high") else shown[-1:]
    return next((names for names in spare if {*names} <= {*shown}), last)


def _wrapped(text: str, width: int, indent: str = "") -> str:
    """Wrap and indent text. Words are never broken, so a link stays whole."""
    wrapped = textwrap.fill(
        plain(text), max(width - len(indent), 20), break_long_words=False, break_on_hyphens=False
    )
    return textwrap.indent(wrapped, indent)


def _once_for_each_group(rows: pl.DataFrame, name: str) -> pl.Series:
    """The column, without what the rows of one question or one ring only repeat."""
    group = "group" if name == "detail" else "question"
    if group not in rows or name not in ("detail", "title", "question_link"):
        return rows[name]
    is_new = pl.struct(group, name).is_first_distinct() | pl.col(group).is_null()
    return rows.select(pl.when(is_new).then(name)).to_series()


def _padded(column: pl.Series) -> list[str]:
    """The heading, a rule, and the cells, all of one width."""
    cells = [column.name, *_cells(column)]
    if column.name in _SHORTENED:
        cells = [
            cell if cell_len(cell) <= _LONGEST else set_cell_size(cell, _LONGEST - 3) + "..."
            for cell in cells
        ]
    width = max(map(cell_len, cells))
    pads = [" " * (width - cell_len(cell)) for cell in cells]
    on_right = column.dtype.is_numeric()
    heading, *padded = (p + c if on_right else c + p for c, p in zip(cells, pads, strict=True))
    return [heading, "-" * width, *padded]


def _with_shares(rows: pl.DataFrame) -> pl.DataFrame:
    """If an explanation's amounts are too small to read, add each one's share of the total."""
    if not {"part", "amount"} <= {*rows.columns}:
        return rows
    amounts = rows["amount"].to_numpy()
    if not 0 < abs(amounts).max(initial=0) < _SMALL:
        return rows
    shares = [f"{share:+5.0%}" if share else "" for share in amounts / abs(amounts).sum()]
    return rows.clone().insert_column(
        rows.get_column_index("amount") + 1, pl.Series("share", shares)
    )


def _number(value: float, decimals: int) -> str:
    """Format a number. One that would round to zero is shown as a bound, as in <0.0001."""
    if value and not round(value, decimals):
        return f"{'<' if value > 0 else '>-'}{10**-decimals:.{decimals}f}"
    return spelt(value, decimals)


def _cells(column: pl.Series) -> list[str]:
    if column.dtype.is_float():
        largest = column.abs().sort(nulls_last=False)[-1] if len(column) else None
        decimals = 4 if (largest or 0) < 10 else 2
        if largest and largest < _SMALL:
            decimals = min(1 - floor(log10(largest)), _MOST_DECIMALS)
        return ["" if value is None else _number(value, decimals) for value in column]
    spec = "," if column.dtype.is_integer() else ""
    return ["" if value is None else plain(format(value, spec)) for value in column]


def _write(text: str, encoding: str | None = None) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(encoding or sys.stdout.encoding, "backslashreplace"))
