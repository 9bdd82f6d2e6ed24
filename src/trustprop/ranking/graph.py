"""The trust graph: sparse, people × people, with an edge from whoever trusts."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Flags, Floats
from trustprop.ranking.fading import ages, fade

LARGE = 200_000
"""Edges above which a compiled kernel repays the time that it takes to load."""


def answer_graph(
    answers: pl.DataFrame, people: int, half_life: float | None = None
) -> sparse.csr_array:
    """From asker to answerer, by number of answers, with rows that sum to 1 (equation 15)."""
    edges = answers.filter(pl.col("asker") != NOBODY, pl.col("asker") != pl.col("author"))
    ends = (edges["asker"].to_numpy(), edges["author"].to_numpy())
    return row_scaled(
        sparse.csr_array((fade(ages(edges["created"]), half_life), ends), shape=(people, people))
    )


def rating_graph(
    ratings: pl.DataFrame, people: int, half_life: float | None = None
) -> sparse.csr_array:
    """The positive ratings, divided by the largest if that is above 1."""
    edges = ratings.filter(pl.col("rating") > 0)
    weights = edges["rating"].to_numpy()
    weights = weights / weights.max(initial=1) * fade(ages(edges["time"]), half_life)
    ends = (edges["rater"].to_numpy(), edges["ratee"].to_numpy())
    return sparse.csr_array((weights, ends), shape=(people, people))


def along_rows(graph: sparse.csr_array, values: Floats) -> Floats:
    """For each edge, the value of the person it starts from."""
    return np.repeat(values, np.diff(graph.indptr))


def reweighted(graph: sparse.csr_array, weights: Floats) -> sparse.csr_array:
    return sparse.csr_array((weights, graph.indices, graph.indptr), shape=graph.shape)


def row_scaled(graph: sparse.csr_array) -> sparse.csr_array:
    """Rows that sum to 1, or to 0 where they had no weight."""
    totals = graph.sum(axis=1)
    return reweighted(graph, graph.data / along_rows(graph, np.where(totals > 0, totals, 1)))


def largest_circle(graph: sparse.csr_array) -> Flags:
    """The largest group in which edges lead from everyone to everyone; or all, if there is none."""
    from scipy.sparse.csgraph import connected_components

    _, groups = connected_components(graph, connection="strong")
    sizes = np.bincount(groups)
    return sizes[groups] == sizes.max()
