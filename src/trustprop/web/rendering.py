"""Pages as HTML, and tables as a page shows them: sorted, paged, and with each value as a cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from math import ceil, floor, log10
from typing import Any

import jinja2
import polars as pl

from trustprop.base.notes import quiet
from trustprop.jobs.marking import marked
from trustprop.web import wording
from trustprop.web.blocks import Table
from trustprop.web.members.bands import BANDS, LEAST_RATERS
from trustprop.web.view import View, address

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("trustprop.web"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)

# Shown under their row, at its full width.
_SENTENCES = ("detail", "reason", "quote", "best", "meaning")
_PERCENTAGES = ("quality", "fit", "weight", "share")
_PEOPLE = ("name", "leader", "ask", "most_work", "rater")  # each links to the row's `person`
_OWN_LINKS = ("number", "place_name")  # each links to the row's `address`
# For a column of text, the column that holds its link.
_LINKS = {"detail": "link", "reason": "link", "answer": "link", "title": "question_link"}


def render(template: str, **values: Any) -> str:
    shared = {"address": address, "Shown": Shown, "wording": wording}
    with quiet():  # a table's `added` runs jobs, whose notes the page has already
        return TEMPLATES.get_template(template).render(
            shared, bands=BANDS, least_raters=LEAST_RATERS, **values
        )


@dataclass(frozen=True)
class Cell:
    """`bar` is the length of a bar beside the text, from 0 to 1. `aside` is in small print.
    `pieces` are the text again, each with whether it is marked."""

    text: str
    address: str | None = None
    bar: float | None = None
    aside: str = ""
    pieces: Sequence[tuple[str, bool]] = ()


class Shown:
    """A table with the `sort`, `order` and `page` of the query, if its `list` names this table."""

    def __init__(self, table: Table, query: Mapping[str, str], view: View) -> None:
        own = query if query.get("list") == table.key else {}
        self.table, self._view = table, view
        self.sort = own["sort"] if own.get("sort") in table.rows.columns else ""
        self.is_descending = own.get("order") == "down"
        self.whole = table.rows
        if self.sort:
            column = pl.col(self.sort)
            keys = [column]
            if table.rows.schema[self.sort] == pl.String:  # ids that are numbers go 1, 2, 10
                keys = [column.cast(pl.Int64, strict=False), column.str.to_lowercase()]
            self.whole = table.rows.sort(
                keys, descending=self.is_descending, nulls_last=True, maintain_order=True
            )
        self.pages = max(ceil(table.rows.height / table.size), 1)
        wanted = own.get("page", "")[:9]
        self.page = min(max(int(wanted), 1), self.pages) if wanted.isdecimal() else 1
        self.first = (self.page - 1) * table.size

    def drawn(self) -> tuple[list[str], list[tuple[list[Cell], list[Cell]]]]:
        """The columns that have anything to show, and each row's cells and sentences."""
        rows = self.whole.slice(self.first, self.table.size)
        rows = self.table.added(rows) if self.table.added else rows
        wanted = [name for name in self.table.columns or rows.columns if name in rows.columns]
        columns = [
            name for name in wanted if name not in _SENTENCES and _has_values(self.whole[name])
        ]
        decimals = {
            name: _decimals(self.whole[name]) for name in columns if rows.schema[name].is_float()
        }
        largest = _largest(self.whole["score"]) if "score" in columns else 0
        if self.table.asked and "quote" in rows:
            pieces = marked(rows["quote"].fill_null("").to_list(), self.table.asked)
            rows = rows.with_columns(pieces=pl.Series(pieces, dtype=pl.Object))
        drawn = []
        for row in rows.iter_rows(named=True):
            cells = [self._cell(name, row, decimals.get(name, 0), largest) for name in columns]
            sentences = [c for name in wanted if name in _SENTENCES for c in _sentences(name, row)]
            drawn.append((cells, sentences))
        return columns, drawn

    def _cell(self, name: str, row: dict[str, Any], decimals: int, largest: float) -> Cell:
        value = row[name]
        if value is None:
            return Cell("As a whole" if name == "topic" and row.get("kind") == "at-risk" else "")
        if name in _PERCENTAGES:
            low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
            return Cell(
                wording.percent(value), aside="" if low is None else f"{low:.0%} to {high:.0%}"
            )
        if name in _OWN_LINKS:
            return Cell(value, row["address"])
        if name in _PEOPLE and row.get("person"):
            view = self._on_topic(row) if row.get("topic") else self._view
            return Cell(value, view.person_address(row["person"]))
        if name == "topic" and _is_folder(row):
            return Cell(value, address("code", as_of=self._view.as_of, path=value))
        if name == "topic":
            words = row.get("distinctive") or ""  # only a topic whose name is a number has them
            return Cell(value, self._on_topic(row).ranking_address(), aside=words)
        bar = max(value, 0) / largest if name == "score" and largest else None
        return Cell(_text(value, decimals), _if_https(row.get(_LINKS.get(name, ""))), bar)

    def _on_topic(self, row: dict[str, Any]) -> View:
        view = self._view
        return replace(view.on(), path=row["topic"]) if _is_folder(row) else view.on(row["topic"])


def _is_folder(row: dict[str, Any]) -> bool:
    return row.get("kind") == "at-risk" and row["topic"].endswith("/")


def _sentences(name: str, row: dict[str, Any]) -> list[Cell]:
    if name == "best":
        titled = (each for each in row[name] or () if each["title"])
        return [Cell(f"On “{each['title']}”", _if_https(each["link"])) for each in titled]
    if name == "quote" and row[name]:
        pieces = row.get("pieces") or [(row[name], False)]
        return [Cell(row[name], pieces=[("“", False), *pieces, ("”", False)])]
    return [Cell(row[name], _if_https(row.get(_LINKS.get(name, ""))))] if row[name] else []


def _has_values(column: pl.Series) -> bool:
    if column.name == "accepted":  # not every platform has acceptances
        return bool(column.sum())
    return bool((column != "").any() if column.dtype == pl.String else column.count())


def _if_https(link: str | None) -> str | None:
    return link if link and link.startswith("https://") else None


def _largest(column: pl.Series) -> float:
    return column.abs().to_frame().max().item()


def _decimals(column: pl.Series) -> int:
    """Enough for three significant digits of the largest number, or none if all are whole."""
    is_whole = (column == column.round()).all()
    return 0 if is_whole else max(min(2 - floor(log10(_largest(column))), 4), 0)


def _text(value: Any, decimals: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        if value and not round(value, decimals):
            return f"{'<' if value > 0 else '>-'}{10**-decimals:.{decimals}f}"
        return f"{value:,.{decimals}f}" if value else "0"
    if isinstance(value, date):
        return wording.short_date(value)
    return f"{value:,}" if isinstance(value, int) else str(value)
