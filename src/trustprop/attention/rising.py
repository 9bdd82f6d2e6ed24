"""Newcomers whose answers established members value."""

from collections.abc import Iterator

import polars as pl

from trustprop.attention.scene import ONCE_PER_THREAD, Alert, Scene
from trustprop.base.arrays import sums
from trustprop.base.notes import spelt_date
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.ordering import best_first

_DAYS = 180
_HALF_LIFE = 30  # days, since most newcomers soon leave again


def rising(scene: Scene) -> Iterator[Alert]:
    """Alerts for newcomers, ordered by the trust their answers earned; recent ones count most.

    If the data has votes or recognition, one of their answers must have some. Someone known from
    another venue is no newcomer.
    """
    is_liked = (pl.col("score") > 0) | (pl.col("recognition") > 0)
    arrivals = scene.network.remembered("arrivals", lambda: _arrivals(Scene(scene.network)))
    answers = scene.answers.with_columns(fresh=fade(ages(scene.answers["created"]), _HALF_LIFE))
    answers = answers.filter(is_liked.any().over("author") | ~is_liked.any()).join(
        arrivals.filter(pl.col("first") > scene.start(_DAYS)), "author", maintain_order="left"
    )
    promise = sums(answers["author"], answers["earned"] * answers["fresh"], scene.network.size)
    people = best_first(promise, len(promise)).tolist()
    facts = answers.group_by("author").agg(
        pl.first("first"), pl.len(), is_liked.sum(), pl.max("created"), pl.any("has_repeats")
    )
    by_person, topics = facts.rows_by_key("author", unique=True), scene.main_topics(people)
    for person in people:
        first, count, liked, last, has_repeats = by_person[person]
        if count == 1:
            record = f"one answer{scene.where}" + (", which was well received" if liked else "")
        else:
            received = f", {liked:,} of them well received" if liked else ""
            record = f"{count:,} answers{scene.where}{received}, the latest on {spelt_date(last)}"
        detail = f"Arrived on {spelt_date(first)}, and gave {record}."
        detail += ONCE_PER_THREAD if has_repeats else ""
        yield Alert(person, detail, first.date(), topics.get(person), weight=promise[person])


def _arrivals(whole: Scene) -> pl.DataFrame:
    return whole.posts.group_by("author").agg(first=pl.min("created"))
