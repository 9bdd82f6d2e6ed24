"""Bringing each thread's posts together, in the shard that holds its question.

A post is loose if its furthest ancestor within its own shard has a parent in another. That parent's
id is the post's `wanted`. In each round, a loose post is sent to the shard of the post that it
wants, and takes over what that post wants. This is pointer jumping, so each round doubles the
distance covered. A dump needs one round.
"""

from collections.abc import Callable

import polars as pl

from trustprop.intake.cleaning.threads import threads
from trustprop.spark.cluster import Cluster, Tables
from trustprop.spark.merging import Merged
from trustprop.spark.shards import SHARD, Ranges, post_key
from trustprop.spark.workspace import Workspace

_LINK = ("origin", "id", "wanted", "home")
_IS_LOOSE = pl.col("wanted").is_not_null()


def addresser(cluster: Cluster, merged: Merged, name: str) -> Callable[[int], pl.DataFrame]:
    """From a shard's number to its posts in the table `name`, each with its thread's SHARD."""
    space, homes = cluster.space, merged.homes
    counts = cluster.each(
        "Finding the questions",
        merged.shards,
        lambda shard: _mark_loose(space, shard, space.read(name, shard), homes),
    )
    turn, loose, before = 0, sum(counts), sum(counts) + 1
    while 0 < loose < before:  # after a round without progress, only cycles are left
        before, loose, turn = loose, _ask(cluster, merged, turn), turn + 1

    def homeward(shard: int) -> pl.DataFrame:
        settled = space.read("marked", shard).filter(~_IS_LOOSE)
        posts = pl.concat([settled, space.read(f"loose {turn}", shard)])
        return posts.drop("wanted").rename({"home": SHARD})

    return homeward


def _mark_loose(space: Workspace, shard: int, posts: pl.DataFrame, homes: Ranges) -> int:
    """Save a shard's posts with what each wants, and count the loose ones."""
    posts = posts.with_columns(wanted=posts["parent"].gather(threads(posts)), home=pl.lit(shard))
    is_elsewhere = homes.shard(posts, post_key("wanted")) != shard
    posts = posts.with_columns(wanted=pl.when(is_elsewhere).then("wanted"))
    space.write("marked", shard, posts)
    space.write("loose 0", shard, loose := posts.filter(_IS_LOOSE))
    return loose.height


def _ask(cluster: Cluster, merged: Merged, turn: int) -> int:
    space, homes = cluster.space, merged.homes

    def send(shard: int) -> Tables:
        posts = space.read(f"loose {turn}", shard)
        return {
            "asking": homes.addressed(posts.filter(_IS_LOOSE), post_key("wanted")),
            "moved": homes.addressed(posts, post_key()),
        }

    def answer(shard: int, got: Tables) -> int:
        own = space.scan("marked", [shard]).select(_LINK).filter(~_IS_LOOSE).collect()
        links = pl.concat([own, got["moved"].select(_LINK)])
        links = links.rename({"id": "wanted", "wanted": "next", "home": "there"})
        asked = got["asking"].join(links, ["origin", "wanted"], "left", maintain_order="left")
        asked = asked.with_columns(wanted="next", home=pl.coalesce("there", "home"))
        posts = pl.concat([asked.drop("next", "there"), got["moved"].filter(~_IS_LOOSE)])
        space.write(f"loose {turn + 1}", shard, posts)
        return posts["wanted"].count()

    shards = merged.shards
    return sum(cluster.regroup("Finding the questions", shards, send, len(shards), answer))
