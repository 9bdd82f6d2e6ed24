"""What a page is made of. The templates draw these, and escape all text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import polars as pl

from trustprop.base.errors import InputError


@dataclass(frozen=True)
class Field:
    """`kind` is text, date, person, area or hidden. `choices`, from value to label, make a menu."""

    name: str
    label: str
    value: str = ""
    kind: str = "text"
    choices: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Form:
    """A form that `is_posted` can send more text than fits in an address."""

    action: str
    button: str
    fields: list[Field]
    is_posted: bool = False

    @contextmanager
    def kept_on_error(self) -> Iterator[None]:
        """Have the error page show this form again, so that a typing mistake can be corrected."""
        try:
            yield
        except InputError as error:
            vars(error)["form"] = self
            raise


class Fact(NamedTuple):
    value: str
    label: str
    beside: str = ""


@dataclass(frozen=True)
class Table:
    """rows: all of them. Pages show `size` at a time, and a download has the whole.
    columns: those to show, if not all.
    added: applied only to the rows on show, to add columns that are too slow to compute for all.
    empty: what to say if there are no rows.
    asked: the words to mark in quotations.
    """

    key: str
    rows: pl.DataFrame
    columns: tuple[str, ...] = ()
    size: int = 20
    added: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    empty: str = "There is nobody to list."
    asked: str = ""


@dataclass(frozen=True)
class Section:
    """figure: SVG from `figures.py`.
    terms: words that it uses, with their meanings.
    more: the text and address of a link to the full list.
    is_folded: whether only its title shows until it is opened.
    is_side_by_side: whether its table stands beside its figure, where there is room.
    """

    title: str
    note: str = ""
    table: Table | None = None
    figure: str | None = None
    form: Form | None = None
    facts: Sequence[Fact] = ()
    points: Sequence[str] = ()
    terms: Mapping[str, str] = field(default_factory=dict)
    more: tuple[str, str] | None = None
    is_folded: bool = False
    is_side_by_side: bool = False

    def showing(self, rows: int) -> Self:
        return replace(self, table=self.table and replace(self.table, size=rows))


@dataclass(frozen=True)
class Page:
    """lead: the answer, in a sentence or two.
    view: how it differs from the default view, such as "as of 1 May 2020".
    switch: tabs, from label to address. The current tab has a blank address.
    progress: while the page waits for an evaluation, its step and the fraction that is done.
    """

    title: str
    lead: str
    sections: list[Section] = field(default_factory=list)
    view: str = ""
    switch: Mapping[str, str] = field(default_factory=dict)
    has_box: bool = False
    progress: tuple[str, float | None] | None = None
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
