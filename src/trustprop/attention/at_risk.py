"""Topics that rest on one or two people, by the bus factor (CHAOSS's absence factor)."""

from collections.abc import Iterator

import polars as pl

from trustprop.attention.scene import ONCE_PER_THREAD, Alert, Scene, part_of
from trustprop.attention.silence import still_around
from trustprop.index.labels import DISCOVERED

_DAYS = 365
_MOST_PEOPLE = 2
_LEAST_ANSWERS = 5  # with fewer, any two people can account for half
_STAND_INS = 3


def _bus_factors(scene: Scene) -> pl.DataFrame:
    """For each `topic` with recent `answers`: the fewest `people` who gave half of them, and how
    many they `gave`. The topic with the most answers comes first."""
    recent = scene.answers_by_topic.filter(pl.col("created") > scene.start(_DAYS))
    counts = recent.group_by("topic", "author").agg(
        pl.len(), pl.any("has_repeats"), last=pl.max("created")
    )
    count = pl.col("len")
    is_needed = 2 * (count.cum_sum() - count) < count.sum()
    return (
        counts.sort("len", "last", "author", descending=[True, True, False])
        .group_by("topic")
        .agg(
            answers=count.sum(),
            people=pl.col("author").filter(is_needed),
            gave=count.filter(is_needed).sum(),
            has_repeats=pl.any("has_repeats"),
        )
        .sort("answers", "topic", descending=[True, False])
    )


def at_risk(scene: Scene) -> Iterator[Alert]:
    thin = _bus_factors(scene).filter(
        pl.col("answers") >= _LEAST_ANSWERS, pl.col("people").list.len() <= _MOST_PEOPLE
    )
    thin = thin.join(_stand_ins(scene, thin), "topic", "left", maintain_order="left")
    guess = f" {DISCOVERED}" if scene.network.labels.are_discovered else ""
    since = scene.start(_DAYS).date()
    for topic, answers, people, gave, has_repeats, others in thin.rows():
        detail = (
            f"{scene.names(people)} gave {part_of(gave, answers)} answers{scene.where} in the last"
            f" {scene.days(_DAYS):,} days. "
        )
        if others:
            detail += f"{scene.names(others)} could step in."
        else:
            detail += "Nobody else who is still around has answered on it."
        detail += (ONCE_PER_THREAD if has_repeats else "") + guess
        yield Alert(people[0], detail, since, scene.topic(topic), weight=answers)


def _stand_ins(scene: Scene, thin: pl.DataFrame) -> pl.DataFrame:
    """For each topic, the others with the best record on it who are still around."""
    answers = scene.answers_by_topic.join(thin, "topic", maintain_order="left")
    is_other = ~pl.col("people").list.contains(pl.col("author"))
    answers = answers.filter(pl.col("earned") > 0, is_other, still_around(scene)[answers["author"]])
    return (
        answers.group_by("topic", "author")
        .agg(pl.sum("earned").round(9))
        .sort("earned", "author", descending=[True, False])
        .group_by("topic")
        .agg(others=pl.col("author").head(_STAND_INS))
    )
