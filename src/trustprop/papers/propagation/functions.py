"""The 2012 paper's propagation functions, from t12 and t23 to t13: `lin`, `sp-avg` and `lmer`.

The paper fits them to a sample of 300,000 triads. Here they take the sums over any set of triads.
"""

from dataclasses import dataclass, replace

import numpy as np

from trustprop.base.arrays import Floats, Ints
from trustprop.base.progress import step
from trustprop.papers.propagation.mixed_model import MixedFit, fit_mixed
from trustprop.papers.propagation.triads import TriadSums
from trustprop.prediction.ratings import Ratings
from trustprop.prediction.scale import Scale

TERMS = ("intercept", "t12", "t23", "t12:t23")


@dataclass(frozen=True)
class Function:
    """A fitted propagation function, on the ratings' own scale.

    terms: for each rater, the coefficients of TERMS. The last row is a rater with no triad.
    table: t13 for each pair of levels; where it is not empty, it stands in for `terms`.
    variance: for each rater, the variance of t13 around the function's value.
    """

    scale: Scale
    terms: Floats
    table: Floats
    variance: Floats
    fit: MixedFit | None = None

    def __call__(self, rater: Ints, t12: Floats, t23: Floats) -> Floats:
        """t13 for each t12 and t23, before clipping. `rater` is one person, or one for each."""
        from trustprop.papers.propagation import _levels

        return _levels.each_step(np.full(len(t12), rater, np.int64), t12, t23, self.for_kernels)

    @property
    def for_kernels(self) -> tuple[Floats, Floats, Floats, float, float]:
        return self.terms, self.table, self.scale.borders, self.scale.low, self.scale.high


def lin(ratings: Ratings, sums: TriadSums) -> Function:
    """t13 ~ t12 * t23, by least squares."""
    return _linear(ratings, sums, random_terms=0)


def lmer(ratings: Ratings, sums: TriadSums) -> Function:
    """t13 ~ t12 * t23 + (1 + t12 + t23 | rater), by REML."""
    with step("Fitting the mixed model"):
        return _linear(ratings, sums, random_terms=3)


def sp_avg(ratings: Ratings, sums: TriadSums) -> Function:
    """The mean of t13 for each pair of levels. An empty cell is the mean of all ratings."""
    scale = ratings.scale
    count, total, squares = np.moveaxis(sums.cells, 2, 0)
    means = total / np.maximum(count, 1)
    freedom = count.sum() - np.count_nonzero(count)
    variance = max((squares - means * total).sum(), 0) / freedom if freedom else 1
    return Function(
        scale,
        np.zeros((ratings.size, len(TERMS))),
        scale.mean + scale.unit * means,
        np.full(ratings.size, variance * scale.spread**2),
    )


FUNCTIONS = {"lin": lin, "sp-avg": sp_avg, "lmer": lmer}


def _linear(ratings: Ratings, sums: TriadSums, random_terms: int) -> Function:
    scale = ratings.scale
    standard = fit_mixed(sums.products, random_terms)
    fit = _on_scale(standard, scale)
    terms = np.tile(fit.fixed, (ratings.size, 1))
    terms[sums.raters, :random_terms] += fit.effects
    # In standard units the first effect is the rater's offset on a typical path.
    uncertainty = np.full(ratings.size, standard.covariance[0, 0] if random_terms else 0.0)
    uncertainty[sums.raters] = standard.intercept_variance
    noise = standard.residual_variance if standard.observations > len(standard.used) else 1
    return Function(scale, terms, np.zeros((0, 0)), (noise + uncertainty) * scale.spread**2, fit)


def _on_scale(fit: MixedFit, scale: Scale) -> MixedFit:
    """Convert a fit in standard units to the ratings' own scale, criterion included."""
    unit, random = scale.unit, fit.effects.shape[1]
    one_rating = np.array([[1, -scale.mean / unit], [0, 1 / unit]])
    change = np.kron(one_rating, one_rating)
    to_fixed, to_random = unit * change, unit * change[:random, :random]
    shift = (
        2 * (fit.observations - len(fit.used)) * np.log(unit)
        - 2 * np.log(np.diag(change)[fit.used]).sum()
    )
    return replace(
        fit,
        fixed=to_fixed @ fit.fixed + scale.mean * np.eye(len(TERMS))[0],
        fixed_covariance=to_fixed @ fit.fixed_covariance @ to_fixed.T,
        covariance=to_random @ fit.covariance @ to_random.T,
        residual_variance=fit.residual_variance * unit**2,
        effects=fit.effects @ to_random.T,
        intercept_variance=fit.intercept_variance * unit**2,
        criterion=None if fit.criterion is None else float(fit.criterion + shift),
    )


SLOW_IMPORTS = ("numba", "scipy.optimize")
"""What fitting them imports. That takes as long as reading a million ratings does."""
