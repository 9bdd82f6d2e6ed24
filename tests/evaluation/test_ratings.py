from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from own_models import Bias, ratee_means

import trustprop
from trustprop.evaluation import ratings as experiment
from trustprop.evaluation.triad_protocol import _samples
from trustprop.ratings.models import MODELS, find_model


@pytest.mark.parametrize(
    "split", ["random", "time", pytest.param("strangers", marks=pytest.mark.slow)]
)
def test_changing_a_hidden_rating_changes_no_prediction(rated, split, monkeypatch):
    predictions = []
    judge = experiment._judged
    monkeypatch.setattr(
        experiment,
        "_judged",
        lambda cases, name, found: predictions.append(vars(found)) or judge(cases, name, found),
    )
    ratings, models = rated.ratings, MODELS | {"f": find_model(ratee_means), "c": find_model(Bias)}
    (hidden,) = experiment.hidings(ratings, split, 1, 0)
    altered = replace(ratings, given=np.where(hidden, 100 - ratings.given, ratings.given))
    one, other = (experiment.evaluate_ratings(r, [split], models, 1, 0) for r in (ratings, altered))
    assert other["errors"]["mse"].min() > 100 * one["errors"]["mse"].max()
    count = len(models) + 1  # the default runs without attributes too
    np.testing.assert_equal(predictions[:count], predictions[count:])


def test_strangers_have_not_rated_back_and_the_folds_cover_everything(rated):
    ratings = rated.ratings
    hidings = list(experiment.hidings(ratings, "strangers", 5, 0))
    assert (np.sum(hidings, axis=0) == 1).all()
    for hidden in hidings:
        assert (ratings[~hidden].position(ratings.ratee[hidden], ratings.rater[hidden]) == -1).all()


def test_the_default_wins_is_calibrated_and_gains_from_attributes():
    network = trustprop.generate_ratings(10_000, seed=2)
    options = {"unknown": 1, "people": network.people, "split": "strangers", "folds": 1}
    report = trustprop.evaluate(
        "ratings", network.ratings, model=["learned", "lmer", "mean"], **options
    )
    ranked = report["errors"].sort("mse")["model"].to_list()
    assert ranked == ["learned", "learned without attributes", "lmer", "mean"]
    assert 0.87 < report["intervals"]["coverage"][0] < 0.95
    assert "use `model=learned`" in report.summary[0]


def test_the_papers_protocol_samples_real_and_disjoint_triads(rated):
    ratings = rated.ratings
    (sample,) = _samples(ratings, 1, np.random.default_rng(0))
    triads = np.vstack([sample.training, sample.test])
    assert (
        len(np.unique(triads, axis=0))
        == trustprop.fit(rated)["fit"]["triads"].item()
        == len(triads)
    )
    for rows in (triads, sample.tetrads):
        people = np.column_stack([ratings.rater[rows[:, :-1]], ratings.ratee[rows[:, -1]]])
        assert np.array_equal(people[:, 1:], ratings.ratee[rows[:, :-1]])
        assert np.array_equal(people[:, 0], ratings.rater[rows[:, -1]])
        assert (np.diff(np.sort(people, axis=1), axis=1) > 0).all()


def test_the_papers_finding_holds_where_raters_differ(rated):
    report = trustprop.evaluate("ratings", rated, split="paper", folds=2)
    triads = report["two_steps"].filter(task="triad").sort("mse")
    assert triads["model"][0] == "lmer"
    assert triads.filter(pl.col("model") == "lmer")["delta"].item() > 0
    assert 0.2 < report["reciprocity"]["pearson"].item() < 0.5
