"""Accounts that may be one person, for you to confirm."""

from typing import Unpack

import polars as pl

from trustprop.base.arrays import NOBODY, sums
from trustprop.base.notes import note
from trustprop.intake.identity.namesakes import EVIDENCE, namesakes
from trustprop.jobs.job import job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source
from trustprop.model.dataset import IS_WRITTEN
from trustprop.model.marks import IN_GIT


@job(is_served=True)
def aliases(source: Source, **options: Unpack[DataOptions]) -> pl.DataFrame:
    """`person`, `alias`, their `name` and `alias_name`, the `posts` of the one who has fewer, and
    the `evidence`. The pairs that matter most come first.

    Nothing is joined. Delete the rows that are wrong, and give the rest as `same_person`.
    """
    community = load(source, **options)
    dataset, people = community.dataset, community.dataset.people
    evidence = pl.col("evidence").cast(pl.Enum(EVIDENCE)).sort().cast(pl.String)
    pairs = namesakes(community.records).group_by("one", "other").agg(evidence.str.join(" "))
    authors = dataset.posts.filter(IS_WRITTEN, pl.col("author") != NOBODY)["author"]
    counts = dataset.persons.with_columns(posts=sums(authors, None, len(people)).astype(int))
    ends = pairs.with_row_index("pair").unpivot(["one", "other"], index=["pair", "evidence"])
    # The one who keeps their id has a platform's own account, or else more posts.
    ends = ends.join(counts, left_on="value", right_on="person").sort(
        pl.col("value").str.starts_with(IN_GIT), -pl.col("posts"), "value"
    )
    found = (
        ends.filter(pl.len().over("pair") == 2)
        .group_by("pair")
        .agg(
            person=pl.first("value"),
            alias=pl.last("value"),
            name=pl.first("name"),
            alias_name=pl.last("name"),
            posts=pl.min("posts"),
            evidence=pl.first("evidence"),
        )
    )
    if found.height:
        note("These are guesses. Keep the right rows of the CSV, and give it as `same_person=`.")
    return found.drop("pair").sort(-pl.col("posts"), "person", "alias")
