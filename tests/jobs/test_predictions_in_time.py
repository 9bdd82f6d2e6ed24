import re
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from samples import ratings

import trustprop
from trustprop.web.pages.pair import pair_page
from trustprop.web.view import View

START = datetime(2020, 1, 1)


def market(size):
    """Eight trades a day among 60 members. Members 0 to 19 turn bad, one after another."""
    random = np.random.default_rng(0)
    pairs = random.permutation([(a, b) for a in range(60) for b in range(60) if a != b])[:size]
    is_bad = (pairs[:, 1] < 20) & (np.arange(size) > size * (pairs[:, 1] + 10) / 36)
    rating = np.where(is_bad, -10, random.choice([1, 2, 5], size))
    rows = ratings([(str(a), str(b), int(r)) for (a, b), r in zip(pairs, rating, strict=True)])
    return rows.with_columns(time=pl.Series([START + timedelta(hours=3 * n) for n in range(size)]))


@pytest.fixture(scope="module", params=[900, 2_000], ids=["blend", "trees"])
def rows(request):
    return market(request.param)


def everyone_by(rater):
    return pl.DataFrame({"rater": rater, "ratee": [str(n) for n in range(59)]})


def test_someone_who_turned_bad_is_distrusted_now(rows):
    community = trustprop.load(rows)
    found = trustprop.predict(community, pairs=everyone_by("59"))
    assert found["distrust"][:15].min() > 0.5
    assert found["distrust"][20:].max() < 0.2
    assert {*found["low"], *found["high"]} <= {-10, 1, 2, 5}
    assert ((found["low"] < 0) == (found["distrust"] >= 0.05)).all()
    heard = community.dataset.ratings.filter(community.model("learned").counted())
    bad = heard.filter(ratee=community.find("10"), rating=-10).sort("time")
    parts = trustprop.explain(community, "10", from_="59")
    assert parts["detail"][0].startswith(
        f"their last {bad.height} ratings, since {bad['time'][0]:%B %Y}, were all negative"
    )
    assert parts["amount"].sum() == pytest.approx(found["trust"][10])


def test_a_flood_of_new_accounts_does_not_sink_a_member(rows):
    flood = ratings([(f"new{n}", "40", -10) for n in range(50)])
    ring = ratings([(f"new{n}", f"new{n + 1}", 5) for n in range(49)])
    end = rows["time"][-1]
    added = [ring.with_columns(time=end), flood.with_columns(time=end + timedelta(hours=1))]
    community = trustprop.load(pl.concat([rows, *added]))
    assert trustprop.predict(community, "59", "40")["distrust"].item() < 0.2
    found = trustprop.run(trustprop.explain, community, "40", from_="59")
    assert "were all positive" in found.value.filter(part="how the ratee is seen")["detail"].item()
    assert re.match(r"Left out: .*50 (of them )?negative.*(newer|latest 50)", found.notes[0].text)


def test_a_denounced_member_does_not_sink_a_good_one(rows):
    spite = ratings([("10", "40", -10)]).with_columns(time=rows["time"][-1] + timedelta(hours=1))
    community = trustprop.load(pl.concat([rows, spite]))
    assert trustprop.predict(community, "59", "40")["distrust"].item() < 0.2
    found = trustprop.run(trustprop.explain, community, "40", from_="59", top=0)
    assert "10 rated 40" not in " ".join(found.value["detail"])
    assert "mostly rated negatively" in found.notes[0].text


@pytest.mark.parametrize("model", ["learned", pytest.param("effects", marks=pytest.mark.slow)])
def test_a_pair_with_a_time_sees_nothing_from_then_on(rows, model):
    first, cut = rows["time"][-400], rows["time"][-350]
    pairs = pl.concat(everyone_by("59").with_columns(time=time) for time in (cut, first))
    is_later = pl.col("time") >= cut
    altered = rows.with_columns(
        rating=pl.when(is_later).then(7).otherwise("rating"),
        rater=pl.when(is_later).then("0" + pl.col("rater")).otherwise("rater"),
    )
    found = trustprop.predict(rows, pairs=pairs, model=model)
    assert found["time"].equals(pairs["time"])
    for other in (altered, rows.filter(~is_later)):
        assert trustprop.predict(other, pairs=pairs, model=model).equals(found)
    then = trustprop.predict(rows, pairs=everyone_by("59"), model=model, as_of=first)
    assert found[59:].drop("time").equals(then)
    assert not found[:59].drop("time").equals(found[59:].drop("time"))


@pytest.mark.parametrize("model", ["learned", "effects"])
def test_among_many_times_a_row_depends_neither_on_the_others_nor_on_later_ratings(rows, model):
    """Member 40's ratings are all replaced between the second time and the third."""
    times = [*rows["time"].gather([-350, -40, -20]), rows["time"][-1] + timedelta(days=1)]
    again = rows[:-40].filter(ratee="40").with_columns(rating=-10, time=rows["time"][-30])
    community = trustprop.load(pl.concat([rows, again], how="vertical_relaxed"))
    pairs = pl.DataFrame({"rater": "59", "ratee": "40", "time": times})
    together = trustprop.predict(community, pairs=pairs, model=model)
    others = pairs.with_columns(time=pl.Series([*rows["time"].gather([-60, -55, -50]), times[1]]))
    earlier = rows.filter(pl.col("time") < times[1])
    assert trustprop.predict(earlier, pairs=others, model=model)[3].equals(together[1])


