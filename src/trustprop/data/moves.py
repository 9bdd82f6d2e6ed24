"""Repositories that were renamed, and issues that were transferred or became discussions.

A backup keeps their files under the old name too. Both copies of a thread have its author and its
time. A renamed repository keeps its numbers and ids, and a transferred issue gets new ones.
"""

from collections.abc import Sequence

import polars as pl

from trustprop.data.containers import COPY
from trustprop.data.origins import GITHUB
from trustprop.data.records import QUESTION, Records

_MOVED = "post in a thread that was moved"

_THREAD = ["origin", "thread"]
_IS_SAME_NUMBER = pl.col("thread") == pl.col("thread_right")
_IS_PULL = pl.col("section") == "pull"


def renamed_repositories(sources: Sequence[Records]) -> dict[str, str]:
    """Each former name, with the latest."""
    posts = _posts(sources)
    threads = _threads(posts)
    twins = _twins(threads, ["created", "account", "title"]).filter(_IS_SAME_NUMBER)
    replies = posts.filter(pl.col("kind") != QUESTION).select(*_THREAD, "id").unique()
    shared = replies.join(replies, ["thread", "id"]).select(*_THREAD, "origin_right")
    proven = pl.concat([twins.filter(_IS_PULL), twins.join(shared, shared.columns, "semi")])
    later = proven.filter(pl.col("age") < pl.col("age_right")).sort("age_right")
    names: dict[str, str] = {}
    for old, new in later.select("origin", "origin_right").reverse().rows():
        names.setdefault(old, names.get(new, new))
    return names


def moved_posts(sources: Sequence[Records]) -> pl.DataFrame:
    """The COPY columns of posts whose thread has a newer copy in another place, as `removed`."""
    posts = _posts(sources)
    threads = _threads(posts).filter(~_IS_PULL)
    replies = posts.filter(pl.col("kind") != QUESTION).select(
        *_THREAD, replier="account", replied="created"
    )
    # After a new title, or the erasure of its author, a thread is known by a reply.
    by_reply = _twins(threads.join(replies.unique(), _THREAD), ["created", "replier", "replied"])
    by_reply = by_reply.filter(
        (~_IS_SAME_NUMBER & (pl.col("account") == pl.col("account_right"))).fill_null(True)
    )
    seen, other = pl.col("seen"), pl.col("seen_right")
    is_stale = (seen < other) | ((seen == other) & (pl.col("age") < pl.col("age_right")))
    twins = (_twins(threads, ["created", "account", "title"]), by_reply)
    stale = pl.concat(pairs.filter(is_stale).select(_THREAD) for pairs in twins)
    return posts.join(stale, _THREAD, "semi").select(*COPY, removed=pl.lit(_MOVED))


def _posts(sources: Sequence[Records]) -> pl.DataFrame:
    origins = pl.concat(source.origins for source in sources).filter(platform=GITHUB)
    names = origins.collect()["origin"].implode()
    columns = (*_THREAD, "id", "kind", "account", "created", "seen", "title", "address")
    posts = pl.concat(
        source.posts.select(*columns, source=pl.lit(number, pl.Int32))
        for number, source in enumerate(sources)
    )
    return posts.filter(pl.col("origin").is_in(names)).collect()


def _threads(posts: pl.DataFrame) -> pl.DataFrame:
    """A row for each title that a thread has had. `age` orders the repositories, oldest first."""
    ages = posts.group_by("origin").agg(pl.max("seen", "source")).sort("seen", "source", "origin")
    questions = posts.filter(kind=QUESTION).with_columns(pl.max("seen").over(_THREAD))
    section = pl.col("address").str.extract(r"^(\w+)")
    return (
        questions.select(*_THREAD, "account", "created", "seen", "title", section=section)
        .unique()
        .join(ages.select("origin").with_row_index("age"), "origin")
    )


def _twins(threads: pl.DataFrame, same: list[str]) -> pl.DataFrame:
    """Pairs that agree in these columns, and lie in different repositories or sections."""
    place = ["origin", "section"]
    spread = threads.filter(pl.struct(place).n_unique().over(same) > 1)
    return spread.join(spread, same).filter(
        pl.any_horizontal(pl.col(name) != pl.col(f"{name}_right") for name in place)
    )
