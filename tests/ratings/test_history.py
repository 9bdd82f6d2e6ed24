from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import random_ratings

from trustprop.prediction.model import Prediction
from trustprop.prediction.ratings import Ratings
from trustprop.ratings.learned.forward.examples import runs_forward
from trustprop.ratings.learned.forward.history import History
from trustprop.ratings.learned.grades import on_ratings


def dated(seed):
    ratings, _ = random_ratings(seed)
    day = np.random.default_rng(seed).integers(0, 40, len(ratings)) * 10.0  # with ties
    return replace(ratings, day=day)


networks = st.integers(0, 10**6).map(dated)


def established(ratings):
    found = np.zeros(len(ratings), bool)
    for row in np.argsort(ratings.day):
        a, day = ratings.rater[row], ratings.day[row]
        vouched = found & (ratings.ratee == a) & (ratings.given >= 0) & (ratings.day < day)
        settled = (ratings.rater == a) & (ratings.day < day - 30)
        got = np.flatnonzero(found & (ratings.ratee == a) & ratings.known & (ratings.day < day))
        last = ratings.given[got[np.argsort(ratings.day[got], kind="stable")]][-10:]
        denounced = sum(last < 0) >= 2 and sum(last < 0) > sum(last >= 0)
        is_early = day < ratings.day.min() + 30
        found[row] = (vouched.any() or settled.any() or is_early) and not denounced
    shares = [found[ratings.day == day].mean() for day in np.unique(ratings.day)]  # a week each
    return found | (sum(share < 0.5 for share in shares) > sum(share > 0.5 for share in shares))


def summary(ratings, theirs, moment, most_idle):
    rows = np.flatnonzero(theirs & ratings.known & (ratings.day < moment))
    rows = rows[np.argsort(ratings.day[rows], kind="stable")]
    if not len(rows):
        return {"count": 0, "effect": np.nan, "mean_30": np.nan}
    scale, age = ratings.scale, ratings.day[ratings.day < moment].max() - ratings.day[rows]
    age -= max(age.min() - most_idle, 0)
    value = scale.standard(ratings.given[rows])
    poor = ratings.given[rows] < (0 if scale.low < 0 else scale.mean)
    found = {
        "count": len(rows),
        "effect": value.sum() / (len(rows) + 3),
        "poor": poor.mean(),
        "lowest": value.min(),
        "highest": value.max(),
        "streak": np.cumprod(poor[::-1] == poor[-1]).sum() * (1 if poor[-1] else -1),
        "idle": age.min(),
        "age": age.max(),
    }
    found |= {f"last_{count}": value[-count:].mean() for count in (1, 3, 10)}
    for days in (3, 30, 180):
        weights = 0.5 ** (age / days)
        found[f"weight_{days}"] = weights.sum()
        found[f"mean_{days}"] = weights @ value / (weights.sum() + 0.5)
        found[f"poor_{days}"] = weights @ poor / (weights.sum() + 0.5)
    return found


@given(networks)
def test_records_are_those_of_a_slow_twin(ratings):
    history, counted = History(ratings), established(ratings)
    assert history.is_established.tolist() == counted.tolist()
    people, moments = np.array([1, 0, 1, -1, 0, 2, 1]), np.array([300.0, 205, 90, 99, 0, 999, 999])
    found = history(people, people, moments)
    for row, person, moment in zip(found.matrix, people, moments, strict=True):
        for side, theirs, most_idle in (
            ("rater_gave", ratings.rater == person, np.inf),
            ("ratee_got", (ratings.ratee == person) & counted, 30),
        ):
            expected = summary(ratings, theirs, moment, most_idle)
            ours = {name: row[found.names.index(f"{side}_{name}")] for name in expected}
            assert ours == pytest.approx(expected, abs=1e-4, nan_ok=True)


@given(networks)
def test_no_feature_sees_its_moment_or_later(ratings):
    moment = np.unique(ratings.day)[-3:][0] + 10
    a, b = np.divmod(np.arange(16), 4)
    like = History(ratings)
    whole = like(a, b, np.full(len(a), moment))
    past = History(ratings[ratings.day < moment], like)(a, b)
    np.testing.assert_array_equal(whole.matrix, past.matrix)
    np.testing.assert_array_equal(whole.basis, past.basis)


@pytest.mark.parametrize(
    ("got", "counts"),
    [
        ([-5], True),
        ([-5, -5], False),
        ([1, 1, -5, -5], True),
        ([1] * 20 + [-5] * 6, False),
        ([-5] * 20 + [1] * 5, True),
    ],
)
def test_a_rater_counts_unless_most_of_their_latest_ratings_are_negative(got, counts):
    """People from 2 on rate person 0, one an hour. Then 0 rates 1."""
    rater, ratee = np.r_[0, 2 + np.arange(len(got))], np.r_[1, np.zeros(len(got), int)]
    day = np.r_[10, np.arange(len(got)) / 24]
    rater, ratee = rater.astype(np.int32), ratee.astype(np.int32)  # as the kernels are compiled
    history = History(Ratings(rater, ratee, np.r_[-10.0, got], day, len(got) + 3))
    found = history(np.array([2]), np.array([1]))
    columns = dict(zip(found.names, found.matrix[0], strict=True))
    assert columns["ratee_got_count"] == columns["paths_common"] == counts


def test_ratings_imported_at_one_instant_have_no_order_to_learn_from(rated):
    ratings = rated.ratings
    imported = replace(ratings, day=np.maximum(ratings.day, np.quantile(ratings.day, 0.9)))
    assert runs_forward(ratings)
    assert not runs_forward(imported)


@pytest.mark.parametrize(
    ("trust", "low", "high", "level", "distrust", "expected"),
    [
        (1.5, 1, 1, 1, 0.01, (1, 2)),
        (0.7, 1, 1, 1, 0.04, (1, 1)),
        (1.5, 1, 2, 1, 0.06, (-1, 2)),
        (1.5, -10, 7.2, 1, 0.02, (1, 2)),
        (-9, -10, -10, -10, 0.9, (-10, 1)),
        (-9, -10, 2, -10, 0.97, (-10, -1)),
    ],
)
def test_an_interval_ends_on_ratings(trust, low, high, level, distrust, expected):
    found = Prediction(*np.array([[trust, low, high, level, distrust, 0]]).T)
    found = on_ratings(found, np.array([-10.0, -1, 1, 2, 10]))
    assert (found.low.item(), found.high.item()) == expected
