"""A built-in method and a built-in model, each added as the architecture page says."""

from dataclasses import dataclass

import numpy as np
import pytest
from samples import POSTS, RATINGS, scores

import trustprop
from trustprop.base.arrays import sums
from trustprop.prediction.model import Basis, Predictor, Term, normal_prediction
from trustprop.ranking.method import Method, edge_parts
from trustprop.ratings.models import MODELS
from trustprop.trust.methods import METHODS


@dataclass(kw_only=True)
class MostActs(Method):
    damping: float = 1

    def choose_seeds(self, topic):
        return np.zeros(self.network.size)

    def score(self, query):
        return self.damping * sums(self.network.dataset.acts["taker"], None, self.network.size)

    def explain(self, query, person):
        givers = self.network.dataset.acts.filter(taker=person)["giver"]
        return edge_parts("vouched", self.damping * sums(givers, None, self.network.size))


class Median(Predictor):
    def fit(self, ratings, cache=None):
        self._scale, self._median = ratings.scale, np.nanmedian(ratings.given)
        return self

    def score(self, rater, ratee):
        each = np.ones(len(rater))
        basis = np.full(len(rater), Basis.NOTHING)
        return normal_prediction(self._scale, self._median * each, each, basis)

    def explain(self, rater, ratee):
        return [Term("mean", self._median)]


def test_a_method(write, run, monkeypatch):
    monkeypatch.setitem(METHODS, "most-acts", MostActs)
    posts = write("posts.csv", POSTS)
    found = trustprop.rank(posts, method="most-acts", damping=2)
    assert scores(found) == {"omar": 6, "ines": 4, "zoë": 2}
    assert trustprop.explain(posts, "omar", method="most-acts")["amount"].sum() == 3
    assert "omar" in run("experts", posts, "--method", "most-acts").stdout
    error = run("rank", posts, "--method", "most-acts", "--dead-ends", "seeds", code=2).stderr
    assert "--dead-ends has no part in most-acts" in error


def test_a_model(write, monkeypatch):
    monkeypatch.setitem(MODELS, "median", Median)
    ratings = write("r.csv", RATINGS)
    assert trustprop.predict(ratings, "ines", "NA", model="median")["trust"][0] == pytest.approx(
        0.55
    )
    assert "median" in trustprop.evaluate("ratings", ratings, split="random")["errors"]["model"]
