"""Making the thread index, and bringing one up to date."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Floats, Ints, starts_of, sums
from trustprop.base.threads import side_by_side
from trustprop.index.corpus import Corpus
from trustprop.index.stem_counts import StemCounter, headings_of, stem_numbers
from trustprop.index.thread_index import (
    ThreadIndex,
    rows_of_cells,
    tfidf,
    unit_rows,
)
from trustprop.model.changes import Changes
from trustprop.model.dataset import Dataset

# A post keeps its heaviest stems: as many as fit in the index, within these bounds.
_LEAST_STEMS, _MOST_STEMS = 8, 100
_CELLS = 40_000_000
_POSTS_AT_ONCE = 50_000

_QUESTION_WEIGHT = 2.0  # a question sets its thread's subject; later replies may drift from it


@dataclass(frozen=True)
class Block:
    """A batch of whole threads. `rows` are their posts' row numbers, in order of thread."""

    rows: Ints
    thread: Ints
    is_answer: Flags

    def indexed(
        self, counter: StemCounter, idf: Floats, most: int
    ) -> tuple[sparse.csr_array, Floats, Floats]:
        """Each post's vector of at most `most` stems, and its weight and cosine in its thread."""
        vectors = unit_rows(_heaviest(tfidf(counter(self.rows), idf), most))
        prior = np.where(self.is_answer, 1, _QUESTION_WEIGHT).astype(np.float32)
        weight, cosine = _in_threads(vectors, self.thread, prior)
        return vectors, weight.astype(np.float32), cosine.astype(np.float32)


def index_threads(dataset: Dataset, corpus: Corpus, credit: Floats) -> ThreadIndex:
    """Build the index. `credit` weights each post in the IDF, so that spam cannot skew it."""
    posts = dataset.posts
    counter, blocks = StemCounter.of(corpus, headings_of(dataset, posts)), blocks_of(posts)
    usages = side_by_side(
        "Weighing words", lambda block: usage(counter(block.rows), credit[block.rows]), blocks
    )
    idf = idf_from(usages, len(counter.stems))
    return _indexed(posts, counter, idf, stems_kept(posts))


def usage(counts: sparse.csr_array, credit: Floats) -> tuple[Floats, float]:
    """Each stem's document frequency, and the number of posts, both weighted by `credit`."""
    return sums(counts.indices, credit[rows_of_cells(counts)], counts.shape[1]), credit.sum()


def idf_from(usages: Iterable[tuple[Floats, float]], stems: int) -> Floats:
    using, total = np.zeros(stems), 0.0
    for some, credit in usages:
        using += some
        total += credit
    return np.log((total + 2) / (using + 1)).astype(np.float32)


def updated_index(old: ThreadIndex, dataset: Dataset, changes: Changes) -> ThreadIndex:
    """Re-index only the threads that changed. A known stem keeps its IDF, and a new stem gets the
    highest. Stems that no post uses any more are dropped, so that deleted text leaves no trace."""
    is_redone = dataset.posts["thread"].is_in(changes.threads.implode()).to_numpy()
    posts = dataset.posts.filter(is_redone)
    corpus = Corpus.of(dataset.recorded("words", posts["record"]))
    counter = StemCounter.of(corpus, headings_of(dataset, posts))
    rarest = old.stems["idf"].to_numpy().max(initial=1)
    idf = np.r_[old.stems["idf"].to_numpy(), rarest][stem_numbers(counter.stems, old.stems["stem"])]
    fresh = _indexed(posts, counter, idf, stems_kept(dataset.posts))

    rows = np.where(is_redone, old.posts.height + np.cumsum(is_redone) - 1, changes.former_post)
    stems = old.stems
    if changes.has_lost_text:
        is_used = np.zeros(stems.height, bool)
        is_used[old.matrix[rows[~is_redone]].indices] = True
        stems = stems.filter(is_used)
    stems = pl.concat([stems, fresh.stems]).unique("stem").sort("stem")
    matrix = sparse.vstack([_renumbered(old, stems), _renumbered(fresh, stems)], "csr")[rows]
    members = pl.concat([old.posts, fresh.posts])[rows].with_columns(dataset.posts["thread"])
    return ThreadIndex(
        stems, members, pl.DataFrame({"stem": matrix.indices, "weight": matrix.data})
    )


