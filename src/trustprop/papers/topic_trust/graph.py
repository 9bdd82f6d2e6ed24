"""The trust graph (section 5.2, equation 15): people × people, with an edge from whoever trusts."""

import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.graph import row_scaled
from trustprop.ranking.network import Network


def trust_graph(network: Network, half_life: float | None) -> sparse.csr_array:
    """Answers and ratings together, where the data has both."""

    def build() -> sparse.csr_array:
        dataset, size = network.dataset, network.size
        return answer_graph(dataset.answers, size, half_life) + rating_graph(
            dataset.ratings, size, half_life
        )

    return network.remembered(("graph", half_life), build)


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
