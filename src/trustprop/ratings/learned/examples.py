"""Training examples: ratings hidden in turn, with features computed from the visible ratings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from trustprop.base.arrays import Flags, Floats
from trustprop.base.progress import step
from trustprop.prediction.ratings import Ratings, later_than, pair_draws, rating_draws
from trustprop.ratings.learned.features.pairs import Features, Found
from trustprop.ratings.learned.grades import Grades

MOST_RATINGS = 6_000_000  # above this, training samples people, to bound time and memory

_FOLDS = 10  # hide a tenth at most, so that features look like those of the whole network
_MOST_EXAMPLES = 100_000  # for each way of hiding; bounds the time to train
_LEAST_EXAMPLES = 1_000  # pairs within a sample, below which the trees would have too few
_HELD_OUT = 0.1  # of the pairs, for early stopping and for calibrating the intervals
_HORIZON = 1.25  # after a cut in time, ratings are asked for until the network grows by this factor
_CUTS = (0.33, 0.41, 0.51, 0.64, 0.8)  # quantiles of time, _HORIZON apart so that none is missed


@dataclass(frozen=True)
class Examples(Found):
    """A row of features for each `rating`. Rows that are `held` are kept out of training.

    If `is_forward`, each has only what was known before it, and the latest are held.
    Without a `weight`, all count alike.
    """

    rating: Floats
    held: Flags
    weight: Floats | None = None
    is_forward: bool = False

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        arrays = [name for name, each in vars(batches[0]).items() if isinstance(each, np.ndarray)]
        whole: dict[str, Any] = {
            name: np.concatenate([getattr(some, name) for some in batches]) for name in arrays
        }
        return replace(batches[0], **whole)


def hidden_examples(whole: Ratings, grades: Grades, seed: int) -> Examples:
    ratings, askable = _sampled(whole, seed)
    hidings, batches = list(hidings_of(ratings, askable, seed)), []
    with step("Hiding ratings to learn from", len(hidings)) as advance:
        for hiding in hidings:
            batches.append(examples_from(ratings, hiding, whole, grades, seed))
            advance(1)
    return Examples.joined(batches)


def examples_from(
    ratings: Ratings, hiding: tuple[Flags, Flags], whole: Ratings, grades: Grades, seed: int
) -> Examples:
    hidden, asked = hiding
    a, b = ratings.rater[asked], ratings.ratee[asked]
    found = Features(ratings[~hidden], whole, grades, around=np.r_[a, b])(a, b)
    # `hidings_of` draws with seed and seed + 1, and these draws must be independent of those.
    held = pair_draws(a, b, seed + 2) < _HELD_OUT
    return Examples(found.names, found.matrix, found.basis, ratings.given[asked], held)


def sampled_people(ratings: int, people: int, seed: int) -> Flags:
    """The people whose ratings, given or received, are learnt from: all, up to MOST_RATINGS."""
    # A rating is kept with probability 1 − (1 − part)².
    part = 1 - np.sqrt(max(1 - MOST_RATINGS / ratings, 0))
    return np.random.default_rng(seed).random(people) < part


def askable_in(ratings: Ratings, is_chosen: Flags) -> Flags:
    """Which ratings may become examples: those between two sampled people, since only their records
    and common acquaintances are complete. If there are too few such pairs, every rating may."""
    within = is_chosen[ratings.rater] & is_chosen[ratings.ratee]
    return within | (np.count_nonzero(within) < _LEAST_EXAMPLES)


def _sampled(whole: Ratings, seed: int) -> tuple[Ratings, Flags]:
    """The sampled ratings, and a mask of those that may become examples."""
    is_chosen = sampled_people(len(whole), whole.size, seed)
    some = whole if is_chosen.all() else whole[is_chosen[whole.rater] | is_chosen[whole.ratee]]
    return some, askable_in(some, is_chosen)


def hidings_of(ratings: Ratings, askable: Flags, seed: int) -> Iterator[tuple[Flags, Flags]]:
    """Pairs of masks: the ratings to hide, and which of the hidden ones become examples.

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
        soon = future & ~later_than(ratings.day, min(_HORIZON * cut, 1))
        ways.append((future, soon & (single < _MOST_EXAMPLES / count)))
    for hidden, asked in ways:
        asked = asked & askable & ratings.known
        if asked.any() and (~hidden & ratings.known).any():
            yield hidden, asked
