"""How far each answer is about a subject, which is a topic or some typed words.

An answer has a `match` if its thread has the topic's tag, or holds the words. The matching threads
then show the subject's vocabulary, and an answer's `likeness` is how far its words are those.
So the heart of a subject counts more than its fringe, and mistagged and related threads count too.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, sums
from trustprop.index.thread_index import ThreadIndex
from trustprop.ranking.method import Query
from trustprop.ranking.network import Network
from trustprop.trust.ledger import Ledger
from trustprop.trust.standing import own_ledger, thread_credit, thread_index

CLOSE = 0.5
"""With a match or a likeness of this much, an answer is on the subject."""

# What likeness counts for where nothing matches; with a full match it counts 1. A tag is often
# forgotten, but a thread that lacks the typed words is seldom about them.
_UNTAGGED, _UNMATCHED = 0.6, 0.3
_OTHER_CHANNEL = 0.1  # nobody forgets a channel, and its usual words say little about it
_OFF_TOPIC = 0.3  # what a reply counts for if none of its own words are like the subject's
# Faint likeness helps to tell people apart, but summed over a busy person's thousands of answers it
# would bury the specialist. So it adds at most this much of what their close answers give.
_MOST_FROM_FAINT = 0.5
_NO_LIKENESS = 1e-6  # where a subject's threads have less in common, their words tell nothing


@dataclass(frozen=True)
class _Typed:
    """`posts` and `threads` have a column for each typed stem."""

    posts: sparse.coo_array
    threads: sparse.coo_array
    idf: Floats

    @classmethod
    def of(cls, index: ThreadIndex, text: str) -> Self:
        known = np.unique(index.look_up(text)["number"].drop_nulls().to_numpy())
        return cls(*index.holding(known), index.stems["idf"].to_numpy()[known].astype(float))

    def held(self, cells: sparse.coo_array) -> Floats:
        """The part of the typed words that each row holds, the rarer ones weighing more."""
        return sums(cells.row, self.idf[cells.col], cells.shape[0]) / (self.idf.sum() or 1)


def with_relevance(
    network: Network, book: Ledger, answers: pl.DataFrame, query: Query
) -> pl.DataFrame:
    """The answers with their `relevance`; and their `match`, `likeness` and `own`, from 0 to 1."""
    index = thread_index(network)
    credit, usual = _background(network, book)
    typed = None if query.about is None else _Typed.of(index, query.about)
    threads = _typed_match(typed, credit) if typed else _tagged(network, query, len(credit))
    match = threads[answers["thread"]]
    inside, venue = threads * credit, answers["venue"].to_numpy()
    if network.dataset.venues.height > 1:
        credit = _among_own_venues(network, inside, credit)
        usual = index.mean(credit)
    likeness, own = _likeness(index, inside, credit, usual, answers)
    likeness *= np.isin(venue, venue[match > 0])  # a label says nothing about another venue
    if typed:
        unmatched = np.full(len(own), _UNMATCHED)
        own = (own + typed.held(typed.posts)[answers["post"].to_numpy()]) / 2
    else:
        is_chat = network.dataset.venues["is_chat"].to_numpy()[venue]
        unmatched, own = np.where(is_chat, _OTHER_CHANNEL, _UNTAGGED), np.where(is_chat, 1, own)
    relevance = match + likeness * (unmatched + (1 - unmatched) * match)
    relevance *= _OFF_TOPIC + (1 - _OFF_TOPIC) * own

    is_close = (match if typed else np.maximum(match, likeness)) >= CLOSE
    author = answers["author"].to_numpy()
    amount = relevance * (answers["backing"] * answers["worth"]).to_numpy()
    close, faint = (sums(author, amount * some, network.size) for some in (is_close, ~is_close))
    best = np.zeros(network.size)  # so that someone with related answers alone is still listed
    np.maximum.at(best, author, amount * (likeness >= CLOSE) * ~is_close)
    kept = np.minimum((_MOST_FROM_FAINT * close + best) / np.where(faint > 0, faint, 1), 1)
    relevance *= np.where(is_close, 1, kept[author])
    return answers.with_columns(match=match, likeness=likeness, own=own, relevance=relevance)


def answers_on(network: Network, query: Query) -> pl.DataFrame:
    """The answers in the topic, or in the threads that match the words well; backed or not."""
    if query.about is None:
        return network.answers_in(query.topic)
    index, answers = thread_index(network), network.dataset.answers
    credit, _ = _background(network, own_ledger(network))
    match = _typed_match(_Typed.of(index, query.about), credit)
    return answers.filter(match[answers["thread"]] >= CLOSE)


def _background(network: Network, book: Ledger) -> tuple[Floats, Floats]:
    """Each thread's credit, and the mean of the threads by that."""

    def work_out() -> tuple[Floats, Floats]:
        index = thread_index(network)
        credit = thread_credit(book, index.members.shape[0])
        return credit, index.mean(credit)

    return network.remembered("background", work_out) if book is own_ledger(network) else work_out()


