"""Words that tell what a topic is about, for topics whose names are only numbers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.base.fitted import Fitted
from trustprop.base.words import to_words
from trustprop.index.corpus import Corpus
from trustprop.index.labels import Labels
from trustprop.model.dataset import Dataset

_WORDS = 5
_MOST_POSTS = 20_000  # an even sample of this many tells the words as well as all do
_SMOOTHING = 3  # posts; a word that only one or two use is chance


@dataclass(frozen=True)
class TopicHints(Fitted):
    """rows: `topic` (its name) and its most `distinctive` words."""

    NAME = "hints"
    VERSION = 2

    rows: pl.DataFrame


def numbered_topics(labels: Labels) -> pl.DataFrame:
    """`number` and `topic`."""
    topics = labels.topics.select("topic").with_row_index("number")
    return topics.filter(pl.col("topic").str.contains(r"^\d+$"))


def fit_hints(dataset: Dataset, labels: Labels) -> TopicHints:
    """By p log(p / q), where a part p of the topic's questions use a word, and q of all."""
    rows, numbered = [], numbered_topics(labels)
    if numbered.height:
        # A title says best what a thread is about. Without titles, the question has to do.
        asked = ~dataset.posts["is_answer"].to_numpy()
        titles = dataset.recorded("title", dataset.posts["record"])
        corpus = Corpus.of(
            to_words(titles)
            if titles.count()
            else dataset.recorded("words", dataset.posts["record"])
        )

        def posts_using(posts: Ints) -> tuple[Ints, int]:
            posts = posts[asked[posts]]
            some = posts[:: 1 + len(posts) // _MOST_POSTS]
            return np.bincount(corpus.counts(some).indices, minlength=len(corpus.vocabulary)), len(
                some
            )

        everywhere, total = posts_using(np.arange(len(corpus.lengths)))
        for number, topic in numbered.rows():
            inside, size = posts_using(labels.posts_of(number))
            here = inside / max(size, 1)
            overall = (everywhere + _SMOOTHING) / (total + _SMOOTHING)
            telling = here * np.log(np.maximum(here / overall, 1))
            best = np.argsort(-telling, kind="stable")[:_WORDS]
            rows.append((topic, " ".join(corpus.vocabulary.gather(best[telling[best] > 0]))))
    return TopicHints(
        pl.DataFrame(rows, {"topic": pl.String, "distinctive": pl.String}, orient="row")
    )
