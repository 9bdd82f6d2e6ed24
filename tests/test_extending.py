"""A source, a kind of act, a method and a model, each added as the architecture page says."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from samples import POSTS, RATINGS, scores

import trustprop
from trustprop.base.arrays import sums
from trustprop.model.acts import KINDS, ActKind
from trustprop.model.platform import Platform
from trustprop.prediction.model import Basis, Predictor, Term, normal_prediction
from trustprop.ranking.method import Method, edge_parts
from trustprop.ratings.models import MODELS
from trustprop.sources import reading
from trustprop.sources.reader import Reader
from trustprop.trust.methods import METHODS


class Kudos(Reader):
    """Lines of `GIVER POST` under the heading KUDOS."""

    @staticmethod
    def recognises(file):
        return file.start.startswith(b"KUDOS")

    def read(self, file):
        rows = [line.split() for line in file.read().decode().splitlines()[1:]]
        acts = pl.DataFrame(rows, ["giver", "post"], orient="row")
        self.into.add("acts", acts.with_columns(kind=pl.lit("kudos"), origin=pl.lit("")))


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


def test_a_source_and_a_kind_of_act(write, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "PLATFORMS", [Platform("kudos", Kudos), *reading.PLATFORMS])
    monkeypatch.setitem(KINDS, "kudos", ActKind(0.5, "given kudos by {}"))
    unseen = (
        "9,,new,2022-05-16 09:00,Rust,My chain rusts,chain,0,\n"
        "8,9,uma,2022-05-16 10:00,,Oil the chain at night,,1,\n"
    )
    posts = write("posts.csv", POSTS + unseen)
    kudos = write("kudos.txt", "KUDOS\nomar 8\nomar 8\numa 8\nomar 99\n")
    trustprop.build([posts, kudos], store := tmp_path / "store")
    assert trustprop.info(store)["dropped"] == {
        "act for oneself": 1,
        "act on a missing post": 1,
        "repeated act": 1,
    }
    before, after = (scores(trustprop.rank(each, from_="omar", top=0)) for each in (posts, store))
    assert after["uma"] > before["uma"] == 0
    assert "given kudos by omar" in str(trustprop.explain(store, "uma", from_="omar").rows())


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
