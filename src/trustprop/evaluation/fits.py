"""The fit of `lin` or `lmer`, laid out to be read."""

from itertools import combinations

import numpy as np
import polars as pl

from trustprop.evaluation.report import Report
from trustprop.papers.propagation.functions import TERMS
from trustprop.papers.propagation.mixed_model import MixedFit

_CAPTIONS = {
    "fixed": "Fixed effects",
    "variances": "Variances of the raters' own effects, and of the residual",
    "correlations": "Correlations between the raters' own effects",
    "fit": "The fit",
}


def fit_report(fit: MixedFit) -> Report:
    variances = np.diag(fit.covariance)
    errors = np.sqrt(np.maximum(np.diag(fit.fixed_covariance), 0))
    correlations = [
        (TERMS[i], TERMS[j], fit.covariance[i, j] / np.sqrt(variances[i] * variances[j]))
        for i, j in combinations(np.flatnonzero(variances > 0), 2)
    ]
    facts = {
        "triads": fit.observations,
        "raters": len(fit.effects),
        "reml_criterion": fit.criterion,
        "iterations": fit.iterations,
        "converged": fit.converged,
        "singular": fit.singular,
    }
    tables = {
        "fixed": pl.DataFrame({"term": TERMS, "estimate": fit.fixed, "standard_error": errors})[
            fit.used
        ],
        "variances": pl.DataFrame(
            {
                "term": [*TERMS[: len(variances)], "residual"],
                "variance": [*variances, fit.residual_variance],
            }
        ),
        "correlations": pl.DataFrame(
            correlations,
            {"term": pl.String, "other": pl.String, "correlation": pl.Float64},
            orient="row",
        ),
        "fit": pl.DataFrame([facts], schema_overrides={"reml_criterion": pl.Float64}),
    }
    summary = ["The standard errors treat triads as independent, though they share ratings."]
    if dropped := [term for number, term in enumerate(TERMS) if number not in fit.used]:
        summary.append(f"Left out as collinear with the other terms: {', '.join(dropped)}.")
    if fit.singular:
        summary.append("The fit is singular: in some direction, the raters do not differ.")
    if not fit.converged:
        summary.append("The search did not converge, so the variances are rough.")
    return Report(tables, _CAPTIONS, summary)
