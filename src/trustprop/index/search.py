"""How well each answer matches typed terms, field by field: its thread's title, the opening post,
and its own words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints
from trustprop.index.stem_counts import TITLE_REPEATS
from trustprop.index.terms import Term
from trustprop.index.thread_index import ThreadIndex
from trustprop.model.dataset import Dataset

_SATURATION, _BY_LENGTH = 3.0, 0.5  # BM25's k1 and b
_OWN_WORDS = 0.5  # beside the title and the opening, which say what a thread is about
_FULL = 4  # a term in the title gives about 3, and the rest comes from using it again


class Hits(NamedTuple):
    """posts: the rows of those that have a term, or whose thread's opening has one.
    coverage: for each, the part of the terms that it or the opening has.
    strength: (in the title + BM25 of title and opening + half the BM25 of the post) / 4, in the
        mean over the terms, weighted by their IDF. It is about 1 in a thread that is all about
        them, however few such threads there are.
    """

    posts: Ints
    coverage: Floats
    strength: Floats


def postings(dataset: Dataset, index: ThreadIndex, term: Term) -> pl.DataFrame:
    """Each `post` of an answered thread that has the term, its `count`, and if it is `in_title`.
    An opening post without a title is its own title."""
    found = index.postings(term.stem) if term.stem else _as_spelt(dataset, term)
    posts = dataset.posts["record", "is_answer"][found["post"]]
    is_title = dataset.recorded("title", posts["record"]).is_null() & ~posts["is_answer"]
    is_title &= ~found["in_title"]
    return found.with_columns(
        pl.col("count") + TITLE_REPEATS * is_title.cast(pl.UInt8),
        in_title=pl.col("in_title") | is_title,
    )


def _as_spelt(dataset: Dataset, term: Term) -> pl.DataFrame:
    tags = pl.col("tags").list.join(" ")
    heading = pl.concat_str("title", tags, separator=" ", ignore_nulls=True)
    found = dataset.records.posts.with_row_index("record").select(
        "record",
        in_text=pl.col("text").str.count_matches(term.pattern).fill_null(0),
        in_title=heading.str.contains(term.pattern),
    )
    found = found.filter((pl.col("in_text") > 0) | pl.col("in_title"))
    posts = dataset.posts.select("record", "is_answer", "thread").with_row_index("post")
    posts = posts.filter(pl.col("is_answer").any().over("thread"))
    in_title = pl.col("in_title") & ~pl.col("is_answer")  # a reply by mail repeats the subject
    rows = posts.join(found.collect(engine="streaming"), "record").sort("post")
    count = pl.col("in_text") + (1 + TITLE_REPEATS) * in_title
    return rows.select("post", count=count, in_title=in_title).filter(pl.col("count") > 0)


def idf_of(dataset: Dataset, found: pl.DataFrame, credit: Floats) -> float:
    """From a term's `postings`. Threads count by their `credit`, so that spam cannot skew it."""
    threads = dataset.posts["thread"].gather(found["post"]).unique().sort().to_numpy()
    return float(np.log((credit.sum() + 1) / (credit[threads].sum() + 0.5)))


def search(dataset: Dataset, terms: Sequence[pl.DataFrame], credit: Floats) -> Hits:
    """The posts that match, from the `postings` of each term."""
    posts = dataset.posts
    thread, is_answer, length = (posts[c].to_numpy() for c in ("thread", "is_answer", "length"))
    usual = np.array(
        [np.sum(length * kind) / max(np.count_nonzero(kind), 1) for kind in (~is_answer, is_answer)]
    ).clip(1)
    is_asked, is_hit = np.zeros(len(credit), bool), np.zeros(len(thread), bool)
    for post in (found["post"].to_numpy() for found in terms):
        is_asked[thread[post[~is_answer[post]]]] = is_hit[post] = True
    hits = np.flatnonzero(is_hit | is_asked.take(thread))
    thread, is_answer, length = thread[hits], is_answer[hits], length[hits]
    half = _SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * length / usual[is_answer.astype(int)])
    threads, thread = np.unique(thread, return_inverse=True)
    asked, (own, matched) = np.zeros(len(threads)), np.zeros((2, len(hits)))
    idfs = np.array([idf_of(dataset, found, credit) for found in terms])
    for found, part in zip(terms, idfs / idfs.sum(), strict=True):
        post, count, in_title = (found[c].to_numpy() for c in ("post", "count", "in_title"))
        row = np.searchsorted(hits, post)
        is_reply, bm25 = is_answer[row], (_SATURATION + 1) * count / (count + half[row])
        openings, replies = thread[row[~is_reply]], row[is_reply]
        asked[openings] += part * (in_title + bm25)[~is_reply]
        own[replies] += part * bm25[is_reply]
        has_term = np.bincount(openings, minlength=len(threads))[thread] > 0
        has_term[replies] = True
        matched += has_term
    return Hits(hits, matched / max(len(terms), 1), (asked[thread] + _OWN_WORDS * own) / _FULL)
