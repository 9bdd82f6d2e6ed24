from datetime import datetime

import polars as pl
import pytest
from samples import RATINGS, ratings, scores

import trustprop
from trustprop.trust.methods import METHODS


@pytest.fixture(scope="module")
def dump(generated, tmp_path_factory):
    trustprop.write_dump(generated, folder := tmp_path_factory.mktemp("dump"))
    return trustprop.load(folder)


def test_as_of_equals_the_data_cut_by_hand(generated, community):
    earlier = generated.posts.filter(pl.col("created") < datetime(2022, 3, 1))
    assert trustprop.experts(community, as_of="2022-03-01").equals(trustprop.experts(earlier))


def test_as_of_counts_only_the_votes_of_days_that_are_over(dump):
    past = trustprop.load(dump, as_of="2022-03-01 18:00").dataset.posts
    votes = dump.records.votes.collect().filter(pl.col("created") < datetime(2022, 3, 1))
    assert past["score"].sum() == votes["value"].sum()
    assert past["accepted"].sum() == (votes["value"] == 0).sum()


def test_as_of_brings_back_the_rating_that_stood_then(write):
    path = write("r.csv", RATINGS + "ines,zoë,0.1,2023-01-01\n")
    for date, rating in (("2022-12-31", 0.8), (None, 0.1)):
        assert trustprop.predict(path, "ines", "zoë", as_of=date)["rating"].item() == rating


@pytest.mark.parametrize("method", ["vouched", "trustrank", "appleseed"])
def test_a_half_life_halves_old_ratings(method):
    rows = ratings([("a", "old", 1), ("a", "new", 1)]).with_columns(
        time=pl.Series(["2020-01-01", "2020-01-11"])
    )
    found = scores(trustprop.rank(rows, from_="a", half_life=10, method=method))
    assert found["new"] == pytest.approx(2 * found["old"])


@pytest.mark.parametrize("method", METHODS)
def test_no_method_ignores_the_half_life(community, method):
    one, other = (
        trustprop.experts(community, "bread", method=method, half_life=days) for days in (5, 5_000)
    )
    assert scores(one) != pytest.approx(scores(other))


@pytest.mark.parametrize("method", ["vouched", "ts-trustrank"])
def test_history_is_the_score_as_of_each_date(dump, generated, method):
    person = generated.experts["person"][0]
    rows = trustprop.history(dump, person, "bread", points=3, method=method)
    assert rows.height == 3
    for date, score, _, place in rows.rows():
        then = trustprop.experts(dump, "bread", as_of=date, method=method, top=0).row(
            place - 1, named=True
        )
        assert (then["person"], then["score"]) == (
            person,
            pytest.approx(score, rel=0.05 if "ts" in method else 1e-6),
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_of": "03/04/2021"}, "such as"),
        ({"as_of": "1999-01-01"}, "Nothing"),
        ({"half_life": 0}, "above 0"),
    ],
)
def test_bad_times(community, options, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.rank(community, **options)


@pytest.mark.parametrize("options", [{"as_of": "2021-01-01"}, {"half_life": 3}])
def test_undated_data_is_refused(options):
    with pytest.raises(trustprop.InputError, match="needs dates"):
        trustprop.rank(ratings([("a", "b", 1)]), **options)
