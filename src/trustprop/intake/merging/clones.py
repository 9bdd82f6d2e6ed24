"""Merging what was read from git clones: a new reading of a history replaces the store's."""

from collections.abc import Sequence

import polars as pl

from trustprop.base.notes import counted, note
from trustprop.intake.merging.containers import COPY, KEEP
from trustprop.model.records import GONE, Records, stacked, stacked_posts


def clone_tables(sources: Sequence[Records]) -> dict[str, pl.DataFrame]:
    """The finished tables `clones`, `files` and `renames`."""
    clones = stacked(sources, "clones")
    latest = clones.unique("origin", keep="last").sort("origin")
    files = stacked(sources, "files").join(latest, ["origin", "source"], "semi")
    renames = stacked(sources, "renames").filter(~_is_reread(clones)).drop("source")
    return {
        "clones": latest.with_columns(is_whole=False).drop("source"),
        "files": files.drop("source").sort("origin", "path"),
        "renames": renames.unique(maintain_order=True).sort("origin", "time", maintain_order=True),
    }


def rewritten_posts(sources: Sequence[Records], absent: str | None) -> pl.DataFrame:
    """The COPY columns of the posts that a new reading of their history lacks, as after a forced
    push, and why they are `removed`."""
    clones = stacked(sources, "clones").filter(absent != KEEP)
    copies = stacked_posts(sources).select(*COPY, "thread", "removed")
    posts = copies.filter(pl.col("origin").is_in(clones["origin"].implode())).collect()
    kept = posts.filter(pl.col("source") > 0)
    gone = posts.filter(_is_reread(clones), pl.col("removed").ne_missing(GONE))
    gone = gone.join(kept, ["origin", "id"], "anti")
    if count := gone.join(kept, ["origin", "thread"], "anti")["thread"].n_unique():
        note(f"Removed {counted(count, 'commit')} that the clone's history no longer has.")
    return gone.select(*COPY, removed=pl.lit(GONE))


def _is_reread(clones: pl.DataFrame) -> pl.Expr:
    """Whether a row is from a store, which is source 0, and its history was read again in full.

    So a shallow clone removes nothing, and clones that are built together, such as a fork and its
    upstream, add up.
    """
    is_new = pl.col("source") > 0
    only_store_is_partial = (is_new == pl.col("is_whole")).all() & is_new.any() & (~is_new).any()
    origins = clones.filter(only_store_is_partial.over("origin"))["origin"]
    return ~is_new & pl.col("origin").is_in(origins.implode())
