"""Topics carried over to a dataset that has changed a little, without sampling them again."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.index.corpus import Corpus
from trustprop.index.guessing import guess_labels
from trustprop.index.labels import Labels, cells_by_topic, given_labels, labels_with
from trustprop.index.lda.sampler import ALPHA
from trustprop.index.lda.shares import TopicModel
from trustprop.model.changes import Changes
from trustprop.model.dataset import Dataset


def has_stale_names(old: Labels, dataset: Dataset, changes: Changes) -> bool:
    """Whether a discovered topic's name has a word that no remaining post uses."""
    if not (old.are_discovered and changes.has_lost_text):
        return False
    named, left = (
        set(words.str.split("-").explode()) for words in (old.topics["topic"], _vocabulary(dataset))
    )
    return any(word and not word.isdecimal() for word in named - left)


def updated_labels(old: Labels, dataset: Dataset, changes: Changes) -> Labels:
    """Update the labels. An unlabelled thread keeps its guesses; a new one gets new guesses."""
    given, posts = given_labels(dataset), dataset.posts
    names = (old if old.are_discovered else dataset).topics["topic"]
    given.resize(posts.height, len(names))
    former = pl.lit(pl.Series(np.where(changes.is_same, changes.former_post, -1), dtype=pl.Int32))
    rows = posts.select("thread", post=former).with_row_index("now")
    rows = rows.with_columns(pl.max("post").over("thread")).filter(np.diff(given.indptr) == 0)
    earlier = (old.posts if old.are_discovered else old.guessed).collect()
    cells = _with_topics_of(earlier, old, names).join(rows, "post")
    where = (cells["now"].to_numpy(), cells["topic"].to_numpy())
    guessed = sparse.csr_array((np.ones(cells.height), where), given.shape)
    if not old.are_own and rows["thread"].is_in(changes.threads.implode()).any():
        corpus = Corpus.of_batches(dataset.words())
        venues = None if old.are_discovered else posts["venue"].to_numpy()
        guessed += guess_labels(corpus, posts["thread"].to_numpy(), given + guessed, venues)
    return labels_with(dataset, guessed, names)


def updated_topics(
    old: TopicModel, old_labels: Labels, dataset: Dataset, labels: Labels, changes: Changes
) -> TopicModel:
    """Update the topic model without sampling. Topics keep their words. Each person's earlier
    words keep their split among topics; a new post's words are split evenly among its labels."""
    names, people = labels.topics["topic"], len(dataset.people)
    words = _with_topics_of(old.words.collect(), old_labels, names).sort(
        "topic", maintain_order=True
    )
    if changes.has_lost_text:  # deleted text must leave no word behind
        words = words.filter(pl.col("word").is_in(_vocabulary(dataset).implode()))

    of_post, author = labels.matrix(dataset.posts.height), dataset.posts["author"].to_numpy()
    lengths = pl.concat(some.list.len() for some in dataset.words()).fill_null(0).to_numpy()
    label_counts = np.diff(of_post.indptr)
    lengths = lengths * (label_counts > 0) * (author != NOBODY)

    def by_author(weights: Floats) -> sparse.csr_array:
        posts = np.flatnonzero(author != NOBODY)
        return (
            sparse.csr_array((weights[posts], (author[posts], posts)), (people, len(author)))
            @ of_post
        )

    own = by_author(np.ones(len(author))) > 0
    earlier = _former_shares(old, old_labels, names, changes.former_person).multiply(own).tocsr()
    kept_words = sums(author.clip(0), lengths * changes.is_same, people)
    cells = np.diff(earlier.indptr)
    earlier.data *= np.repeat(kept_words + ALPHA * cells, cells)  # invert equation 4 to get counts
    counts = earlier + ALPHA * (own > (earlier > 0))
    counts = counts + by_author(lengths * ~changes.is_same / np.maximum(label_counts, 1))
    counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    return TopicModel(words.lazy(), cells_by_topic(counts, "person", "share").lazy())


def _vocabulary(dataset: Dataset) -> pl.Series:
    return pl.concat(some.explode().unique() for some in dataset.words()).unique().cast(pl.String)


def _former_shares(
    old: TopicModel, labels: Labels, names: pl.Series, former_person: Ints
) -> sparse.csr_array:
    """The old model's shares, renumbered as new people × new topics."""
    people = pl.DataFrame({"person": former_person}).with_row_index("now").cast(pl.Int32)
    shares = _with_topics_of(old.shares.collect(), labels, names).join(people, "person")
    where = (shares["now"].to_numpy(), shares["topic"].to_numpy())
    return sparse.csr_array((shares["share"].to_numpy(), where), (people.height, len(names)))


def _with_topics_of(rows: pl.DataFrame, labels: Labels, names: pl.Series) -> pl.DataFrame:
    """Renumber `topic` from the `labels` to `names`, and drop the rows whose topic has gone."""
    numbers = labels.topics["topic"].replace_strict(
        names, range(len(names)), default=None, return_dtype=pl.Int32
    )
    return rows.with_columns(topic=numbers.gather(rows["topic"])).drop_nulls("topic")
