"""Newcomers whose answers established members value."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from trustprop.attention.scene import ONCE_PER_THREAD, Alert, Scene
from trustprop.attention.silence import still_around
from trustprop.base.arrays import sums
from trustprop.base.notes import counted, joined, spelt_date
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.ordering import best_first
from trustprop.trust.code.people import team

_DAYS = 180
_HALF_LIFE = 30  # days, since most newcomers soon leave again
_LEAST_LIKED = 2  # threads, on different days
_LEADERS = 25  # a newcomer is rising once they are among this many of everyone, lately


def rising(scene: Scene) -> Iterator[Alert]:
    """Alerts for newcomers, ordered by the trust their answers earned; recent ones count most.

    Someone known from another venue is no newcomer. Nor is a member of the team, or someone who
    came in the first half of a young community's life.
    """
    network, created = scene.network, pl.col("created")
    is_liked = (pl.col("score") > 0) | (pl.col("recognition") > 0) | pl.col("is_contribution")
    answers = scene.answers.with_columns(is_liked=is_liked)
    fresh = answers["earned"] * fade(ages(answers["created"]), _HALF_LIFE)
    promise = sums(answers["author"], fresh, network.size)
    insiders = team(network, scene.venue or 0)
    leaders = np.setdiff1d(best_first(promise, _LEADERS), [] if insiders is None else insiders)
    arrivals = network.remembered("arrivals", lambda: _arrivals(Scene(network)))
    first = pl.col("first")
    is_founder = first - first.min() < (scene.end - first.min()) / 2
    arrivals = arrivals.filter(
        first > scene.start(_DAYS), ~is_founder, pl.col("author").is_in(leaders)
    )
    is_valued = (pl.col("is_liked") | ~pl.lit(answers["is_liked"].any())) & (pl.col("earned") > 0)
    records = answers.join(arrivals, "author").group_by("author")
    found = records.agg(
        pl.first("first"),
        pl.any("has_repeats"),
        merged=pl.sum("is_contribution"),
        replies=(~pl.col("is_contribution")).sum(),
        liked=(pl.col("is_liked") & ~pl.col("is_contribution")).sum(),
        days=created.filter(is_valued).dt.date().n_unique(),
        last=pl.max("latest"),
    ).filter(pl.col("days") >= _LEAST_LIKED)
    found = found.filter(still_around(scene)[found["author"]])
    topics = scene.main_topics(found["author"])
    for row in sorted(
        found.rows(named=True), key=lambda row: (-promise[row["author"]], row["author"])
    ):
        person, arrival = row["author"], row["first"]
        detail = (
            f"Arrived on {spelt_date(arrival)}, and has {_record(row)}{scene.where}, the latest on"
            f" {spelt_date(row['last'])}. Thank them, and ask what they would like to take on."
        )
        detail += ONCE_PER_THREAD if row["has_repeats"] and row["replies"] else ""
        yield Alert(person, detail, arrival.date(), topics.get(person), weight=promise[person])


def _record(row: dict[str, Any]) -> str:
    parts = [counted(row["merged"], "merged change")] if row["merged"] else []
    if row["replies"]:
        received = f" ({row['liked']:,} well received)" if row["liked"] else ""
        parts.append(counted(row["replies"], "answer") + received)
    return joined(parts)


def _arrivals(whole: Scene) -> pl.DataFrame:
    return whole.posts.group_by("author").agg(first=pl.min("created"))
