"""Pages to HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, log10
from typing import Any
from urllib.parse import urlencode

import jinja2
import polars as pl

import trustprop
from trustprop.web.blocks import Section

_NAME_COLUMNS = ("name", "leader")

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("trustprop.web"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Cell:
    text: str
    is_number: bool
    address: str | None = None
    bar: float | None = None


def address(path: str, **query: str | None) -> str:
    return f"{path}?{urlencode({name: value for name, value in query.items() if value})}"


def shown_columns(table: pl.DataFrame) -> list[str]:
    """Ids and addresses become links on the cells beside them. Empty columns are not shown."""
    is_named = any(name in table.columns for name in _NAME_COLUMNS)
    return [
        name
        for name in table.columns
        if name != "link" and not (name == "person" and is_named) and table[name].count()
    ]


def cells(section: Section) -> Iterator[list[Cell]]:
    table = section.table
    assert table is not None
    largest = (
        max(table["score"].abs(), default=0) if {"score", "person"} <= set(table.columns) else 0
    )
    columns = shown_columns(table)
    decimals = {name: _decimals(table[name]) for name in columns if table.schema[name].is_float()}
    for row in table.iter_rows(named=True):
        yield [
            Cell(
                _text(row[name], decimals.get(name)),
                table.schema[name].is_numeric(),
                _target(name, row, section.topic),
                max(row[name], 0) / largest if name == "score" and largest else None,
            )
            for name in columns
        ]


def _decimals(column: pl.Series) -> int:
    """Decimal places for a column: four digits of its largest number, or none if all are whole."""
    largest = max(column.drop_nulls().abs(), default=0)
    return 0 if (column == column.round()).all() else max(min(3 - floor(log10(largest)), 4), 0)


def _text(value: Any, decimals: int | None) -> str:
    if isinstance(value, float):
        return trustprop.spelt(value, decimals or 0, ",")
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)


def _target(column: str, row: dict[str, Any], topic: str | None) -> str | None:
    if column in _NAME_COLUMNS and row.get("person"):
        return address("/person", id=row["person"], topic=row.get("topic", topic))
    if column == "topic" and row[column]:
        return address("/topic", name=row[column])
    link = row.get("link") if column in ("detail", "reason") else None
    return link if link and link.startswith("https://") else None


def labelled(message: str) -> str:
    """The library's message, with its parameters called as the forms call them."""
    return trustprop.worded(
        message, lambda name: f"“{name.replace('_', ' ').strip().capitalize()}”"
    )


TEMPLATES.filters.update(labelled=labelled)
TEMPLATES.globals.update(address=address, cells=cells, shown_columns=shown_columns)
