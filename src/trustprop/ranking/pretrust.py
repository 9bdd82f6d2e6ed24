"""Seeds that the user gives as a table."""

from collections.abc import Callable

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats
from trustprop.base.errors import InputError, quoted
from trustprop.ranking.network import Network


def weighted_seeds(
    network: Network, pretrust: pl.DataFrame, topic: int | None, find: Callable[[str], int]
) -> Floats | None:
    """The seeds that a table of `person`, `topic` and `weight` gives for a topic, if any.

    A topic's own rows count, or else those that name no topic. With no topic asked for, the
    rows that name none count, or else all.
    """
    general = pretrust.filter(pl.col("topic").is_null())
    if topic is None:
        rows = general if general.height else pretrust
    else:
        names = pretrust["topic"].drop_nulls().unique()
        spellings = [name for name in names if network.labels.find(name) == topic]
        rows = pretrust.filter(pl.col("topic").is_in(spellings)) if spellings else general
    if rows.is_empty():
        return None
    rows = rows.unique().sort("person", "weight")
    numbers = network.dataset.people.numbers(rows["person"]).copy()
    for row in np.flatnonzero(numbers == NOBODY):
        numbers[row] = find(rows["person"][int(row)])
    weights = rows["weight"].to_numpy()
    if not weights.any():
        where = "" if topic is None else f" for {quoted(network.labels.topics['topic'][topic])}"
        raise InputError(f"Every weight in `pretrust=`{where} is 0, so trust starts nowhere.")
    seeds = np.bincount(numbers, weights / weights.max(), network.size)
    return seeds / seeds.sum()
