"""Which posts belong to which topic: by their labels, or where the data has none, by words."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Ints, flatten
from trustprop.base.errors import InputError, not_found
from trustprop.base.fitted import Fitted
from trustprop.base.notes import note
from trustprop.base.progress import step
from trustprop.index.corpus import Corpus
from trustprop.index.discovery import discover
from trustprop.index.guessing import guess_labels
from trustprop.model.dataset import IS_WRITTEN, Dataset
from trustprop.model.records import height

DISCOVERED = "The data has no labels, so its topics are guessed from the threads' words."

_JOINERS = r"[\s_-]+"


@dataclass(frozen=True)
class Labels(Fitted):
    """topics: `topic` (its name) and `posts`, with the busiest first. A topic's number is its row.
    posts: `topic` (a number) and `post` (a row of the dataset's posts), in that order.
    guessed: like `posts`, for unlabelled threads. Only the topic model uses these guesses.
    are_own: whether the topics come from the user's `shares=` table.
    are_discovered: whether the data has no labels. Then `posts` are guesses, and `guessed` empty.
    """

    NAME = "labels"
    VERSION = 2

    topics: pl.DataFrame
    posts: pl.LazyFrame
    guessed: pl.LazyFrame
    are_own: bool
    are_discovered: bool

    def find(self, text: str) -> int:
        """The number of the topic with this name. A site may be given by its host."""
        self.require_topics()
        names = self.topics["topic"]
        wanted = text.strip().lower()
        for name in (
            wanted,
            wanted.removesuffix(".stackexchange.com"),
            wanted.removeprefix("'"),  # as escaped in our own CSV
        ):
            if (number := names.index_of(name)) is not None:
                return number
        # "Red Wine" and "redwine" are red-wine. Signs stay, since c++ is not c#.
        joined = names.str.replace_all(_JOINERS, "") == re.sub(_JOINERS, "", wanted)
        if joined.sum() == 1:
            return joined.arg_true().item()
        raise not_found("topic", text, names)

    def require_topics(self) -> None:
        if self.topics.is_empty():
            raise InputError(
                "This data has no topics, since it has no posts with tags or words.",
                advice="Give your own with `shares=`, or use `rank`, which needs none.",
            )

    def note_guesses(self, in_shares: bool = False) -> None:
        """Note if the topics are guesses, or if the result uses shares that include some."""
        if self.are_discovered:
            note(DISCOVERED)
        elif in_shares and height(self.guessed):
            note("Shares of topics include threads with no label, whose topics are guessed.")

    def posts_of(self, topic: int) -> Ints:
        return self.posts.filter(topic=topic).collect()["post"].to_numpy()

    def matrix(self, posts: int) -> sparse.csr_array:
        """Posts × topics, with a 1 for each label, given or guessed."""
        cells = pl.concat([self.posts, self.guessed]).collect()
        where = (cells["post"].to_numpy(), cells["topic"].to_numpy())
        return sparse.csr_array((np.ones(cells.height), where), (posts, self.topics.height))


def given_labels(dataset: Dataset) -> sparse.csr_array:
    """Posts × the dataset's topics, with a 1 for each tag or site."""
    starts, numbers = flatten(dataset.posts["topics"])
    shape = (dataset.posts.height, dataset.topics.height)
    return sparse.csr_array((np.ones(len(numbers)), numbers, starts), shape)


def fit_labels(dataset: Dataset, read_corpus: Callable[[], Corpus], seed: int) -> Labels:
    given, names = given_labels(dataset), dataset.topics["topic"]
    guessed = sparse.csr_array(given.shape)
    if not (height(dataset.records.shares) or np.diff(given.indptr).all()):
        with step("Labelling posts that have no tags"):
            corpus, threads = read_corpus(), dataset.posts["thread"].to_numpy()
            if names.is_empty():
                found, sampled = discover(corpus, threads, seed)
                names = pl.Series("topic", found, pl.String)
                guessed = sampled + guess_labels(corpus, threads, sampled)
            else:
                guessed = guess_labels(corpus, threads, given, dataset.posts["venue"].to_numpy())
    return labels_with(dataset, guessed, names)


def labels_with(dataset: Dataset, guessed: sparse.csr_array, names: pl.Series) -> Labels:
    """Combine the dataset's given labels with `guessed`, a matrix of posts × `names`."""
    are_discovered = dataset.topics.is_empty() and not names.is_empty()
    labels = guessed if are_discovered else given_labels(dataset)
    is_written = dataset.posts.select(IS_WRITTEN).to_series().to_numpy()
    topics = pl.DataFrame({"topic": names, "posts": (is_written @ labels).astype(int)})
    topics = topics.with_row_index("column")
    own = dataset.records.shares.group_by("topic").len("holders").collect()
    if own.height:  # a topic of the user's own takes the posts of the tag with the same name
        topics = own.join(topics, "topic", "left").with_columns(pl.col("posts").fill_null(0))
    order = ["posts", *(["holders"] if own.height else [])]
    topics = topics.sort(*order, "topic", descending=[True] * len(order) + [False])
    renumbered = topics.with_row_index("number").drop_nulls("column")
    where = (renumbered["column"].to_numpy(), renumbered["number"].to_numpy())
    in_order = sparse.csr_array((np.ones(renumbered.height), where), (len(names), topics.height))
    posts = cells_by_topic(labels @ in_order, "post")
    guesses = posts.clear() if are_discovered else cells_by_topic(guessed @ in_order, "post")
    return Labels(
        topics.select("topic", "posts"),
        posts.lazy(),
        guesses.lazy(),
        own.height > 0,
        are_discovered,
    )


def cells_by_topic(matrix: sparse.csr_array, rows: str, values: str | None = None) -> pl.DataFrame:
    """The cells of a matrix with a column for each topic, in order of topic."""
    cells = matrix.tocsc().tocoo()
    table = pl.DataFrame({"topic": cells.col, rows: cells.row}).cast(pl.Int32)
    return table.with_columns(pl.Series(values, cells.data)) if values else table
