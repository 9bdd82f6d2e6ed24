"""From signals to each candidate's chance: a softmax, with weights tuned on the past."""

from dataclasses import dataclass

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.trust.routing.questions import Questions
from trustprop.trust.witnesses import WELL_KNOWN

_NAMED = np.log(10)  # someone whom the question mentions is this much likelier to answer
_CAPPING_ROUNDS = 3  # lowering some scores lowers the total, and with it the others' limits
_MOST_WEIGHT = 1.5  # so that no signal dominates


@dataclass(frozen=True)
class Lesson:
    """Training data. `answered` is questions × candidates, and each of its rows sums to at most 1.
    The other arrays are those that `chances` takes."""

    habits: Floats
    matches: Floats
    offsets: Floats
    answered: Floats


def offsets_of(people: Ints, questions: Questions) -> Floats:
    """Log odds, as questions × candidates, that favour whoever is named and rule out the asker."""
    named = _NAMED * questions.named[:, people].toarray()
    return np.where(people == questions.asker[:, None], -np.inf, named)


def chances(habits: Floats, matches: Floats, offsets: Floats, weights: Floats) -> Floats:
    """Questions × candidates, like the `offsets` of the log odds. `habits` are signals ×
    candidates, `matches` are signals × questions × candidates, and the weights follow suit."""
    odds = offsets + np.einsum("sc,s->c", habits, weights[: len(habits)])
    odds += np.einsum("sqc,s->qc", matches, weights[len(habits) :])
    scores = np.exp(odds - np.maximum(odds.max(axis=1, keepdims=True), -1e300))
    return scores / np.maximum(scores.sum(axis=1, keepdims=True), 1)


def capped(found: Floats, witnessed: Floats) -> Floats:
    """Staged threads can be made to match any question, so a match alone must not win it. Someone
    with h witnessed answers has at most ((h + 1) / 16)² of the total."""
    most, lowered = np.minimum((1 + witnessed) / WELL_KNOWN, 1) ** 2, found
    for _ in range(_CAPPING_ROUNDS):
        lowered = np.minimum(found, most * lowered.sum(axis=1, keepdims=True))
    return lowered


def tuned(lessons: list[Lesson], prior: Floats, strength: float, least: float) -> Floats:
    """The weights, from `least` up, that maximise the likelihood under a Gaussian prior of this
    precision. So a small community stays near the `prior`."""
    if not lessons:
        return prior
    from scipy.optimize import minimize

    def loss(weights: Floats) -> tuple[float, Floats]:
        value = strength / 2 * np.sum((weights - prior) ** 2)
        gradient = strength * (weights - prior)
        for lesson in lessons:
            found = chances(lesson.habits, lesson.matches, lesson.offsets, weights)
            hits, habits = lesson.answered > 0, len(lesson.habits)
            value -= np.sum(lesson.answered[hits] * np.log(found[hits] + 1e-300))
            surplus = found * lesson.answered.sum(axis=1, keepdims=True) - lesson.answered
            gradient[:habits] += np.einsum("sc,c->s", lesson.habits, surplus.sum(axis=0))
            gradient[habits:] += np.einsum("sqc,qc->s", lesson.matches, surplus)
        return float(value), gradient

    return minimize(
        loss, prior, jac=True, method="L-BFGS-B", bounds=[(least, _MOST_WEIGHT)] * len(prior)
    ).x
