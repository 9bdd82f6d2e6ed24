"""Each thread as a short TF-IDF vector, for telling how alike two texts are."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, Ints, starts_of, sums
from trustprop.base.parts import Saved
from trustprop.base.progress import step
from trustprop.data.dataset import Dataset
from trustprop.text.corpus import Corpus

_LEAST_WORDS, _MOST_WORDS = 15, 100  # of a thread; fewer where the index would be too large
_CELLS = 30_000_000
_POSTS_AT_ONCE = 50_000


@dataclass(frozen=True)
class ThreadIndex:
    """words: `word` and its `rarity` (inverse document frequency), in order of word.
    cells: `thread`, `word` (a row of `words`), `weight`; in order of thread. Each has length 1.
    """

    NAME: ClassVar[str] = "index"
    VERSION: ClassVar[int] = 1

    words: pl.DataFrame
    cells: pl.DataFrame
    threads: int

    def save(self) -> Saved:
        return Saved(
            {"words": self.words.lazy(), "cells": self.cells.lazy()}, {"threads": self.threads}
        )

    @classmethod
    def load(cls, saved: Saved) -> Self:
        return cls(
            saved.tables["words"].collect(),
            saved.tables["cells"].collect(),
            saved.values["threads"],
        )

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """Threads × words."""
        starts = np.searchsorted(
            self.cells["thread"].to_numpy(), np.arange(self.threads + 1, dtype=np.int32)
        )
        cells = (
            self.cells["weight"].to_numpy(),
            self.cells["word"].to_numpy(),
            starts.astype(np.int32),
        )
        return sparse.csr_array(cells, (self.threads, self.words.height))

    def vectors(self, texts: pl.Series) -> sparse.csr_array:
        """Lists of words as rows like the threads'. Words that the index lacks are passed over."""
        corpus = Corpus.of(texts)
        known = (
            corpus.vocabulary.to_frame("word")
            .with_row_index("theirs")
            .join(self.words.with_row_index("ours"), "word")
        )
        where = (known["theirs"].to_numpy(), known["ours"].to_numpy())
        renumbered = sparse.csr_array(
            (np.ones(known.height), where), (len(corpus.vocabulary), self.words.height)
        )
        counts = (corpus.counts(np.arange(len(texts))) @ renumbered).sorted_indices()
        return tfidf(counts, self.words["rarity"].to_numpy())


def index_threads(dataset: Dataset, corpus: Corpus, credit: Floats) -> ThreadIndex:
    """`credit` is how far each thread counts towards a word's rarity, so spam cannot skew it."""
    posts = dataset.posts.select("record", "thread", "is_answer").with_row_index("post")
    posts = posts.filter(pl.col("is_answer").any().over("thread")).sort("thread", "record")
    thread = posts["thread"].to_numpy().astype(np.int32)
    edges = np.unique(np.r_[0, np.searchsorted(thread, thread[::_POSTS_AT_ONCE]), len(thread)])
    blocks = [np.arange(start, end) for start, end in pairwise(edges)]
    row = posts["post"].to_numpy()
    width = int(np.clip(_CELLS // max(posts["thread"].n_unique(), 1), _LEAST_WORDS, _MOST_WORDS))
    cells = [pl.DataFrame(schema={"thread": pl.Int32, "word": pl.Int32, "weight": pl.Float32})]
    with step("Indexing threads", 2 * len(blocks)) as advance:
        using = np.zeros(len(corpus.vocabulary))
        for block in blocks:
            counts = corpus.counts(row[block])
            using += sums(
                counts.indices, np.repeat(credit[thread[block]], np.diff(counts.indptr)), len(using)
            )
            advance(1)
        rarity = np.log((credit[thread].sum() + 2) / (using + 1)).astype(np.float32)
        for block in blocks:
            threads, sizes = np.unique(thread[block], return_counts=True)
            members = sparse.csr_array(
                (np.ones(len(block), np.float32), block - block[0], starts_of(sizes))
            )
            vectors = unit_rows(
                _heaviest(members @ tfidf(corpus.counts(row[block]), rarity), width)
            ).tocoo()
            found = {"thread": threads[vectors.row], "word": vectors.col, "weight": vectors.data}
            cells.append(pl.DataFrame(found, cells[0].schema))
            advance(1)
    words = pl.DataFrame({"word": corpus.vocabulary, "rarity": rarity})
    return ThreadIndex(words, pl.concat(cells, rechunk=True), len(credit))


def tfidf(counts: sparse.csr_array, rarity: Floats) -> sparse.csr_array:
    weights = np.log1p(counts.data) * rarity[counts.indices]
    return unit_rows(sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    rows = _rows(matrix)
    lengths = np.sqrt(sums(rows, matrix.data**2, matrix.shape[0]))
    weights = matrix.data / np.where(lengths > 0, lengths, 1).astype(matrix.dtype)[rows]
    return sparse.csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)


def _heaviest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """Each row's heaviest words, and any that tie with the last of them."""
    if matrix.nnz:
        rows = _rows(matrix)
        places = rows + 0.5 / (1 + matrix.data.astype(float))
        last = np.minimum(matrix.indptr[:-1] + count, matrix.indptr[1:]) - 1
        matrix.data[places > np.sort(places)[last][rows]] = 0
        matrix.eliminate_zeros()
    return matrix.sorted_indices()


def _rows(matrix: sparse.csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
