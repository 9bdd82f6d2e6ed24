"""Limits on what someone's answers on a subject add up to. Each gives the part of every answer's
`amount` that remains."""

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Flags, Floats, maxima, sums
from trustprop.ranking.subject import CLOSE

_FOR_ONE_ASKER = 2  # times the best answer for them
_OF_THE_REST = 0.1  # so that a regular's regular asker still counts
_JUST_BEHIND = (0.9, 0.99)  # times the last leader's score: a range, so that the order is kept
_LEADERS = 3
_ABOUT_AS_CLOSE = 0.5  # beside the third closest


def for_one_asker(answers: pl.DataFrame) -> Floats:
    """Two people can stage any number of threads, so all answers for one asker add at most twice
    the best of them, and a tenth of what the author's other answers add."""
    author, asker, amount = (answers[c].to_numpy() for c in ("author", "asker", "amount"))
    _, pair = np.unique((author.astype(np.int64) << 32) + asker, return_inverse=True)
    total = sums(pair, amount, 0)[pair]
    rest = sums(author, amount, 0).take(author) - total
    most = _FOR_ONE_ASKER * maxima(pair, amount, 0)[pair] + _OF_THE_REST * rest
    return np.where(asker == NOBODY, 1, _within(most, total))


def as_witnessed(answers: pl.DataFrame) -> Floats:
    """In one venue, someone with h witnessed answers has at most h times their best answer."""
    author, amount = answers["author"].to_numpy(), answers["amount"].to_numpy()
    most = answers["witnessed"].to_numpy() * maxima(author, amount, 0).take(author)
    return _within(most, sums(author, amount, 0).take(author))


def behind_leaders(answers: pl.DataFrame) -> Floats:
    """The first three places are kept for people with a close answer that `may_lead`, and if there
    are fewer, for those who come closest. The others keep their order."""
    author = answers["author"].to_numpy()
    scores = sums(author, answers["amount"], 0)
    closest = maxima(author, (answers["closeness"] * answers["may_lead"]).to_numpy(), 0)
    bar = _ABOUT_AS_CLOSE * np.sort(closest[closest > 0])[-_LEADERS:].min(initial=CLOSE)
    lowered = _behind(_behind(scores, closest >= bar), closest >= CLOSE)
    return _within(lowered, scores)[author]


def _behind(scores: Floats, is_fit: Flags) -> Floats:
    if not is_fit.any():
        return scores
    last = np.sort(scores[is_fit])[-_LEADERS:][0]
    most = last * np.interp(scores, (0, scores.max()), _JUST_BEHIND)
    return np.where(is_fit, scores, np.minimum(scores, most))


def _within(most: Floats, total: Floats) -> Floats:
    return np.divide(most, total, out=np.ones(len(total)), where=total > most)
