"""Bringing each thread's posts together, in the part that holds its question.

A post is loose if its furthest ancestor in its own part has a parent in another. It carries that
parent's id as `wanted`, and goes to ask for it. The parent may want another in turn, and since it
has been asking too, each round doubles the reach. A dump takes one round.
"""

from collections.abc import Callable

import polars as pl

from trustprop.intake.cleaning.threads import threads
from trustprop.spark.merging import Merged
from trustprop.spark.runtime.cluster import PART, Tables
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.parts import Ranges, post_key
from trustprop.spark.runtime.workspace import Workspace

_LINK = ("origin", "id", "wanted", "home")
_IS_LOOSE = pl.col("wanted").is_not_null()


def addresser(engine: Engine, merged: Merged, name: str) -> Callable[[int], pl.DataFrame]:
    """From a part's number to its posts in the table `name`, addressed to their threads' parts."""
    space, homes = engine.space, merged.homes
    counts = engine.cluster.each(
        "Finding the questions",
        merged.parts,
        lambda part: _mark_loose(space, part, space.read(name, part), homes),
    )
    turn, loose, before = 0, sum(counts), sum(counts) + 1
    while 0 < loose < before:  # where no post settles, only cycles are left
        before, loose, turn = loose, _ask(engine, merged, turn), turn + 1

    def homeward(part: int) -> pl.DataFrame:
        settled = space.read("marked", part).filter(~_IS_LOOSE)
        posts = pl.concat([settled, space.read(f"loose {turn}", part)])
        return posts.drop("wanted").rename({"home": PART})

    return homeward


def _mark_loose(space: Workspace, part: int, posts: pl.DataFrame, homes: Ranges) -> int:
    """Save a part's posts with what each wants, and count the loose ones."""
    posts = posts.with_columns(wanted=posts["parent"].gather(threads(posts)), home=pl.lit(part))
    is_elsewhere = homes.part(posts, post_key("wanted")) != part
    posts = posts.with_columns(wanted=pl.when(is_elsewhere).then("wanted"))
    space.write("marked", part, posts)
    space.write("loose 0", part, loose := posts.filter(_IS_LOOSE))
    return loose.height


def _ask(engine: Engine, merged: Merged, turn: int) -> int:
    space, homes = engine.space, merged.homes

    def send(part: int) -> Tables:
        posts = space.read(f"loose {turn}", part)
        return {
            "asking": homes.addressed(posts.filter(_IS_LOOSE), post_key("wanted")),
            "moved": homes.addressed(posts, post_key()),
        }

    def answer(part: int, got: Tables) -> int:
        own = space.scan("marked", [part]).select(_LINK).filter(~_IS_LOOSE).collect()
        links = pl.concat([own, got["moved"].select(_LINK)])
        links = links.rename({"id": "wanted", "wanted": "next", "home": "there"})
        asked = got["asking"].join(links, ["origin", "wanted"], "left", maintain_order="left")
        asked = asked.with_columns(wanted="next", home=pl.coalesce("there", "home"))
        posts = pl.concat([asked.drop("next", "there"), got["moved"].filter(~_IS_LOOSE)])
        space.write(f"loose {turn + 1}", part, posts)
        return posts["wanted"].count()

    parts = merged.parts
    return sum(engine.cluster.regroup("Finding the questions", parts, send, len(parts), answer))
