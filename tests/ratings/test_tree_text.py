import lightgbm
import numpy as np
import pytest

from trustprop.ratings.learned.tree_text import TreeText, can_follow


def trained(settings, **options):
    """The second column has gaps only when asked about, and the third only in the training."""
    random = np.random.default_rng(0)
    features = random.integers(0, 6, (2_000, 3)).astype(np.float32)
    target = (features.sum(axis=1) + random.integers(0, 2, 2_000)) % 3
    features[::7, 2] = np.nan
    data = lightgbm.Dataset(features, target, **options)
    booster = lightgbm.train(settings | {"verbose": -1, "num_threads": 1}, data, 20)
    features[::5, 1] = np.nan
    return booster, features[:200]


@pytest.mark.parametrize(
    "settings", [{}, {"objective": "multiclass", "num_class": 3}, {"min_gain_to_split": 1e9}]
)
def test_the_scores_are_lightgbms_to_the_last_digit(settings):
    booster, features = trained(settings)
    expected = booster.predict(features, raw_score=True).reshape(len(features), -1)
    assert can_follow(booster.model_to_string())
    np.testing.assert_array_equal(TreeText(booster.model_to_string())(features), expected)


def test_splits_by_category_are_left_to_lightgbm():
    booster, _ = trained({}, categorical_feature=[0])
    assert not can_follow(booster.model_to_string())
