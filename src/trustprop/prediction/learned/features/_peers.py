"""The kernel that polls a person's peers."""

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.base.compiled import kernel

_MOST_LINKS = 200  # of any one person's; past that, an even sample


@kernel
def poll(
    outward: tuple[Ints, Ints, Ints, Floats],
    inward: tuple[Ints, Ints, Ints, Floats],
    owners: Ints,
    targets: Ints,
    votes: Floats,
) -> None:
    """For each pair, in order of owner, add up the target's ratings by likeness to the owner.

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
                rarity = 1 / ((last - first + 1) * np.sqrt(size + 1))
                for other in range(first, last, 1 + (last - first) // _MOST_LINKS):
                    peer = raters[other]
                    touched[count] = peer
                    count += overlap[peer] == 0
                    overlap[peer] += rarity
                    agreement[peer] += 0.36 if in_grade[other] == grade[edge] else -0.44
        first, last = in_starts[targets[pair]], in_starts[targets[pair] + 1]
        for other in range(first, last, 1 + (last - first) // (5 * _MOST_LINKS)):
            peer = raters[other]
            if peer != owner:
                by_overlap = overlap[peer] / np.sqrt(starts[peer + 1] - starts[peer] + 1)
                by_agreement = np.exp(min(max(agreement[peer], -3.0), 4.0))
                for way, weight in enumerate((by_overlap, by_agreement)):
                    votes[pair, way, in_grade[other]] += weight
                    votes[pair, way, -1] += weight * in_surprise[other]