def test_a_small_network_is_fitted_at_each_time():
    rows = market(200)
    pairs = pl.DataFrame(
        {"rater": "59", "ratee": "40", "time": rows["time"].gather([170, 180, 185, 190])}
    )
    found = trustprop.predict(rows, pairs=pairs)[1].drop("time")
    assert found.equals(trustprop.predict(rows, "59", "40", as_of=pairs["time"][1]))


def test_a_rating_that_extends_the_scale_is_learnt_at_once():
    rows = market(1_015).with_columns(
        rating=pl.when(pl.int_range(pl.len()) == 1_005).then(-99).otherwise("rating")
    )
    pairs = pl.DataFrame({"rater": "59", "ratee": "40", "time": rows["time"][1_003:1_007]})
    found = trustprop.predict(rows, pairs=pairs, model="mean")["trust"][3]
    assert found == pytest.approx(rows["rating"][:1_006].mean())


def test_one_pair_is_not_called_pairs():
    pairs = {"rater": "1", "ratee": ["1", "2", "new"], "time": [None, "2019-01-01", None]}
    found = trustprop.run(trustprop.predict, market(100), pairs=pl.DataFrame(pairs))
    assert ["1 pair " in note.text for note in found.notes] == [True] * 3


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ([1] * 8, "8 ratings, since January 2020, were all 1, where ratings run from 1 to 5;"),
        ([5] * 8 + [1, 1], "had a mean of 4.2, where ratings run from 1 to 5, and 2 were low;"),
    ],
)
def test_ratings_on_a_scale_without_negative_ones_are_given_as_numbers(last, said):
    rows = ratings([(f"m{n}", "bob", rating) for n, rating in enumerate([5] * 9 + last)])
    rows = rows.with_columns(time=START + pl.duration(days=pl.int_range(pl.len())))
    assert said in " ".join(trustprop.explain(rows, "bob", from_="m0", model="effects")["detail"])


@pytest.mark.parametrize("split", ["time", "next-week"])
def test_advice_from_few_ratings_says_so(split):
    report = trustprop.evaluate("ratings", market(40), split=split, model=["mean", "effects"])
    assert report.summary[1].startswith("That rests on only")


def test_times_that_are_missing_too_early_or_of_no_use():
    rows = market(100)
    pairs = pl.DataFrame({"rater": "1", "ratee": "2", "time": [None, "2019-01-01", "2030-01-01"]})
    now, early, late = trustprop.predict(rows, pairs=pairs)["trust"]
    assert (early, late) == (None, now)
    assert now == trustprop.predict(rows, "1", "2")["trust"].item()
    with pytest.raises(trustprop.InputError, match="the ratings have none"):
        trustprop.predict(rows.drop("time"), pairs=pairs)


def test_named_levels_come_back_as_names():
    rows = ratings([("a", "b", "Master"), ("b", "c", "master"), ("a", "c", "Novice")])
    community = trustprop.load(rows, levels="Novice=1,Master=3")
    found = trustprop.predict(community, "a", "c").row(0, named=True)
    assert (found["low"], found["low_name"], found["high_name"]) == (1, "Novice", "Master")
    assert found["level_name"] == {1: "Novice", 3: "Master"}[found["level"]]
    assert found["rating_name"] == "Novice"
    means = dict(trustprop.rank(community, top=0).select("person", "mean_rating_name").rows())
    assert (means["a"], means["b"]) == (None, "Master")
    assert trustprop.predict(community, "c", "a")["rating_name"].item() is None
    assert "from 1 (Novice) to 3 (Master)" in pair_page(community, View(), "a", "c").lead
    parts = trustprop.explain(community, "c", from_="a", model="lin")
    assert "a rated b at 3 (Master)" in " ".join(parts["detail"])


def test_the_next_week_is_judged_and_put_in_words(tmp_path):
    models = ["effects", "learned", "mean"]
    report = trustprop.evaluate(
        "ratings", market(900), split="next-week", model=models, plots=tmp_path
    )
    effects, learned, mean = report["next_week"].rows(named=True)
    assert learned["mse_ratio"] < effects["mse_ratio"] < mean["mse_ratio"] == 1
    assert report["calibration"]["ratings"].sum() == learned["ratings"] > 7 * 7 * 8
    assert report.summary[0].startswith("For the next week, use `model=learned`")
    assert f"{learned['negative']:.0%} were" in report.summary[2]
    assert (tmp_path / "calibration.png").exists()


def test_where_every_rater_is_new_their_ratings_count():
    rows = market(900).with_columns(rater=pl.format("buyer {}", pl.int_range(pl.len())))
    found = trustprop.predict(rows, pairs=everyone_by("another buyer"))
    assert found["distrust"][:15].min() > 0.5 > found["distrust"][20:].max()
