"""Training examples: ratings hidden in turn, with the features that the others then give."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.base.progress import step
from trustprop.prediction.learned.features.pairs import Features
from trustprop.prediction.learned.grades import Grades
from trustprop.prediction.ratings import Ratings
from trustprop.prediction.splits import later_than, pair_draws, rating_draws

MOST_RATINGS = 10_000_000

_FOLDS = 10
_MOST_EXAMPLES = 100_000  # for each way of hiding
_LEAST_EXAMPLES = 1_000
_CUTS = (0.33, 0.41, 0.51, 0.64, 0.8)


@dataclass(frozen=True)
class Examples:
    """A row of `features` for each `rating`. Pairs that are `held` are kept out of training."""

    names: list[str]
    features: Floats
    rating: Floats
    basis: Ints
    held: Flags


def hidden_examples(whole: Ratings, grades: Grades, seed: int) -> Examples:
    ratings, askable = _sampled(whole, seed)
    hidings = list(_hidings(ratings, askable, seed))
    matrices, bases, rows = [], [], []
    with step("Hiding ratings to learn from", len(hidings)) as advance:
        for hidden, asked in hidings:
            rows.append(np.flatnonzero(asked))
            features = Features(ratings[~hidden], whole, grades)
            found = features(ratings.rater[asked], ratings.ratee[asked])
            matrices.append(found.matrix)
            bases.append(found.basis)
            advance(1)
    row = np.concatenate(rows)
    held = pair_draws(ratings.rater[row], ratings.ratee[row], seed + 2) < 0.1
    return Examples(
        found.names, np.vstack(matrices), ratings.given[row], np.concatenate(bases), held
    )


def _sampled(ratings: Ratings, seed: int) -> tuple[Ratings, Flags]:
    """The ratings to learn from, and those of them that may be asked for.

    In a huge network, they are all that a sample of the people gave or got. Only pairs within the
    sample are asked for, since their records and their common acquaintances are whole; unless
    there are hardly any.
    """
    if len(ratings) <= MOST_RATINGS:
        return ratings, np.ones(len(ratings), bool)
    part = 1 - np.sqrt(1 - MOST_RATINGS / len(ratings))
    is_chosen = np.random.default_rng(seed).random(ratings.size) < part
    some = ratings[is_chosen[ratings.rater] | is_chosen[ratings.ratee]]
    within = is_chosen[some.rater] & is_chosen[some.ratee]
    return some, within | (np.count_nonzero(within) < _LEAST_EXAMPLES)


def _hidings(ratings: Ratings, askable: Flags, seed: int) -> Iterator[tuple[Flags, Flags]]:
    """What to hide, and which of that to ask for.

    The model meets all three cases that users bring: a pair in which the other has rated already,
    two strangers, and a rating that is still to come.
    """
    count = max(int(askable.sum()), 1)
    width = min(1 / _FOLDS, _MOST_EXAMPLES / count)
    single = rating_draws(ratings.rater, ratings.ratee, seed)
    ways = []
    for draws in (single, pair_draws(ratings.rater, ratings.ratee, seed + 1)):
        for fold in range(min(_FOLDS, max(1, round(_MOST_EXAMPLES / width / count)))):
            hidden = np.floor(draws / width) == fold
            ways.append((hidden, hidden))
    for cut in _CUTS if ratings.is_dated else ():
        future = later_than(ratings.day, cut)
        soon = future & ~later_than(ratings.day, min(1.25 * cut, 1))
        ways.append((future, soon & (single < _MOST_EXAMPLES / count)))
    for hidden, asked in ways:
        asked = asked & askable & ratings.known
        if asked.any() and (~hidden & ratings.known).any():
            yield hidden, asked
