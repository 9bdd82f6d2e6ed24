"""Posts and threads as TF-IDF vectors of stems, for telling how alike two texts are.

A thread's vector is the weighted sum of its posts' vectors, so only the posts' are kept.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Floats, Ints, starts_of, sums
from trustprop.base.parts import Saved
from trustprop.base.progress import step
from trustprop.data.dataset import Dataset
from trustprop.text.corpus import Corpus
from trustprop.text.stems import stems_of
from trustprop.text.words import to_words

# A post keeps its heaviest stems: as many as fit in the index, within these bounds.
_LEAST_STEMS, _MOST_STEMS = 8, 100
_CELLS = 40_000_000
_POSTS_AT_ONCE = 50_000

# The title and the question say what a thread is about; later replies may drift from it.
_TITLE_REPEATS = 2
_QUESTION_WEIGHT = 2.0


@dataclass(frozen=True)
class ThreadIndex:
    """stems: `stem` and its `idf`, in order of stem.
    posts: for each of the dataset's posts, its `thread`, its number of `cells`, its `weight` in
        the thread's vector, and its `cosine` with that vector. Unanswered threads have no cells.
    cells: `stem` (a row of `stems`) and `weight`, in order of post. Each vector has length 1.
    """

    NAME: ClassVar[str] = "index"
    VERSION: ClassVar[int] = 2

    stems: pl.DataFrame
    posts: pl.DataFrame
    cells: pl.DataFrame

    def save(self) -> Saved:
        return Saved({name: getattr(self, name).lazy() for name in ("stems", "posts", "cells")})

    @classmethod
    def load(cls, saved: Saved) -> Self:
        return cls(*(saved.tables[name].collect() for name in ("stems", "posts", "cells")))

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
        """Lists of words as rows like the posts'. Words that the index lacks are passed over."""
        corpus = Corpus.of(texts)
        numbers = _numbers(stems_of(corpus.vocabulary), self.stems["stem"])
        counts = corpus.counts(np.arange(len(texts))) @ _renumbering(numbers, self.stems.height)
        return tfidf(counts.sorted_indices(), self.stems["idf"].to_numpy())

    def look_up(self, text: str) -> pl.DataFrame:
        """Each `word` of a typed text, with the `number` of its stem if any thread uses it."""
        words = to_words(pl.Series([text])).explode().drop_nulls().cast(pl.String)
        numbers = _numbers(stems_of(words), self.stems["stem"])
        numbers = np.where(self._is_used[numbers], numbers, -1)
        return pl.DataFrame({"word": words, "number": pl.Series(numbers).replace(-1, None)})

    def has_together(self, stems: Ints) -> bool:
        """Whether any thread uses all of these stems."""
        distinct = np.unique(stems)
        cells = self.members @ self.matrix[:, distinct]
        return bool((np.diff(cells.indptr) == len(distinct)).any())

    @cached_property
    def _is_used(self) -> Flags:
        """For each stem, and last for −1. A stem of unanswered threads alone has no cell."""
        is_used = np.zeros(self.stems.height + 1, bool)
        is_used[self.matrix.indices] = True
        return is_used


