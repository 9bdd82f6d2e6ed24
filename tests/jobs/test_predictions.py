import os
import subprocess
import sys
from functools import cache
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from own_models import Bias
from samples import ratings

import trustprop
from trustprop.ratings.models import MODELS


def pairs_of(*rows):
    return pl.DataFrame(rows, ["rater", "ratee"], orient="row")


def everyone_rates_everyone(values):
    pairs = list(permutations("abcdefg", 2))
    return ratings(
        [(*pair, float(v)) for pair, v in zip(pairs, np.resize(values, len(pairs)), strict=True)]
    )


ODD = {
    "one rating": ratings([("a", "b", 1)]),
    "no triad": ratings([("a", "b", 1), ("b", "c", 2), ("c", "d", 5)]),
    "one triad": ratings([("a", "b", 1), ("b", "c", 2), ("a", "c", 5), ("c", "d", 1)]),
    "all equal": everyone_rates_everyone([0.3]),
    "all negative": everyone_rates_everyone([-1, -2, -2, -5]),
    "signs only": everyone_rates_everyone([1, 1, -1, 1, 1]),
    "each rater constant": everyone_rates_everyone(np.repeat([1, 2, 3, 5, 1, 4, 2], 6)),
    "huge": everyone_rates_everyone(1e12 + np.arange(5)),
    "continuous": everyone_rates_everyone(np.random.default_rng(0).random(42)),
}


@cache
def odd(name):
    return trustprop.load(ODD[name])


@pytest.fixture(scope="module")
def dated():
    return trustprop.generate_ratings(400, seed=3).ratings


@pytest.fixture(scope="module")
def report(dated):
    return trustprop.evaluate("ratings", dated, model=[*MODELS, Bias], folds=1)


@pytest.mark.parametrize("model", [*MODELS, Bias])
class TestEveryModel:
    """The contract. A user's own model is bound by it too."""

    def check(self, found, low, high):
        values = found.select("low", "trust", "high").to_numpy()
        assert np.isfinite(values).all()
        assert (np.diff(values, axis=1) >= 0).all()
        assert low <= values.min() <= values.max() <= high

    def test_answers_each_pair_in_order(self, rated, model):
        pairs = pairs_of(("9", "3"), ("new", "3"), ("2", "300"), ("new", "newer"), ("9", "3"))
        found = trustprop.predict(rated, pairs=pairs, model=model)
        self.check(found, 2, 6)
        assert found.select("rater", "ratee").equals(pairs)
        assert found["level"].is_in([2.0, 3.0, 4.0, 5.0, 6.0]).all()
        assert found["basis"][1].endswith("rater never seen")
        assert (
            found["basis"][3] == f"{'own model' if model is Bias else 'nothing'}; neither ever seen"
        )
        assert found[2].equals(trustprop.predict(rated, 2, 300, model=model))

    @pytest.mark.parametrize("pair", [(9, 3), (2, 300), (17, 18)])
    def test_the_parts_add_up(self, rated, model, pair):
        parts = trustprop.explain(rated, pair[1], from_=pair[0], model=model, top=1)
        trust = trustprop.predict(rated, *pair, model=model)["trust"].item()
        assert parts["amount"].sum() == pytest.approx(trust, abs=1e-8)
        assert trust in (2, 6) or "clipping" not in parts["part"]

    def test_answers_a_pair_with_a_time_from_the_past_alone(self, dated, model):
        time = dated["time"].sort()[-60]
        pairs = pairs_of(("9", "3"), ("2", "7"))
        found = trustprop.predict(dated, pairs=pairs.with_columns(time=time), model=model)
        past = trustprop.predict(dated.filter(pl.col("time") < time), pairs=pairs, model=model)
        assert found.drop("time").equals(past)

    def test_is_judged_on_every_split(self, report, model):
        name = getattr(model, "__name__", model)
        splits = {"random", "strangers", "time", "next-week"}
        if model not in ("learned", "rater", "effects"):  # these are not the paper's
            splits |= {"triad", "tetrad"}
        errors = report.compare(name, "mean").filter(measure="mse")
        assert set(errors["experiment"]) == splits
        assert (errors["first"] / errors["second"]).is_between(0.1, 3).all()

    @pytest.mark.parametrize("name", ODD)
    def test_survives_odd_networks(self, model, name):
        community = odd(name)
        found = trustprop.predict(community, pairs=pairs_of(*permutations("abcdz", 2)), model=model)
        self.check(found, ODD[name]["rating"].min(), ODD[name]["rating"].max())
        parts = trustprop.explain(community, "b", from_="a", model=model)
        assert parts["amount"].sum() == pytest.approx(found["trust"][0])


