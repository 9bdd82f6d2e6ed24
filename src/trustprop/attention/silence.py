"""Who has stopped posting, judged by their own earlier pace."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from trustprop.attention.scene import Alert, Scene
from trustprop.base.arrays import NOBODY, Flags, sums
from trustprop.base.notes import spelt_date
from trustprop.ranking.ordering import best_first
from trustprop.ranking.pace import YEAR, paces

_DAYS = 730  # how far back to look; someone who left earlier is old news
_LEAST_POSTS = 10  # in their last year; with fewer, they had all but left already
_LEADERS = 20
_TOPIC_ANSWERS = 10  # with this many, a topic's leader counts as a leading expert


def still_around(scene: Scene) -> Flags:
    """For each person: whether they still post in the scene's venue, or in any if it has none.

    Without dates, everyone who has posted there counts.
    """
    is_around = np.zeros(scene.network.size, bool)
    for own in scene.by_venue() if scene.venue is None else [scene]:
        if own.end:
            is_around[_present(own)["author"].to_numpy()] = True
        else:
            is_around[np.setdiff1d(own.own(own.dataset.posts)["author"], NOBODY)] = True
    return is_around | scene.dataset.posts.is_empty()


def _present(scene: Scene) -> pl.DataFrame:
    return paces(scene.network, scene.venue or 0).filter("are_around")


def _moved_on(scene: Scene) -> pl.DataFrame:
    """Each `author` who is around in some venue, with the time of their `latest` post in one."""

    def work_out() -> pl.DataFrame:
        present = pl.concat(_present(own) for own in scene.by_venue() if own.end)
        return present.group_by("author").agg(latest=pl.max("last"))

    return scene.network.remembered("moved on", work_out)


def gone_quiet(scene: Scene) -> Iterator[Alert]:
    """Leading experts who have stopped, ordered by what their last year's answers earned.

    Someone who went on to another venue, and is still around there, is not lost.
    """
    answers = scene.answers
    scores = sums(answers["author"], answers["earned"], scene.network.size)
    stopped = paces(scene.network, scene.venue or 0).filter(
        "have_stopped",
        pl.col("posts") >= _LEAST_POSTS,
        pl.col("last") > scene.start(_DAYS),
        pl.col("author").is_in([*best_first(scores, _LEADERS).tolist(), *_topic_leaders(scene)]),
    )
    stopped = stopped.join(_moved_on(scene), "author", "left", maintain_order="left")
    stopped = stopped.filter((pl.col("last") > pl.col("latest")).fill_null(True))
    lost = answers.join(stopped, "author", maintain_order="left").filter(
        pl.col("created") > pl.col("last") - YEAR
    )
    loss = sums(lost["author"], lost["earned"], scene.network.size)
    stopped = stopped.with_columns(loss=loss[stopped["author"]]).filter(pl.col("loss") > 0)
    topics = scene.main_topics(stopped["author"])
    for row in stopped.sort("loss", "author", descending=[True, False]).rows(named=True):
        person, last = row["author"], row["last"]
        detail = (
            f"No post{scene.where} for {(scene.end - last).days:,} days, since {spelt_date(last)}."
            f" In the year before, they wrote {row['posts']:,} posts and never paused for over"
            f" {row['pause'].days + 1:,} days. They are number"
            f" {np.sum(scores > scores[person]) + 1:,}{scene.where or ' overall'}."
        )
        yield Alert(person, detail, last.date(), topics.get(person), weight=row["loss"])


def _topic_leaders(scene: Scene) -> pl.Series:
    earned = pl.sum("earned").round(9)
    totals = scene.answers_by_topic.group_by("topic", "author").agg(pl.len(), earned)
    best = totals.sort("earned", "author", descending=[True, False]).unique("topic", keep="first")
    return best.filter(pl.col("len") >= _TOPIC_ANSWERS)["author"]
