"""Show the coefficients and variances of the 2012 paper's models."""

from typing import Annotated, Unpack

from trustprop.base.errors import InputError, check_choice
from trustprop.evaluation.fits import fit_report
from trustprop.evaluation.report import Report
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source
from trustprop.papers.propagation.paths import PathModel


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
    return fit_report(fitted.function.fit)
