"""New questions, as vectors over a network's stems and tags."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, days_of, flatten
from trustprop.index.thread_index import unit_rows
from trustprop.model.dataset import Dataset
from trustprop.ranking.network import Network
from trustprop.trust.standing import thread_index


@dataclass(frozen=True)
class Questions:
    """words: questions × the index's words. tags: questions × the dataset's topics.
    day: when each was asked, in days; NaN if that is not known.
    venue: the number of the venue where each was asked; −1 if that is not known.
    """

    words: sparse.csr_array
    tags: sparse.csr_array
    asker: Ints
    day: Floats
    venue: Ints

    @classmethod
    def of(
        cls,
        network: Network,
        words: pl.Series,
        tags: pl.Series,
        asker: Ints,
        created: pl.Series,
        venue: Ints | None = None,
    ) -> Self:
        """Vectorise new questions. `tags` are lists of names; unknown tags are ignored."""
        names = network.dataset.topics["topic"]
        number = pl.element().replace_strict(
            names, pl.int_range(len(names), eager=True), default=None
        )
        tagged = tag_rows(network.dataset, tags.list.eval(number.drop_nulls()))
        venue = np.full(len(asker), -1) if venue is None else venue
        return cls(thread_index(network).vectors(words), tagged, asker, days_of(created), venue)

    @classmethod
    def posted(cls, network: Network, dataset: Dataset, asked: pl.DataFrame) -> Self:
        """The questions `asked`, which are rows of the posts of a `dataset` that may be later than
        the network. Their `asker` must be numbered as in the network."""
        words = dataset.recorded("words", asked["record"])
        tags = tag_names(dataset, asked["topics"])
        known = {name: number for number, name in enumerate(network.dataset.venues["venue"])}
        venue = np.array([known.get(name, -1) for name in dataset.venues["venue"]], int)
        asker, created = asked["asker"].to_numpy(), asked["created"]
        return cls.of(network, words, tags, asker, created, venue[asked["venue"].to_numpy()])

    def __len__(self) -> int:
        return len(self.asker)

    def __getitem__(self, rows: slice | Ints) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))


def tag_rows(dataset: Dataset, topics: pl.Series) -> sparse.csr_array:
    """Lists of topics' numbers as sparse rows of unit norm."""
    starts, numbers = flatten(topics)
    shape = (len(topics), dataset.topics.height)
    return unit_rows(
        sparse.csr_array((np.ones(len(numbers)), numbers.astype(np.int32), starts), shape)
    )


def tag_names(dataset: Dataset, topics: pl.Series) -> pl.Series:
    """Lists of a dataset's topic numbers as lists of names."""
    names = dataset.topics["topic"]
    return topics.list.eval(
        pl.element().replace_strict(range(len(names)), names, return_dtype=pl.String)
    )
