"""A linear mixed model, fitted by REML from each group's sums of products.

y = Xβ + Zb + ε, where Z is the first few columns of X, each group has its own b ~ N(0, Σ) with a
full Σ, and ε ~ N(0, σ²). β and σ² are profiled out, as in lme4 (Bates et al. 2015), which leaves
the lower-triangular Λ with Σ = σ²ΛΛᵀ to be searched, here with exact gradients.
"""

from dataclasses import dataclass

import numpy as np

from trustprop.base.arrays import Floats

_COLLINEAR = 1e-10  # a term with less of its mean square left unexplained is rounding error
_SINGULAR = 1e-4  # an entry of Λ below this counts as 0; the tolerance of lme4's isSingular
_LARGEST_FACTOR = 1e3  # bounds Λ, which grows without end where the groups explain everything
_LEAST_RESIDUAL = 1e-300  # keeps the logarithm of a perfect fit finite
_START_INTERCEPT, _START_SLOPE = 0.7, 0.3  # Λ's first diagonal; not 0, where the gradient vanishes
# Stop on the gradient: the criterion is so flat near its minimum that its value would stop early.
_SEARCH = {"ftol": 1e-15, "gtol": 2e-7, "maxiter": 500}
_CONVERGED = 1e-4  # the largest gradient, per group, that still counts as a minimum


@dataclass(frozen=True)
class MixedFit:
    """A fitted mixed model. A term collinear with earlier ones is not `used`; its entries are 0.

    fixed, fixed_covariance: β and the covariance of its estimate.
    covariance: Σ.
    effects: each group's conditional mode of b; groups × random terms.
    intercept_variance: for each group, the conditional variance of its first effect.
    criterion: −2 × the restricted log-likelihood; None where the fit leaves no residual.
    """

    used: list[int]
    fixed: Floats
    fixed_covariance: Floats
    covariance: Floats
    residual_variance: float
    effects: Floats
    intercept_variance: Floats
    observations: int
    criterion: float | None
    iterations: int
    converged: bool
    singular: bool


def fit_mixed(products: Floats, random_terms: int) -> MixedFit:
    """`products` is groups × (p + 1) × (p + 1): each group's [X y]ᵀ[X y]. X starts with a 1.

    With no `random_terms`, this is least squares.
    """
    terms, total = products.shape[1] - 1, products.sum(axis=0)
    count = round(total[0, 0])
    used, basis = _orthonormal(total / count)
    fixed_count, wanted = len(used), sum(term < random_terms for term in used)
    rotated = basis.T @ total @ basis
    has_residual = count > fixed_count and rotated[-1, -1] > _COLLINEAR * total[-1, -1]
    # With one row a group, or one group, the groups cannot be told from the noise or the mean.
    random = wanted if has_residual and 1 < len(products) < count else 0
    rows = products.reshape(len(products), -1) @ np.kron(basis[:, :random], basis)
    profile = _Profile(rows.reshape(len(products), random, fixed_count + 1), rotated, count)
    factor, iterations, converged = _search(profile, random)
    point = profile.at(factor)

    variance = point.residual / (count - fixed_count) if has_residual else 0.0
    to_fixed, to_random = basis[:terms, :fixed_count], basis[:random_terms, :random]
    spread = to_random @ factor
    criterion = None
    if has_residual:
        freedom = count - fixed_count
        log_scale = np.log(np.diag(basis[used])).sum()
        criterion = (
            point.log_determinant - 2 * log_scale + freedom * (1 + np.log(2 * np.pi * variance))
        )
    # The effects' conditional covariance is Λ(I + ΛᵀZᵀZΛ)⁻¹Λᵀ = ΛΛᵀ − ΛTΛΛᵀ, with T of `_reml`.
    first = spread[:1].sum(axis=0)
    towards = np.zeros(fixed_count + 1)
    towards[:random] = factor @ first
    conditional = np.maximum(first @ first - profile.solved(towards) @ first, 0)
    return MixedFit(
        used=used,
        fixed=to_fixed @ point.fixed - basis[:terms, -1],
        fixed_covariance=variance * to_fixed @ point.fixed_inverse @ to_fixed.T,
        covariance=variance * spread @ spread.T,
        residual_variance=variance,
        effects=profile.solved(np.append(-point.fixed, 1)) @ spread.T,
        intercept_variance=variance * conditional,
        observations=count,
        criterion=None if criterion is None else float(criterion),
        iterations=iterations,
        converged=converged,
        singular=random < random_terms or bool((np.abs(np.diag(factor)) < _SINGULAR).any()),
    )


