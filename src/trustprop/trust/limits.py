"""Limits on what someone's answers on a subject add up to. Each gives the part of every answer's
`amount` that remains."""

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints, sums

_FOR_ONE_ASKER = 2  # times the best answer for them
_OF_THE_REST = 0.1  # so that a regular's regular asker still counts
_JUST_BEHIND = (0.9, 0.99)  # times the last leader's score: a range, so that the order is kept
_LEADERS = 3


def for_one_asker(answers: pl.DataFrame) -> Floats:
    """Two people can stage any number of threads, so all answers for one asker add at most twice
    the best of them, and a tenth of what the author's other answers add."""
    author, asker, amount = (answers[c].to_numpy() for c in ("author", "asker", "amount"))
    _, pair = np.unique((author.astype(np.int64) << 32) + asker, return_inverse=True)
    total = sums(pair, amount, 0)[pair]
    rest = sums(author, amount, 0)[author] - total
    most = _FOR_ONE_ASKER * _largest(pair, amount) + _OF_THE_REST * rest
    return np.where(asker == NOBODY, 1, _within(most, total))


def as_witnessed(answers: pl.DataFrame) -> Floats:
    """In one venue, someone with h witnessed answers has at most h times their best answer."""
    author, amount = answers["author"].to_numpy(), answers["amount"].to_numpy()
    most = answers["witnessed"].to_numpy() * _largest(author, amount).clip(np.finfo(float).tiny)
    return _within(most, sums(author, amount, 0)[author])


def behind_leaders(answers: pl.DataFrame) -> Floats:
    """People with no answer that `may_lead` keep their order, behind the first three who do."""
    author = answers["author"].to_numpy()
    scores = sums(author, answers["amount"], 0)
    is_fit = sums(author, answers["may_lead"], len(scores)) > 0
    ahead = np.sort(scores[is_fit & (scores > 0)])[-_LEADERS:]
    if not len(ahead):
        return np.ones(answers.height)
    most = ahead[0] * np.interp(scores, (0, scores.max()), _JUST_BEHIND)
    return np.where(is_fit, 1, _within(most, scores))[author]


def _largest(group: Ints, values: Floats) -> Floats:
    """For each value, the largest in its group."""
    found = np.zeros(group.max(initial=0) + 1)
    np.maximum.at(found, group, values)
    return found[group]


def _within(most: Floats, total: Floats) -> Floats:
    return np.divide(most, total, out=np.ones(len(total)), where=total > most)
