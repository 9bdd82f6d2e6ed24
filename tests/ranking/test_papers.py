"""The papers' methods against dense solves, igraph and published values."""

import igraph
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ratings, scores
from scipy import sparse

import trustprop
from trustprop.ranking.papers.appleseed import appleseed
from trustprop.ranking.papers.trustrank import trustrank, ts_trustrank


def random_case(seed):
    """A graph with dead ends and strays, seeds, and shares with zeros and ties."""
    random = np.random.default_rng(seed)
    size = random.integers(2, 25)
    weights = random.random((size, size)) * (random.random((size, size)) < random.uniform(0, 0.4))
    weights[random.random(size) < 0.3] = 0
    np.fill_diagonal(weights, 0)
    seeds = random.random(size) * (random.random(size) < 0.5) + np.eye(size)[0]
    shares = random.choice([0, 0, 1e-6, 0.5, *random.random(6)], size)
    shares[0] = 0.3
    return weights, seeds / seeds.sum(), shares


def scaled(weights):
    return np.array([row / row.sum() if row.any() else row for row in weights])


def dense_coverage(shares, power):
    return np.array([[(j / i) ** power if j < i else 1 for j in shares] for i in shares])


def dense_trustrank(weights, seeds, shares, damping, power, dead_ends):
    rows = scaled(weights)
    if dead_ends == "uniform":
        rows[~rows.any(axis=1)] = 1 / len(rows)
    rows = scaled(rows * dense_coverage(shares, power))
    seeds = seeds * shares / (seeds @ shares)
    rows[~rows.any(axis=1)] = seeds
    return np.linalg.solve(np.eye(len(rows)) - damping * rows.T, (1 - damping) * seeds)


def dense_appleseed(weights, source, shares, spreading, power):
    others = np.arange(len(weights)) != source
    rows = weights.copy()
    rows[others, source] = 1
    passed = np.where(others, spreading, 1)[:, None] * scaled(rows) * dense_coverage(shares, power)
    received = np.linalg.solve(np.eye(len(rows)) - passed.T, 200.0 * ~others)
    return (1 - spreading) * received * others


@pytest.fixture(params=["small", "large"])
def either_solver(request, monkeypatch):
    if request.param == "large":
        for module in ("coverage", "walk"):
            monkeypatch.setattr(f"trustprop.ranking.papers.{module}.LARGE", -1)


cases = st.integers(0, 10**6).map(random_case)
dampings = st.sampled_from([0, 0.5, 0.85, 0.99])
powers = st.sampled_from([0.5, 1, 9, 20])


@pytest.mark.usefixtures("either_solver")
@given(cases, dampings, powers, st.sampled_from(["seeds", "uniform"]))
def test_trustrank_equals_a_dense_solve(case, damping, power, dead_ends):
    weights, seeds, shares = case
    graph, ones = sparse.csr_array(weights), np.ones(len(seeds))
    plain = trustrank(graph, seeds, damping, dead_ends)
    assert np.abs(plain - dense_trustrank(weights, seeds, ones, damping, 1, dead_ends)).sum() < 1e-9
    found = ts_trustrank(graph, seeds, shares, damping, power, dead_ends)
    expected = dense_trustrank(weights, seeds, shares, damping, power, dead_ends)
    assert np.abs(found - expected).sum() < 1e-9


@given(cases, dampings, powers)
def test_appleseed_equals_a_dense_solve(case, spreading, power):
    weights, seeds, shares = case
    for used in (None, shares):
        dense = np.ones(len(seeds)) if used is None else used
        each = [dense_appleseed(weights, s, dense, spreading, power) for s in range(len(seeds))]
        found = appleseed(sparse.csr_array(weights), seeds, spreading, used, power)
        assert np.abs(found - seeds @ each).sum() < 1e-8


@pytest.mark.usefixtures("either_solver")
@given(cases)
def test_trustrank_equals_igraph_and_the_unreached_get_exactly_nothing(case):
    weights, seeds, _ = case
    graph = igraph.Graph.Weighted_Adjacency(weights.tolist())
    found = trustrank(sparse.csr_array(weights), seeds, 0.85)
    assert found == pytest.approx(
        graph.personalized_pagerank(reset=seeds, weights="weight"), abs=1e-8
    )
    reached = {v for seed in np.flatnonzero(seeds) for v in graph.subcomponent(seed, "out")}
    assert set(np.flatnonzero(found)) <= reached


@pytest.mark.usefixtures("either_solver")
@given(cases, st.sampled_from(["seeds", "uniform"]))
def test_scaling_the_shares_changes_nothing_even_at_a_huge_power(case, dead_ends):
    weights, seeds, shares = case
    graph = sparse.csr_array(weights)
    one, other = (
        ts_trustrank(graph, seeds, shares * by, 0.85, 500, dead_ends) for by in (1, 2**-40)
    )
    assert one.sum() == pytest.approx(1)
    assert one == pytest.approx(other, abs=1e-8)


@pytest.mark.parametrize("dead_ends", ["seeds", "uniform"])
def test_reference_trustrank(reference, dead_ends):
    case = reference["trustrank"]
    options = {"from_": case["seeds"], "dead_ends": dead_ends, "method": "trustrank", "top": 0}
    found = trustprop.rank(ratings(case["edges"]), **options)
    assert scores(found) == pytest.approx(case[f"dead_ends_{dead_ends}"], abs=1e-8)


def test_reference_pretrust(reference):
    case = reference["pretrust"]
    pretrust = pl.DataFrame(list(case["pretrust"].items()), ["person", "weight"], orient="row")
    found = trustprop.rank(
        ratings(case["edges"]), pretrust=pretrust, damping=0.5, method="trustrank"
    )
    assert scores(found) == pytest.approx(case["scores"], abs=1e-8)


def test_reference_appleseed(reference):
    for case in reference["appleseed"]["cases"]:
        options = {"from_": "a", "damping": 0.85, "method": "appleseed", "top": 0}
        found = trustprop.rank(ratings(case["edges"]), **options)
        assert scores(found) == pytest.approx(case["scores"], abs=1e-8)


def test_reference_topic_sensitive(reference):
    case = reference["topic_sensitive"]
    shares = pl.DataFrame(
        {"person": list(case["shares"]), "topic": "t", "share": list(case["shares"].values())}
    )
    community = trustprop.load(ratings(case["edges"]), shares=shares)
    for dead_ends in ("seeds", "uniform"):
        options = {"method": "ts-trustrank", "from_": ["a", "c"], "dead_ends": dead_ends}
        found = trustprop.experts(community, "t", top=0, **options)
        assert scores(found) == pytest.approx(
            case["ts_trustrank"][f"dead_ends_{dead_ends}"], abs=1e-8
        )
    found = trustprop.experts(community, "t", top=0, method="ts-appleseed", from_="a")
    assert scores(found) == pytest.approx(case["ts_appleseed"]["scores"], abs=1e-8)
