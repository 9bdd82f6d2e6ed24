"""Show the coefficients and variances of the 2012 paper's models."""

from itertools import combinations
from typing import Annotated, Unpack

import numpy as np
import polars as pl

from trustprop.base.errors import InputError, check_choice
from trustprop.evaluation.report import Report
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source
from trustprop.papers.propagation.functions import TERMS
from trustprop.papers.propagation.mixed_model import MixedFit
from trustprop.papers.propagation.paths import PathModel

_CAPTIONS = {
    "fixed": "Fixed effects",
    "variances": "Variances of the raters' own effects, and of the residual",
    "correlations": "Correlations between the raters' own effects",
    "fit": "The fit",
}


@job()
def fit(
    source: Source,
    *,
    model: Annotated[str, Option("lmer|lin", "Default lmer.")] = "lmer",
    **options: Unpack[DataOptions],
) -> Report:
    """The coefficients of `lin` or `lmer` on all triads, the variances, and how the fit went."""
    check_choice("model", model, ("lmer", "lin"))
    fitted = load(source, **options).model(model)
    if not (isinstance(fitted, PathModel) and fitted.function and fitted.function.fit):
        raise InputError("There is nothing to fit: no three people form a triad.")
    return _report(fitted.function.fit)


def _report(fit: MixedFit) -> Report:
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
    fixed = pl.DataFrame({"term": TERMS, "estimate": fit.fixed, "standard_error": errors})
    varying = [*TERMS[: len(variances)], "residual"]
    pairs = pl.Schema({"term": str, "other": str, "correlation": float})
    tables = {
        "fixed": fixed[fit.used],
        "variances": pl.DataFrame(
            {"term": varying, "variance": [*variances, fit.residual_variance]}
        ),
        "correlations": pl.DataFrame(correlations, pairs, orient="row"),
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
