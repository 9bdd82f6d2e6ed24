"""The options that jobs share, as keyword arguments."""

import math
import os
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, TypedDict

from trustprop.base.errors import InputError, check_choice, not_found, quoted
from trustprop.base.threads import limit_threads
from trustprop.intake.merging.containers import KEEP, REMOVE
from trustprop.sources.tables.layouts import LAYOUTS
from trustprop.sources.tables.table import Hints

_MOST_DAYS = 100_000

Location = str | os.PathLike[str]
TableSource = Any
"""A path, or a Polars or pandas frame."""

Person = str | int


class DataOptions(TypedDict, total=False):
    """What to read and how to fit it. None is the same as leaving an option out."""

    topic_by: str | None
    documents: str | None
    min_posts: int | None
    exclude: Person | Sequence[Person] | None
    exclude_file: TableSource
    keep_word: str | Sequence[str] | None
    erase_word: str | Sequence[str] | None
    shares: TableSource
    people: TableSource
    same_person: TableSource
    topic_names: TableSource
    levels: str | Mapping[str, float] | None
    unknown: str | float | None
    neutral: float | None
    seed: int | None
    as_of: str | date | None
    columns: str | Sequence[str] | Mapping[str, str] | None
    date_order: str | None
    encoding: str | None
    absent: str | None
    threads: int | None


class TrustOptions(DataOptions, total=False):
    """Where trust starts and how it spreads."""

    from_: Person | Sequence[Person] | None
    pretrust: TableSource
    active: bool | None
    half_life: float | None
    damping: float | None
    coverage_power: float | None
    dead_ends: str | None
    seeds_by: str | None
    seed_count: int | None


def given(options: Mapping[str, Any], allowed: Any) -> dict[str, Any]:
    """The options that are not None. One that the TypedDict `allowed` lacks is an error.

    Every job passes through here first, so `threads` takes effect here.
    """
    for name in options.keys() - allowed.__optional_keys__:
        raise TypeError(f"Unexpected option {name!r}.")
    if options.get("threads") is not None:
        limit_threads(options["threads"])
    return {name: value for name, value in options.items() if value is not None}


def refuse_trust_options(options: Mapping[str, Any], job: str, but: Sequence[str] = ()) -> None:
    """For a job that would otherwise ignore them."""
    for name in sorted(
        given(options, TrustOptions).keys() - DataOptions.__optional_keys__ - {*but}
    ):
        raise InputError(f"`{name}=` has no part in {job}.")


def data_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in DataOptions.__optional_keys__}


def names(people: Person | Sequence[Person] | None) -> list[str]:
    if people is None:
        return []
    return [str(people)] if isinstance(people, str | int) else [str(person) for person in people]


def hints_from(options: Mapping[str, Any]) -> Hints:
    if order := options.get("date_order"):
        check_choice("date_order", order, ("dmy", "mdy"))
    if absent := options.get("absent"):
        check_choice("absent", absent, (KEEP, REMOVE))
    if encoding := options.get("encoding"):
        try:
            "a".encode(encoding)
        except LookupError:
            raise InputError(f"`encoding=` {quoted(encoding)} is unknown. Try cp1251.") from None
    columns = options.get("columns") or ()
    if isinstance(columns, Mapping):
        columns = [f"{ours}={theirs}" for ours, theirs in columns.items()]
    elif isinstance(columns, str):
        columns = columns.split(",")
    _check_columns(columns)
    unknown = options.get("unknown")
    return Hints(
        columns=tuple(column.strip() for column in columns),
        date_order=order,
        encoding=encoding,
        absent=absent,
        levels=_levels(options.get("levels") or {}),
        unknown=None if unknown is None else str(unknown).strip(),
    )


def _check_columns(columns: Sequence[str]) -> None:
    pairs = [column.partition("=") for column in columns if "=" in column]
    if pairs and (len(pairs) < len(columns) or not all(theirs.strip() for _, _, theirs in pairs)):
        raise InputError(
            "`columns=` takes pairs, as in rater=Who,ratee=Whom; or only our names, in order."
        )
    known = {column for layout in LAYOUTS.values() for column in layout.columns}
    for ours, _, _ in pairs:
        if ours.strip() not in known:
            raise not_found("column of ours named", ours.strip(), known)


def _levels(levels: str | Mapping[str, float]) -> dict[str, float]:
    try:
        pairs: Any = (
            levels.items()
            if isinstance(levels, Mapping)
            else (pair.rsplit("=", 1) for pair in levels.split(","))
        )
        numbers = {str(name).strip(): float(value) for name, value in pairs}
        if all(map(math.isfinite, numbers.values())):
            return numbers
    except ValueError:
        pass
    raise InputError(
        f"`levels=` takes names and numbers, as in Low=1,High=2; not {quoted(levels)}."
    )


def check_top(top: int) -> None:
    if top < 0:
        raise InputError("`top=` must be 0, for everyone, or more.")


def check_days(days: int | None) -> None:
    if days is not None and not 1 <= days <= _MOST_DAYS:
        raise InputError(f"`days=` must be from 1 to {_MOST_DAYS:,}.")
