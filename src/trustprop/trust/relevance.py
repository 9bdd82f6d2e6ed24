"""How far each answer is about a subject.

    relevance = (match + related × likeness) × support

`match` is the weight that the subject gives the answer. The matching threads also show the
subject's vocabulary, and `likeness` is how far the answer and its thread use that, so mistagged and
related threads count too. Where a match can be faint, as with typed words, `support` is higher for
someone whose best two answers are close.
"""

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints, maxima, sums
from trustprop.index.thread_index import ThreadIndex
from trustprop.ranking.network import Network
from trustprop.ranking.subject import CLOSE, Subject
from trustprop.trust.ledger import Ledger
from trustprop.trust.standing import own_credit, own_ledger, thread_credit, thread_index

_UNSUPPORTED = 0.25  # what is left of the answers of someone who has no close one
_NO_LIKENESS = 1e-6  # below this typical likeness, a subject's threads share no useful words
_ROUNDING = 1e-8  # what 32 bits leave of a likeness that is really 0
_VOCABULARY = 50  # stems


def with_relevance(
    network: Network, book: Ledger, answers: pl.DataFrame, subject: Subject
) -> pl.DataFrame:
    """The answers with their `relevance` and `closeness`, and whether each `is_close`."""
    credit = own_credit(network) if book is own_ledger(network) else thread_credit(network, book)
    found, post = subject.match(network, credit), answers["post"].to_numpy().astype(np.intp)
    relevance = match = found.weights[post]
    closeness = match if found.sharper is None else found.sharper[post]
    if found.related is None:
        closeness = np.ones(len(post)) if found.sharper is None else closeness
    else:
        likeness = _likeness(network, found.weights, credit, answers)
        if network.dataset.venues.height > 1:  # a label says nothing about another venue
            venue = answers["venue"].to_numpy()
            likeness *= np.isin(venue, venue[match > 0])
        related = found.related if np.ndim(found.related) == 0 else np.take(found.related, post)
        relevance = match + related * likeness
        if (closeness[some := np.flatnonzero(closeness > 0)] < 1).any():
            author, heeded = answers["author"].to_numpy(), answers["heeded"].to_numpy()
            support = _support(author[some], closeness[some] * heeded[some], network.size)
            relevance *= support.take(author)
    return answers.with_columns(relevance=relevance, closeness=closeness).with_columns(
        is_close=pl.col("closeness") >= CLOSE
    )


def vocabulary(network: Network, subject: Subject) -> dict[str, float]:
    """The stems that mark the subject's threads most, with weights up to 1."""
    index, credit = thread_index(network), own_credit(network)
    inside = _in_threads(index, subject.match(network).closeness, credit)
    if not inside.any():
        return {}
    lead = index.centroid(inside) - _background(network, index, inside, credit)[1]
    best = np.argsort(-lead, kind="stable")[:_VOCABULARY]
    best = best[lead[best] > _NO_LIKENESS]
    return {index.stems["stem"][int(stem)]: float(lead[stem] / lead[best[0]]) for stem in best}


def _support(author: Ints, closeness: Floats, people: int) -> Floats:
    """For each person. A busy one has something near every subject, and should not lead all."""
    order = np.lexsort((-closeness, author))
    best_two = order[np.arange(len(order)) - np.searchsorted(author[order], author[order]) < 2]
    mean = sums(author[best_two], closeness[best_two], people) / 2
    return _UNSUPPORTED + (1 - _UNSUPPORTED) * mean * mean * mean


def _likeness(network: Network, weights: Floats, credit: Floats, answers: pl.DataFrame) -> Floats:
    """Similarity to the subject's centroid minus the overall centroid, of each answer together
    with its thread. A typical matching answer has 1, and none has more."""
    index = thread_index(network)
    inside = _in_threads(index, weights, credit)
    if not inside.any():
        return np.zeros(answers.height)
    credit, overall = _background(network, index, inside, credit)
    thread, post = answers["thread"].to_numpy(), answers["post"].to_numpy()
    of_post = index.products(index.centroid(inside) - overall)
    # Leave each thread out of the centroids, or it would resemble the subject just by being in it.
    lead = inside.astype(np.float32) / float(inside.sum())
    lead -= credit.astype(np.float32) / float(credit.sum())
    of_post -= lead.take(index.posts["thread"].to_numpy()) * index.posts["cosine"].to_numpy()
    likeness = (index.members @ of_post).take(thread) + of_post.take(post)
    likeness *= np.abs(likeness) > _ROUNDING
    some = np.flatnonzero((inside > 0).take(thread))
    weight = inside[thread[some]] * answers["backing"].to_numpy()[some]
    typical = np.sum(weight * likeness[some]) / (weight.sum() or 1)
    return np.clip(likeness / typical, 0, 1) if typical > _NO_LIKENESS else np.zeros(len(post))


def _in_threads(index: ThreadIndex, weights: Floats, credit: Floats) -> Floats:
    """Each thread's largest weight, times its credit."""
    matching = np.flatnonzero(weights > 0)
    thread = index.posts["thread"].to_numpy()[matching]
    return maxima(thread, weights[matching] * credit[thread], len(credit))


def _background(
    network: Network, index: ThreadIndex, inside: Floats, credit: Floats
) -> tuple[Floats, Floats]:
    """Each thread's weight in the overall centroid, and that centroid.

    Each venue weighs as much as it does `inside` the subject. Otherwise a subject would stand out
    by the words that its whole venue uses.
    """
    if network.dataset.venues.height > 1:
        posts, venue = network.dataset.posts, np.zeros(len(credit), int)
        venue[posts["thread"].to_numpy()] = posts["venue"].to_numpy()
        total = sums(venue, credit, 0)
        credit = credit * (sums(venue, inside, 0) / np.where(total > 0, total, 1))[venue]
    if credit is own_credit(network):
        return credit, network.remembered("overall centroid", lambda: index.centroid(credit))
    return credit, index.centroid(credit)
