"""A table of posts by thread and number, as Discourse's Data Explorer gives them."""

from dataclasses import replace

import polars as pl

from trustprop.model.records import ANSWER, QUESTION
from trustprop.sources.collector import Collector
from trustprop.sources.tables import values
from trustprop.sources.tables.posts.rows import add_posts, removals, whole_ids
from trustprop.sources.tables.table import Table

# An origin of its own, because Spark divides other tables' posts by id and would split threads.
_ORIGIN = "threads"
_OF_THREAD = ("title", "tags", "closed")


def read_threads(table: Table, into: Collector) -> None:
    """Add posts by thread. Post 1 is the question, and may be in another file or a later update."""
    threads = whole_ids(table.required("thread"))
    table.required("post_number")
    numbers = values.numbers(table, "post_number", whole=True).cast(pl.Int64, strict=False)
    table.refuse(
        numbers.fill_null(0) < 1, "post_number", "posts are numbered from 1, but this is {value}."
    )
    if "id" in table.headings:
        ids = whole_ids(table.required("id"))
    else:
        ids = threads + "/" + numbers.cast(pl.String)
    users = table["author"]
    if table.headings["author"] == "userid":  # ids below 1 are the forum's own bots
        users = whole_ids(values.present(users)).str.replace(r"^(-\d+|0)$", "").replace("", None)
    if "likes" in table.headings:
        table = table.with_column(table["likes"].alias("score"))
    # A query repeats the thread's title and tags in every row.
    is_first = pl.lit(numbers == 1)
    own = (pl.when(is_first).then(table[name]).alias(name) for name in _OF_THREAD)
    table = replace(table, rows=table.rows.with_columns(own))
    places = pl.DataFrame({"id": ids, "thread": threads, "account": users}).with_columns(
        origin=pl.concat_str(
            pl.lit(_ORIGIN), table["site"].str.to_lowercase(), separator=" of ", ignore_nulls=True
        ),
        kind=pl.when(is_first).then(pl.lit(QUESTION)).otherwise(pl.lit(ANSWER)),
        site=pl.coalesce(whole_ids(table["category_id"]), table["category"], table["site"]),
    )
    add_posts(table, places, into)
    if {"category", "category_id"} <= set(table.headings):
        names = places.select("origin", "site", name=table["category"])
        into.add("categories", names.filter(removals(table).is_null()).drop_nulls().unique())


def read_categories(table: Table, into: Collector) -> None:
    categories = pl.DataFrame(
        {
            "site": whole_ids(table.required("id")),
            "name": table["name"],
            "parent": whole_ids(values.present(table["parent"])),
            "is_restricted": values.flags(table, "read_restricted"),
        }
    )
    into.add("categories", categories.with_columns(origin=pl.lit(_ORIGIN)))
