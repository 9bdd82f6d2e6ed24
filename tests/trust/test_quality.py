"""The crossed model against dense algebra, and the quality that follows from it."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize

import trustprop
from trustprop.trust.crossed import fit_crossed
from trustprop.trust.quality import COLUMNS

PEOPLE, QUESTIONS = 30, 80


@pytest.fixture(scope="module", params=[0, 1])
def fitted(request):
    """The fit, y, and the dense designs of the fixed terms, the people and the questions."""
    random = np.random.default_rng(request.param)
    sizes = random.integers(2, 5, QUESTIONS)
    question = np.repeat(np.arange(QUESTIONS), sizes)
    person = np.concatenate([random.choice(PEOPLE - 1, n, replace=False) for n in sizes])
    covariates = random.normal(size=(QUESTIONS, 2))[question]
    y = 3 + covariates @ [0.5, -1] + random.normal(0, 0.7, len(person))
    y += random.normal(0, 0.6, PEOPLE)[person] + random.normal(0, 1, QUESTIONS)[question]
    fixed = np.column_stack([np.ones(len(y)), covariates])
    fit = fit_crossed(y, covariates, person, question, PEOPLE)
    return fit, y, fixed, np.eye(PEOPLE)[person], np.eye(QUESTIONS)[question]


def variances(fit):
    return np.array([fit.person_variance, fit.question_variance, fit.residual_variance])


def test_the_effects_solve_the_mixed_model_equations(fitted):
    fit, y, *designs = fitted
    design = np.hstack(designs)
    ratios = np.r_[0, fit.residual_variance / variances(fit)[:2]]
    inverse = np.linalg.inv(design.T @ design + np.diag(np.repeat(ratios, [3, PEOPLE, QUESTIONS])))
    people = slice(3, 3 + PEOPLE)
    assert fit.effects == pytest.approx((inverse @ design.T @ y)[people], abs=1e-5)
    # Only the diagonal is inverted, which leaves out the doubt about one's rivals.
    errors = np.sqrt(fit.residual_variance * np.diag(inverse)[people])
    assert np.all((fit.errors <= errors + 1e-9) & (fit.errors > 0.85 * errors))
    assert (fit.effects[-1], fit.errors[-1] ** 2) == pytest.approx((0, fit.person_variance))


def test_the_variances_are_near_remls(fitted):
    fit, y, fixed, people, questions = fitted
    kernels = np.array([people @ people.T, questions @ questions.T, np.eye(len(y))])

    def criterion(logs):
        covariance = np.tensordot(np.exp(logs), kernels, 1)
        weights = np.linalg.inv(covariance)
        information = fixed.T @ weights @ fixed
        rest = y - fixed @ np.linalg.solve(information, fixed.T @ weights @ y)
        return (
            sum(np.linalg.slogdet(m)[1] for m in (covariance, information)) + rest @ weights @ rest
        )

    exact = np.exp(minimize(criterion, np.log(variances(fit)), tol=1e-2).x)
    assert variances(fit) == pytest.approx(exact, rel=0.1)


def test_planted_experts_beat_their_rivals_and_few_answers_leave_doubt(generated, community):
    rows = trustprop.rank(community, top=0).drop_nulls("quality")
    is_planted = pl.col("person").is_in(generated.experts["person"].implode())
    assert rows.filter(is_planted)["quality"].mean() > 0.6
    assert rows.filter(~is_planted)["quality"].mean() < 0.5
    assert rows.select(pl.col("quality").is_between("quality_low", "quality_high").all()).item()
    width = rows.sort("answers").select(pl.col("quality_high") - pl.col("quality_low")).to_series()
    assert width.head(10).min() > width.tail(10).max()


def test_quality_is_empty_without_votes_or_answers(generated, community):
    unvoted = trustprop.rank(generated.posts.drop("score", "accepted"))
    assert unvoted.select(COLUMNS).null_count().row(0) == (10, 10, 10)
    assert trustprop.rank(community, top=0).filter(answers=0)["quality"].count() == 0
