"""How the community did lately, beside the time before."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Unpack

import polars as pl

from trustprop.attention.scene import Scene
from trustprop.attention.waiting.turns import Turns, is_live
from trustprop.base.errors import InputError
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DAYS, DataOptions, Source
from trustprop.model.dataset import Dataset

_PERIODS = (30, 90, 365)  # days
_ENOUGH = 30  # questions or ratings in a period; with fewer, a change is mostly chance


@job(is_served=True)
def activity(
    source: Source,
    *,
    days: Annotated[int | None, DAYS] = None,
    periods: Annotated[int, Option("N", "How many periods. Default 2.", least=1, most=1_000)] = 2,
    **options: Unpack[DataOptions],
) -> pl.DataFrame:
    """A row for each of the last `periods` periods of `days` days, newest first: `start`, `end`.

    With posts: the `questions`, which include issues, changes and a chat's requests. Of those, how
    many were `answered` or merged by the period's end, and how many were still open and
    `unanswered`. The median `hours_to_answer`, the `answerers`, and the live threads `waiting` at
    the end. With changes: how many were `merged`. With ratings: the `ratings`, and how many were
    `negative`. Always: the `newcomers`.

    By default a period is the shortest of 30, 90 and 365 days that has 30 questions or ratings.
    """
    community = load(source, **options)
    dataset, scene = community.dataset, Scene(community.network)
    if scene.end is None:
        raise InputError("This needs dates, and the data has none.")
    turns = Turns(community.network)
    asked = turns.with_first_answers()
    merges = dataset.posts.filter("is_contribution", ~pl.col("is_claimed"))["created"]
    times = pl.concat([asked["created"] if asked.height else merges, dataset.ratings["time"]])
    busy = (each for each in _PERIODS if (times > scene.start(each)).sum() >= _ENOUGH)
    length = timedelta(days=days or next(busy, _PERIODS[-1]))
    ratings = dataset.ratings.select(created="time", author=pl.concat_list("rater", "ratee"))
    seen = pl.concat([scene.posts, ratings.explode("author")], how="diagonal")
    arrivals = seen.group_by("author").agg(pl.min("created"))["created"]
    rows: list[dict[str, Any]] = []
    end = scene.end
    while len(rows) < periods and (not rows or (arrivals <= end).any()):
        start = end - length
        row = {"start": start.date(), "end": end.date(), **_counts(dataset, asked, start, end)}
        row["newcomers"] = arrivals.is_between(start, end, "right").sum()
        if asked.height:
            waiting = turns.waiting(end if rows else None)  # a closing may follow the last post
            is_new = (pl.col("created") > start) & pl.col("reviewer").is_null()
            row["unanswered"] = waiting.filter(is_new).height
            row["waiting"] = waiting.filter(is_live(end)).height
        if len(merges):
            row["merged"] = merges.is_between(start, end, "right").sum()
        rows.append(row)
        end = start
    types = {"hours_to_answer": pl.Float64} if asked.height else None  # it may be null throughout
    return pl.DataFrame(rows, schema_overrides=types)


def _counts(
    dataset: Dataset, asked: pl.DataFrame, start: datetime, end: datetime
) -> dict[str, Any]:
    """One period's counts. Answers after its end are ignored, so that periods are comparable."""
    counts: dict[str, Any] = {}
    is_within = pl.col("created").is_between(start, end, "right")
    if asked.height:
        wait = (pl.col("answered") - pl.col("created")).filter(pl.col("answered") <= end)
        hours = wait.dt.total_minutes().median() / 60
        columns = {"questions": pl.len(), "answered": wait.len(), "hours_to_answer": hours}
        counts |= asked.filter(is_within).select(**columns).row(0, named=True)
        answers = dataset.answers.filter(is_within, pl.col("author") != pl.col("asker"))
        counts["answerers"] = answers["author"].n_unique()
    if dataset.ratings.height:
        given = dataset.ratings.filter(pl.col("time").is_between(start, end, "right"))["rating"]
        counts |= {"ratings": len(given), "negative": (given < 0).sum()}
    return counts
