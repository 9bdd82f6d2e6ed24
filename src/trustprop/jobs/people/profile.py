"""The topics that someone answers, with their place in each."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.base.notes import quiet
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import Someone, Source, TrustOptions
from trustprop.jobs.request import Request
from trustprop.ranking.ordering import place_of


@job()
def profile(
    source: Source,
    person: Someone,
    *,
    top: Annotated[int, Option("N", "How many topics. 0 lists all. Default 10.", least=0)] = 10,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """The topics that someone answers most: `topic`, `answers`, their `score` and their `place`."""
    request = Request(source, options)
    network, number = request.network, request.community.find(person)
    network.labels.note_guesses()
    theirs = (network.dataset.posts["author"] == number) & network.dataset.posts["is_answer"]
    counts = (
        network.labels.posts.filter(
            pl.col("post").is_in(theirs.arg_true().cast(pl.Int32).implode())
        )
        .group_by("topic")
        .len()
        .collect()
    )
    counts = counts.sort("len", "topic", descending=[True, False]).head(top or counts.height)
    with quiet():
        rankings = request.scores_by_subject(counts["topic"].to_list())
        rows = [
            (request.name(topic), answers, scores[number], place_of(scores, number))
            for (topic, answers), scores in zip(counts.rows(), rankings, strict=True)
        ]
    return pl.DataFrame(
        rows, pl.Schema({"topic": str, "answers": int, "score": float, "place": int}), orient="row"
    )
