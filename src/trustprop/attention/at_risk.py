"""Whole sources, folders and topics that rest on one or two people."""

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
_LEAST_THREADS = 8  # with fewer, one person may have most of them by chance
_LEAST_IF_ALONE = 5
_ONE, _TWO = 0.5, 0.7  # a place rests on one person, or two, who have over this part of its work
_LEAST_TO_STAND_IN = 2  # threads
_STAND_INS = 3
_DEPTH = 2  # of folders


def at_risk(scene: Scene) -> Iterator[Alert]:
    """The source as a whole, then folders, then topics."""
    yield from _thin(scene, _replies(scene), "gave {} replies to others")
    if has_changes(scene.dataset) and scene.venue in venues_with_paths(scene.network):
        yield from _thin(scene, _by_folder(scene), "made {} changes and reviews")
    labels, answers = scene.network.labels, scene.answers_by_topic
    answers = answers.with_columns(topic=labels.topics["topic"].gather(answers["topic"]))
    answers = answers.filter(~pl.col("topic").str.ends_with("/"))  # a clone's top folders again
    did = "made {} changes and replies" if answers["is_contribution"].any() else "gave {} answers"
    yield from _thin(scene, answers, did, f" {DISCOVERED}" if labels.are_discovered else "")


def _replies(scene: Scene) -> pl.DataFrame:
    """Every reply in someone else's thread, as rows of `Scene.answers` with no topic."""
    replies = scene.own(scene.dataset.answers).filter(
        pl.col("author") != pl.col("asker"), ~pl.col("is_contribution"), ~pl.col("is_sign_off")
    )
    earned = scene.answers.select("thread", "author", "earned")
    replies = replies.join(earned, ["thread", "author"], "left", maintain_order="left")
    return replies.with_columns(topic=pl.lit(""), has_repeats=False, latest="created")


def _by_folder(scene: Scene) -> pl.DataFrame:
    """As `Scene.answers_by_topic`, without bulk changes. A folder is left out if one of its
    subfolders has all of its recent changes."""
    folders = in_folders(scene.network, scene.venue or 0, _DEPTH)
    folders = folders.filter(pl.col("folder") != "", pl.col("weight") >= CLOSE)
    answers = scene.answers.join(folders, "thread").with_columns(has_repeats=False)
    counts = answers.filter(pl.col("latest") > scene.start(_DAYS)).group_by("folder").len()
    above = counts.with_columns(folder_of(pl.col("folder")))
    repeated = counts.join(above, counts.columns, "semi")
    return answers.join(repeated, "folder", "anti").rename({"folder": "topic"}).sort("post")


def _thin(scene: Scene, work: pl.DataFrame, did: str, guess: str = "") -> Iterator[Alert]:
    """An alert for each `topic` of this work that rests on few people, the busiest first."""
    work = work.filter(pl.col("latest") > scene.start(_DAYS))
    least = pl.when(pl.n_unique("author") == 1).then(_LEAST_IF_ALONE).otherwise(_LEAST_THREADS)
    work = work.filter((pl.n_unique("thread") >= least).over("topic"))
    counts = work.group_by("topic", "author").agg(
        pl.len(),
        pl.any("has_repeats"),
        last=pl.max("latest"),
        threads=pl.col("thread").filter(pl.col("earned") > 0).n_unique(),
    )
    counts = counts.with_columns(total=pl.sum("len").over("topic")).sort(
        "total", "topic", "len", "last", "author", descending=[True, False, True, True, False]
    )
    is_around, since = still_around(scene), scene.start(_DAYS).date()
    can_step_in = pl.Series(is_around & scene.network.roster.is_available)
    for (topic,), rows in counts.group_by("topic", maintain_order=True):
        total = rows["total"][0]
        few = rows.head(1 if rows["len"][0] > _ONE * total else 2)
        if few.height == 2 and few["len"].sum() <= _TWO * total:
            continue
        others = rows.slice(few.height)
        others = others.filter(
            can_step_in[others["author"]], pl.col("threads") >= _LEAST_TO_STAND_IN
        )
        detail = (
            f"{scene.names(few['author'])} {did.format(part_of(int(few['len'].sum()), total))}"
            f"{scene.where} in the last {scene.days(_DAYS):,} days."
            f"{_have_left(scene, [each for each in few['author'] if not is_around[each]])}"
            f" {_advice(scene, others.head(_STAND_INS))}"
            f"{ONCE_PER_THREAD if rows['has_repeats'].any() else ''}{guess}"
        )
        yield Alert(few["author"][0], detail, since, topic or None, weight=total)


def _have_left(scene: Scene, people: list[int]) -> str:
    verb = "is" if len(people) == 1 else "are"
    return f" {scene.names(people)} {verb} no longer around." if people else ""


def _advice(scene: Scene, others: pl.DataFrame) -> str:
    if others.is_empty():
        return "Nobody else is ready to step in, so look for a helper."
    return f"Pass some to {scene.counted_names(others.select('author', 'len'))}."
