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
_MOST_POSTS = 20_000  # a sample of this many gives the same words as all would
_SMOOTHING = 3  # added to each word's count of posts, so that a word in one or two is not chosen


@dataclass(frozen=True)
class TopicHints(Fitted):
    """rows: `topic` (its name) and its most `distinctive` words."""

    NAME = "hints"
    VERSION = 2

    rows: pl.DataFrame


def fit_hints(dataset: Dataset, labels: Labels) -> TopicHints:
    """Find the distinctive words of each numbered topic. Words are ranked by p log(p / q), where
    p is the fraction of the topic's questions that use the word, and q that of all questions."""
    rows, names = [], labels.topics["topic"]
    if len(numbered := names.str.contains(r"^\d+$").arg_true()):
        # A title says best what a thread is about. Without titles, use the question's body.
        records, asked = dataset.posts["record"], ~dataset.posts["is_answer"].to_numpy()
        titles = dataset.recorded("title", records)
        words = to_words(titles) if titles.count() else dataset.recorded("words", records)
        corpus = Corpus.of(words)

        def posts_using(posts: Ints) -> tuple[Ints, int]:
            posts = posts[asked[posts]]
            some = posts[:: 1 + len(posts) // _MOST_POSTS]
            counts = np.bincount(corpus.counts(some).indices, minlength=len(corpus.vocabulary))
            return counts, len(some)

        everywhere, total = posts_using(np.arange(len(records)))
        overall = (everywhere + _SMOOTHING) / (total + _SMOOTHING)
        for topic in numbered:
            inside, size = posts_using(labels.posts_of(topic))
            here = inside / max(size, 1)
            gain = here * np.log(np.maximum(here / overall, 1))
            best = np.argsort(-gain, kind="stable")[:_WORDS]
            rows.append((names[topic], " ".join(corpus.vocabulary.gather(best[gain[best] > 0]))))
    return TopicHints(pl.DataFrame(rows, {"topic": str, "distinctive": str}, orient="row"))
