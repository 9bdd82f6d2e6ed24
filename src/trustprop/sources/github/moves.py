"""Repositories that were renamed, and issues that were transferred or became discussions.

A backup keeps their files under the old name too. Both copies of a thread have the same author and
time. A renamed repository keeps its numbers and ids, and a transferred issue gets new ones.
"""

from collections.abc import Sequence

import polars as pl

from trustprop.model.records import QUESTION, Records, stacked_posts
from trustprop.sources.github import GITHUB

_MOVED = "post in a thread that was moved"

_THREAD = ["origin", "thread"]
_OPENING = ["created", "account", "title"]
_IS_SAME_NUMBER = pl.col("thread") == pl.col("thread_right")
_IS_PULL = pl.col("section") == "pull"


def renamed_repositories(sources: Sequence[Records]) -> list[dict[str, str]]:
    """A map from old to latest repository names, per source, since an old name may be reused."""
    posts = _posts(sources)
    twins = _twins(_threads(posts), _OPENING).filter(_IS_SAME_NUMBER)
    twins = twins.filter(pl.col("recency") < pl.col("recency_right"))
    replies = posts.filter(pl.col("kind") != QUESTION).select(*_THREAD, "id").unique()
    shared = replies.join(replies, ["thread", "id"]).select(*_THREAD, "origin_right")
    # A script can open the same pull request in many repositories at once, so require two matches.
    is_one_of_two = pl.col("thread").n_unique().over("origin", "origin_right") > 1
    proven = pl.concat(
        [twins.join(shared, shared.columns, "semi"), twins.filter(_IS_PULL, is_one_of_two)]
    )
    names: list[dict[str, str]] = [{} for _ in sources]
    latest: dict[str, str] = {}
    newest_first = proven.sort("recency_right", descending=True)
    for source, old, new in newest_first.select("source", "origin", "origin_right").rows():
        names[source][old] = latest.setdefault(old, latest.get(new, new))
    return names


def moved_posts(sources: Sequence[Records]) -> pl.DataFrame:
    """Rows that mark posts as `removed` because their thread has a newer copy elsewhere."""
    posts = _posts(sources)
    threads = _threads(posts)
    replies = posts.filter(pl.col("kind") != QUESTION).select(
        *_THREAD, replier="account", replied="created"
    )
    # Replies move with their thread, so a thread with replies must share one with its copy. Given
    # that match, the title may have changed, or the author been erased.
    by_reply = _twins(threads.join(replies.unique(), _THREAD), ["created", "replier", "replied"])
    is_same = (pl.col("account") == pl.col("account_right")) & (
        ~_IS_SAME_NUMBER | (pl.col("title") == pl.col("title_right"))
    )
    by_opening = _twins(threads, _OPENING).join(replies, _THREAD, "anti")
    twins = (by_reply.filter(is_same.fill_null(True)), by_opening)
    seen, other = pl.col("seen"), pl.col("seen_right")
    is_stale = (seen < other) | ((seen == other) & (pl.col("recency") < pl.col("recency_right")))
    stale = pl.concat(pairs.filter(is_stale, ~_IS_PULL).select(_THREAD) for pairs in twins)
    moved = posts.join(stale, _THREAD, "semi")
    return moved.select("source", "origin", "id", "seen", removed=pl.lit(_MOVED))


def _posts(sources: Sequence[Records]) -> pl.DataFrame:
    origins = pl.concat(source.origins for source in sources).filter(platform=GITHUB)
    names = origins.collect()["origin"].implode()
    columns = (*_THREAD, "id", "kind", "account", "created", "seen", "title", "address")
    posts = stacked_posts(sources).select(*columns, "source")
    return posts.filter(pl.col("origin").is_in(names)).collect()


def _threads(posts: pl.DataFrame) -> pl.DataFrame:
    """A row per copy of a thread. `recency` ranks the repositories of all sources, oldest first."""
    latest = posts.group_by("origin", "source").agg(pl.max("seen")).sort("seen", "source", "origin")
    questions = posts.filter(kind=QUESTION).with_columns(pl.max("seen").over(_THREAD))
    section = pl.col("address").str.extract(r"^(\w+)")
    return (
        questions.select(*_THREAD, *_OPENING, "source", "seen", section=section)
        .unique()
        .join(latest.drop("seen").with_row_index("recency"), ["origin", "source"])
    )


def _twins(threads: pl.DataFrame, same: list[str]) -> pl.DataFrame:
    """Pairs of threads that agree in the `same` columns but differ in repository or section."""
    place = ["origin", "section"]
    spread = threads.filter(pl.struct(place).n_unique().over(same) > 1)
    return spread.join(spread, same).filter(
        pl.any_horizontal(pl.col(name) != pl.col(f"{name}_right") for name in place)
    )
