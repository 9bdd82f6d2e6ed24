import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import random_ratings

from trustprop.prediction.averages import Effects
from trustprop.ratings.learned import examples
from trustprop.ratings.learned.features.pairs import Features
from trustprop.ratings.learned.features.peers import Peers
from trustprop.ratings.learned.features.profiles import Side
from trustprop.ratings.learned.grades import Grades

networks = st.integers(0, 10**6).map(random_ratings)


@given(networks)
def test_effects_are_the_ridge_solution(network):
    ratings = network[0][network[0].known]
    people = np.eye(ratings.size)
    x = np.hstack([people[ratings.rater], people[ratings.ratee]])
    exact = np.linalg.solve(
        x.T @ x + 3 * np.eye(x.shape[1]), x.T @ (ratings.given - ratings.given.mean())
    )
    effects = Effects().fit(ratings)
    assert np.r_[effects.generosity, effects.reputation] == pytest.approx(exact, abs=1e-3)


@given(networks)
def test_peers_votes_are_weighted_by_agreement(network):
    ratings, value = network
    grades = Grades.of(ratings)
    grade = dict(zip(value, grades.numbers(ratings.value), strict=True))
    a, b = 0, 1
    votes = np.zeros(len(grades))
    for peer in (rater for rater, ratee in value if ratee == b and rater != a):
        shared = [k for rater, k in value if rater == a and (peer, k) in value]
        agreement = sum(0.36 if grade[a, k] == grade[peer, k] else -0.44 for k in shared)
        votes[grade[peer, b]] += np.exp(np.clip(agreement, -3, 4))
    peers = Peers(ratings, grades.numbers(ratings.value), len(grades), ratings.value)
    found = peers(np.array([a]), np.array([b]))
    parts = [found[f"match_peer_raters_{len(grades) + g}"].item() for g in range(len(grades))]
    assert parts == pytest.approx(votes / votes.sum())


def test_values_around_a_point_are_the_owners_alone():
    ordered = Side(np.array([0, 0, 0, 0, 1]), 3).ordered(
        np.array([4.0, 1, 2, 3, 0]), np.array([40.0, 10, 20, 30, 99])
    )
    found = np.array(ordered.around(np.array([0, 1, -1]), np.array([3.2, 9, 0])))
    np.testing.assert_allclose(found.T, [[25, 40, 0.2], [99, np.nan, 9], [np.nan] * 3], rtol=1e-5)


def test_grades_never_mix_trust_with_distrust():
    ratings, _ = random_ratings(3, levels=np.arange(-10, 11))
    grades = Grades.of(ratings)
    assert len(grades) <= 6
    assert not set(grades.grade[grades.values < 0]) & set(grades.grade[grades.values >= 0])


def test_a_pairs_neighbourhood_gives_the_same_features_as_the_whole(rated):
    ratings, grades = rated.ratings, Grades.of(rated.ratings)
    everyone = Features(ratings, ratings, grades)
    for a, b in np.array([[3, 9], [-1, 40], [-1, -1], [ratings.rater[99], ratings.ratee[99]]])[
        :, :, None
    ]:
        near = Features(ratings, ratings, grades, np.r_[a, b])
        np.testing.assert_array_equal(near(a, b).matrix, everyone(a, b).matrix)


def test_pairs_within_a_sample_keep_their_whole_records(rated, monkeypatch):
    monkeypatch.setattr(examples, "MOST_RATINGS", 1_500)
    monkeypatch.setattr(examples, "_LEAST_EXAMPLES", 10)
    whole, grades = rated.ratings, Grades.of(rated.ratings)
    some, askable = examples._sampled(whole, 0)
    assert askable.sum() < len(some) / 2 < 1_000
    pairs = some.rater[askable], some.ratee[askable]
    sampled, exact = (Features(seen, whole, grades)(*pairs) for seen in (some, whole))
    for name in ("rater_gave_count", "ratee_got_count", "paths_common"):
        column = exact.names.index(name)
        np.testing.assert_array_equal(sampled.matrix[:, column], exact.matrix[:, column])
    assert len(examples.hidden_examples(whole, grades, 0).rating) < 3 * askable.sum()
