"""Any job's result, together with its seeds and notes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, ParamSpec, TypeVar

import polars as pl

from trustprop.base.notes import Note, SeedsNote, listening

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_SEEDS = pl.Schema({"topic": str, "person": str, "name": str, "weight": float})


@dataclass(frozen=True)
class Result(Generic[Value]):
    """value: what the job returns when it is called alone.
    notes: each once, in the order in which they came up.
    """

    value: Value
    notes: list[Note]

    @property
    def seeds(self) -> pl.DataFrame:
        """The seeds that the job chose: `topic`, `person`, `name` and `weight`."""
        chosen = (note for note in self.notes if isinstance(note, SeedsNote))
        rows = [(note.topic, *seed) for note in chosen for seed in note.seeds]
        return pl.DataFrame(rows, _SEEDS, orient="row")


def run(
    job: Callable[Arguments, Value], /, *arguments: Arguments.args, **options: Arguments.kwargs
) -> Result[Value]:
    """Call `job`, and return its notes as data in place of logging them."""
    return run_telling(lambda note: None, partial(job, *arguments, **options))


def run_telling(listener: Callable[[Note], None], job: Callable[[], Value]) -> Result[Value]:
    """As `run`, and each note also goes to `listener` as soon as it comes up."""
    notes: dict[Note, None] = {}

    def keep(note: Note) -> None:
        if note not in notes:
            notes[note] = None
            listener(note)

    with listening(keep):
        value = job()
    return Result(value, list(notes))
