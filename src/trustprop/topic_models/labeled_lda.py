"""Labeled LDA by collapsed Gibbs sampling (Ramage et al. 2009; Chen et al. 2020, equation 1).

Documents and words are each cut into the same few blocks. Threads sample pairs of blocks that
share no document and no word, so only the topics' totals are ever stale. The number of blocks
follows from the data alone, which makes the result the same on any number of threads.
"""

from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from trustprop.data.arrays import Floats, Ints, starts_of
from trustprop.data.compiled import thread_pool
from trustprop.data.progress import step
from trustprop.topic_models.corpus import Corpus

ALPHA = 0.1
BETA = 0.01
SWEEPS = 100
TOP_WORDS = 30


@dataclass(frozen=True)
class Sample:
    """counts: each document's words in each of its own labels, averaged over the last half of
        the sweeps; documents × topics, with a cell for every label even where it is 0.
    top_words, top_probabilities: each topic's likeliest words by equation 3; topics × TOP_WORDS,
        with a probability of 0 where a topic has fewer words.
    """

    counts: sparse.csr_array
    top_words: Ints
    top_probabilities: Floats


def sample(
    corpus: Corpus,
    document_of_post: Ints,
    labels: sparse.csr_array,
    seed: int,
    sweeps: int = SWEEPS,
) -> Sample:
    """`labels` is documents × topics. Every document with a word needs a label."""
    chain = Chain(corpus, document_of_post, labels, seed)
    sweeps = sweeps if chain.has_choices else 1
    total = np.zeros(labels.nnz)
    with step("Finding topics", sweeps) as advance, thread_pool() as pool:
        for number in range(sweeps):
            chain.sweep(pool)
            if number >= sweeps // 2:
                total += chain.counts()
            advance(1)
    mean = total / (sweeps - sweeps // 2)
    counts = sparse.csr_array((mean, labels.indices, labels.indptr), shape=labels.shape)
    return Sample(counts, *chain.top_words())


class Chain:
    """The sampler's state, laid out as `_gibbs` describes."""

    def __init__(
        self, corpus: Corpus, document_of_post: Ints, labels: sparse.csr_array, seed: int
    ) -> None:
        from trustprop.topic_models import _gibbs

        self._kernels = _gibbs
        self._random = np.random.default_rng(seed)
        label_counts = np.diff(labels.indptr)
        self._most_labels = int(label_counts.max(initial=1))
        record_starts = starts_of(1 + 2 * label_counts)
        self._state = np.zeros(record_starts[-1], np.int32)
        self._state[record_starts[:-1]] = label_counts
        documents = np.repeat(np.arange(len(label_counts)), label_counts)
        self._count_slots = 2 * np.arange(labels.nnz) + documents + 2
        self._state[self._count_slots - 1] = labels.indices

        lengths = np.bincount(document_of_post, corpus.lengths, len(label_counts))
        sampled = lengths * (label_counts > 1)
        self.has_choices = bool(sampled.any())
        self._lanes = lanes = 1 if sampled.sum() < 20_000 else 2 if sampled.sum() < 2e8 else 4
        lane_of_document = np.where(label_counts > 1, _even_parts(sampled, lanes), lanes)
        lane_of_post = lane_of_document[document_of_post]
        sizes = np.zeros((len(corpus.vocabulary), lanes + 1), np.int64)
        _gibbs.count_runs(corpus.starts, corpus.words, lane_of_post, sizes)
        ends = np.cumsum(sizes).reshape(sizes.shape)
        self._bounds = np.column_stack([ends[:, 0] - sizes[:, 0], ends])
        block_of_word = _even_parts(sizes[:, :lanes].sum(axis=1), lanes)
        self._word_blocks = list(pairwise(np.searchsorted(block_of_word, np.arange(lanes + 1))))

        self._records = np.empty(len(corpus.words), np.uint32)
        self._topics: Ints = np.empty(
            len(corpus.words), np.uint16 if labels.shape[1] < 2**16 else np.uint32
        )
        self._totals = np.zeros(labels.shape[1], np.int32)
        _gibbs.deal(
            corpus.starts,
            corpus.words,
            lane_of_post,
            record_starts[document_of_post],
            ends - sizes,
            self._seed(),
            self._state,
            self._records,
            self._topics,
            self._totals,
        )

    def sweep(self, pool: Executor) -> None:
        """Sample every token once."""
        for turn in range(self._lanes):
            totals = [self._totals.copy() for _ in range(self._lanes)]
            jobs = [
                pool.submit(
                    self._kernels.sweep,
                    self._bounds,
                    *self._word_blocks[(lane + turn) % self._lanes],
                    lane,
                    self._seed(),
                    self._state,
                    self._records,
                    self._topics,
                    totals[lane],
                    np.float32(ALPHA),
                    np.float32(BETA),
                    self._most_labels,
                )
                for lane in range(self._lanes)
            ]
            for job in jobs:
                job.result()
            self._totals += sum(own - self._totals for own in totals)

    def counts(self) -> Ints:
        """The words that each document now has in each of its labels."""
        return self._state[self._count_slots]

    def assignments(self) -> tuple[Ints, Ints]:
        """Each token's word and its topic."""
        sizes = self._bounds[:, -1] - self._bounds[:, 0]
        return np.repeat(np.arange(len(sizes)), sizes), self._topics

    def top_words(self) -> tuple[Ints, Floats]:
        words = np.zeros((len(self._totals), TOP_WORDS), np.int32)
        counts = np.zeros(words.shape)
        self._kernels.commonest(self._bounds, self._topics, words, counts)
        sizes = self._totals[:, None] + BETA * max(len(self._bounds), 1)
        return words, np.where(counts > 0, (counts + BETA) / sizes, 0)

    def _seed(self) -> np.uint64:
        return self._random.integers(2**64, dtype=np.uint64)


def _even_parts(sizes: Ints | Floats, parts: int) -> Ints:
    """For each item in turn, which of `parts` runs of about equal total size it falls in."""
    middles = np.cumsum(sizes) - sizes / 2
    return np.minimum(middles * parts // max(sizes.sum(), 1), parts - 1).astype(np.int64)
