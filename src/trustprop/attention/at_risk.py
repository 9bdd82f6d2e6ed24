"""Folders and topics that rest on one or two people, by the bus factor, as CHAOSS defines it."""

from collections.abc import Iterator

import polars as pl

from trustprop.attention.scene import ONCE_PER_THREAD, Alert, Scene, part_of
from trustprop.attention.silence import still_around
from trustprop.index.labels import DISCOVERED
from trustprop.model.paths import folder_of
from trustprop.ranking.subject import CLOSE
from trustprop.trust.code.owners.folders import in_folders, venues_with_paths
from trustprop.trust.code.router import has_changes

_DAYS = 365
_MOST_PEOPLE = 2
_LEAST_ANSWERS = 5  # with fewer, any two people can account for half
_STAND_INS = 3
_DEPTH = 2  # of folders


def at_risk(scene: Scene) -> Iterator[Alert]:
    """Folders first. A clone's topics are only its top folders again, so they are left out."""
    if has_changes(scene.dataset) and scene.venue in venues_with_paths(scene.network):
        yield from _thin(scene, _by_folder(scene), "changes and reviews", "worked there", "")
    labels, answers = scene.network.labels, scene.answers_by_topic
    answers = answers.with_columns(topic=labels.topics["topic"].gather(answers["topic"]))
    answers = answers.filter(~pl.col("topic").str.ends_with("/"))
    guess = f" {DISCOVERED}" if labels.are_discovered else ""
    yield from _thin(scene, answers, "answers", "answered on it", guess)


def _by_folder(scene: Scene) -> pl.DataFrame:
    """As `Scene.answers_by_topic`, without bulk changes. A folder is left out if one of its
    subfolders has all of its recent changes."""
    folders = in_folders(scene.network, scene.venue or 0, _DEPTH)
    folders = folders.filter(pl.col("folder") != "", pl.col("weight") >= CLOSE)
    answers = scene.answers.join(folders, "thread").with_columns(has_repeats=False)
    counts = answers.filter(pl.col("created") > scene.start(_DAYS)).group_by("folder").len()
    above = counts.with_columns(folder_of(pl.col("folder")))
    repeated = counts.join(above, counts.columns, "semi")
    return answers.join(repeated, "folder", "anti").rename({"folder": "topic"}).sort("post")


def _bus_factors(scene: Scene, answers: pl.DataFrame) -> pl.DataFrame:
    """For each `topic` with recent `answers`: the fewest `people` who gave half of them, and how
    many they `gave`. The topic with the most answers comes first."""
    recent = answers.filter(pl.col("created") > scene.start(_DAYS))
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


def _thin(scene: Scene, rows: pl.DataFrame, noun: str, done: str, guess: str) -> Iterator[Alert]:
    thin = _bus_factors(scene, rows).filter(
        pl.col("answers") >= _LEAST_ANSWERS, pl.col("people").list.len() <= _MOST_PEOPLE
    )
    thin = thin.join(_stand_ins(scene, rows, thin), "topic", "left", maintain_order="left")
    since = scene.start(_DAYS).date()
    for topic, answers, people, gave, has_repeats, others in thin.rows():
        detail = (
            f"{scene.names(people)} {'gave' if noun == 'answers' else 'made'}"
            f" {part_of(gave, answers)} {noun}{scene.where} in the last"
            f" {scene.days(_DAYS):,} days. "
        )
        if others:
            detail += f"{scene.names(others)} could step in."
        else:
            detail += f"Nobody else who is still around has {done}."
        detail += (ONCE_PER_THREAD if has_repeats else "") + guess
        yield Alert(people[0], detail, since, topic, weight=answers)


def _stand_ins(scene: Scene, answers: pl.DataFrame, thin: pl.DataFrame) -> pl.DataFrame:
    """For each topic, the others with the best record on it who are still around."""
    answers = answers.join(thin, "topic", maintain_order="left")
    is_other = ~pl.col("people").list.contains(pl.col("author"))
    answers = answers.filter(pl.col("earned") > 0, is_other, still_around(scene)[answers["author"]])
    return (
        answers.group_by("topic", "author")
        .agg(pl.sum("earned").round(9))
        .sort("earned", "author", descending=[True, False])
        .group_by("topic")
        .agg(others=pl.col("author").head(_STAND_INS))
    )
