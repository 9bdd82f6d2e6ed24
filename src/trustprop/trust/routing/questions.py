"""New questions, as vectors over a network's stems and tags."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, days_of, flatten
from trustprop.base.words import to_words
from trustprop.index.corpus import Corpus
from trustprop.index.stem_counts import stem_numbers, stems_of
from trustprop.index.thread_index import ThreadIndex, tfidf, unit_rows
from trustprop.model.dataset import Dataset
from trustprop.model.records import TEXTS
from trustprop.ranking.network import Network
from trustprop.trust.standing import thread_index

_MENTION = r"\B@[\w-]+(?:[ .][\w-]+){0,2}"  # a name of up to three words


@dataclass(frozen=True)
class Questions:
    """words: questions × the index's words. tags: questions × the dataset's topics.
    day: when each was asked, in days; NaN if that is not known.
    venue: the number of the venue where each was asked; −1 if that is not known.
    known: the part of each one's length as a vector that is in `words`; new words are the rest.
    named: questions × people, with a 1 for each whom it mentions. See `with_mentions`.
    paths: a list of the files that each touches or concerns.
    thread: each one's own thread in the network; −1 if it has none.
    """

    words: sparse.csr_array
    tags: sparse.csr_array
    asker: Ints
    day: Floats
    venue: Ints
    known: Floats
    named: sparse.csr_array
    paths: pl.Series
    thread: Ints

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
        index, nobody = thread_index(network), sparse.csr_array((len(asker), network.size))
        known = _known_parts(index, words)
        vectors, no_paths = index.vectors(words), pl.Series([[]] * len(asker), dtype=TEXTS)
        no_thread = np.full(len(asker), -1)
        return cls(
            vectors, tagged, asker, days_of(created), venue, known, nobody, no_paths, no_thread
        )

    @classmethod
    def posted(
        cls, network: Network, dataset: Dataset, asked: pl.DataFrame, titles: int = 0
    ) -> Self:
        """The questions `asked`, which are rows of the posts of a `dataset` that may be later than
        the network. Their `asker` must be numbered as in the network. A title counts `titles` more
        times."""
        words = dataset.recorded("words", asked["record"])
        if titles:
            words = with_titles(words, dataset.recorded("title", asked["record"]), titles)
        tags = tag_names(dataset, asked["topics"])
        known = {name: number for number, name in enumerate(network.dataset.venues["venue"])}
        venue = np.array([known.get(name, -1) for name in dataset.venues["venue"]], int)
        asker, created = asked["asker"].to_numpy(), asked["created"]
        found = cls.of(network, words, tags, asker, created, venue[asked["venue"].to_numpy()])
        is_own = dataset is network.dataset
        return replace(found, thread=asked["thread"].to_numpy()) if is_own else found

    def with_mentions(self, network: Network, texts: pl.Series) -> Self:
        """Find whom the questions' texts mention as @name. The longest name that fits is meant."""
        mentions = texts.str.to_lowercase().str.extract_all(_MENTION).to_list()
        guesses = [
            (row, number, mention[1 : word.end()])
            for row, own in enumerate(mentions)
            for number, mention in enumerate(own or ())
            for word in re.finditer(r"[\w-]+", mention)
        ]
        if not guesses:
            return self
        names = network.dataset.persons.select(pl.col("name").str.to_lowercase())
        found = pl.DataFrame(guesses, ["row", "mention", "name"], orient="row")
        found = found.join(names.with_row_index("person"), "name")
        length = pl.col("name").str.len_bytes()
        found = found.filter(length == length.max().over("row", "mention")).unique(
            ["row", "person"]
        )
        cells = (np.ones(found.height), (found["row"], found["person"]))
        return replace(self, named=sparse.csr_array(cells, self.named.shape))

    def __len__(self) -> int:
        return len(self.asker)

    def __getitem__(self, rows: slice | Ints) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))


def with_titles(words: pl.Series, titles: pl.Series, times: int) -> pl.Series:
    return words.fill_null([]).list.concat([to_words(titles)] * times)


def _known_parts(index: ThreadIndex, words: pl.Series) -> Floats:
    """A word that the index lacks weighs as much as its rarest stem."""
    corpus, idf = Corpus.of(words), index.stems["idf"].to_numpy()
    numbers = stem_numbers(stems_of(corpus.vocabulary), index.stems["stem"])
    vectors = tfidf(corpus.counts(np.arange(len(words))), np.r_[idf, idf.max(initial=1)][numbers])
    return np.sqrt(vectors.power(2) @ (1.0 * (numbers >= 0)))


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
