"""Scores to ranks, with ties in a fixed order."""

import numpy as np

from trustprop.base.arrays import Floats, Ints


def best_first(scores: Floats, top: int = 0) -> Ints:
    """The numbers of the `top` best, without scores of 0; or of everyone, if `top` is 0.

    Scores that differ only by rounding error tie, and ties are in order of number.
    """
    candidates = np.flatnonzero(scores != 0) if top else np.arange(len(scores))
    if 0 < top < len(candidates):
        values = scores[candidates]
        last = np.partition(values, -top)[-top]
        candidates = candidates[values >= min(last * (1 - 1e-11), last * (1 + 1e-11))]  # and ties
    return candidates[np.argsort(-significant(scores[candidates]), kind="stable")][: top or None]


def significant(scores: Floats) -> Floats:
    """Scores to about twelve significant digits."""
    fractions, exponents = np.frexp(scores)
    return np.ldexp(np.round(fractions, 12), exponents)


def equal_seeds(chosen: list[int], people: int) -> Floats:
    seeds = np.zeros(people)
    seeds[chosen] = 1
    return seeds / max(seeds.sum(), 1)


def place_of(scores: Floats, person: int) -> int | None:
    """The person's rank, counted from 1 and shared by ties. None if they score 0."""
    rounded = significant(scores)
    return 1 + int((rounded > rounded[person]).sum()) if scores[person] else None
