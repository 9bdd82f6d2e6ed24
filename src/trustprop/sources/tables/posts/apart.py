"""Posts that an export spreads over tables: questions, answers, tags and topics."""

from dataclasses import replace

import polars as pl

from trustprop.base.notes import note
from trustprop.sources.tables.posts.rows import whole_ids
from trustprop.sources.tables.table import LINE, TOGETHER, Hints, Table

_ANSWER = "answer "  # a prefix for answers' ids, which may repeat the questions'
_WITH_PARENTS = ("posts", "only answers")
# For each kind of supplementary table: the kinds that it is joined to, and the join column.
_COMPLETES = {"tags": (("only questions", "posts"), "id"), "topics": (("threads",), "thread")}


def joined(tables: list[Table], hints: Hints) -> list[Table]:
    """One folder's tables, with those of tags and topics joined to their posts."""
    if any(table.kind in (*_COMPLETES, "only answers") for table in tables):
        hints.anywhere(TOGETHER, True)
    for kind in _COMPLETES:
        if extras := [table for table in tables if table.kind == kind]:
            tables = _completed([table for table in tables if table.kind != kind], extras)
    if asked := [t for t in tables if t.kind == "only questions" and "site" in t.headings]:
        hints.anywhere(TOGETHER, True)
        tables = [_with_sites(t, asked) if t.kind in _WITH_PARENTS else t for t in tables]
    if any(table.kind == "only answers" for table in tables):
        tables = [_with_answers_apart(table) for table in tables]
    return tables


def _completed(tables: list[Table], extras: list[Table]) -> list[Table]:
    kind, headings = extras[0].kind, {k: v for extra in extras for k, v in extra.headings.items()}
    kinds, key = _COMPLETES[kind]
    if headings["id"] == "id":  # beside a table of all posts, this is likely the tag's own id
        kinds = kinds[:1]
    if not any(table.kind in kinds for table in tables):
        for extra in extras:
            note(f"Skipped {extra.name}, since no table beside it has the posts for its {kind}.")
        return tables
    rows = pl.concat(
        (extra.with_column(whole_ids(extra.required("id"))).rows for extra in extras),
        how="diagonal",
    ).drop(LINE)
    found = [whole_ids(table[key]) for table in tables if table.kind in kinds]
    dropped = next(table for table in tables if table.kind in kinds).dropped
    for extra in extras:
        dropped.update(extra.dropped)
    is_found = pl.col("id").is_in(pl.concat(found).implode())
    rows = dropped.keep(rows, is_found, f"row of {kind} whose post is missing")
    if kind == "tags":
        rows = rows.group_by("id").agg(pl.col("tags").unique().sort().str.join("|"))
    else:
        rows = dropped.keep(rows, pl.col("id").is_last_distinct(), "repeated topic")
    return [_with(table, key, rows, headings) if table.kind in kinds else table for table in tables]


def _with(table: Table, key: str, extra: pl.DataFrame, headings: dict[str, str]) -> Table:
    """The table, with its empty cells filled from the row of `extra` whose `id` is its `key`."""
    found = whole_ids(table[key]).to_frame("id").join(extra, "id", "left", maintain_order="left")
    filled = (table[cells.name].fill_null(cells) for cells in found.drop("id"))
    return replace(
        table, rows=table.rows.with_columns(filled), headings=headings | dict(table.headings)
    )


def _with_sites(answers: Table, asked: list[Table]) -> Table:
    """Give answers with no site their question's site, as happens within a single table."""
    homes = pl.concat(pl.DataFrame([whole_ids(table["id"]), table["site"]]) for table in asked)
    return _with(answers, "parent", homes.unique().unique("id", keep="none"), {"site": "site"})


def _with_answers_apart(table: Table) -> Table:
    column = {"only answers": "id", "only questions": "accepted_answer"}.get(table.kind, "")
    if column not in table.headings:
        return table
    return table.with_column((_ANSWER + whole_ids(table[column])).alias(column))
