import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trustprop.papers.propagation.mixed_model import fit_mixed


def products(groups, columns):
    _, group = np.unique(groups, return_inverse=True)
    sums = np.zeros((group.max() + 1, columns.shape[1], columns.shape[1]))
    np.add.at(sums, group, columns[:, :, None] * columns[:, None, :])
    return sums


def simulate(seed, groups, covariance):
    random = np.random.default_rng(seed)
    group = np.repeat(np.arange(groups), random.integers(1, 12, groups))
    x = np.column_stack([np.ones(len(group)), random.normal(1, 1, (len(group), 3))])
    effects = random.multivariate_normal(np.zeros(3), covariance, groups)
    y = (
        x @ [1, 0.5, -0.3, 0.2]
        + (x[:, :3] * effects[group]).sum(axis=1)
        + random.normal(0, 0.7, len(x))
    )
    return group, x, y, effects


def dense_reml(group, x, y, covariance, variance):
    """The criterion, β, its covariance and the effects, from the whole n × n covariance."""
    z = x[:, :3]
    full = (z @ covariance @ z.T) * (group[:, None] == group) + variance * np.eye(len(y))
    inverse = np.linalg.inv(full)
    information = x.T @ inverse @ x
    fixed = np.linalg.solve(information, x.T @ inverse @ y)
    weighted = inverse @ (y - x @ fixed)
    logs = np.linalg.slogdet(full)[1] + np.linalg.slogdet(information)[1]
    criterion = logs + (y - x @ fixed) @ weighted + (len(y) - 4) * np.log(2 * np.pi)
    effects = [covariance @ z[group == g].T @ weighted[group == g] for g in np.unique(group)]
    return criterion, fixed, np.linalg.inv(information), np.array(effects)


PLANTED = np.array([[0.5, 0.1, 0], [0.1, 0.2, -0.05], [0, -0.05, 0.1]])


@given(st.integers(0, 10**6), st.sampled_from([0, 1]))
def test_the_fit_is_a_minimum_of_the_dense_criterion(seed, size):
    group, x, y, _ = simulate(seed, 12, size * PLANTED)
    fit = fit_mixed(products(group, np.column_stack([x, y])), 3)
    dense = dense_reml(group, x, y, fit.covariance, fit.residual_variance)
    for ours, theirs in zip(
        (fit.criterion, fit.fixed, fit.fixed_covariance, fit.effects), dense, strict=True
    ):
        assert ours == pytest.approx(theirs, abs=1e-8)
    z = x[group == 0, :3]
    between = fit.covariance @ z.T
    left = fit.covariance - between @ np.linalg.solve(
        z @ between + fit.residual_variance * np.eye(len(z)), between.T
    )
    assert fit.intercept_variance[0] == pytest.approx(left[0, 0], abs=1e-9)
    assert fit.converged
    for nudge in np.eye(3) + 0.01 * np.random.default_rng(seed).normal(size=(5, 3, 3)):
        nearby = nudge @ fit.covariance @ nudge.T + 1e-4 * np.eye(3)
        assert dense_reml(group, x, y, nearby, fit.residual_variance)[0] > fit.criterion - 1e-6


def test_planted_parameters_are_recovered():
    group, x, y, effects = simulate(0, 20_000, PLANTED)
    fit = fit_mixed(products(group, np.column_stack([x, y])), 3)
    assert fit.fixed == pytest.approx([1, 0.5, -0.3, 0.2], abs=0.02)
    assert fit.covariance == pytest.approx(PLANTED, abs=0.02)
    assert fit.residual_variance == pytest.approx(0.49, abs=0.01)
    assert np.corrcoef(fit.effects[:, 1], effects[:, 1])[0, 1] > 0.7


def test_planted_generosity_is_recovered_from_a_network(network, rated):
    terms = rated.model("lmer").function.terms[:-1]
    typical = terms @ [1, 4.4, 4.4, 4.4**2]
    planted = rated.dataset.persons.join(network.planted, "person", maintain_order="left")
    assert np.corrcoef(typical[: planted.height], planted["generosity"])[0, 1] > 0.6
