"""Labeled LDA by collapsed Gibbs sampling (Ramage et al. 2009; Chen et al. 2020, equation 1).

Documents and words are each cut into the same few blocks. Threads sample pairs of blocks that
share no document and no word, so only the topics' totals are ever stale. The number of blocks
follows from the data alone, which makes the result the same on any number of threads.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, starts_of
from trustprop.base.progress import step
from trustprop.base.threads import thread_pool
from trustprop.index.corpus import Corpus

# The symmetric Dirichlet priors of equation 1. Both are small, so the distributions are sparse.
ALPHA = 0.1  # of a document's topics
BETA = 0.01  # of a topic's words
SWEEPS, _BURN_IN = 60, 0.25  # a token has few labels to choose from, so it mixes fast
TOP_WORDS = 30  # kept for each topic, in place of the whole topics × words table
# A lane is a block of documents that one thread samples. More lanes mean staler totals and more
# waiting between turns, so they are used only above these numbers of sampled tokens.
_TOKENS_FOR_TWO_LANES, _TOKENS_FOR_FOUR_LANES = 20_000, 200_000_000


@dataclass(frozen=True)
class Sample:
    """counts: each document's words in each of its own labels, averaged over the sweeps
        after burn-in; documents × topics, with a cell for every label even where it is 0.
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
    chain.run(range(sweeps), sweeps)
    counts = sparse.csr_array((chain.mean_counts(), labels.indices, labels.indptr), labels.shape)
    return Sample(counts, *chain.top_words())


class Chain:
    """The sampler's state, laid out as `_gibbs` describes.

    Several chains can share a corpus, if each periodically receives all chains' word counts
    (Newman et al. 2009).
    """

    def __init__(
        self,
        corpus: Corpus,
        document_of_post: Ints,
        labels: sparse.csr_array,
        seed: int | Sequence[int],
    ) -> None:
        from trustprop.index.lda import _gibbs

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
        self._lanes = lanes = _lane_count(sampled.sum())
        lane_of_document = np.where(label_counts > 1, even_parts(sampled, lanes), lanes)
        lane_of_post = lane_of_document[document_of_post]
        sizes = np.zeros((len(corpus.vocabulary), lanes + 1), np.int64)
        _gibbs.count_runs(corpus.starts, corpus.words, lane_of_post, sizes)
        ends = np.cumsum(sizes).reshape(sizes.shape)
        self._bounds = np.column_stack([ends[:, 0] - sizes[:, 0], ends])
        block_of_word = even_parts(sizes[:, :lanes].sum(axis=1), lanes)
        self._word_blocks = list(pairwise(np.searchsorted(block_of_word, np.arange(lanes + 1))))

        self._records = np.empty(len(corpus.words), np.uint32)
        self._topics: Ints = np.empty(
            len(corpus.words), np.uint16 if labels.shape[1] < 2**16 else np.uint32
        )
        self._totals = np.zeros(labels.shape[1], np.int32)
        self.shape = (len(sizes), labels.shape[1])  # words × topics
        self._elsewhere = sparse.csr_array(self.shape, dtype=np.int32)
        self._summed_counts, self._summed_sweeps = np.zeros(labels.nnz), 0
        _gibbs.deal(
            np.argsort(-label_counts[document_of_post], kind="stable"),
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

    def run(self, sweeps: range, whole: int) -> None:
        """Run these `sweeps` out of `whole` in total. Those after burn-in enter `mean_counts`."""
        with step("Finding topics", len(sweeps)) as advance, thread_pool() as pool:
            for number in sweeps:
                self.sweep(pool)
                if number >= int(_BURN_IN * whole):
                    self._summed_counts += self.counts()
                    self._summed_sweeps += 1
                advance(1)

    @contextmanager
    def among(self, everyones: sparse.csr_array) -> Iterator[None]:
        """Inside this block, sample against `everyones`: the sum of all chains' `word_counts`."""
        alone = self._elsewhere
        self._elsewhere = everyones - self.word_counts()
        totals = self._elsewhere.sum(axis=0).astype(np.int32)
        self._totals += totals
        yield
        self._totals -= totals
        self._elsewhere = alone

    def sweep(self, pool: Executor) -> None:
        """Sample every token once."""
        from trustprop.index.lda import _gibbs

        for turn in range(self._lanes):
            totals = [self._totals.copy() for _ in range(self._lanes)]
            jobs = [
                pool.submit(
                    _gibbs.sweep,
                    self._bounds,
                    *self._word_blocks[(lane + turn) % self._lanes],
                    lane,
                    self._seed(),
                    self._state,
                    self._records,
                    self._topics,
                    totals[lane],
                    self._elsewhere_cells(),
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

    def mean_counts(self) -> Floats:
        return self._summed_counts / self._summed_sweeps

    def word_counts(self) -> sparse.csr_array:
        """Words × topics, in this chain's own documents."""
        starts = np.r_[0, self._bounds[:, -1]]
        cells = (np.ones(len(self._topics), np.int32), self._topics.astype(np.int32), starts)
        counts = sparse.csr_array(cells, self.shape)
        counts.sum_duplicates()
        return counts

    def assignments(self) -> tuple[Ints, Ints]:
        """Each token's word and its topic."""
        sizes = self._bounds[:, -1] - self._bounds[:, 0]
        return np.repeat(np.arange(len(sizes)), sizes), self._topics

    def top_words(self) -> tuple[Ints, Floats]:
        """The likeliest words, and φ of equation 3 at the last sweep; topics × TOP_WORDS."""
        from trustprop.index.lda import _gibbs

        words = np.zeros((len(self._totals), TOP_WORDS), np.int32)
        counts = np.zeros(words.shape)
        _gibbs.commonest(self._bounds, self._topics, self._elsewhere_cells(), words, counts)
        sizes = self._totals[:, None] + BETA * max(len(self._bounds), 1)
        return words, np.where(counts > 0, (counts + BETA) / sizes, 0)

    def _elsewhere_cells(self) -> tuple[Ints, Ints, Ints]:
        return self._elsewhere.indptr, self._elsewhere.indices, self._elsewhere.data

    def _seed(self) -> np.uint64:
        return self._random.integers(2**64, dtype=np.uint64)


def _lane_count(tokens: float) -> int:
    if tokens < _TOKENS_FOR_TWO_LANES:
        return 1
    return 2 if tokens < _TOKENS_FOR_FOUR_LANES else 4


def even_parts(sizes: Ints | Floats, parts: int) -> Ints:
    """Each item's run, when the items are cut into `parts` consecutive runs of similar size."""
    middles = np.cumsum(sizes) - sizes / 2
    return np.minimum(middles * parts // max(sizes.sum(), 1), parts - 1).astype(np.int64)
