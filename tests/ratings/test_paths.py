"""The compiled walks against loops over a dict."""

from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import random_ratings

from trustprop.papers.propagation.paths import MOST_STEPS
from trustprop.papers.propagation.triads import Walkable, listed_sums, triad_sums
from trustprop.prediction.ratings import Ratings
from trustprop.ratings.learned.features.paths import Acquaintances
from trustprop.ratings.models import MODELS

networks = st.integers(0, 10**6).map(random_ratings)


def slow_triads(ratings, value):
    known = {pair for pair, is_known in zip(value, ratings.known, strict=True) if is_known}
    return [
        (a, b, c)
        for a, b in value
        for c in range(ratings.size)
        if (b, c) in value and (a, c) in known
    ]


@given(networks)
def test_triad_sums(network):
    ratings, value = network
    products, cells = (
        defaultdict(lambda: np.zeros((5, 5))),
        np.zeros((*[len(ratings.scale.levels)] * 2, 3)),
    )
    triads = slow_triads(ratings, value)
    for a, b, c in triads:
        raw = np.array([value[a, b], value[b, c], value[a, c]])
        t12, t23, t13 = ratings.scale.standard(raw)
        products[a] += np.outer(*[[1, t12, t23, t12 * t23, t13]] * 2)
        cells[*ratings.scale.level_numbers(raw[:2])] += [1, t13, t13**2]
    a, b, c = np.array(triads, int).reshape(-1, 3).T
    listed = listed_sums(
        ratings.scale,
        a,
        *(ratings.value[ratings.position(*pair)] for pair in ((a, b), (b, c), (a, c))),
        with_cells=True,
    )
    for found in (triad_sums(ratings, with_cells=True), listed):
        assert sorted(found.raters) == sorted(products)
        for rater, sums in zip(found.raters, found.products, strict=True):
            assert sums == pytest.approx(products[rater], abs=1e-9)
        assert found.cells == pytest.approx(cells, abs=1e-9)


def test_a_very_busy_rater_is_spread_over_the_stretches():
    rater, ratee = np.r_[np.zeros(5_000, int), 1:5_000], np.r_[1:5_001, 2:5_001]
    ones = np.ones(len(rater))
    network = Walkable.of(
        Ratings(rater.astype(np.int32), ratee.astype(np.int32), ones, ones, 5_002)
    )
    triads = [network.walk(stretch).products[:, 0, 0].sum() for stretch in network.stretches()]
    assert sum(triads) == 4_999
    assert max(triads) < 500


def one_step(function, rater, t12, t23):
    if function.table.size:
        return function.table[tuple(function.scale.level_numbers([t12, t23]))]
    return sum(function.terms[rater] * [1, t12, t23, t12 * t23])


def slow_prediction(value, function, a, b):
    level = {k: t for (rater, k), t in value.items() if rater == a and k != b}
    seen = {a, *level}
    for steps in range(2, MOST_STEPS + 1):
        arriving = defaultdict(list)
        for (rater, k), t23 in value.items():
            if level.get(rater, 0) > 0 and k not in seen:
                arriving[k].append((level[rater], one_step(function, a, level[rater], t23)))
        level = {
            k: function.scale.clip(sum(w * t for w, t in paths) / sum(w for w, _ in paths))
            for k, paths in arriving.items()
        }
        if b in level:
            return level[b], steps
        seen |= set(level)
    return None, 0


@given(st.integers(0, 10**6), st.sampled_from(["lin", "sp-avg", "lmer"]))
def test_paths_of_any_length(seed, name):
    ratings, value = random_ratings(seed, levels=(-2.3, -1.1, 0, 1.7, 2.1, 3, np.nan))
    model = MODELS[name]().fit(ratings)
    pairs = np.random.default_rng(seed).permutation(list(permutations(range(ratings.size - 1), 2)))[
        :40
    ]
    found, fallback = model.score(*pairs.T), MODELS["effects"]().fit(ratings).score(*pairs.T)
    for row, (a, b) in enumerate(pairs):
        trust, steps = slow_prediction(value, model.function, a, b) if model.function else (None, 0)
        assert found.trust[row] == pytest.approx(trust if steps else fallback.trust[row], abs=1e-7)
        assert found.basis[row] == (min(steps, 3) or fallback.basis[row])


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3))])
def test_paths_past_busy_people_are_the_same_alone_and_together(seed):
    """Some rate many, and few are much rated, so most walks go on only near their targets."""
    random = np.random.default_rng(seed)
    exists = random.random((400, 400)) < random.choice([0.003, 0.2], (400, 1), p=[0.97, 0.03])
    np.fill_diagonal(exists, False)
    rater, ratee = (side.astype(np.int32) for side in np.nonzero(exists))
    given = random.choice([-1.1, 1.7, 2.1, 3], len(rater))
    value = dict(zip(zip(rater.tolist(), ratee.tolist(), strict=True), given, strict=True))
    model = MODELS["lmer"]().fit(Ratings(rater, ratee, given, given * np.nan, 401))
    pairs = np.column_stack([random.integers(100, size=200), random.integers(100, 400, 200)])
    trust, steps = model.follow(*pairs.T)
    assert steps.max() > 4
    for row, (a, b) in enumerate(pairs):
        assert model.follow(*pairs[[row]].T) == (trust[row], steps[row])
        expected, length = slow_prediction(value, model.function, a, b)
        assert steps[row] == length
        assert not length or model.function.scale.clip(trust[row]) == pytest.approx(expected)


@given(networks)
def test_common_acquaintances(network):
    ratings, value = network
    place = {pair: number for number, pair in enumerate(value)}
    people = range(min(ratings.size, 12))
    pairs = list(permutations(people, 2))
    expected = {
        (row, k, *links)
        for row, (a, b) in enumerate(pairs)
        for k in range(ratings.size)
        for links in [[place.get(pair, -1) for pair in ((a, k), (k, a), (b, k), (k, b))]]
        if max(links[:2]) >= 0 and max(links[2:]) >= 0
    }
    (c,) = Acquaintances(ratings).common(*np.array(pairs).T)
    assert set(zip(c.pair, c.person, c.a_k, c.k_a, c.b_k, c.k_b, strict=True)) == expected