def _among_own_venues(network: Network, inside: Floats, credit: Floats) -> Floats:
    """The threads' credit, with each venue weighing as much as it does `inside` the subject.

    Beside all threads, a subject would stand out by the words that its whole venue uses.
    """
    posts, venue = network.dataset.posts, np.zeros(len(credit), int)
    venue[posts["thread"].to_numpy()] = posts["venue"].to_numpy()
    total = sums(venue, credit, 0)
    return credit * (sums(venue, inside, 0) / np.where(total > 0, total, 1))[venue]


def _tagged(network: Network, query: Query, threads: int) -> Floats:
    """1 for each thread in the topic, or guessed to be.

    A label that was guessed for a pull request does not count, since many projects label only
    their issues, and no pull request is a "question". Its likeness still does.
    """
    assert query.topic is not None
    match, thread = np.zeros(threads), network.dataset.posts["thread"]
    if len(guessed := network.labels.guessed.filter(topic=query.topic).collect()["post"]):
        match[np.setdiff1d(thread.gather(guessed), network.dataset.unlabelled_pulls)] = 1
    match[thread.gather(network.labels.posts_of(query.topic))] = 1
    return match


def _typed_match(typed: _Typed, credit: Floats) -> Floats:
    """√(cosine / a typical one of the best) × the part of the words that the thread holds, at
    most the square of that part. Typical is where the best threads have half of all the cosines."""
    threads, held = typed.threads, typed.held(typed.threads)
    found, match = np.flatnonzero(held > 0), np.zeros(len(credit))
    most = held[found] ** 2
    closeness = sums(threads.row, threads.data * typed.idf[threads.col], 0)[found] * most
    best = np.argsort(-closeness, kind="stable")
    mass = np.cumsum((closeness * credit[found])[best])
    if mass.any():
        typical = closeness[best[np.searchsorted(mass, mass[-1] / 2)]]
        match[found] = np.minimum(np.sqrt(closeness / typical), most)
    return match


def _likeness(
    index: ThreadIndex, inside: Floats, credit: Floats, usual: Floats, answers: pl.DataFrame
) -> tuple[Floats, Floats]:
    """To the mean of the threads `inside` the subject less the mean of all: that of each answer
    with its thread, and that of its own words alone. A typical answer inside has 1."""
    if not inside.any():
        return np.zeros(answers.height), np.ones(answers.height)
    thread, post = answers["thread"].to_numpy(), answers["post"].to_numpy()
    lead = inside / inside.sum() - credit / credit.sum()
    of_post = index.matrix @ (index.mean(inside) - usual)
    # A thread's own part in the mean is taken out, or it would be like the subject by being in it.
    of_post = of_post - lead[index.posts["thread"]] * index.posts["cosine"].to_numpy()
    likeness = (index.members @ of_post)[thread] + of_post[post]
    weight = inside[thread] * answers["backing"].to_numpy()
    return _scaled(likeness, weight, unknown=0), _scaled(of_post[post], weight, unknown=1)


def _scaled(likeness: Floats, weight: Floats, unknown: float) -> Floats:
    typical = np.sum(weight * likeness) / (weight.sum() or 1)
    return (
        np.clip(likeness / typical, 0, 1)
        if typical > _NO_LIKENESS
        else np.full(len(weight), float(unknown))
    )
