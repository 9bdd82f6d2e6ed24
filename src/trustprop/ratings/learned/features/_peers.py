"""The kernel that polls a person's peers."""

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.base.compiled import kernel

# Of one person's ratings, take an even sample of at most this many, to bound the cost of a hub.
_MOST_LINKS = 200  # when finding peers, where the cost is quadratic
_MOST_VOTES = 1_000  # when polling them, where it is linear
# A peer's log-weight rises for each grade that equals the owner's, and falls for each other one.
_AGREES, _DISAGREES = 0.36, -0.44
_LEAST_AGREEMENT, _MOST_AGREEMENT = -3.0, 4.0  # so that no peer is ignored or decides alone


@kernel
def poll(
    outward: tuple[Ints, Ints, Ints, Floats],
    inward: tuple[Ints, Ints, Ints, Floats],
    owners: Ints,
    targets: Ints,
    votes: Floats,
) -> None:
    """For each pair, in order of owner, sum the target's ratings, weighted by peer similarity.

    outward, inward: (starts, the person at the other end, grade, surprise) of each one's ratings.
    votes: pairs × 2 × (grades + 1). The first weighting is by overlap in whom they rated, the
        second by agreement in how. The last column takes the surprises.
    """
    starts, rated, grade, _ = outward
    in_starts, raters, in_grade, in_surprise = inward
    overlap, agreement = np.zeros(len(starts)), np.zeros(len(starts))
    touched, count = np.empty(_MOST_LINKS**2, np.int64), 0
    for pair, owner in enumerate(owners):
        if pair == 0 or owner != owners[pair - 1]:
            overlap[touched[:count]] = 0
            agreement[touched[:count]] = 0
            count, size = 0, starts[owner + 1] - starts[owner]
            for edge in range(starts[owner], starts[owner + 1], 1 + size // _MOST_LINKS):
                first, last = in_starts[rated[edge]], in_starts[rated[edge] + 1]
                inverse_degree = 1 / ((last - first + 1) * np.sqrt(size + 1))
                for other in range(first, last, 1 + (last - first) // _MOST_LINKS):
                    peer = raters[other]
                    touched[count] = peer
                    count += overlap[peer] == 0
                    overlap[peer] += inverse_degree
                    agreement[peer] += _AGREES if in_grade[other] == grade[edge] else _DISAGREES
        first, last = in_starts[targets[pair]], in_starts[targets[pair] + 1]
        for other in range(first, last, 1 + (last - first) // _MOST_VOTES):
            peer = raters[other]
            if peer != owner:
                by_overlap = overlap[peer] / np.sqrt(starts[peer + 1] - starts[peer] + 1)
                by_agreement = np.exp(min(max(agreement[peer], _LEAST_AGREEMENT), _MOST_AGREEMENT))
                for way, weight in enumerate((by_overlap, by_agreement)):
                    votes[pair, way, in_grade[other]] += weight
                    votes[pair, way, -1] += weight * in_surprise[other]