def _renumbered(index: ThreadIndex, stems: pl.DataFrame) -> sparse.csr_array:
    """The index's matrix with a column for each of these stems."""
    numbers, matrix = stem_numbers(index.stems["stem"], stems["stem"]).clip(0), index.matrix
    cells = (matrix.data, numbers.astype(np.int32)[matrix.indices], matrix.indptr)
    return sparse.csr_array(cells, (index.posts.height, stems.height))


def stems_kept(posts: pl.DataFrame) -> int:
    """How many stems each post keeps, so that the whole index fits in _CELLS."""
    answered = posts.select(pl.col("is_answer").any().over("thread").sum()).item()
    return int(np.clip(_CELLS // max(answered, 1), _LEAST_STEMS, _MOST_STEMS))


def blocks_of(posts: pl.DataFrame) -> list[Block]:
    """The answered threads, in blocks that are indexed in parallel."""
    rows = posts.select("record", "thread", "is_answer").with_row_index("post")
    indexed = rows.filter(pl.col("is_answer").any().over("thread")).sort("thread", "record")
    row, thread, is_answer = (indexed[name].to_numpy() for name in ("post", "thread", "is_answer"))
    edges = np.unique(np.r_[0, np.searchsorted(thread, thread[::_POSTS_AT_ONCE]), len(thread)])
    return [Block(row[a:b], thread[a:b], is_answer[a:b]) for a, b in pairwise(edges)]


def _indexed(posts: pl.DataFrame, counter: StemCounter, idf: Floats, most: int) -> ThreadIndex:
    blocks = blocks_of(posts)
    weight, cosine = np.zeros((2, posts.height), np.float32)
    vectors = [sparse.csr_array((1, len(counter.stems)), dtype=np.float32)]
    place, done = np.zeros(posts.height, np.int64), 1  # row 0 is the empty vector
    found = side_by_side(
        "Indexing threads", lambda block: block.indexed(counter, idf, most), blocks
    )
    for block, (some, weights, cosines) in zip(blocks, found, strict=True):
        vectors.append(some)
        weight[block.rows], cosine[block.rows] = weights, cosines
        place[block.rows] = done + np.arange(len(block.rows))
        done += len(block.rows)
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


def _in_threads(vectors: sparse.csr_array, thread: Ints, weight: Floats) -> tuple[Floats, Floats]:
    """Each post's weight once its thread's vector has length 1, and its cosine with that vector."""
    _, number, sizes = np.unique(thread, return_inverse=True, return_counts=True)
    members = sparse.csr_array((weight, np.arange(len(thread)), starts_of(sizes)))
    threads = (members @ vectors).tocsc().tocsr()  # quicker than sorting each row
    rows = rows_of_cells(vectors)
    shared = threads[number[rows], vectors.indices] if vectors.nnz else np.zeros(0)
    lengths = np.sqrt(sums(rows_of_cells(threads), threads.data**2, len(sizes)))[number]
    lengths[lengths == 0] = 1
    return weight / lengths, sums(rows, shared * vectors.data, len(thread)) / lengths


def _heaviest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """Keep only each row's `count` largest cells, and any that tie with the smallest kept."""
    if np.diff(matrix.indptr).max(initial=0) > count:
        rows = rows_of_cells(matrix)
        # One sort serves all rows: by row, and within it by falling weight.
        places = rows + 0.5 / (1 + matrix.data.astype(float))
        last = np.minimum(matrix.indptr[:-1] + count, matrix.indptr[1:]) - 1
        matrix.data[places > np.sort(places)[last][rows]] = 0
        matrix.eliminate_zeros()
    return matrix
