"""Operations on a sparse graph of people, in which row p holds the edges from person p."""

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Flags, Floats

LARGE = 200_000
"""Edges above which a compiled kernel repays the time that it takes to load."""


def along_rows(graph: sparse.csr_array, values: Floats) -> Floats:
    """For each edge, the value of the person it starts from."""
    return np.repeat(values, np.diff(graph.indptr))


def edges_to(graph: sparse.csr_array, person: int) -> Floats:
    """The weight of everyone's edge to this person."""
    return graph[:, [person]].toarray()[:, 0]


def reweighted(graph: sparse.csr_array, weights: Floats) -> sparse.csr_array:
    return sparse.csr_array((weights, graph.indices, graph.indptr), shape=graph.shape)


def row_scaled(graph: sparse.csr_array) -> sparse.csr_array:
    """Rows that sum to 1, or to 0 where they had no weight."""
    totals = graph.sum(axis=1)
    return reweighted(graph, graph.data / along_rows(graph, np.where(totals > 0, totals, 1)))


def largest_circle(graph: sparse.csr_array) -> Flags:
    """Who is in the largest strongly connected component. Where several tie, all of them count."""
    from scipy.sparse.csgraph import connected_components

    _, groups = connected_components(graph, connection="strong")
    sizes = np.bincount(groups)
    return sizes[groups] == sizes.max()
