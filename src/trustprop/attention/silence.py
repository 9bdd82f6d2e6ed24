"""Who has stopped posting, judged by their own earlier pace."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import polars as pl

from trustprop.attention.scene import Alert, Scene
from trustprop.base.arrays import NOBODY, Flags, sums
from trustprop.base.notes import spelt_date
from trustprop.ranking.ordering import best_first

_YEAR = timedelta(days=365)
_LEAST_SILENCE = timedelta(days=30)  # anyone may take a holiday
_MISSED_DAYS = 5  # expected posting days that were missed; by chance, under 1 time in 100
_LONGEST_SILENCE = timedelta(days=180)  # after which even an occasional visitor is not around

_DAYS = 730  # how far back to look; someone who left earlier is old news
_LEAST_POSTS = 10  # in their last year; with fewer, they had all but left already
_LEADERS = 20
_TOPIC_ANSWERS = 10  # with this many, a topic's leader counts as a leading expert


def _paces(scene: Scene) -> pl.DataFrame:
    """For each `author`: their `last` post, their `posts` and the longest `pause` in the year
    before it, and whether they `have_stopped`."""

    def work_out() -> pl.DataFrame:
        created = pl.col("created")
        last_year = scene.posts.filter(created > created.max().over("author") - _YEAR)
        found = last_year.group_by("author").agg(
            last=created.max(),
            posts=pl.len(),
            pause=created.sort().diff().max(),
            days=created.dt.date().n_unique(),
            span=created.max() - created.min(),
        )
        silence = scene.end - pl.col("last")
        missed = (pl.col("days") - 1) * (silence / pl.max_horizontal("span", _LEAST_SILENCE))
        is_unusual = (silence > pl.col("pause")) & (missed >= _MISSED_DAYS)
        return found.with_columns(have_stopped=is_unusual & (silence >= _LEAST_SILENCE))

    return scene.network.remembered(("paces", scene.venue), work_out)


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
    is_recent = scene.end - pl.col("last") <= _LONGEST_SILENCE
    return _paces(scene).filter(~pl.col("have_stopped"), is_recent)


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
    stopped = _paces(scene).filter(
        "have_stopped",
        pl.col("posts") >= _LEAST_POSTS,
        pl.col("last") > scene.start(_DAYS),
        pl.col("author").is_in([*best_first(scores, _LEADERS).tolist(), *_topic_leaders(scene)]),
    )
    stopped = stopped.join(_moved_on(scene), "author", "left", maintain_order="left")
    stopped = stopped.filter((pl.col("last") > pl.col("latest")).fill_null(True))
    lost = answers.join(stopped, "author", maintain_order="left").filter(
        pl.col("created") > pl.col("last") - _YEAR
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
