"""A linear mixed model with two crossed random intercepts: y = Xβ + person + question + ε.

For given variances the effects are exact: the questions are eliminated, and conjugate gradients
solve for the rest. The variances come from the fixed point of REML (MacKay 1992). Its traces would
need the inverse of a matrix as large as the people, so only that matrix's diagonal is inverted.
"""

from dataclasses import dataclass

import numpy as np

from trustprop.base.arrays import Floats, Ints, sums

_MOST_ROUNDS = 50
_SETTLED = 1e-3  # the relative change of the variances at which to stop
_TOLERANCE = 1e-8  # of the conjugate gradients
_RATIOS = (1e-2, 1e3)  # bounds on noise variance / effect variance, which few rows estimate badly
_RIDGE = 1e-6  # keeps a constant covariate from making the system singular


@dataclass(frozen=True)
class CrossedFit:
    """effects, errors: each person's conditional mode, and its standard error."""

    effects: Floats
    errors: Floats
    person_variance: float
    question_variance: float
    residual_variance: float


def fit_crossed(
    y: Floats, covariates: Floats, person: Ints, question: Ints, people: int
) -> CrossedFit:
    """`covariates` is rows × columns, without an intercept. A person answers a question once."""
    from threadpoolctl import threadpool_limits

    fixed = np.column_stack([np.ones(len(y)), covariates - covariates.mean(axis=0)])
    ratios: Floats = np.ones(2)
    solution: Floats = np.zeros(fixed.shape[1] + people)
    with threadpool_limits(1, "blas"):  # several threads would add up in another order
        for _ in range(_MOST_ROUNDS):
            solution, noise, variance, updated = _round(
                y, fixed, person, question, ratios, solution
            )
            if np.abs(np.log(updated / ratios)).max() < _SETTLED:
                break
            ratios = updated
    return CrossedFit(
        solution[fixed.shape[1] :],
        np.sqrt(noise * variance),
        noise / ratios[0],
        noise / ratios[1],
        noise,
    )


def _round(
    y: Floats, fixed: Floats, person: Ints, question: Ints, ratios: Floats, start: Floats
) -> tuple[Floats, float, Floats, Floats]:
    """One fixed-point step. `ratios` are the noise's variance over the person's and the question's.

    It returns β followed by the person effects; the noise's variance; each effect's posterior
    variance, in units of the noise's; and the next ratios.
    """
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import LinearOperator, cg

    terms, shrink = fixed.shape[1], 1 / (np.bincount(question) + ratios[1])
    people = len(start) - terms
    penalty = np.r_[np.full(terms, _RIDGE), np.full(people, ratios[0])]

    def fitted(solution: Floats) -> Floats:
        return fixed @ solution[:terms] + solution[terms:][person]

    def gathered(values: Floats) -> Floats:
        within = values - (shrink * sums(question, values, 0))[question]
        return np.r_[within @ fixed, sums(person, within, people)]

    diagonal = penalty + np.r_[(fixed**2).sum(axis=0), sums(person, 1 - shrink[question], people)]
    system = LinearOperator(
        (len(start),) * 2, lambda x: gathered(fitted(x)) + penalty * x, dtype=float
    )
    solution, _ = cg(system, gathered(y), start, rtol=_TOLERANCE, M=diags_array(1 / diagonal))

    residual, variance = y - fitted(solution), 1 / diagonal[terms:]
    of_question = shrink * sums(question, residual, 0)
    question_variance = shrink + shrink**2 * sums(question, variance[person], 0)
    # The effective numbers of parameters, and the effects' sums of squares.
    determined = np.array(
        [np.sum(1 - ratios[0] * variance), np.sum(1 - ratios[1] * question_variance)]
    )
    squares = np.array([np.sum(solution[terms:] ** 2), np.sum(of_question**2)])
    noise = np.sum((residual - of_question[question]) ** 2) / max(
        len(y) - terms - determined.sum(), 1
    )
    noise = max(float(noise), _RIDGE * float(np.var(y)))
    updated = noise * determined / np.maximum(squares, np.finfo(float).eps)
    return solution, noise, variance, np.clip(updated, *_RATIOS)