def index_threads(dataset: Dataset, corpus: Corpus, credit: Floats) -> ThreadIndex:
    """`credit` is how far each post counts towards the IDF, so that spam cannot skew it."""
    posts = dataset.posts.select("record", "thread", "is_answer").with_row_index("post")
    indexed = posts.filter(pl.col("is_answer").any().over("thread")).sort("thread", "record")
    row, thread = indexed["post"].to_numpy(), indexed["thread"].to_numpy()
    edges = np.unique(np.r_[0, np.searchsorted(thread, thread[::_POSTS_AT_ONCE]), len(thread)])
    blocks = [slice(start, end) for start, end in pairwise(edges)]
    counter = _StemCounter(dataset, corpus)
    most = int(np.clip(_CELLS // max(len(row), 1), _LEAST_STEMS, _MOST_STEMS))
    weight, cosine = np.zeros((2, posts.height), np.float32)
    weight[row] = np.where(indexed["is_answer"], 1, _QUESTION_WEIGHT)
    vectors = [sparse.csr_array((1, len(counter.stems)), dtype=np.float32)]
    with step("Indexing threads", 2 * len(blocks)) as advance:
        using = np.zeros(len(counter.stems))
        for block in blocks:
            counts = counter(row[block])
            using += sums(counts.indices, credit[row[block]][_rows(counts)], len(using))
            advance(1)
        idf = np.log((credit[row].sum() + 2) / (using + 1)).astype(np.float32)
        for block in blocks:
            own = row[block]
            vectors.append(unit_rows(_heaviest(tfidf(counter(own), idf), most)))
            weight[own], cosine[own] = _in_threads(vectors[-1], thread[block], weight[own])
            advance(1)
    place = np.zeros(posts.height, np.int64)  # row 0 is the empty vector
    place[row] = 1 + np.arange(len(row))
    matrix = sparse.vstack(vectors, "csr")
    vectors.clear()
    matrix = matrix[place]
    return ThreadIndex(
        pl.DataFrame({"stem": counter.stems, "idf": idf}),
        posts.select(
            "thread", cells=np.diff(matrix.indptr).astype(np.int32), weight=weight, cosine=cosine
        ),
        pl.DataFrame({"stem": matrix.indices.astype(np.int32), "weight": matrix.data}),
    )


class _StemCounter:
    """How often posts use each stem. A question's title and tags count again."""

    def __init__(self, dataset: Dataset, corpus: Corpus) -> None:
        self._corpus = corpus
        titles = dataset.recorded("title", dataset.posts["record"]).str.replace_all("[<>]", " ")
        tags = dataset.recorded("tags", dataset.posts["record"]).list.join(" ")
        heading = pl.select(
            pl.concat_str(titles, tags, separator=" ", ignore_nulls=True)
        ).to_series()
        asked = (~dataset.posts["is_answer"]).arg_true()
        self._headings = Corpus.of(
            pl.concat([to_words(pl.Series([""])), to_words(heading.gather(asked))])
        )
        self._heading_of = np.zeros(dataset.posts.height, np.int64)
        self._heading_of[asked] = 1 + np.arange(len(asked))
        stems = [stems_of(each.vocabulary) for each in (corpus, self._headings)]
        self.stems = pl.concat(stems).unique().sort()
        self._to_stems = [
            _renumbering(_numbers(some, self.stems), len(self.stems)) for some in stems
        ]

    def __call__(self, posts: Ints) -> sparse.csr_array:
        body = self._corpus.counts(posts) @ self._to_stems[0]
        heading = self._headings.counts(self._heading_of[posts]) @ self._to_stems[1]
        return (body + _TITLE_REPEATS * heading).sorted_indices()


def _in_threads(vectors: sparse.csr_array, thread: Ints, weight: Floats) -> tuple[Floats, Floats]:
    """Each post's weight once its thread's vector has length 1, and its cosine with that vector."""
    _, number, sizes = np.unique(thread, return_inverse=True, return_counts=True)
    members = sparse.csr_array((weight, np.arange(len(thread)), starts_of(sizes)))
    threads = (members @ vectors).sorted_indices()
    rows = _rows(vectors)
    shared = threads[number[rows], vectors.indices] if vectors.nnz else np.zeros(0)
    lengths = np.sqrt(sums(_rows(threads), threads.data**2, len(sizes)))[number]
    lengths[lengths == 0] = 1
    return weight / lengths, sums(rows, shared * vectors.data, len(thread)) / lengths


def _numbers(stems: pl.Series, known: pl.Series) -> Ints:
    if known.is_empty():
        return np.full(len(stems), -1)
    found = known.search_sorted(stems).clip(0, len(known) - 1)
    return np.where(known.gather(found) == stems, found.to_numpy().astype(np.int64), -1)


def _renumbering(numbers: Ints, count: int) -> sparse.csr_array:
    """Words × stems, with a 1 for each word that has a number."""
    words = np.flatnonzero(numbers >= 0)
    cells = (np.ones(len(words), np.float32), (words, numbers[words]))
    return sparse.csr_array(cells, (len(numbers), count))


def tfidf(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    weights = np.log1p(counts.data) * idf[counts.indices]
    return unit_rows(sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    rows = _rows(matrix)
    lengths = np.sqrt(sums(rows, matrix.data**2, matrix.shape[0]))
    weights = matrix.data / np.where(lengths > 0, lengths, 1).astype(matrix.dtype)[rows]
    return sparse.csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)


def _heaviest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """Each row's heaviest cells, and any that tie with the last of them."""
    if matrix.nnz:
        rows = _rows(matrix)
        # One sort serves all rows: by row, and within it by falling weight.
        places = rows + 0.5 / (1 + matrix.data.astype(float))
        last = np.minimum(matrix.indptr[:-1] + count, matrix.indptr[1:]) - 1
        matrix.data[places > np.sort(places)[last][rows]] = 0
        matrix.eliminate_zeros()
    return matrix.sorted_indices()


def _rows(matrix: sparse.csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