def test_the_simple_means():
    rows = ratings([("a", "b", 1), ("a", "c", 2), ("b", "c", 6), ("c", "d", 7)])
    for model, expected in (("mean", 4), ("global", 4), ("rater", 1.5)):
        found = trustprop.predict(rows, "a", "c", model=model)
        assert found.select("trust", "rating").row(0) == (expected, 2)


def test_an_unknown_is_the_mean_on_a_path_and_never_a_target():
    rows = ratings(
        [("a", "b", "?"), ("b", "c", "2"), ("a", "c", "6"), ("d", "a", "4"), ("d", "c", "?")]
    )
    community = trustprop.load(rows, unknown="?")
    assert community.ratings.value.tolist() == [4, 6, 2, 4, 4]
    assert trustprop.fit(community)["fit"]["triads"].item() == 1


def test_clipping_is_a_part():
    rows = [("a", k, 5) for k in "uvwxyz"] + [(k, "b", 5) for k in "uvwxyz"]
    rows += [(i, j, 1) for i, j in permutations("mnopq", 2)]
    parts = trustprop.explain(ratings(rows), "b", from_="a", model="effects")
    assert parts["part"][-1] == "clipping"
    assert parts["amount"].sum() == pytest.approx(5)


def test_small_networks_use_something_simpler_that_still_beats_the_mean():
    errors = {"learned": [], "mean": []}
    for seed in range(15):
        rows = trustprop.generate_ratings(70, seed=seed).ratings.drop("time")
        rows = rows.filter(pl.col("rating") > 1)
        hidden = np.arange(rows.height) % 4 == 0
        community, asked = trustprop.load(rows.filter(~hidden)), rows.filter(hidden)
        assert community.model("learned").fitted.learner == "blend"
        for model, found in errors.items():
            found += list(
                trustprop.predict(community, pairs=asked, model=model)["trust"] - asked["rating"]
            )
    assert np.mean(np.square(errors["learned"])) < 0.9 * np.mean(np.square(errors["mean"]))


def test_a_continuous_signed_scale():
    rows = trustprop.generate_ratings(1_500).ratings.filter(pl.col("rating") > 1).drop("time")
    rows = rows.with_columns(
        pl.col("rating") - 4 + np.random.default_rng(0).normal(0, 0.3, rows.height)
    )
    asked = rows.gather_every(5)
    found = trustprop.predict(rows.join(asked, ["rater", "ratee"], "anti"), pairs=asked)
    assert 0.8 < asked["rating"].is_between(found["low"], found["high"]).mean() < 0.97
    assert np.corrcoef(found["distrust"], asked["rating"] < 0)[0, 1] > 0.2


def test_a_store_threads_and_row_order_change_nothing(network, rated, write, tmp_path):
    pairs = write(
        "pairs.csv", network.ratings.select(rater="ratee", ratee="rater").head(50).write_csv()
    )
    expected = trustprop.predict(rated, pairs=pairs)
    trustprop.build(rated, tmp_path / "store")
    assert trustprop.predict(tmp_path / "store", pairs=pairs).equals(expected)
    shuffled = write("r.csv", network.ratings.sample(fraction=1, shuffle=True, seed=0).write_csv())
    options = [
        "--unknown",
        "1",
        "--people",
        write("p.csv", network.people.write_csv()),
        "--format",
        "csv",
    ]
    one_thread = {f"{name}_THREADS": "1" for name in ("OMP_NUM", "NUMBA_NUM", "POLARS_MAX")}
    command = [sys.executable, "-m", "trustprop", "predict", shuffled, "--pairs", pairs, *options]
    result = subprocess.run(command, env=os.environ | one_thread, capture_output=True, text=True)
    assert result.stdout == trustprop.to_csv(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"from_": "1"}, "`from_=` and `to=`, or else"),
        ({"from_": "1", "to": "1"}, "same person"),
        ({"from_": "1", "to": "nobody"}, "no person 'nobody'"),
        ({"from_": "1", "to": "2", "model": "oracle"}, "`model=` must be"),
    ],
)
def test_bad_requests(rated, options, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.predict(rated, **options)


def test_posts_have_no_ratings_to_predict(community):
    with pytest.raises(trustprop.InputError, match="needs ratings"):
        trustprop.predict(community, 1, 2)
