"""Making the thread index, and bringing one up to date."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Floats, Ints, runs, starts_of, sums
from trustprop.base.threads import side_by_side
from trustprop.index.corpus import Corpus
from trustprop.index.stem_counts import Counted, StemCounter, headings_of, stem_numbers
from trustprop.index.thread_index import (
    ThreadIndex,
    rows_of_cells,
    tfidf,
    unit_rows,
)
from trustprop.model.changes import Changes
from trustprop.model.dataset import Dataset

# A post keeps its title's stems and then its heaviest: as many as fit, within these bounds.
_LEAST_STEMS, _MOST_STEMS = 8, 100
_MOST_CELLS = 40_000_000
_POSTS_AT_ONCE = 50_000
_BLOCKS_KEPT = 8  # from weighing to indexing; any others are counted again, to bound the memory

_QUESTION_WEIGHT = 2.0  # a question sets its thread's subject; later replies may drift from it

_POSTS = pl.Schema({"cells": pl.Int32, "weight": pl.Float32, "cosine": pl.Float32})
_CELLS = pl.Schema(
    {"stem": pl.Int32, "weight": pl.Float32, "count": pl.UInt8, "in_title": pl.Boolean}
)


@dataclass(frozen=True)
class Block:
    """A batch of whole threads. `rows` are their posts' row numbers, in order of thread."""

    rows: Ints
    thread: Ints
    is_answer: Flags

    def indexed(
        self, counted: Counted, idf: Floats, most: int
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The block's `posts` and `cells`, as in the index, with at most `most` stems to a post."""
        counts, headings = counted
        weights = tfidf(counts, idf).copy()
        in_title = _is_in(weights, headings)
        titles_first = (weights.data + in_title, weights.indices, weights.indptr)
        is_kept = _heaviest(sparse.csr_array(titles_first, weights.shape), most)
        weights.data *= is_kept
        weights.eliminate_zeros()
        vectors = unit_rows(weights)
        prior = np.where(self.is_answer, 1, _QUESTION_WEIGHT).astype(np.float32)
        weight, cosine = _in_threads(vectors, self.thread, prior)
        posts = {"cells": np.diff(vectors.indptr), "weight": weight, "cosine": cosine}
        cells = {
            "stem": vectors.indices,
            "weight": vectors.data,
            "count": counts.data[is_kept].clip(max=255),
            "in_title": in_title[is_kept],
        }
        return pl.DataFrame(posts).cast(_POSTS), pl.DataFrame(cells).cast(_CELLS)


def index_threads(dataset: Dataset, corpus: Corpus, credit: Floats) -> ThreadIndex:
    """Build the index. `credit` weights each post in the IDF, so that spam cannot skew it."""
    posts = dataset.posts
    counter, blocks = StemCounter.of(corpus, headings_of(dataset, posts)), blocks_of(posts)
    kept: dict[int, Counted] = {}

    def weigh(number: int) -> tuple[Floats, float]:
        counted = counter(rows := blocks[number].rows)
        if number < _BLOCKS_KEPT:
            kept[number] = counted
        return usage(counted[0], credit[rows])

    idf = idf_from(side_by_side("Weighing words", weigh, range(len(blocks))), len(counter.stems))
    return _indexed(posts, blocks, counter, idf, stems_kept(posts), kept)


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
    fresh = _indexed(posts, blocks_of(posts), counter, idf, stems_kept(dataset.posts), {})

    rows = np.where(is_redone, old.posts.height + np.cumsum(is_redone) - 1, changes.former_post)
    stems = old.stems
    if changes.has_lost_text:
        is_used = np.zeros(stems.height, bool)
        is_used[old.matrix[rows[~is_redone]].indices] = True
        stems = stems.filter(is_used)
    stems = pl.concat([stems, fresh.stems]).unique("stem").sort("stem")
    parts = [(each.posts.drop("thread"), _renumbered(each, stems)) for each in (old, fresh)]
    return _gathered(stems, parts, rows, dataset.posts["thread"])


def _renumbered(index: ThreadIndex, stems: pl.DataFrame) -> pl.DataFrame:
    """The index's cells, with each stem's row in these stems."""
    numbers = stem_numbers(index.stems["stem"], stems["stem"]).astype(np.int32)
    return index.cells.with_columns(stem=numbers.take(index.cells["stem"].to_numpy()))


def _gathered(
    stems: pl.DataFrame,
    parts: list[tuple[pl.DataFrame, pl.DataFrame]],
    rows: Ints,
    thread: pl.Series,
) -> ThreadIndex:
    """An index of these `rows` of the parts' posts. It empties `parts`, to spare memory."""
    posts = pl.concat(own for own, _ in parts)[rows]
    starts = starts_of(posts["cells"].to_numpy())
    targets = np.full(sum(own.height for own, _ in parts), -1)  # where each post's cells go
    targets[rows] = starts[:-1]
    empty = _CELLS.to_frame()
    columns = {each.name: np.empty(starts[-1], each.to_numpy().dtype) for each in empty}
    for sizes, cells in _taken_in_batches(parts):
        own, targets = np.split(targets, [len(sizes)])
        is_wanted = own >= 0
        cells = cells if is_wanted.all() else cells.filter(np.repeat(is_wanted, sizes))
        where = runs(own[is_wanted], sizes[is_wanted])
        for name, column in columns.items():
            column[where] = cells[name].to_numpy()
    return ThreadIndex(stems, thread.to_frame().hstack(posts), pl.DataFrame(columns))


def _taken_in_batches(
    parts: list[tuple[pl.DataFrame, pl.DataFrame]],
) -> Iterator[tuple[Ints, pl.DataFrame]]:
    """Batches of the parts' posts: how many cells each has, and those cells."""
    while parts:
        posts, cells = parts.pop(0)
        for batch in posts.iter_slices(_POSTS_AT_ONCE):
            sizes = batch["cells"].to_numpy()
            yield sizes, cells.head(int(sizes.sum()))
            cells = cells.slice(int(sizes.sum()))


def stems_kept(posts: pl.DataFrame) -> int:
    """How many stems each post keeps, so that the whole index fits in _MOST_CELLS."""
    answered = posts.select(pl.col("is_answer").any().over("thread").sum()).item()
    return int(np.clip(_MOST_CELLS // max(answered, 1), _LEAST_STEMS, _MOST_STEMS))


def blocks_of(posts: pl.DataFrame) -> list[Block]:
    """The answered threads, in blocks that are indexed in parallel."""
    rows = posts.select("record", "thread", "is_answer").with_row_index("post")
    indexed = rows.filter(pl.col("is_answer").any().over("thread")).sort("thread", "record")
    row, thread, is_answer = (indexed[name].to_numpy() for name in ("post", "thread", "is_answer"))
    edges = np.unique(np.r_[0, np.searchsorted(thread, thread[::_POSTS_AT_ONCE]), len(thread)])
    return [Block(row[a:b], thread[a:b], is_answer[a:b]) for a, b in pairwise(edges)]


def _indexed(
    posts: pl.DataFrame,
    blocks: list[Block],
    counter: StemCounter,
    idf: Floats,
    most: int,
    counted: dict[int, Counted],
) -> ThreadIndex:
    """`counted` has the stems of those blocks that need not be counted again."""

    def index(number: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        block = blocks[number]
        stems = counted.pop(number) if number in counted else counter(block.rows)
        return block.indexed(stems, idf, most)

    # Posts of unanswered threads all take row 0, which has no cells.
    parts = [(_POSTS.to_frame().clear(1).fill_null(0), _CELLS.to_frame())]
    parts += side_by_side("Indexing threads", index, range(len(blocks)))
    rows, done = np.zeros(posts.height, np.int64), 1
    for block in blocks:
        rows[block.rows] = done + np.arange(len(block.rows))
        done += len(block.rows)
    stems = pl.DataFrame({"stem": counter.stems, "idf": idf})
    return _gathered(stems, parts, rows, posts["thread"])


def _in_threads(vectors: sparse.csr_array, thread: Ints, weight: Floats) -> tuple[Floats, Floats]:
    """Each post's weight once its thread's vector has length 1, and its cosine with that vector."""
    number = np.unique(thread, return_inverse=True)[1]
    # Posts are in order of thread, so within a stem the cells of one thread lie together.
    by_stem = vectors.tocsc()
    of_cell = number.astype(np.int32).take(by_stem.indices)
    is_first = np.ones(vectors.nnz + 1, bool)
    is_first[1:-1] = of_cell[1:] != of_cell[:-1]
    is_first[by_stem.indptr] = True
    starts = np.flatnonzero(is_first).astype(np.int32)
    cells = sparse.csr_array(
        (by_stem.data, by_stem.indices, starts), (len(starts) - 1, len(thread))
    )
    shared = (cells @ weight) @ cells  # each post's product with its thread's vector
    lengths = np.sqrt(sums(number, weight * shared, 0))[number]
    lengths[lengths == 0] = 1
    return weight / lengths, shared / lengths


def _is_in(matrix: sparse.csr_array, other: sparse.csr_array) -> Flags:
    """For each cell of the matrix, whether the other has it too."""
    cells = np.arange(1, matrix.nnz + 1, dtype=np.int32), matrix.indices, matrix.indptr
    both = sparse.csr_array(cells, matrix.shape) * (other.sorted_indices() > 0)
    is_in = np.zeros(matrix.nnz, bool)
    is_in[both.data - 1] = True
    return is_in


def _heaviest(matrix: sparse.csr_array, count: int) -> Flags:
    """Which cells are among their row's `count` largest, or tie with the smallest of those."""
    lengths, is_kept = np.diff(matrix.indptr), np.ones(matrix.nnz, bool)
    long = np.flatnonzero(lengths > count)
    cells, rows = (
        runs(matrix.indptr[long], lengths[long]),
        np.repeat(np.arange(len(long)), lengths[long]),
    )
    # One sort serves all rows: by row, and within it by falling weight.
    places = rows + 0.5 / (1 + matrix.data[cells].astype(float))
    last = starts_of(lengths[long])[:-1] + count - 1
    is_kept[cells] = places <= np.sort(places)[last][rows]
    return is_kept
