"""The options that jobs share, as keyword arguments."""

import math
import os
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Any, TypedDict

from trustprop.base.errors import InputError, check_choice, not_found, quoted
from trustprop.base.threads import limit_threads
from trustprop.intake.merging.containers import KEEP, REMOVE
from trustprop.jobs.job import Option
from trustprop.sources.tables.layouts import LAYOUTS
from trustprop.sources.tables.table import Hints

Location = str | os.PathLike[str]
Person = str | int
People = Person | Sequence[Person] | None
Texts = str | Sequence[str] | None

TableSource = Location | Any
"""A path, or a Polars or pandas frame."""

Sources = TableSource | Sequence[TableSource]
"""One or more table sources. A graph, a store's path or a `Community` is also accepted."""

Source = Annotated[
    Sources, Option("SOURCE...", "Files, folders or archives, or one store.", is_positional=True)
]
Topic = Annotated[str | None, Option("TOPIC", "A tag or site.")]
Topics = Annotated[Texts, Option("TOPIC", "A tag or site. Repeatable.")]
Someone = Annotated[Person, Option("PERSON", "An id or a name.")]

TOP = Option("N", "Rows in each ranking. 0 lists everyone, even with a score of 0.", least=0)
DAYS = Option("N", "How many days to look back.", least=1, most=100_000)
PATH = Option(
    "PATH",
    "A file, folder or glob, from the repository's top. Repeatable; - reads a list.",
    is_remote=True,
    takes_input=True,
)
METHOD = Option(
    "NAME",
    "vouched (the default), trustrank or appleseed; on a topic also ts-trustrank, ts-appleseed or"
    " topic-trustrank.",
)
MODEL = Option("NAME", "learned (the default), mean, global, rater, effects, lin, sp-avg or lmer.")


class DataOptions(TypedDict, total=False):
    """What to read and how to fit it. None is the same as leaving an option out."""

    as_of: Annotated[
        str | date | None,
        Option("DATE", "Use only what came before this date, such as 2021-03-04.", is_remote=True),
    ]
    config: Annotated[
        Location | None,
        Option("FILE", "The team, holidays, caps and more. Default trustprop.toml, if it exists."),
    ]
    topic_by: Annotated[str | None, Option("tag|site", "What labels a post. Guessed by default.")]
    documents: Annotated[str | None, Option("post|person", "Labeled LDA's unit. Default post.")]
    min_posts: Annotated[int | None, Option("N", "Keep only people with N posts in some topic.")]
    exclude: Annotated[People, Option("PERSON", "Erase this person. Repeatable.")]
    exclude_file: Annotated[TableSource, Option("FILE", "People to erase, one to a line.")]
    keep_word: Annotated[Texts, Option("WORD", "An erased name that stays, as it is a subject.")]
    erase_word: Annotated[Texts, Option("WORD", "A name to erase even though it is a subject.")]
    shares: Annotated[TableSource, Option("FILE", "Your own table of person, topic, share.")]
    people: Annotated[TableSource, Option("FILE", "People's attributes, for predictions.")]
    same_person: Annotated[TableSource, Option("FILE", "Accounts to join: person, alias.")]
    topic_names: Annotated[TableSource, Option("FILE", "Names for numbered topics: topic, name.")]
    levels: Annotated[
        str | Mapping[str, float] | None, Option("NAME=X,...", "Numbers for named ratings.")
    ]
    unknown: Annotated[str | float | None, Option("VALUE", "The rating that means don't know.")]
    neutral: Annotated[
        float | None, Option("X", "Lower ratings count against a person. Guessed by default.")
    ]
    seed: Annotated[int | None, Option("N", "The random seed. Default 0.")]
    columns: Annotated[
        Texts | Mapping[str, str],
        Option("OURS=YOURS,...", "What your headings mean; or our names, in your columns' order."),
    ]
    date_order: Annotated[str | None, Option("dmy|mdy", "How to read 03/04/2021.")]
    encoding: Annotated[str | None, Option("NAME", "If not UTF-8, UTF-16 or Windows-1252.")]
    absent: Annotated[
        str | None, Option("keep|remove", "Keep what newer files lack, or remove it even in doubt.")
    ]
    threads: int | None  # the command line adds its own flag, which must act before any import


class TrustOptions(DataOptions, total=False):
    """Where trust starts and how it spreads."""

    from_: Annotated[
        People, Option("PERSON", "Trust starts here: an id or a name. Repeatable.", is_remote=True)
    ]
    active: Annotated[
        bool | None, Option("", "Favour people who were active lately.", is_remote=True)
    ]
    pretrust: Annotated[TableSource, Option("FILE", "Seeds: person, weight, and perhaps topic.")]
    half_life: Annotated[float | None, Option("DAYS", "Evidence fades by half in this time.")]
    damping: Annotated[float | None, Option("X", "The part of their trust that people pass on.")]
    coverage_power: Annotated[
        float | None, Option("Q", "Default 9 for ts-trustrank and 6 for ts-appleseed.")
    ]
    dead_ends: Annotated[
        str | None, Option("seeds|uniform", "Where TrustRank's dead ends lead. Default seeds.")
    ]
    seeds_by: Annotated[
        str | None, Option("pagerank|inverse-pagerank", "Choose seeds as the papers do.")
    ]
    seed_count: Annotated[int | None, Option("N", "How many seeds to choose.")]


class SubjectOptions(TrustOptions, total=False):
    """The subjects that can stand in place of a topic."""

    about: Annotated[
        str | None, Option("TEXT", "A subject in your own words, not a topic.", is_remote=True)
    ]
    path: Annotated[Texts, PATH]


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
    """Refuse trust and subject options not in `but`, for a job that would otherwise ignore them."""
    for name in sorted(
        given(options, SubjectOptions).keys() - DataOptions.__optional_keys__ - {*but}
    ):
        raise InputError(f"`{name}=` has no part in {job}.")


def data_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in DataOptions.__optional_keys__}


def names(people: People) -> list[str]:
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
