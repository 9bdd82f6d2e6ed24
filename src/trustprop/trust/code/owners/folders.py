"""Who does the work in each folder, and how few of them do half of it."""

import polars as pl

from trustprop.base.arrays import sums
from trustprop.model.paths import within_folders
from trustprop.model.venues import within_venues
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.network import Network
from trustprop.trust.code.work import REVIEWED, WROTE, own_work
from trustprop.trust.standing import path_index

HALF_LIFE = 365  # days
_REVIEW = 0.5  # beside writing the change


def in_folders(network: Network, venue: int, depth: int) -> pl.DataFrame:
    """Each `folder` down to this depth, with each `thread` that touches it, and that `weight`.

    A folder that a clone no longer has is left out, and so is one that is all generated.
    """
    index = path_index(network)
    cells, files = index.weighed.filter(venue=venue), index.files.filter(venue=venue)
    files = (files if files.height else cells).filter(~pl.col("is_generated"))
    folders = within_folders(files.select(pl.col("path").unique()))["folder"].unique()
    above = within_folders(cells.select(pl.col("path").unique())).filter(
        pl.col("depth") <= depth, pl.col("folder").is_in(folders.implode())
    )
    return cells.join(above, "path").group_by("folder", "thread").agg(pl.max("weight"))


def in_files(network: Network, venue: int) -> pl.DataFrame:
    """As `in_folders`, with each file in place of a folder."""
    index = path_index(network)
    cells, files = index.weighed.filter(venue=venue), index.files.filter(venue=venue)
    kept = (files if files.height else cells).filter(~pl.col("is_generated"))
    return (
        cells.join(kept, "path", "semi")
        .group_by(folder="path", thread="thread")
        .agg(pl.max("weight"))
    )


def shares(network: Network, places: pl.DataFrame) -> pl.DataFrame:
    """For each `folder` of these places and each `author`, the largest first: their `part` of the
    work, the `changes` that they wrote and their `reviews` there, the time of the `last`, and the
    folder's `total` work and `bus_factor`, which is the fewest people who did half of that."""
    work = own_work(network).filter(pl.col("did").is_in([WROTE, REVIEWED]))
    faded = fade(within_venues(work, lambda own: ages(own["created"])), HALF_LIFE)
    amount = pl.col("weight") * faded * pl.when(did=WROTE).then(1).otherwise(_REVIEW)
    rows = work.select("thread", "author", "did", "created", "record", amount=amount)
    rows = rows.join(places, "thread").sort("folder", "author", "record", "did")
    pair = rows.select(pl.struct("folder", "author").rle_id()).to_series()
    found = rows.group_by("folder", "author", maintain_order=True).agg(
        changes=(pl.col("did") == WROTE).sum().cast(pl.Int64),
        reviews=(pl.col("did") == REVIEWED).sum().cast(pl.Int64),
        last=pl.max("created"),
    )
    amounts = sums(pair, rows["amount"] * rows["weight"], 0)
    folder = found["folder"].rle_id().to_numpy()
    found = found.with_columns(total=sums(folder, amounts, 0)[folder])
    part = pl.col("part")
    return (
        found.with_columns(part=(pl.Series(amounts) / pl.col("total")).round(12))
        .sort("folder", "part", "author", descending=[False, True, False])
        .with_columns(
            bus_factor=(part.cum_sum() - part < 0.5 - 1e-9).sum().cast(pl.Int64).over("folder")
        )
    )


def venues_with_paths(network: Network) -> list[int]:
    return path_index(network).cells["venue"].unique().sort().to_list()
