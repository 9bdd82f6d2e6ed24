"""What is special to a user's own model. The contract for all models is in test_predictions.py."""

import threading
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from own_models import Bias, ratee_means
from samples import ratings

import trustprop

ROWS = ratings([("a", "b", 1), ("a", "c", 2), ("b", "c", 6), ("c", "d", 7), ("d", "a", -4)])
PAIRS = pl.DataFrame({"rater": ["a", "new"], "ratee": ["d", "c"]})


def test_it_is_given_the_known_ratings_and_the_pairs_by_id():
    times = [datetime(2021, 3, 4, 5, 6, 7, 890_123), None, datetime(1969, 1, 1)]
    rows = ratings([("x", "y", "2"), ("y", "z", "5"), ("z", "x", "?")]).with_columns(
        time=pl.Series(times)
    )
    calls = []

    def model(known, pairs):
        calls.append((known.rows(), pairs.rows()))
        return pl.DataFrame({"trust": [3.0, 99], "low": [2.5, 4], "high": [4, 99]})

    found = trustprop.predict(rows, pairs=PAIRS, model=model, unknown="?")
    assert calls == [([("x", "y", 2, times[0]), ("y", "z", 5, None)], PAIRS.rows())]
    assert found.select("trust", "low", "high", "level").rows() == [(3, 2.5, 4, 2), (5, 4, 5, 5)]


def test_its_intervals_come_from_its_errors_on_ratings_that_it_has_not_seen():
    random = np.random.default_rng(0)
    pairs = [(f"a{n}", f"b{n % 50}") for n in range(4_000)]
    rows = ratings([(*pair, random.normal()) for pair in pairs])

    def remembering(known, asked):
        given = {(a, b): rating for a, b, rating, _ in known.rows()}
        return [given.get(pair, 0) for pair in asked.rows()]

    found = trustprop.predict(rows, "a1", "b2", model=remembering).row(0, named=True)
    assert (found["low"], found["high"]) == pytest.approx((-1.645, 1.645), rel=0.07)
    assert (found["distrust"], found["basis"]) == (0.5, "own model")


def test_an_instance_is_copied_for_each_fit_and_explains_in_its_own_words():
    model = Bias()
    parts = trustprop.explain(ROWS, "c", from_="a", model=model)
    assert parts["part"].to_list() == ["mean", "generosity", "reputation"]
    assert parts["amount"].to_list() == pytest.approx([2.4, -0.9, 1.6])
    assert model.offsets == {}


def test_a_pandas_frame_will_do():
    def model(known, pairs):
        return pairs.to_pandas().assign(trust=[1, 2], low=0, high=3, distrust=0.25)

    found = trustprop.predict(ROWS, pairs=PAIRS, model=model)
    assert found.select("trust", "distrust").rows() == [(1, 0.25), (2, 0.25)]


def test_it_scores_as_the_built_in_model_that_it_copies(rated):
    options = {"model": {"mine": ratee_means, "global": "global"}, "folds": 2}
    report = trustprop.evaluate("ratings", rated, **options)
    same = report.compare("mine", "global").filter(measure="mse")
    gaps = dict(same.select("experiment", "difference").rows())
    for split in ("random", "strangers", "time", "next-week"):
        assert gaps[split] == pytest.approx(0, abs=1e-12)
    # In the paper's protocol `global` has seen the rating that it predicts, and ours has not.
    assert min(gaps["triad"], gaps["tetrad"]) > 0.01
    hidden = report.details["random"].filter(model="mine")
    assert (
        hidden.select("rater", "ratee", "rating")
        .join(rated.ratings.frame(), ["rater", "ratee", "rating"])
        .height
        == hidden.height
        == same["cases"][0]
    )
    assert hidden["mse"].to_list() == pytest.approx(
        ((hidden["trust"] - hidden["rating"]) ** 2).to_list()
    )
    by_fold = hidden.group_by("fold").agg(pl.mean("mse"))["mse"]
    assert by_fold.mean() == pytest.approx(
        report["errors"].filter(split="random", model="mine")["mse"].item()
    )


class NeedsArguments(Bias):
    def __init__(self, rank):
        self.rank = rank


class TakesNumbers(trustprop.Model):
    def score(self, rater, ratee):
        return rater


class Locked(Bias):
    def __init__(self):
        self.lock = threading.Lock()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (3, "takes a name, a function.*'3' is not callable"),
        (ROWS, "takes a name, a function"),
        (lambda pairs: 1, "takes a name, a function.*too many"),
        (NeedsArguments, "missing 1 required positional argument: 'rank'"),
        (TakesNumbers, "missing a required argument: 'ratee'"),
        (Locked(), "can be copied"),
        (trustprop.Model, "has no `score"),
        (lambda known, pairs: None, "a number for each pair .2 here.*not 'None'"),
        (lambda known, pairs: [1, 2, 3], "a number for each pair .2 here"),
        (lambda known, pairs: np.ones((2, 1)), "a number for each pair .2 here"),
        (lambda known, pairs: ["high", "low"], "a number for each pair .2 here"),
        (lambda known, pairs: {"a": 1}, "a number for each pair .2 here"),
        (lambda known, pairs: pairs.with_columns(low=1), "a frame with those as `trust`"),
        (lambda known, pairs: pairs.reverse().with_columns(trust=1), "in the order"),
        (lambda known, pairs: [1, None], "`trust` is nan for 'new' rating 'c'"),
        (lambda known, pairs: [np.inf, 1], "`trust` is inf for 'a' rating 'd'"),
        (lambda known, pairs: pairs.with_columns(trust=1, low=2, high=1), "`low` ≤ `high`"),
        (lambda known, pairs: pairs.with_columns(trust=1, distrust=2), "from 0 to 1"),
    ],
)
def test_models_that_will_not_do(model, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.predict(ROWS, pairs=PAIRS, model=model)


@pytest.mark.parametrize(
    ("parts", "message"),
    [([1, 2], "a dict of numbers"), ({"a": "b"}, "a dict of numbers"), ({"a": 2}, "add up to 2")],
)
def test_explanations_that_will_not_do(parts, message):
    class Wrong(trustprop.Model):
        def score(self, pairs):
            return np.ones(pairs.height)

        def explain(self, rater, ratee):
            return parts

    with pytest.raises(trustprop.InputError, match=message):
        trustprop.explain(ROWS, "c", from_="a", model=Wrong)


def test_a_function_cannot_explain():
    with pytest.raises(trustprop.InputError, match="cannot explain"):
        trustprop.explain(ROWS, "c", from_="a", model=ratee_means)


@pytest.mark.parametrize("model", [{"mean": Bias}, {"pairs": Bias}, [Bias(), Bias()]])
def test_a_name_is_not_taken_twice(model):
    with pytest.raises(trustprop.InputError, match="is taken"):
        trustprop.evaluate("ratings", ROWS, model=model)
