"""A batch of questions shared out among people, each of whom takes only so many."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, Ints
from trustprop.ranking.ordering import significant


def assigned(pairs: pl.DataFrame, room: Ints, per_question: int = 1) -> pl.DataFrame:
    """Choose among these pairs of `question` and person's `number`, given each person's `room`.

    Every question gets a first person before any gets a second. A lower `tier` is shared out before
    a higher one is looked at. Within a tier, as many questions as possible are covered, the lowest
    numbers first, and then the sum of `gain`, each from 0 to 1, is the largest.
    """
    question, person, tier = (pairs[name].to_numpy() for name in ("question", "number", "tier"))
    gain, room = significant(pairs["gain"].to_numpy()), room.copy()
    is_free, chosen = np.ones(pairs.height, bool), [np.zeros(0, int)]
    for _ in range(min(per_question, np.bincount(question).max(initial=0))):
        for each in np.unique(tier):
            if len(cells := np.flatnonzero(is_free & (tier == each) & (room[person] > 0))):
                chosen.append(cells[_matched(question[cells], person[cells], gain[cells], room)])
                is_free[chosen[-1]] = False
                np.subtract.at(room, person[chosen[-1]], 1)
    return pairs[np.concatenate(chosen)].sort("question", maintain_order=True)


def _matched(question: Ints, person: Ints, gain: Floats, room: Ints) -> Ints:
    """Which pairs to choose. It is a transportation problem, so the solution is integral."""
    from scipy.optimize import linprog

    question = np.unique(question, return_inverse=True)[1]
    people, person = np.unique(person, return_inverse=True)
    pairs, questions = np.arange(len(gain)), question.max() + 1
    rows = np.r_[question, questions + person]
    uses = sparse.csr_array(
        (np.ones(len(rows)), (rows, np.r_[pairs, pairs])), (questions + len(people), len(pairs))
    )
    gain = gain + (questions + 1) * (questions - question)  # each step outweighs all the gains
    limits = np.r_[np.ones(questions), room[people]]
    found = linprog(-gain, uses, limits, bounds=(0, 1), method="highs-ds")
    return np.flatnonzero(found.x > 0.5)
