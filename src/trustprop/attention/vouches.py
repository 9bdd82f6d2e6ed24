"""Who has stood up for whom: by merging or approving a change, or by a good rating."""

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.model.acts import APPROVAL, MERGE, RATING
from trustprop.model.records import MERGING
from trustprop.ranking.network import Network


def vouches(network: Network) -> pl.DataFrame:
    """`giver`, `taker`, `kind` of act, `venue` and `time`. An act on a change counts once."""

    def work_out() -> pl.DataFrame:
        dataset, columns = network.dataset, ("giver", "taker", "kind", "venue", "time", "record")
        is_good = (pl.col("kind") == RATING) & (pl.col("value") > network.neutral)
        acts = dataset.acts_with_venues.filter(pl.col("kind").is_in([MERGE, APPROVAL]) | is_good)
        in_git = dataset.answers.filter("is_sign_off", pl.col("asker") != NOBODY)
        in_git = in_git.filter(dataset.recorded("kind", in_git["record"]) == MERGING).select(
            "venue", giver="author", taker="asker", time="created", record="thread"
        )
        rows = [acts.select(columns), in_git.with_columns(kind=pl.lit(MERGE)).select(columns)]
        found = pl.concat(rows).filter(pl.col("giver") != pl.col("taker")).sort(columns)
        return found.unique(["giver", "taker", "kind", "record"], keep="first", maintain_order=True)

    return network.remembered("vouches", work_out)
