"""Seeds that the user gives as a table."""

from collections.abc import Callable

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats
from trustprop.base.errors import InputError, quoted
from trustprop.base.notes import listed, warn
from trustprop.ranking.network import Network
from trustprop.ranking.subject import Subject


def weighted_seeds(
    network: Network, pretrust: pl.DataFrame, subject: Subject, find: Callable[[str], int]
) -> Floats | None:
    """The seeds that a table of `person`, `topic` and `weight` gives for a subject, if any.

    A topic uses its own rows, or else those that name no topic. Any other subject uses the rows
    that name no topic, or else all.
    """
    general = pretrust.filter(pl.col("topic").is_null())
    if (topic := subject.topic(network)) is None:
        rows = general if general.height else pretrust
    else:
        names = pretrust["topic"].drop_nulls().unique()
        spellings = [name for name in names if network.labels.find(name) == topic]
        rows = pretrust.filter(pl.col("topic").is_in(spellings)) if spellings else general
    if rows.is_empty():
        warn(f"`pretrust=` names nobody for {subject.name}, so its seeds are chosen.")
        return None
    rows = rows.unique().sort("person", "weight")
    numbers = network.dataset.people.numbers(rows["person"]).copy()
    for row in np.flatnonzero(numbers == NOBODY):
        numbers[row] = find(rows["person"][int(row)])
    weights = rows["weight"].to_numpy()
    if not weights.any():
        where = "" if topic is None else f" for {quoted(subject.name)}"
        raise InputError(f"Every weight in `pretrust=`{where} is 0, so trust starts nowhere.")
    seeds = np.bincount(numbers, weights / weights.max(), network.size)
    if (dataset := network.dataset).venues.height > 1:
        seeded = dataset.posts["venue"].filter(np.r_[seeds, 0][dataset.posts["author"]] > 0)
        others = dataset.venues["venue"].gather(np.setdiff1d(dataset.posts["venue"], seeded))
        if unseeded := [name for name in others if name]:
            warn(f"`pretrust=` names nobody on {listed(unseeded)}, so no trust starts there.")
    return seeds / seeds.sum()
