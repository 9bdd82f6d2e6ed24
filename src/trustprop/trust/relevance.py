"""How far each answer is about a subject.

An answer's `match` is the weight that the subject gives it. If the subject has an `Expansion`, the
matching threads also show its vocabulary, and an answer's `likeness` is how far it uses that. So
typical threads count more than marginal ones, and mistagged and related threads count too.
"""

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.index.thread_index import ThreadIndex
from trustprop.ranking.network import Network
from trustprop.ranking.subject import CLOSE, Subject
from trustprop.trust.ledger import Ledger
from trustprop.trust.standing import own_credit, own_ledger, thread_credit, thread_index

_OFF_TOPIC = 0.3  # what a reply counts for if none of its own words are like the subject's
# Faint likeness helps to tell people apart, but summed over a busy person's thousands of answers it
# would bury the specialist. So it adds at most this much of what their close answers give.
_MOST_FROM_FAINT = 0.5
_NO_LIKENESS = 1e-6  # below this typical likeness, a subject's threads share no useful words


def with_relevance(
    network: Network, book: Ledger, answers: pl.DataFrame, subject: Subject
) -> pl.DataFrame:
    """The answers with their `relevance`. An expanded subject adds their `match`, `likeness` and
    `own`, each from 0 to 1, as in the manual's formula."""
    credit = own_credit(network) if book is own_ledger(network) else thread_credit(network, book)
    found, post = subject.match(network, credit), answers["post"].to_numpy()
    match, expansion = found.weights[post], found.expansion
    if expansion is None:
        return answers.with_columns(relevance=match)

    related, direct, direct_part = (
        values[post] if isinstance(values, np.ndarray) else values
        for values in (expansion.related, expansion.direct, expansion.direct_part)
    )
    likeness, own = _likeness(network, found.weights, credit, answers)
    venue = answers["venue"].to_numpy()
    likeness *= np.isin(venue, venue[match > 0])  # a label says nothing about another venue
    own = (1 - direct_part) * own + direct_part * direct
    relevance = match + likeness * (related + (1 - related) * match)
    relevance *= _OFF_TOPIC + (1 - _OFF_TOPIC) * own

    is_close = (match if expansion.is_strict else np.maximum(match, likeness)) >= CLOSE
    author = answers["author"].to_numpy()
    amount = relevance * (answers["backing"] * answers["worth"]).to_numpy()
    close, faint = (sums(author, amount * some, network.size) for some in (is_close, ~is_close))
    best = np.zeros(network.size)  # so that someone with related answers alone is still listed
    np.maximum.at(best, author, amount * (likeness >= CLOSE) * ~is_close)
    kept = np.minimum((_MOST_FROM_FAINT * close + best) / np.where(faint > 0, faint, 1), 1)
    relevance *= np.where(is_close, 1, kept[author])
    return answers.with_columns(match=match, likeness=likeness, own=own, relevance=relevance)


def _likeness(
    network: Network, weights: Floats, credit: Floats, answers: pl.DataFrame
) -> tuple[Floats, Floats]:
    """Similarity to the subject's centroid minus the overall centroid: for each answer together
    with its thread, and for the answer alone. A typical matching answer has 1."""
    index, matching = thread_index(network), np.flatnonzero(weights > 0)
    thread_of, inside = index.posts["thread"].to_numpy(), np.zeros(len(credit))
    np.maximum.at(inside, thread_of[matching], weights[matching])
    inside *= credit
    if not inside.any():
        return np.zeros(answers.height), np.ones(answers.height)
    credit, overall = _background(network, index, inside, credit)
    thread, post = answers["thread"].to_numpy(), answers["post"].to_numpy()
    lead = inside / inside.sum() - credit / credit.sum()
    of_post = index.matrix @ (index.centroid(inside) - overall)
    # Leave each thread out of the centroids, or it would resemble the subject just by being in it.
    of_post = of_post - lead[thread_of] * index.posts["cosine"].to_numpy()
    likeness = (index.members @ of_post)[thread] + of_post[post]
    weight = inside[thread] * answers["backing"].to_numpy()
    return _scaled(likeness, weight, unknown=0), _scaled(of_post[post], weight, unknown=1)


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


def _scaled(likeness: Floats, weight: Floats, unknown: float) -> Floats:
    typical = np.sum(weight * likeness) / (weight.sum() or 1)
    if typical > _NO_LIKENESS:
        return np.clip(likeness / typical, 0, 1)
    return np.full(len(weight), float(unknown))