def _orthonormal(moments: Floats) -> tuple[list[int], Floats]:
    """The terms that are not collinear, and a basis in which they are uncorrelated, of variance 1.

    Gram–Schmidt keeps the span of the first terms, so the model is the same and the search is
    far better conditioned. The last column is y less its least-squares fit.
    """
    used: list[int] = []
    columns: list[Floats] = []
    for term, column in enumerate(np.eye(len(moments))):
        for earlier in columns:
            column = column - (earlier @ moments @ column) * earlier
        variance = column @ moments @ column
        if term == len(moments) - 1:
            columns.append(column)
        elif variance > _COLLINEAR * moments[term, term]:
            used.append(term)
            columns.append(column / np.sqrt(variance))
    return used, np.column_stack(columns)


@dataclass(frozen=True)
class _Point:
    """The profiled fit at one Λ."""

    log_determinant: float
    residual: float
    fixed: Floats
    fixed_inverse: Floats


class _Profile:
    """`rows` is each group's Zᵀ[X y], groups × random × (p + 1). `total` is [X y]ᵀ[X y]."""

    def __init__(self, rows: Floats, total: Floats, count: int) -> None:
        from trustprop.papers.propagation import _reml

        self._kernels, self._total, self._freedom = _reml, total, count - len(total) + 1
        self.groups, *shape = rows.shape
        # Pad the last block with empty groups, which add nothing to any sum.
        blocks = np.zeros((self.groups // _reml.BLOCK + 1, _reml.BLOCK, *shape))
        blocks.reshape(len(blocks) * _reml.BLOCK, *shape)[: self.groups] = rows
        self._rows = np.ascontiguousarray(np.moveaxis(blocks, 1, -1))
        self._solved = np.empty_like(self._rows)

    def at(self, factor: Floats) -> _Point:
        lanes = np.zeros((*self._total.shape, self._kernels.BLOCK))
        log_determinant = self._kernels.solve_groups(self._rows, factor, self._solved, lanes)
        explained = lanes.sum(axis=2)
        weighted = self._total - explained - np.triu(explained, 1).T  # [X y]ᵀV⁻¹[X y]
        inverse = np.linalg.inv(weighted[:-1, :-1])
        fixed = inverse @ weighted[:-1, -1]
        residual = max(weighted[-1, -1] - fixed @ weighted[:-1, -1], _LEAST_RESIDUAL)
        return _Point(log_determinant - np.linalg.slogdet(inverse)[1], residual, fixed, inverse)

    def deviance(self, factor: Floats) -> tuple[float, Floats]:
        """The criterion, up to a constant, and its gradient in Λ."""
        point = self.at(factor)
        direction = np.append(-point.fixed, 1)
        pull = np.outer(direction, direction) * self._freedom / point.residual
        pull[:-1, :-1] += point.fixed_inverse
        lanes = np.zeros((*factor.shape, self._kernels.BLOCK))
        self._kernels.gradient(self._rows, factor, self._solved, pull, lanes)
        relative = point.residual / self._total[-1, -1]
        return point.log_determinant + self._freedom * np.log(relative), 2 * lanes.sum(axis=2)

    def solved(self, columns: Floats) -> Floats:
        """At the last Λ, each group's (I + ΛᵀZᵀZΛ)⁻¹ΛᵀZᵀ[X y] · `columns`; groups × random."""
        found = np.einsum("bajg,j->bga", self._solved, columns)
        return found.reshape(len(found) * self._kernels.BLOCK, found.shape[2])[: self.groups]


def _search(profile: _Profile, random: int) -> tuple[Floats, int, bool]:
    """Λ, the iterations taken, and whether they converged. Λ's signs are free, so 0 is no bound."""
    if not random:
        return np.zeros((0, 0)), 0, True
    from scipy.optimize import minimize

    lower = np.tril_indices(random)

    def as_factor(entries: Floats) -> Floats:
        factor = np.zeros((random, random))
        factor[lower] = entries
        return factor

    def objective(entries: Floats) -> tuple[float, Floats]:
        value, gradient = profile.deviance(as_factor(entries))
        return value / profile.groups, gradient[lower] / profile.groups

    result = minimize(
        objective,
        np.diag([_START_INTERCEPT] + [_START_SLOPE] * (random - 1))[lower],
        jac=True,
        method="L-BFGS-B",
        bounds=[(-_LARGEST_FACTOR, _LARGEST_FACTOR)] * len(lower[0]),
        options=_SEARCH,
    )
    entries = np.where(np.abs(result.x) < _SINGULAR, 0, result.x)
    converged = np.abs(result.jac).max() < _CONVERGED and np.abs(entries).max() < _LARGEST_FACTOR
    return as_factor(entries), int(result.nit), bool(converged)
