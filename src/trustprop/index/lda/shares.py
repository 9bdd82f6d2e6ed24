"""The fitted topics: their words, and each person's share of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Flags, Floats, Ints
from trustprop.base.errors import InputError
from trustprop.base.fitted import Fitted
from trustprop.base.notes import warn
from trustprop.base.progress import step
from trustprop.index.corpus import Corpus
from trustprop.index.labels import Labels, cells_by_topic
from trustprop.index.lda.sampler import ALPHA, Sample, sample
from trustprop.model.dataset import Dataset
from trustprop.model.settings import Settings


@dataclass(frozen=True)
class TopicModel(Fitted):
    """Sparse tables, in which `topic` is a number of the `Labels`.

    words: `topic`, `word`, `probability`, for each topic's likeliest words.
    shares: `topic`, `person` (a number), `share`. A share that is absent is exactly 0.
    """

    NAME = "topic_model"
    VERSION = 2

    words: pl.LazyFrame
    shares: pl.LazyFrame

    def shares_of(self, topic: int, people: int) -> Floats:
        """Everyone's share of one topic."""
        held = self.shares.filter(topic=topic).collect()
        shares = np.zeros(people)
        shares[held["person"].to_numpy()] = held["share"].to_numpy()
        return shares


@dataclass(frozen=True)
class Documents:
    """of_post: each post's document. owners: each document's author, or a number below 0.
    labels: documents × topics. is_labelled: for each post, whether its words count.
    """

    of_post: Ints
    owners: Ints
    labels: sparse.csr_array
    is_labelled: Flags

    @classmethod
    def of(cls, dataset: Dataset, found: Labels, settings: Settings) -> Self:
        labels, authors = found.matrix(dataset.posts.height), dataset.posts["author"].to_numpy()
        posts, is_labelled = np.arange(len(authors)), np.diff(labels.indptr) > 0
        if settings.documents == "post":
            return cls(posts, authors, labels, is_labelled)
        # A post with no author is a document of its own.
        owners, merged = np.unique(
            np.where(authors == NOBODY, -1 - posts, authors), return_inverse=True
        )
        grouping = sparse.csr_array((np.ones(len(authors)), (merged, posts)))
        return cls(merged, owners, (grouping @ labels).sorted_indices(), is_labelled)

    def model(self, fitted: Sample, vocabulary: pl.Series, people: int) -> TopicModel:
        return TopicModel(
            _word_table(fitted, vocabulary).lazy(),
            _shares(fitted.counts, self.owners, people).lazy(),
        )


def needs_sampling(found: Labels) -> bool:
    return not (found.are_own or found.topics.is_empty())


def fit_topics(
    dataset: Dataset, read_corpus: Callable[[], Corpus], found: Labels, settings: Settings
) -> TopicModel:
    """Labeled LDA on the posts, unless the user brought shares of their own."""
    if not needs_sampling(found):
        return _from_given_shares(dataset, found)
    with step("Modelling topics"):
        documents = Documents.of(dataset, found, settings)
        corpus = read_corpus().only(documents.is_labelled)
        fitted = sample(corpus, documents.of_post, documents.labels, settings.seed)
        return documents.model(fitted, corpus.vocabulary, len(dataset.people))


def _shares(counts: sparse.csr_array, owners: Ints, people: int) -> pl.DataFrame:
    """θ of equation 4: (a person's words in the topic + α) / the sum of that over topics.

    `counts` is documents × topics. The paper sums over all topics; here the sum is over the
    person's own labels, so that their share of any other topic is exactly 0.
    """
    cells = counts.tocoo()
    owned = owners[cells.row] >= 0
    where = (owners[cells.row[owned]], cells.col[owned])
    words = sparse.csr_array((cells.data[owned], where), shape=(people, counts.shape[1]))
    words.data += ALPHA
    words.data /= np.repeat(words.sum(axis=1), np.diff(words.indptr))
    return cells_by_topic(words, "person", "share")


def _word_table(fitted: Sample, vocabulary: pl.Series) -> pl.DataFrame:
    topics, places = np.nonzero(fitted.top_probabilities)
    return pl.DataFrame(
        {
            "topic": topics.astype(np.int32),
            "word": vocabulary.gather(fitted.top_words[topics, places]),
            "probability": fitted.top_probabilities[topics, places],
        }
    )


def _from_given_shares(dataset: Dataset, labels: Labels) -> TopicModel:
    given = dataset.records.shares.collect()
    given = given.with_columns(person=dataset.people.numbers(given["person"]))
    if strangers := (given["person"] == NOBODY).sum():
        if strangers == given.height:
            raise InputError("Nobody in `shares=` is in the data.")
        warn(f"Left out {strangers} rows of `shares=` whose person is not in the data.")
    numbers = labels.topics.with_columns(number=pl.int_range(pl.len(), dtype=pl.Int32))
    shares = given.filter(pl.col("person") != NOBODY, pl.col("share") > 0).join(numbers, "topic")
    return TopicModel(
        pl.LazyFrame(schema={"topic": pl.Int32, "word": pl.String, "probability": pl.Float64}),
        shares.select(topic="number", person="person", share="share")
        .sort("topic", "person")
        .lazy(),
    )
