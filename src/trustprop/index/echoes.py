"""Where a post's words come back: in a later near copy of it, or in the next reply."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Ints
from trustprop.base.fitted import Fitted
from trustprop.index.corpus import Corpus

ALIKE = 0.7
"""Two posts are near copies if they share this part of the words that either has (Jaccard)."""

TAKEN_UP = 2
"""The next post takes an answer up if it repeats this many words that the question lacks."""

_BANDS, _ROWS = 6, 3  # MinHash: a pair that shares 80% of its words is compared 99 times in 100
_AT_ONCE = 20_000  # posts or pairs, to bound the memory


@dataclass(frozen=True)
class Echoes(Fitted):
    """rows: for each of the dataset's posts, the row of an earlier post in its venue of which it is
    a near copy (its `original`, or null), and whether it `is_echoed` by the next post."""

    NAME = "echoes"
    VERSION = 1

    rows: pl.DataFrame


def find_echoes(posts: pl.DataFrame, corpus: Corpus) -> Echoes:
    written = _written(posts)
    original = pl.Series(_originals(written, corpus), dtype=pl.Int32).replace(-1, None)
    return Echoes(pl.DataFrame({"original": original, "is_echoed": _echoed(written, corpus)}))


def earlier_echoes(
    later: Echoes, later_posts: pl.DataFrame, posts: pl.DataFrame, rows: Ints
) -> Echoes | None:
    """What `find_echoes` gives for `posts`, which are these `rows` of the later posts. A post is
    compared only with its neighbours in time, so they must be the first of those. None if not."""
    written = _written(posts)
    first = _written(later_posts)["post"].head(written.height).to_numpy()
    if (rows < 0).any() or not np.array_equal(rows[written["post"]], first):
        return None
    row_now = np.zeros(later_posts.height, np.int32)
    row_now[rows] = np.arange(len(rows))
    is_followed = np.zeros(len(rows), bool)
    is_followed[_turns(written)["post"]] = True
    original, is_echoed = later.rows[rows]
    return Echoes(
        pl.DataFrame(
            {
                "original": pl.Series(row_now).gather(original),
                "is_echoed": is_echoed & pl.Series(is_followed),
            }
        )
    )


def _written(posts: pl.DataFrame) -> pl.DataFrame:
    """In order of time. A merged change is left out, since it only repeats its pull request."""
    columns = ("thread", "author", "created", "venue", "is_answer", "is_contribution")
    written = posts.select(columns).with_row_index("post").filter(~pl.col("is_contribution"))
    return written.sort("created", "is_answer", "post", nulls_last=True)


def _originals(posts: pl.DataFrame, corpus: Corpus) -> Ints:
    """MinHash puts alike posts in one bucket, where each is compared with the one before it."""
    posts = posts.filter(corpus.lengths[posts["post"]] > 0)
    post, original = posts["post"].to_numpy(), np.full(len(corpus.starts) - 1, -1)
    hashes, venue = _min_hashes(corpus, post), posts["venue"].to_numpy()
    for band in np.split(hashes, _BANDS, axis=1):
        bucket = venue.astype(np.int64)
        for column in band.T:
            bucket = bucket << 16 | column
        shared = np.flatnonzero(pl.Series(bucket).is_duplicated().to_numpy())
        order = shared[np.argsort(bucket[shared], kind="stable")]
        pairs = np.flatnonzero((np.diff(bucket[order]) == 0) & (original[post[order[1:]]] < 0))
        earlier, later = order[pairs], order[pairs + 1]
        is_likely = np.mean(hashes[earlier] == hashes[later], axis=1) >= ALIKE / 2
        earlier, later = post[earlier[is_likely]], post[later[is_likely]]
        for some in _batches(len(later)):
            one, other = corpus.tokens(earlier[some]), corpus.tokens(later[some])
            is_copy = _different_words(one * other) >= ALIKE * _different_words(one + other) - 1e-9
            original[later[some][is_copy]] = earlier[some][is_copy]
    return original


def _min_hashes(corpus: Corpus, posts: Ints) -> Ints:
    """Posts × hash functions. A word's hashes depend on its spelling alone."""
    spelt = np.fromiter((crc32(word.encode()) for word in corpus.vocabulary.to_list()), np.uint64)
    factors = np.random.default_rng(0).integers(2**64, size=_BANDS * _ROWS, dtype=np.uint64)
    of_word = np.column_stack([(spelt * factor >> 48).astype(np.uint16) for factor in factors])
    hashes = np.zeros((len(posts), len(factors)), np.uint16)
    lengths = corpus.lengths[posts]
    for some in _batches(len(posts)):
        # Posts of equal length make a block, which is far quicker than `minimum.reduceat`.
        rows = some.start + np.argsort(lengths[some])
        for equal in np.split(rows, 1 + np.flatnonzero(np.diff(lengths[rows]))):
            places = corpus.starts[posts[equal]] + np.arange(lengths[equal[0]])[:, None]
            hashes[equal] = of_word.take(corpus.words[places], axis=0).min(axis=0)
    return hashes


def _turns(posts: pl.DataFrame) -> pl.DataFrame:
    """Each answer (`post`) that someone else's is `following`, and its thread's `opening`."""
    post, author = pl.col("post"), pl.col("author")
    is_followed = pl.col("thread") == pl.col("thread").shift(-1)
    turns = posts.sort("thread", "is_answer", maintain_order=True).select(
        "post",
        opening=pl.when(~pl.col("is_answer")).then(post).forward_fill().over("thread"),
        following=pl.when("is_answer", is_followed, author != author.shift(-1)).then(
            post.shift(-1)
        ),
    )
    # Where the question was erased, the next post stands in for it, so nothing is new.
    return turns.drop_nulls("following").with_columns(pl.coalesce("opening", "following"))


def _echoed(posts: pl.DataFrame, corpus: Corpus) -> Flags:
    turns, is_echoed = _turns(posts), np.zeros(len(corpus.starts) - 1, bool)
    for some in _batches(turns.height):
        answer, opening, following = (corpus.tokens(each.to_numpy()) for each in turns[some])
        shared = answer * following
        new = _different_words(shared) - _different_words(shared * opening)
        is_echoed[turns["post"][some].to_numpy()] = new >= TAKEN_UP
    return is_echoed


def _different_words(combined: sparse.csr_array) -> Ints:
    """In each row of a sum or product of `Corpus.tokens`, which has one cell for each word."""
    return np.diff(combined.indptr)


def _batches(count: int) -> list[slice]:
    return [slice(start, start + _AT_ONCE) for start in range(0, count, _AT_ONCE)]
