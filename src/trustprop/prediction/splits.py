"""Ways to hide ratings."""

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints


def rating_draws(rater: Ints, ratee: Ints, seed: int) -> Floats:
    """A number in [0, 1) for each rating, which depends on nothing but its pair and the seed."""
    mixed = (rater.astype(np.uint64) << np.uint64(32)) + ratee.astype(np.uint64)
    mixed += np.random.default_rng(seed).integers(2**64, dtype=np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53  # the top 53 bits, which a float holds exactly


def pair_draws(rater: Ints, ratee: Ints, seed: int) -> Floats:
    """The same for both directions of a pair, so that hiding by it leaves them strangers."""
    return rating_draws(np.minimum(rater, ratee), np.maximum(rater, ratee), seed)


def fold(draws: Floats, number: int, folds: int) -> Flags:
    return np.floor(draws * folds) == number


def later_than(day: Floats, part: float) -> Flags:
    """Which rows are later than the `part` quantile of the known days."""
    return day > np.nanquantile(day, part)
