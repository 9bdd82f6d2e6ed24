"""Who is active on a subject now."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats
from trustprop.ranking.fading import ages, presence
from trustprop.ranking.network import Network
from trustprop.ranking.pace import paces
from trustprop.trust.ledger import Ledger

_LATELY = 1 / 4  # of the history
_ON_THE_SUBJECT = 0.3  # a power: few answers on one subject are a noisy sign of coming back


def presence_on(network: Network, book: Ledger, answers: pl.DataFrame) -> Floats:
    """For one venue's answers: their authors' presence there, and on these answers' subject."""
    weight = pl.col("backing") * pl.col("weight")
    given = book.answers.filter(weight > 0, venue=answers["venue"][0])

    def of(rows: pl.DataFrame, weights: pl.Expr) -> Floats:
        counted = rows.select(weights).to_series().to_numpy()
        found = presence(rows["author"], rows["created"], counted, network.size, given["created"])
        return found[answers["author"]]

    return of(given, weight) * of(answers, weight * pl.col("relevance")) ** _ON_THE_SUBJECT


def is_current(network: Network, book: Ledger, answers: pl.DataFrame) -> Floats:
    """For one venue's answers: 1 if it was given lately, by someone who is still around."""
    venue = answers["venue"][0]
    times = book.answers.filter(venue=venue)["created"]
    if not times.count():
        return np.ones(answers.height)
    is_recent = ages(answers["created"], times) <= _LATELY * ages(times, times).max()
    around = paces(network, venue).filter("are_around")["author"]
    return 1.0 * (is_recent & np.isin(answers["author"], around))
