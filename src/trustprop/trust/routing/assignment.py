"""A batch of questions shared out among people, each of whom takes only so many."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from trustprop.base.arrays import Floats, Ints
from trustprop.ranking.ordering import best_first, significant

_CANDIDATES = 200  # for each question; those after them have next to no chance of answering


def assigned(scores: Iterable[Floats], per_person: int, per_question: int = 1) -> list[Ints]:
    """Assign people to each question, given everyone's scores for it. A score of 0 is skipped.

    Every question gets a first person before any gets a second. Each round covers as many
    questions as it can, and within that has the largest sum of scores.
    """
    candidates = [(best := best_first(row, _CANDIDATES), significant(row[best])) for row in scores]
    if not candidates:
        return []
    question = np.repeat(np.arange(len(candidates)), [len(best) for best, _ in candidates])
    ids, score = (np.concatenate(side) for side in zip(*candidates, strict=True))
    people, person = np.unique(ids, return_inverse=True)
    room = np.minimum(np.bincount(person), min(per_person, len(candidates)))
    is_free = np.ones(len(score), bool)
    chosen: list[list[int]] = [[] for _ in candidates]
    for _ in range(min(per_question, _CANDIDATES)):
        cells = np.flatnonzero(is_free & (room[person] > 0))
        if not len(cells):
            break
        for cell in cells[_matched(question[cells], person[cells], score[cells], room)]:
            chosen[question[cell]].append(people[person[cell]])
            is_free[cell] = False
            room[person[cell]] -= 1
    return [np.array(some, np.int64) for some in chosen]


def _matched(question: Ints, person: Ints, score: Floats, room: Ints) -> Ints:
    """Which pairs to choose. It is a transportation problem, so the solution is integral."""
    from scipy.optimize import linprog

    pairs, questions = np.arange(len(score)), question.max() + 1
    rows = np.r_[question, questions + person]
    uses = sparse.csr_array(
        (np.ones(len(rows)), (rows, np.r_[pairs, pairs])), (questions + len(room), len(pairs))
    )
    gain = questions + score  # so that one more question covered outweighs any scores
    found = linprog(-gain, uses, np.r_[np.ones(questions), room], bounds=(0, 1), method="highs-ds")
    return np.flatnonzero(found.x > 0.5)
