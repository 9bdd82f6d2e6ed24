"""Posts and threads as TF-IDF vectors of stems, for telling how alike two texts are.

A thread's vector is the weighted sum of its posts' vectors, so only the posts' are kept.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, starts_of, sums
from trustprop.base.fitted import Fitted
from trustprop.index.corpus import Corpus
from trustprop.index.stem_counts import stem_numbers, stems_of, to_stems

_SCANS_TO_INVERT = 30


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
        thread = self.posts["thread"].to_numpy()
        cells = (self.posts["weight"].to_numpy(), thread, np.arange(len(thread) + 1))
        return sparse.csc_array(cells, (int(thread.max(initial=0)) + 1, len(thread))).tocsr()

    def vectors(self, texts: pl.Series) -> sparse.csr_array:
        """TF-IDF vectors for lists of words. Words that the index lacks are ignored."""
        corpus = Corpus.of(texts)
        numbers = stem_numbers(stems_of(corpus.vocabulary), self.stems["stem"])
        counts = corpus.counts(np.arange(len(texts))) @ to_stems(numbers, self.stems.height)
        return tfidf(counts.sorted_indices(), self.stems["idf"].to_numpy())

    def centroid(self, weights: Floats) -> Floats:
        """The weighted mean of the threads' vectors. Sparse weights read only the rows needed."""
        of_post = (weights / (weights.sum() or 1))[self.posts["thread"]].astype(np.float32)
        of_post *= self.posts["weight"].to_numpy()
        some = np.flatnonzero(of_post != 0)
        return (
            of_post[some] @ self.matrix[some]
            if 4 * len(some) < len(of_post)
            else of_post @ self.matrix
        )

    def postings(self, stem: str) -> pl.DataFrame:
        """Each `post` that has the stem, with its `count` there and whether it is `in_title`."""
        [number] = stem_numbers(pl.Series([stem]), self.stems["stem"])
        cells = self._cells_of(number) if number >= 0 else np.zeros(0, int)
        post = np.searchsorted(self.matrix.indptr, cells, "right") - 1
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
