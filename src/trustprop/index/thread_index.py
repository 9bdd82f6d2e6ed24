"""Posts and threads as TF-IDF vectors of stems, for telling how alike two texts are.

A thread's vector is the weighted sum of its posts' vectors, so only the posts' are kept.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, pairwise

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, starts_of, sums
from trustprop.base.fitted import Fitted
from trustprop.base.threads import thread_pool
from trustprop.index.corpus import Corpus
from trustprop.index.stem_counts import stem_numbers, stems_of, to_stems

_SCANS_TO_INVERT = 30
_STRIPE_CELLS = 4_000_000  # enough to repay a thread


@dataclass(frozen=True)
class ThreadIndex(Fitted):
    """stems: `stem` and its `idf`, in order of stem.
    posts: for each of the dataset's posts, its `thread`, its number of `cells`, its `weight` in
        the thread's vector, and its `cosine` with that vector. Unanswered threads have no cells.
    cells: in order of post, each `stem` (a row of `stems`), its `weight` in a vector of length 1,
        its `count`, and whether it is `in_title` or tags, where each use counts three times.
    """

    NAME = "index"
    VERSION = 3

    stems: pl.DataFrame
    posts: pl.DataFrame
    cells: pl.DataFrame

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """Posts × stems."""
        starts = starts_of(self.posts["cells"].to_numpy()).astype(np.int32)
        cells = (self.cells["weight"].to_numpy(), self.cells["stem"].to_numpy(), starts)
        return sparse.csr_array(cells, (self.posts.height, self.stems.height))

    @cached_property
    def members(self) -> sparse.csr_array:
        """Threads × posts, so that `members @ matrix` is the threads' vectors. A thread's number
        is that of the dataset: its question's row in the records."""
        thread = self.posts["thread"].to_numpy().astype(np.int32)
        starts = np.arange(len(thread) + 1, dtype=np.int32)
        cells = (self.posts["weight"].to_numpy(), thread, starts)
        return sparse.csc_array(cells, (int(thread.max(initial=0)) + 1, len(thread))).tocsr()

    @cached_property
    def answered(self) -> Ints:
        """The numbers of the threads that are indexed, in order."""
        thread = self.posts["thread"].filter(self.posts["weight"] > 0)
        return np.flatnonzero(np.bincount(thread))

    @cached_property
    def places(self) -> Ints:
        """For each thread that is `answered`, its place among those. Look up no other thread."""
        places = np.zeros(self.members.shape[0], np.int32)
        places[self.answered] = np.arange(len(self.answered))
        return places

    def vectors(self, texts: pl.Series) -> sparse.csr_array:
        """TF-IDF vectors for lists of words. Words that the index lacks are ignored."""
        corpus = Corpus.of(texts)
        numbers = stem_numbers(stems_of(corpus.vocabulary), self.stems["stem"])
        counts = corpus.counts(np.arange(len(texts))) @ to_stems(numbers, self.stems.height)
        return tfidf(counts.sorted_indices(), self.stems["idf"].to_numpy())

    def centroid(self, weights: Floats) -> Floats:
        """The weighted mean of the threads' vectors. Sparse weights read only the rows needed."""
        threads, total = np.flatnonzero(weights > 0), weights.sum() or 1
        if 16 * len(threads) > len(weights):
            return (weights / total).astype(np.float32) @ self.members @ self.matrix
        own = self.members[threads]
        of_post = own.data * np.repeat(weights[threads] / total, np.diff(own.indptr))
        return of_post.astype(np.float32) @ self.matrix[own.indices]

    def products(self, vector: Floats) -> Floats:
        """`matrix @ vector`, on all threads."""
        if len(self._stripes) == 1:
            return self.matrix @ vector
        with thread_pool() as pool:
            return np.concatenate(list(pool.map(lambda rows: rows @ vector, self._stripes)))

    @cached_property
    def _stripes(self) -> list[sparse.csr_array]:
        """Runs of the matrix's rows. They share its memory, which slices of it would not."""
        matrix, stripes = self.matrix, []
        edges = np.linspace(0, matrix.shape[0], 2 + matrix.nnz // _STRIPE_CELLS, dtype=int)
        for first, last in pairwise(edges):
            starts = matrix.indptr[first : last + 1]
            stripes.append(rows := sparse.csr_array((last - first, matrix.shape[1])))
            rows.data, rows.indices = (
                each[starts[0] : starts[-1]] for each in (matrix.data, matrix.indices)
            )
            rows.indptr = starts - starts[0]
        return stripes

    def postings(self, stem: str) -> pl.DataFrame:
        """Each `post` that has the stem, with its `count` there and whether it is `in_title`."""
        [number] = stem_numbers(pl.Series([stem]), self.stems["stem"])
        cells = self._cells_of(number) if number >= 0 else np.zeros(0, int)
        post = np.searchsorted(self.matrix.indptr, cells.astype(np.int32), "right") - 1
        return self.cells.select("count", "in_title")[cells].with_columns(post=post)

    @cached_property
    def _cells_of(self) -> Callable[[int], Ints]:
        """Looks up a stem's cells. A few scans cost less than inverting the index does."""
        matrix, asked = self.matrix, count()

        @cache
        def inverted() -> sparse.csc_array:
            cells = (np.arange(matrix.nnz, dtype=np.int32), matrix.indices, matrix.indptr)
            return sparse.csr_array(cells, matrix.shape).tocsc()

        def cells_of(stem: int) -> Ints:
            if next(asked) < _SCANS_TO_INVERT:
                return np.flatnonzero(matrix.indices == stem)
            start, end = inverted().indptr[stem : stem + 2]
            return inverted().data[start:end]

        return cells_of


def tfidf(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    weights = np.log1p(counts.data) * idf[counts.indices]
    return unit_rows(sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    rows = rows_of_cells(matrix)
    lengths = np.sqrt(sums(rows, matrix.data**2, matrix.shape[0]))
    weights = matrix.data / np.where(lengths > 0, lengths, 1).astype(matrix.dtype)[rows]
    return sparse.csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)


def rows_of_cells(matrix: sparse.csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
