"""The small tables that options take: shares, seeds, pairs and the like."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import note
from trustprop.base.progress import step
from trustprop.sources.collector import post_text
from trustprop.sources.files import limits
from trustprop.sources.files.opening import open_path
from trustprop.sources.tables import dates, values
from trustprop.sources.tables.parsing import table_from_bytes, table_from_frame
from trustprop.sources.tables.posts.rows import parents_of, paths
from trustprop.sources.tables.table import LINE, Hints, Table


def read_shares(source: Any, hints: Hints) -> pl.DataFrame:
    """`person`, `topic`, `share`."""
    table = _read(source, "shares", hints)
    shares = pl.DataFrame(
        [
            table.required("person"),
            table.required("topic").str.to_lowercase(),
            _amounts(table, "share"),
        ]
    )
    first = shares.select(pl.col("share").first().over("person", "topic")).to_series()
    table.refuse(
        shares["share"] != first, "person", "{value} has another share of this topic above."
    )
    return shares.unique().sort("topic", "person")


def read_seeds(source: Any, hints: Hints) -> pl.DataFrame:
    """`person`, `topic` (null for every topic), `weight`."""
    table = _read(source, "seeds", hints)
    seeds = pl.DataFrame([table.required("person"), table["topic"]])
    return seeds.with_columns(
        weight=_amounts(table, "weight") if "weight" in table.headings else 1.0
    )


def read_attributes(source: Any, hints: Hints) -> pl.DataFrame:
    """`person`, `attribute`, `value`. A column of numbers is written with decimal points."""
    table = _read(source, "people", hints)
    columns = [name for name in table.rows.columns if name not in (LINE, "person")]
    if not 0 < len(columns) <= limits.ATTRIBUTES:
        raise InputError(
            f"{table.name} must have `person` and 1 to {limits.ATTRIBUTES} other columns."
        )
    rows = table.rows.drop(LINE)
    table.refuse(
        ~table.required("person").is_first_distinct()
        & rows.select(pl.struct(pl.all()).is_first_distinct()).to_series(),
        "person",
        "{value} has other attributes above.",
    )
    long = []
    for name in columns:
        cells = values.present(table[name]).str.to_lowercase()
        if cells.str.contains(r"^[+−-]?\d+([.,]\d+)*(e[+-]?\d+)?$").all():
            cells = values.numbers(table.with_column(cells), name).cast(pl.String)
        long.append(pl.DataFrame({"person": table["person"], "attribute": name, "value": cells}))
    return pl.concat(long).drop_nulls().unique().sort("attribute", "person")


def read_pairs(source: Any, hints: Hints) -> pl.DataFrame:
    """`rater`, `ratee` and `time`, which may be null, in the order given."""
    table = _read(source, "pairs", hints)
    return pl.DataFrame(
        [table.required("rater"), table.required("ratee"), dates.times(table, "time")]
    )


def read_opinions(source: Any, hints: Hints) -> pl.DataFrame:
    """`person`, `item`, `value`."""
    table = _read(source, "opinions", hints)
    table.required("value")
    return pl.DataFrame(
        [table.required("person"), table.required("item"), values.numbers(table, "value")]
    )


def read_questions(source: Any, hints: Hints) -> pl.DataFrame:
    """`id`, `text`, `title`, `tags`, `paths`, `author`, `site`, `created`, and `is_local` for a
    dump's user ids."""
    table = _table_in(source, "questions", hints)
    if not {"title", "body", "tags", "paths"} & set(table.headings):
        raise InputError(f"{table.name} has no title, body, tags or paths to go by.")
    table = table.keep(parents_of(table).is_null(), "answer, not a question")
    table = table.keep(
        table.rows.select(pl.struct(pl.exclude(LINE)).is_first_distinct()).to_series(),
        "repeated post",
    )
    _report(table)
    table.refuse(
        ~table.required("id").is_first_distinct(),
        "id",
        "another question above has the id {value}.",
    )
    if table.rows.is_empty():
        raise InputError(f"{table.name} holds no question.")
    rows = pl.DataFrame(
        [
            table["id"],
            table["title"],
            table["body"],
            values.tags(table).fill_null([]).list.unique().list.sort(),
            paths(table),
            table["author"],
            table["site"],
            dates.times(table, "created"),
        ]
    )
    text = pl.concat_str(post_text(), pl.col("tags").list.join(" "), separator=" ")
    return rows.with_columns(text=text, is_local=table.headings.get("author") == "owneruserid")


def read_names(source: Any, hints: Hints) -> list[str]:
    """People's ids or names, one to a row."""
    return _read(source, "names", hints).required("person").to_list()


def read_same_person(source: Any, hints: Hints) -> pl.DataFrame:
    """`person`, `alias`."""
    table = _read(source, "same_person", hints)
    return pl.DataFrame([table.required("person"), table.required("alias")])


def read_topic_names(source: Any, hints: Hints) -> pl.DataFrame:
    """`topic`, `name`; in lower case, as all topics are."""
    table = _read(source, "topic_names", hints)
    rows = pl.DataFrame([table.required(column).str.to_lowercase() for column in ("topic", "name")])
    first = rows.select(pl.col("name").first().over("topic")).to_series()
    table.refuse(rows["name"] != first, "topic", "the topic {value} has another name above.")
    return rows.unique()


def _read(source: Any, kind: str, hints: Hints) -> Table:
    return _report(_table_in(source, kind, hints))


def _table_in(source: Any, kind: str, hints: Hints) -> Table:
    """The one table of this kind in a file or frame."""
    hints = replace(hints, columns=tuple(column for column in hints.columns if "=" in column))
    with step(f"Reading the {kind}"):
        if not isinstance(source, str | os.PathLike):
            return table_from_frame(f"the {kind} frame", source, [kind], hints)
        tables = [
            table_from_bytes(file.name, file.read(), [kind], hints)
            for file in open_path(Path(source).expanduser())
        ]
    if len(tables) != 1:
        raise InputError(f"{source} holds {len(tables)} files, where one table is expected.")
    return tables[0]


def _report(table: Table) -> Table:
    for reason, count in table.dropped.items():
        note(f"Dropped from {table.name}: {reason} ({count:,}).")
    return table


def _amounts(table: Table, column: str) -> pl.Series:
    table.required(column)
    amounts = values.numbers(table, column)
    table.refuse(amounts < 0, column, f"the {column} {{value}} is below 0.")
    return amounts
