"""`overview`, `profile` and `connections`: the community and its people at a glance."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Unpack

import numpy as np
import polars as pl

from trustprop.api.common.options import DataOptions, Person, TrustOptions, check_top
from trustprop.api.common.request import Request
from trustprop.api.load import Source, load
from trustprop.base.notes import quiet
from trustprop.ranking.evidence import evidence
from trustprop.ranking.ordering import best_first, place_of

_THIN = 0.6


_QUIET = timedelta(days=180)


def overview(source: Source, *, top: int = 30, **options: Unpack[TrustOptions]) -> pl.DataFrame:
    """The busiest topics: `topic`, `posts`, the leader's `person` and `name`, and any `warning`.

    `top_two` is the two leaders' part of the topic's score. Over 0.6, the topic rests on them.
    Its experts have gone quiet if none of the three best has posted in the data's last 180 days.
    """
    check_top(top)
    request = Request(source, options)
    network = request.network
    topics = request.topics([], top or network.labels.topics.height)
    last = network.dataset.posts["created"].sort()[-1:]
    rows = []
    with quiet():
        for topic, scores in zip(topics, request.scores_by_subject(topics), strict=True):
            earned = np.maximum(scores, 0)
            best = best_first(earned, 3)
            part = scores[best[:2]].sum() / earned.sum() if len(best) else None
            warnings = (
                ["nobody answers"]
                if part is None
                else ["rests on one or two people"] * bool(part > _THIN)
            )
            if len(best) and last.count():
                active = evidence(network, best, network.dataset.answers.clear())["last_active"]
                warnings += ["its experts have gone quiet"] * bool(
                    (active < last.dt.date() - _QUIET).all()
                )
            leader = request.people.table.row(int(best[0])) if len(best) else (None, None)
            rows.append((*network.labels.topics.row(topic), *leader, part, "; ".join(warnings)))
    schema = pl.Schema(
        {"topic": str, "posts": int, "person": str, "name": str, "top_two": float, "warning": str}
    )
    return network.with_hints(pl.DataFrame(rows, schema, orient="row"))


def profile(
    source: Source, person: Person, *, top: int = 10, **options: Unpack[TrustOptions]
) -> pl.DataFrame:
    """The topics that someone answers most: `topic`, `answers`, their `score` and their `place`."""
    check_top(top)
    request = Request(source, options)
    network, number = request.network, request.community.find(person)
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


def connections(
    source: Source, persons: Sequence[Person], **options: Unpack[DataOptions]
) -> pl.DataFrame:
    """What passed among these people: `giver`, `taker`, and a `weight`.

    That is the rating given, or the number of the giver's questions that the taker answered.
    """
    community = load(source, **options)
    dataset, numbers = community.dataset, [community.find(person) for person in persons]
    among = (
        pl.col("giver").is_in(numbers),
        pl.col("taker").is_in(numbers),
        pl.col("giver") != pl.col("taker"),
    )
    answers = (
        dataset.answers.select(giver="asker", taker="author")
        .filter(*among)
        .group_by("giver", "taker")
        .len("weight")
    )
    ratings = (
        dataset.ratings.select(giver="rater", taker="ratee", weight="rating")
        .filter(*among)
        .drop_nulls()
    )
    edges = pl.concat([answers, ratings], how="vertical_relaxed").sort("giver", "taker", "weight")
    return edges.with_columns(
        dataset.persons["person"].gather(edges[end]).alias(end) for end in ("giver", "taker")
    )
