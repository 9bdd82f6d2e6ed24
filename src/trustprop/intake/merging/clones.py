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
    renames = stacked(sources, "renames").join(
        _reread(clones), "origin", "left", maintain_order="left"
    )
    renames = renames.filter(~_is_reread(pl.col("time"))).select("origin", "old", "new", "time")
    return {
        "clones": latest.with_columns(since=None).cast(clones.schema).drop("source"),
        "files": files.drop("source").sort("origin", "path"),
        "renames": renames.unique(maintain_order=True).sort("origin", "time", maintain_order=True),
    }


def rewritten_posts(sources: Sequence[Records], absent: str | None) -> pl.DataFrame:
    """The COPY columns of the posts that a later reading of their history lacks, as after a forced
    push, and why they are `removed`. A shallow clone says nothing of what is older than it."""
    whole = _reread(stacked(sources, "clones")).filter(absent != KEEP)
    copies = stacked_posts(sources).select(*COPY, "thread", "removed")
    posts = copies.join(whole.lazy(), "origin").collect()
    kept = posts.filter(pl.col("source") > 0)
    gone = posts.filter(_is_reread(pl.col("seen")), pl.col("removed").ne_missing(GONE))
    gone = gone.join(kept, ["origin", "id"], "anti")
    if count := gone.join(kept, ["origin", "thread"], "anti")["thread"].n_unique():
        note(f"Removed {counted(count, 'commit')} that the clone's history no longer has.")
    return gone.select(*COPY, removed=pl.lit(GONE))


def _reread(clones: pl.DataFrame) -> pl.DataFrame:
    """Each `origin` in a store, which is source 0, that is read again in full `since` some time.

    Clones that are given together, such as a fork and its upstream, add up.
    """
    is_new, is_whole = pl.col("source") > 0, pl.col("since").is_not_null()
    only_store_is_partial = ((is_new == is_whole).all() & (~is_new).any()).over("origin")
    return clones.filter(only_store_is_partial & is_new).group_by("origin").agg(pl.min("since"))


def _is_reread(time: pl.Expr) -> pl.Expr:
    return ((pl.col("source") == 0) & (time > pl.col("since"))).fill_null(False)
