"""What a page is made of. The templates draw these, and escape all text."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import polars as pl

import trustprop


@dataclass(frozen=True)
class Field:
    """With `choices` it is a menu. `kind` is otherwise text, date, person or area."""

    name: str
    label: str
    value: str = ""
    kind: str = "text"
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Form:
    action: str
    button: str
    fields: list[Field]


@dataclass(frozen=True)
class Section:
    """`figure` is one of the drawings in `figures`. Every table can be downloaded."""

    title: str
    note: str = ""
    table: pl.DataFrame | None = None
    figure: Any = None
    form: Form | None = None
    topic: str | None = None  # carried along by links to people


@dataclass(frozen=True)
class Page:
    title: str
    lead: str
    sections: list[Section] = field(default_factory=list)
    is_waiting: bool = False
    notes: list[str] = field(default_factory=list)


@contextmanager
def keeping(form: Form) -> Iterator[None]:
    """If the request was mistyped, the error page shows the form again."""
    try:
        yield
    except trustprop.InputError as error:
        vars(error)["form"] = form
        raise
