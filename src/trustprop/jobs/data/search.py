"""Find topics and people by name."""

from typing import Annotated, Any, Unpack

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.base.notes import counted
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source
from trustprop.model.dataset import IS_WRITTEN, Dataset


@job(is_served=True)
def search(
    source: Source,
    text: Annotated[str, Option("TEXT", "Part of a name, or an id.")],
    *,
    top: Annotated[int, Option("N", "How many to list. 0 lists all. Default 8.", least=0)] = 8,
    **options: Unpack[DataOptions],
) -> pl.DataFrame:
    """Topics, and then people, whose name contains `text` or whose id it is: `kind`, `id`, `name`
    and a `detail` that tells namesakes apart. Among equal matches, the busiest come first."""
    community, wanted = load(source, **options), folded(pl.lit(text))
    network = community.network
    name = folded(pl.col("name"))
    is_exact = (pl.col("id") == text.strip()) | (name == wanted)
    names = network.remembered("names", lambda: _names(network.dataset, network.labels.topics))
    found = names.filter(is_exact | name.str.contains(wanted, literal=True)).sort(
        pl.col("kind") != "topic", ~is_exact, ~name.str.starts_with(wanted), maintain_order=True
    )
    if top:  # keep room for exact matches, so that many topics cannot push out a person
        is_sure = is_exact & (is_exact.cum_sum() <= top // 2)
        found = found.filter(is_sure | ((~is_sure).cum_sum() <= top - is_sure.sum()))
    is_guessed = network.labels.are_discovered
    hinted = network.with_hints(found.with_columns(topic=pl.when(kind="topic").then("id")))
    details = [_detail(row, is_guessed) for row in hinted.rows(named=True)]
    return found.select("kind", "id", "name", detail=pl.Series(details, dtype=pl.String))


def folded(text: pl.Expr) -> pl.Expr:
    """Ignore case, accents and separators: "Red Wine" matches red-wine, and "zoe" matches Zoë."""
    plain = text.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f]", "").str.to_lowercase()
    return plain.str.replace_all(r"[\s_-]+", " ").str.strip_chars()


def _names(dataset: Dataset, topics: pl.DataFrame) -> pl.DataFrame:
    size = len(dataset.people)
    written = dataset.posts.select("author", "created", "is_contribution").filter(IS_WRITTEN)
    years = written.group_by("author").agg(year=pl.max("created").dt.year())
    posts = written["author"].filter(written["author"] != NOBODY)
    people = (
        dataset.persons.with_columns(
            kind=pl.lit("person"),
            author=pl.int_range(size, dtype=pl.Int32),
            posts=np.bincount(posts, minlength=size),
            ratings=np.bincount(dataset.ratings["ratee"], minlength=size),
        )
        .join(years, "author", "left")
        .sort(pl.col("posts") + pl.col("ratings"), "author", descending=[True, False])
    )
    topics = topics.select(kind=pl.lit("topic"), id="topic", name="topic", posts="posts")
    return pl.concat([topics, people.rename({"person": "id"})], how="diagonal_relaxed")


def _detail(row: dict[str, Any], is_guessed: bool) -> str:
    if row["kind"] == "topic":
        words = f": {', '.join(row['distinctive'].split())}" if row.get("distinctive") else ""
        guess = ", guessed from their words" if is_guessed else ""
        return counted(row["posts"], "post") + guess + words
    facts = [counted(row[f"{noun}s"], noun) for noun in ("post", "rating") if row[f"{noun}s"]]
    if row["year"]:
        facts.append(f"last seen {row['year']}")
    return ", ".join([*facts, f"id {row['id']}"])
