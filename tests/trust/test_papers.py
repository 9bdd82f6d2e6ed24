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
from trustprop.papers.topic_trust.appleseed import appleseed
from trustprop.papers.topic_trust.trustrank import trustrank, ts_trustrank
from trustprop.papers.topic_trust.walk import Walk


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
            monkeypatch.setattr(f"trustprop.papers.topic_trust.{module}.LARGE", -1)


cases = st.integers(0, 10**6).map(random_case)
dampings = st.sampled_from([0, 0.5, 0.85, 0.99])
powers = st.sampled_from([0.5, 1, 9, 20])


@pytest.mark.usefixtures("either_solver")
@given(cases, dampings, powers, st.sampled_from(["seeds", "uniform"]))
def test_trustrank_equals_a_dense_solve(case, damping, power, dead_ends):
    weights, seeds, shares = case
    graph, ones = sparse.csr_array(weights), np.ones(len(seeds))
    plain = trustrank(Walk(sparse.csr_array(scaled(weights))), seeds, damping, dead_ends)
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
    found = trustrank(Walk(sparse.csr_array(scaled(weights))), seeds, 0.85)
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


def assert_scores(ranking, people, expected):
    assert scores(ranking) == pytest.approx(dict(zip(people, expected, strict=True)), abs=1e-8)


@pytest.mark.parametrize(
    ("dead_ends", "expected"),
    [
        (
            "seeds",
            [0.0, 0.259462243, 0.177479978, 0.218875716, 0.186044358, 0.079068852, 0.079068852],
        ),
        (
            "uniform",
            [
                0.010325356,
                0.257243569,
                0.191931365,
                0.194653873,
                0.175781148,
                0.085032344,
                0.085032344,
            ],
        ),
    ],
)
def test_reference_trustrank(dead_ends, expected):
    """From a dense solve at a damping of 0.85. The first case also equals networkx 3.6.1."""
    edges = [(*pair, 1) for pair in ["12", "23", "24", "32", "45", "56", "57", "63"]]
    options = {"from_": ["2", "4"], "dead_ends": dead_ends, "method": "trustrank", "top": 0}
    assert_scores(trustprop.rank(ratings(edges), **options), "1234567", expected)


def test_reference_pretrust():
    """From a dense solve, which equals go-eigentrust's documented result for an alpha of 0.5."""
    edges = [("ek", "sd", 100), ("vm", "sd", 100), ("ek", "vm", 75)]
    pretrust = pl.DataFrame({"person": ["ek", "vm"], "weight": [50, 100]})
    found = trustprop.rank(ratings(edges), pretrust=pretrust, damping=0.5, method="trustrank")
    assert_scores(found, ["ek", "sd", "vm"], [0.217054264, 0.302325581, 0.480620155])


@pytest.mark.parametrize(
    ("edges", "people", "expected"),
    [
        (
            [("a", "b", 0.8), ("a", "c", 0.8), ("b", "d", 0.8), ("x", "y", 0.8)],
            "abcdxy",
            [0.0, 84.112149533, 84.112149533, 31.775700935, 0.0, 0.0],
        ),
        (
            [("a", "b", 0.8), ("b", "c", 0.8), ("b", "d", 0.4)],
            "abcd",
            [0.0, 136.645962733, 42.236024845, 21.118012422],
        ),
        (
            [("a", "b", 0.8), ("a", "c", 0.8), ("b", "d", 0.8), ("b", "e", 0.8), ("c", "d", 0.8)],
            "abcde",
            [0.0, 68.945197407, 68.945197407, 44.077784325, 18.03182086],
        ),
        ([("a", "b", 0.8)], "ab", [0.0, 200.0]),
    ],
)
def test_reference_appleseed(edges, people, expected):
    """From a dense solve with an energy of 200. The first three equal appleseed-metric 1.0.1."""
    found = trustprop.rank(ratings(edges), from_="a", damping=0.85, method="appleseed", top=0)
    assert_scores(found, people, expected)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            {"method": "ts-trustrank", "from_": ["a", "c"], "dead_ends": "seeds"},
            [0.142904647, 0.051830689, 0.310788791, 0.271168495, 0.0, 0.223307379, 0.0],
        ),
        (
            {"method": "ts-trustrank", "from_": ["a", "c"], "dead_ends": "uniform"},
            [0.128513636, 0.047751109, 0.25250221, 0.238909924, 0.0, 0.264532776, 0.067790345],
        ),
        (
            {"method": "ts-appleseed", "from_": "a"},
            [0.0, 3.979917985, 4.651866211, 1.585116621, 0.0, 0.527051277, 0.0],
        ),
    ],
)
def test_reference_topic_sensitive(options, expected):
    """From dense solves at the defaults: damping 0.85 and power 9; for Appleseed, 0.95 and 6."""
    edges = [
        ("a", "b", 0.6),
        ("a", "c", 0.3),
        ("a", "d", 0.1),
        ("b", "c", 0.5),
        ("b", "e", 0.5),
        ("c", "a", 0.2),
        ("c", "d", 0.8),
        ("d", "b", 0.3),
        ("d", "f", 0.7),
        ("g", "a", 1),
    ]
    shares = pl.DataFrame(
        {"person": list("abcdefg"), "topic": "t", "share": [0.5, 0.45, 0.8, 0.6, 0.0, 0.7, 0.9]}
    )
    community = trustprop.load(ratings(edges), shares=shares)
    assert_scores(trustprop.experts(community, "t", top=0, **options), "abcdefg", expected)
