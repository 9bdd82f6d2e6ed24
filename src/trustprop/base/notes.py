"""What a job has to say beside its result: dropped rows, warnings, and the seeds that it chose."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date

_NAMES_SHOWN = 10


@dataclass(frozen=True)
class Note:
    """`advice` is the end of the text, if only the user of a command or a function can take it."""

    text: str
    is_warning: bool = False
    advice: str = field(default="", kw_only=True)

    @property
    def fact(self) -> str:
        return self.text.removesuffix(self.advice).rstrip()


@dataclass(frozen=True)
class SeedsNote(Note):
    """`seeds` are (person, name, weight), heaviest first. `topic` is None for all topics."""

    topic: str | None = None
    seeds: tuple[tuple[str, str, float], ...] = ()


@dataclass(frozen=True)
class Caveat(Note):
    """That a list rests on too little evidence. It belongs in front of the list."""

    is_warning: bool = True


@dataclass(frozen=True)
class LeftOutNote(Note):
    """How many rows a list leaves out, and why."""


@dataclass(frozen=True)
class NamelessNote(Note):
    """It names no person and quotes no post, so a public log may have it."""


def _log(note: Note) -> None:
    level = logging.WARNING if note.is_warning else logging.INFO
    logging.getLogger("trustprop").log(level, "%s", note.text)


_listener: ContextVar[Callable[[Note], None]] = ContextVar("listener", default=_log)


def tell(note: Note) -> None:
    """Send a note to the listener set by `listening`, or else to the `trustprop` logger."""
    _listener.get()(note)


def note(fact: str, advice: str = "") -> None:
    tell(Note(f"{fact} {advice}".strip(), advice=advice))


def warn(fact: str, advice: str = "") -> None:
    tell(Note(f"{fact} {advice}".strip(), is_warning=True, advice=advice))


def counted(count: int, noun: str) -> str:
    """As in "1 pair" and "1,200 pairs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(names: Sequence[str]) -> str:
    """As in "Ada, Bo and Cy"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def listed(names: list[str]) -> str:
    """The first few of a list that may be long."""
    shown, others = ", ".join(names[:_NAMES_SHOWN]), len(names) - _NAMES_SHOWN
    return f"{shown} and {others:,} more" if others > 0 else shown


@contextmanager
def listening(listener: Callable[[Note], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def quiet() -> Iterator[None]:
    """Suppress notes, as for work that would repeat what the user has already been told."""
    with listening(lambda note: None):
        yield


def spelt_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
