"""Who has stopped posting, judged by their own earlier pace."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from trustprop.attention.scene import Alert, Scene
from trustprop.base.arrays import NOBODY, Flags, sums
from trustprop.base.notes import counted, spelt_date
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first
from trustprop.ranking.pace import YEAR, is_wordless, paces

_DAYS = 730  # how far back to look; someone who left earlier is old news
_LEAST_POSTS = 10  # in their last year, and missed since at their old part of all posts
_LEAST_TO_FALL = 50  # posts a year
_FALLEN = 0.1  # of what they used to write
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


def is_present(network: Network) -> Flags:
    """`still_around`, without those whom the alert says have gone quiet."""
    whole = Scene(network)

    def work_out() -> list[int]:
        scenes = whole.by_venue() if network.dataset.answers["created"].count() else []
        return [alert.person for scene in scenes if scene.end for alert in _silences(scene)]

    is_around = still_around(whole)
    silent = set(network.remembered("silent", work_out)) - network.roster.away.keys()
    is_around[list(silent)] = False
    return is_around


def _present(scene: Scene) -> pl.DataFrame:
    return paces(scene.network, scene.venue or 0).filter("are_around")


def _moved_on(scene: Scene) -> pl.DataFrame:
    """Each `author` who is around in some venue, with the time of their `latest` post in one."""

    def work_out() -> pl.DataFrame:
        present = pl.concat(_present(own) for own in scene.by_venue() if own.end)
        return present.group_by("author").agg(latest=pl.max("last"))

    return scene.network.remembered("moved on", work_out)


def gone_quiet(scene: Scene) -> Iterator[Alert]:
    """Leading experts who have stopped or all but stopped, those who earned most in a year first.

    Someone who is away, or went on to another venue and is still around there, is not lost.
    """
    return (each for each in _silences(scene) if each.person not in scene.network.roster.away)


def _silences(scene: Scene) -> Iterator[Alert]:
    answers, network = scene.answers, scene.network
    scores = sums(answers["author"], answers["earned"], network.size)
    leaders = {*best_first(scores, _LEADERS).tolist(), *_topic_leaders(scene)}
    people = paces(network, scene.venue or 0).join(_moved_on(scene), "author", "left")
    if is_wordless(scene.own(scene.dataset.posts)):  # in git, one person has many addresses
        name = scene.dataset.persons["name"].gather(people["author"])
        people = people.with_columns(name).filter(pl.col("last") == pl.max("last").over("name"))
    people = people.filter(
        pl.col("author").is_in(list(leaders)),
        pl.col("last") > scene.start(_DAYS),
        (pl.col("last") >= pl.col("latest")).fill_null(True),
    )
    ago = ((scene.end - pl.col("created")) / YEAR).floor()
    yearly = scene.posts.group_by("author", ago=ago).len()
    yearly = yearly.filter(pl.col("ago") <= timedelta(days=scene.days(_DAYS)) / YEAR)
    everyones = dict(yearly.group_by("ago").agg(pl.sum("len")).rows())
    by_author = yearly.join(people, "author", "semi").rows_by_key("author")
    topics, found = scene.main_topics(people["author"]), []
    for pace in people.sort("author").rows(named=True):
        person = pace["author"]
        if silence := _stop(scene, pace) or _fall(
            scene, pace, dict(by_author.get(person, ())), everyones
        ):
            since, detail = silence
            year = answers.filter(pl.col("created").is_between(since - YEAR, since), author=person)
            place = f"{np.sum(scores > scores[person]) + 1:,}{scene.where or ' overall'}"
            detail += f" They are number {place}. Ask how they are, or who should take over."
            loss = round(float(year["earned"].sum()), 9)
            found.append(Alert(person, detail, since.date(), topics.get(person), weight=loss))
    yield from sorted((each for each in found if each.weight > 0), key=lambda each: -each.weight)


def _stop(scene: Scene, pace: dict[str, Any]) -> tuple[datetime, str] | None:
    """When they stopped, if the others went on without them."""
    last, times = pace["last"], scene.posts["created"]
    if not pace["have_stopped"] or pace["posts"] < _LEAST_POSTS:
        return None
    part = pace["posts"] / times.is_between(last - YEAR, last, "right").sum()
    if part * (times > last).sum() < _LEAST_POSTS:
        return None
    return last, (
        f"No post{scene.where} for {(scene.end - last).days:,} days, since {spelt_date(last)}."
        f" In the year before, they wrote {pace['posts']:,} posts and never paused for over"
        f" {pace['pause'].days + 1:,} days."
    )


def _fall(
    scene: Scene, pace: dict[str, Any], theirs: dict[float, int], everyones: dict[float, int]
) -> tuple[datetime, str] | None:
    """The end of their busiest recent year, if they have since fallen far more than the others.

    theirs, everyones: how many posts were written, by years ago.
    """
    end, now = scene.end or datetime.max, min(everyones)
    ago = min(everyones, key=lambda year: (-theirs.get(year, 0), year))
    own, own_now = theirs.get(ago, 0), theirs.get(now, 0)
    others, others_now = everyones[ago] - own, everyones[now] - own_now
    expected = own * min(1, others_now / max(others, 1))
    if expected < _LEAST_TO_FALL or own_now > _FALLEN * expected:
        return None
    return end - ago * YEAR, (
        f"{counted(own_now, 'post')}{scene.where} in the last year, after {own:,} in the year to"
        f" {spelt_date(end - ago * YEAR)}. The latest was on {spelt_date(pace['last'])}."
    )


def _topic_leaders(scene: Scene) -> pl.Series:
    earned = pl.sum("earned").round(9)
    totals = scene.answers_by_topic.group_by("topic", "author").agg(pl.len(), earned)
    best = totals.sort("earned", "author", descending=[True, False]).unique("topic", keep="first")
    return best.filter(pl.col("len") >= _TOPIC_ANSWERS)["author"]
