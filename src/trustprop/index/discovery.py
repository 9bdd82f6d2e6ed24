"""Topics for a community with no tags: plain LDA, with each topic named by its words."""

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Ints
from trustprop.index.corpus import Corpus
from trustprop.index.lda.sampler import Sample, sample

_MOST_TOPICS = 40  # every token weighs every topic, so this bounds the time of a sweep
_ROOT_THREADS_A_TOPIC = 4  # there are √threads / 4 topics: 25 for 10,000 threads
_MOST_WORDS = 600_000  # tokens in the sample of threads, to bound the time
_SWEEPS = 300  # more than with labels, since the topics start from nothing
_LEAST_PART = 0.3  # of a thread's words, so that it has at most three labels
_NAME_WORDS = 3  # short enough to type as a topic's name


def discover(corpus: Corpus, threads: Ints, seed: int) -> tuple[list[str], sparse.csr_array]:
    """Discover topics: their names, and labels (posts × topics) for a sample of the threads.

    This is Labeled LDA in which a thread is a document and may take any label. A thread is then
    labelled with its main topic, and any other that has _LEAST_PART of its words.
    """
    _, thread = np.unique(threads, return_inverse=True)
    lengths = np.bincount(thread, corpus.lengths)
    is_sampled = (
        np.random.default_rng(seed).random(len(lengths)) * lengths.sum() < _MOST_WORDS
    ) & (lengths > 0)
    if not is_sampled.any():
        return [], sparse.csr_array((len(threads), 0))
    count = int(
        np.clip(round(np.count_nonzero(lengths) ** 0.5 / _ROOT_THREADS_A_TOPIC), 1, _MOST_TOPICS)
    )
    document = np.where(is_sampled, np.cumsum(is_sampled), 0)[thread]  # 0 is an empty document
    any_label = sparse.csr_array(np.ones((is_sampled.sum() + 1, count)))
    fitted = sample(corpus.only(document > 0), document, any_label, seed, _SWEEPS)
    words = fitted.counts.toarray()
    enough = np.minimum(_LEAST_PART * words.sum(axis=1), words.max(axis=1))
    labels = sparse.csr_array(1.0 * ((words >= enough[:, None]) & (words > 0)))[document]
    used = np.flatnonzero(labels.sum(axis=0))
    return _names(fitted, used, corpus), labels[:, used]


def _names(fitted: Sample, topics: Ints, corpus: Corpus) -> list[str]:
    """Name each topic by the words that add most to its KL divergence from the whole corpus."""
    overall = np.bincount(corpus.words, minlength=len(corpus.vocabulary)) / len(corpus.words)
    names: list[str] = []
    for words, chances in zip(
        fitted.top_words[topics], fitted.top_probabilities[topics], strict=True
    ):
        words, chances = words[chances > 0], chances[chances > 0]
        telling = np.argsort(-chances * np.log(chances / overall[words]), kind="stable")
        name = "-".join(corpus.vocabulary.gather(words[telling[:_NAME_WORDS]]))
        names.append(name if name and name not in names else f"{name}-{len(names) + 1}")
    return names
