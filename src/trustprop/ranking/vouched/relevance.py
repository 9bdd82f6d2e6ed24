"""The default ranking of people who post: paid answers, by recency and by bent for the topic."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, sums
from trustprop.data.records import height
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.network import Network
from trustprop.ranking.vouched.ledger import Ledger, capped
from trustprop.ranking.vouched.seeds import own_ledger
from trustprop.text.thread_index import ThreadIndex, index_threads

_BENT_FADES_SLOWER = 5
_PRIOR_ANSWERS = 20
_WORDS_OVER_TAGS = 3
_MOST_BENT = 2


def thread_index(network: Network) -> ThreadIndex:
    """A thread counts towards the IDF only as far as its answers are paid, so spam does not."""

    def fit() -> ThreadIndex:
        answers, threads = own_ledger(network).answers, height(network.dataset.records.posts)
        credit = np.minimum(sums(answers["thread"], answers["paid"], threads), 1)
        return index_threads(network.dataset, network.corpus(), credit)

    return network.cache.get(ThreadIndex, fit)


def credited(
    network: Network, ledger: Ledger, topic: int | None, half_life: float | None
) -> pl.DataFrame:
    """The ledger's paid answers, each with the `amount` that it adds to its author's score.

    Everything here is measured on paid answers alone, so unpaid ones move nothing.
    """
    answers = ledger.answers.filter(pl.col("paid") > 0)
    author, paid, fresh = (answers[name].to_numpy() for name in ("author", "paid", "fresh"))
    recency = fade(ages(answers["created"]), half_life) if half_life else fresh
    amount = paid * answers["worth"].to_numpy() * recency
    if topic is not None and network.labels.is_given:
        amount = amount * network.shares(topic)[author]
    elif topic is not None:
        weight = paid * answers["effort"].to_numpy() * fresh ** (1 / _BENT_FADES_SLOWER)
        amount = _on_topic(network, answers, amount, weight, topic)
    scores = sums(author, amount, network.size)
    allowed = capped(scores, ledger.allowance) / np.where(scores > 0, scores, 1)
    return answers.with_columns(amount=amount * allowed[author])


def _on_topic(
    network: Network, answers: pl.DataFrame, amount: Floats, weight: Floats, topic: int
) -> Floats:
    """Each person's total `amount`, times their bent: how much more of their answering is on the
    topic than everyone's is, shrunk towards 1. It is 0 with no answer in the topic itself.

    The product is divided among their answers by what each adds to the bent.
    """
    author, size = answers["author"].to_numpy(), network.size
    inside = np.isin(answers["post"], network.labels.posts_of(topic))
    if not inside.any():
        return np.zeros(len(amount))

    def theirs(values: Floats | Flags) -> Floats:
        return sums(author, values, size)[author]

    about = weight * (inside + _WORDS_OVER_TAGS * _likeness(network, answers, inside))
    about *= weight.sum() / about.sum()
    shares = about * theirs(amount) + _PRIOR_ANSWERS * amount
    evidence = np.maximum(
        theirs(weight) + _PRIOR_ANSWERS, (theirs(about) + _PRIOR_ANSWERS) / _MOST_BENT
    )
    return shares / evidence * (theirs(inside) > 0)


def _likeness(network: Network, answers: pl.DataFrame, inside: Flags) -> Floats:
    """How far each answer's thread uses the topic's words, whatever its tags: 0 for an unrelated
    thread, 1 for a typical one of the topic, at most 2. So mistagged and related threads count."""
    threads, thread = thread_index(network).matrix, answers["thread"].to_numpy()
    credit = np.minimum(sums(thread, answers["paid"], threads.shape[0]), 1)
    own = credit * (sums(thread, inside, len(credit)) > 0)
    own, credit = own / own.sum(), credit / credit.sum()
    direction = (own - credit).astype(np.float32) @ threads
    # A thread is like the topic's others, not merely like itself.
    likeness = threads @ direction - (own - credit) * (np.diff(threads.indptr) > 0)
    typical = np.sum(own * likeness)
    return np.clip(likeness[thread] / typical, 0, 2) if typical > 1e-6 else np.zeros(len(thread))
