"""The rows of a ranking, with the evidence beside each score."""

import polars as pl

from trustprop.base.arrays import Floats
from trustprop.jobs.ratings._words import level_names
from trustprop.jobs.request import Request
from trustprop.ranking.ordering import best_first
from trustprop.ranking.subject import Subject
from trustprop.trust.quality import quality_of


def best_rows(request: Request, scores: Floats, top: int, subject: Subject) -> pl.DataFrame:
    people = best_first(scores, top)
    rows, community = request.listed(people, scores[people], subject), request.community
    if community.settings.levels and community.scale:
        named = level_names(community, rows["mean_rating"]).alias("mean_rating_name")
        rows.insert_column(rows.get_column_index("mean_rating") + 1, named)
    return rows


def with_quality(request: Request, rows: pl.DataFrame) -> pl.DataFrame:
    if request.network.dataset.posts.is_empty():
        return rows
    return rows.hstack(quality_of(request.network).rows[request.people.numbers(rows["person"])])


def with_topic(rows: pl.DataFrame, subject: Subject) -> pl.DataFrame:
    return rows.with_columns(topic=pl.lit(subject.name or None, pl.String)).select(
        "topic", *rows.columns
    )
