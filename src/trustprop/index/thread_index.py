"""Posts and threads as TF-IDF vectors of stems, for telling how alike two texts are.

A thread's vector is the weighted sum of its posts' vectors, so only the posts' are kept.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import count

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Floats, Ints, starts_of, sums
from trustprop.base.fitted import Fitted
from trustprop.base.words import to_words
from trustprop.index.corpus import Corpus
from trustprop.index.stem_counts import stem_numbers, stems_of, to_stems

_SUBJECTS_KEPT = 4
_SCANS_TO_INVERT = 3  # searches, after which an inverted index is worth its time and memory


@dataclass(frozen=True)
class ThreadIndex(Fitted):
    """stems: `stem` and its `idf`, in order of stem.
    posts: for each of the dataset's posts, its `thread`, its number of `cells`, its `weight` in
        the thread's vector, and its `cosine` with that vector. Unanswered threads have no cells.
    cells: `stem` (a row of `stems`) and `weight`, in order of post. Each vector has length 1.
    """

    NAME = "index"
    VERSION = 2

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

    def look_up(self, text: str) -> pl.DataFrame:
        """Each `word` of a typed text, with the `number` of its stem if any thread uses it."""
        words = to_words(pl.Series([text])).explode().drop_nulls().cast(pl.String)
        numbers = stem_numbers(stems_of(words), self.stems["stem"])
        numbers = np.where(self._is_used[numbers], numbers, -1)
        return pl.DataFrame({"word": words, "number": pl.Series(numbers).replace(-1, None)})

    def search(self, text: str, credit: Floats) -> tuple[Floats, Floats]:
        """For each post, how well its thread matches a typed text, and the part of the text's
        words that the post itself has. Rarer words weigh more, by their IDF.

        A thread with a fraction h of the words has closeness = cosine × h², and matches
        min(√(closeness / typical), h²). `typical` is the median closeness, with each thread
        weighted by its closeness × `credit`.
        """
        known = np.unique(self.look_up(text)["number"].drop_nulls().to_numpy())
        (posts, threads), idf = self.holding(known), self.stems["idf"].to_numpy()[known]
        idf = idf.astype(float)
        in_post, in_thread = (
            sums(cells.row, idf[cells.col], cells.shape[0]) / (idf.sum() or 1)
            for cells in (posts, threads)
        )
        found, match = np.flatnonzero(in_thread > 0), np.zeros(len(credit))
        most = in_thread[found] ** 2
        closeness = sums(threads.row, threads.data * idf[threads.col], 0)[found] * most
        best = np.argsort(-closeness, kind="stable")
        mass = np.cumsum((closeness * credit[found])[best])
        if mass.any():
            typical = closeness[best[np.searchsorted(mass, mass[-1] / 2)]]
            match[found] = np.minimum(np.sqrt(closeness / typical), most)
        return match[self.posts["thread"]], in_post

    def holding(self, stems: Ints) -> tuple[sparse.coo_array, sparse.coo_array]:
        """These stems' TF-IDF weights in posts and in threads. The latest results are cached."""
        return self._holding(tuple(stems))

    @cached_property
    def _holding(self) -> Callable[[tuple[int, ...]], tuple[sparse.coo_array, sparse.coo_array]]:
        by_stem, asked = cache(self.matrix.tocsc), count()
        thread, weight = (self.posts[name].to_numpy() for name in ("thread", "weight"))

        @lru_cache(_SUBJECTS_KEPT)
        def holding(stems: tuple[int, ...]) -> tuple[sparse.coo_array, sparse.coo_array]:
            matrix = by_stem() if next(asked) >= _SCANS_TO_INVERT else self.matrix
            posts = matrix[:, np.array(stems, int)].tocsc().tocoo()
            cells = (weight[posts.row] * posts.data, (thread[posts.row], posts.col))
            return posts, sparse.csc_array(cells, (self.members.shape[0], len(stems))).tocoo()

        return holding

    def has_together(self, stems: Ints) -> bool:
        """Whether any thread uses all of these stems."""
        distinct = np.unique(stems)
        return bool((np.bincount(self.holding(distinct)[1].row) == len(distinct)).any())

    @cached_property
    def _is_used(self) -> Flags:
        """Whether an answered thread uses each stem. A last entry, False, serves for −1."""
        is_used = np.zeros(self.stems.height + 1, bool)
        is_used[self.matrix.indices] = True
        return is_used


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
