"""Labels for threads that have none."""

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Ints
from trustprop.index.corpus import Corpus

MOST_LABELS = 3  # about as many tags as people give a question
_CLOSE = 0.9  # an extra label must reach this fraction of the best label's score
_EXAMPLES = 500  # posts sampled for each label, to bound the memory
_CELLS = 4_000_000  # bounds a batch's threads × labels scores
_THREADS_AT_ONCE = 50_000  # bounds a batch's words
_SMOOTHING = 0.5  # the corpus's weight in each label's word distribution (Jelinek–Mercer)


def guess_labels(
    corpus: Corpus, threads: Ints, labels: sparse.csr_array, venues: Ints | None = None
) -> sparse.csr_array:
    """Guess topics for each thread that has none in `labels` (posts × topics).

    This is naive Bayes with a uniform prior, trained on the labelled posts of the thread's venue.
    A thread takes the label under which its words are likeliest, and up to two that come close.
    A thread with no word in common with a labelled post stays unlabelled.
    """
    venues = np.zeros(len(threads), int) if venues is None else venues
    is_bare, guessed = np.diff(labels.indptr) == 0, sparse.csr_array(labels.shape)
    for venue in np.intersect1d(venues[is_bare], venues[~is_bare]):
        own = labels.multiply((venues == venue)[:, None]).tocsr()
        own.eliminate_zeros()
        guessed += _guessed(corpus, threads, own, np.flatnonzero(is_bare & (venues == venue)))
    return guessed.sorted_indices()


def _guessed(
    corpus: Corpus, threads: Ints, labels: sparse.csr_array, bare: Ints
) -> sparse.csr_array:
    _, thread_of_bare = np.unique(threads[bare], return_inverse=True)
    members = sparse.csr_array((np.ones(len(bare)), (thread_of_bare, np.arange(len(bare)))))
    evidence = _evidence(corpus, labels)
    height, chosen = max(1, min(_CELLS // labels.shape[1], _THREADS_AT_ONCE)), []
    for start in range(0, members.shape[0], height):
        some = members[start : start + height]
        posts = np.sort(some.indices)
        chosen.append(_best((some[:, posts] @ corpus.counts(bare[posts]) @ evidence).toarray()))
    spread = sparse.csr_array(
        (np.ones(len(bare)), (bare, thread_of_bare)), shape=(labels.shape[0], members.shape[0])
    )
    return spread @ sparse.vstack(chosen)


def _evidence(corpus: Corpus, labels: sparse.csr_array) -> sparse.csr_array:
    """Words × labels: the log-likelihood ratio against a label that never uses the word."""
    by_topic = labels.T.tocsr()
    sizes = np.diff(by_topic.indptr)
    place = np.arange(by_topic.nnz) - np.repeat(by_topic.indptr[:-1], sizes)
    # Keep an evenly spaced sample of each label's posts.
    by_topic.data = 1.0 * (place % np.repeat(1 + sizes // _EXAMPLES, sizes) == 0)
    by_topic.eliminate_zeros()
    examples = np.unique(by_topic.indices)
    used = corpus.counts(examples)
    counts = (by_topic[:, examples] @ used).tocoo()
    overall = used.sum(axis=0) / max(used.sum(), 1)
    within = counts.data / counts.sum(axis=1)[counts.row]
    counts.data = np.log1p(within / (_SMOOTHING * overall[counts.col]) * (1 - _SMOOTHING))
    return counts.T.tocsr()


def _best(scores: np.ndarray) -> sparse.csr_array:
    best = np.argsort(-scores, axis=1, kind="stable")[:, :MOST_LABELS]
    values = np.take_along_axis(scores, best, axis=1)
    rows, places = np.nonzero((values > 0) & (values >= _CLOSE * values[:, :1]))
    return sparse.csr_array((np.ones(len(rows)), (rows, best[rows, places])), shape=scores.shape)
