"""Single facts that the pages show, and no command lists."""

from datetime import date
from typing import Any

import polars as pl

from trustprop.attention.scene import Scene
from trustprop.jobs.attention._asked import thread_meant
from trustprop.jobs.community import Community
from trustprop.jobs.ratings._bands import turned
from trustprop.jobs.ratings._words import level_names
from trustprop.model.records import height
from trustprop.trust.code.paths import files_meant, typed_paths
from trustprop.trust.standing import path_index


def thread_facts(community: Community, thread: str) -> dict[str, Any]:
    """The `title`, `link`, `thread_kind`, `state`, `is_change` and author's `name` of the thread
    with this number or link."""
    dataset = community.dataset
    opening = thread_meant(dataset, thread)
    records = opening["record"]
    return opening.select(
        *(dataset.recorded(name, records) for name in ("title", "thread_kind", "state")),
        dataset.links(records),
        dataset.people.at(opening["author"].to_numpy())["name"],
        "is_change",
    ).row(0, named=True)


def is_known_path(community: Community, path: str) -> bool:
    typed = typed_paths(path)
    return any(map(len, files_meant(path_index(community.network), typed).values()))


def ratings_received(community: Community, person: str) -> pl.DataFrame:
    """The rater's `person` and `name`, the `rating` with any `level`, whether it `is_bad`, and its
    `date`. The latest come first."""
    rows = community.dataset.ratings.filter(ratee=community.find(person)).drop_nulls("rating")
    rows = rows.sort("time", "rater", descending=[True, False], nulls_last=True)
    return rows.select(
        *community.dataset.persons[rows["rater"]],
        "rating",
        level=level_names(community, rows["rating"]) if rows.height else pl.lit(None, pl.String),
        is_bad=pl.col("rating") < community.network.neutral,
        date=pl.col("time").dt.date(),
    )


def turn_of(community: Community, person: str) -> str | None:
    """How they have turned bad, in the alert's words."""
    alert = turned(community.network).get(community.find(person))
    return alert.detail if alert else None


def last_day(community: Community) -> date | None:
    end = Scene(community.network).end
    return end.date() if end else None


def is_only_commits(community: Community) -> bool:
    records = community.records
    origins = records.posts.select(pl.col("origin").unique())
    others = origins.join(records.clones, "origin", "anti")
    return community.network.remembered("only commits", lambda: not height(others))


def has_threads(community: Community) -> bool:
    """Whether anything could wait. In a clone alone, nothing can."""
    return bool(community.dataset.answer_count) and not is_only_commits(community)


def is_repository(community: Community) -> bool:
    dataset = community.dataset
    return community.network.remembered("is repository", lambda: dataset.has_tracker(dataset.posts))
