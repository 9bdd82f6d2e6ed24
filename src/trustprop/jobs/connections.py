"""`connections`: the ratings and answers among some people."""

from collections.abc import Sequence
from typing import Unpack

import polars as pl

from trustprop.jobs.job import job
from trustprop.jobs.options import Person, Source, SubjectOptions
from trustprop.jobs.request import Request
from trustprop.model.acts import RATING, REPLY

ANSWERS = "answers"


@job()
def connections(
    source: Source,
    persons: Sequence[Person],
    topic: str | None = None,
    **options: Unpack[SubjectOptions],
) -> pl.DataFrame:
    """Ratings and answers among these people, on a subject if given: `giver`, `taker`, `weight`.

    The weight is the rating given, or the number of the giver's questions that the taker answered.
    """
    request = Request(source, options, topic=topic)
    numbers = [request.community.find(person) for person in persons]
    edges = acts_among(request, numbers).filter(pl.col("kind").is_in([ANSWERS, RATING]))
    return edges.select("giver", "taker", weight="amount")


def acts_among(request: Request, people: Sequence[int]) -> pl.DataFrame:
    """`giver`, `taker` (ids), `kind`, and the `amount`: a rating, or else a count.

    Replies become the kind `answers`, from asker to answerer, which is how trust runs.
    """
    dataset = request.network.dataset
    is_reply, is_rating = pl.col("kind") == REPLY, pl.col("kind") == RATING
    acts = dataset.acts.filter(pl.col("giver").is_in(people), pl.col("taker").is_in(people))
    if request.subjects:
        threads = request.subject.answers(request.network)["thread"]
        on_subject = dataset.posts.filter(pl.col("thread").is_in(threads.implode()))["record"]
        acts = acts.filter(is_rating | pl.col("record").is_in(on_subject.implode()))
    edges = (
        acts.with_columns(
            giver=pl.when(is_reply).then("taker").otherwise("giver"),
            taker=pl.when(is_reply).then("giver").otherwise("taker"),
            kind=pl.col("kind").replace(REPLY, ANSWERS),
            amount=pl.when(is_rating).then("value").otherwise(1.0),
        )
        .drop_nulls("amount")
        .group_by("giver", "taker", "kind")
        .agg(pl.sum("amount"))
        .sort("giver", "taker", "kind")
    )
    ids = dataset.persons["person"]
    return edges.with_columns(ids.gather(edges[end]).alias(end) for end in ("giver", "taker"))
