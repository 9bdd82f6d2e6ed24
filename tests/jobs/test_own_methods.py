"""A ranking method that the user writes: what it is given, and what it may return."""

import numpy as np
import polars as pl
import pytest
from samples import POSTS, ratings, scores

import trustprop


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "posts.csv"
    path.write_text(POSTS + "8,4,,2022-05-20 09:00,,Bleed the hoses,,9,false\n", encoding="utf-8")
    return trustprop.load(path)


def votes(tables):
    return tables.answers.select("author", pl.col("score") * pl.col("weight"))


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ({"topic": "chain"}, {"omar": 6, "007": 2, "zoë": 1}),
        ({"topic": "brakes"}, {"omar": 4}),
        ({}, {"omar": 10, "007": 2, "zoë": 1}),
    ],
)
def test_a_function_ranks_by_the_subjects_weights(site, subject, expected):
    job = trustprop.experts if subject else trustprop.rank
    assert scores(job(site, method=votes, **subject)) == pytest.approx(expected)


def test_typed_words_weigh_more_in_a_title(site):
    title, text = (
        scores(trustprop.experts(site, about=w, method=votes)) for w in ("brakes", "rotors")
    )
    assert 0 < text.pop("omar") < title.pop("omar") <= 4
    assert not text and not title


def test_its_history_sees_only_the_past(site):
    rows = trustprop.history(site, "omar", method=votes, points=2)
    assert rows["score"].to_list() == [6, 10]


def test_it_gets_the_ratings_and_the_users_seeds():
    def from_seeds(tables):
        return tables.ratings.filter(pl.col("rater").is_in(list(tables.seeds)))["ratee", "rating"]

    rows = ratings([("a", "b", 3), ("a", "c", -1), ("b", "c", 5)])
    assert scores(trustprop.rank(rows, method=from_seeds, from_="a")) == {"b": 3, "c": -1}


@pytest.mark.parametrize(
    "method",
    [
        lambda tables: {"omar": 2, "ines": 1},
        lambda tables: tables.people["person"].replace_strict({"omar": 2, "ines": 1}, default=0),
        lambda tables: [{"omar": 2, "ines": 1}.get(each, 0) for each in tables.people["person"]],
        lambda tables: pl.LazyFrame({"who": ["omar", "ines", None, "omar"], "n": [1, 1, 5, 1]}),
    ],
)
def test_scores_may_come_in_any_usual_form(site, method):
    assert scores(trustprop.rank(site, method=method)) == {"omar": 2, "ines": 1}


def test_scores_may_come_from_pandas(site):
    pandas = pytest.importorskip("pandas")
    series = pandas.Series({"omar": 2, "ines": 1})
    for found in (series, series.reset_index()):
        ranking = trustprop.rank(site, method=lambda tables, found=found: found)
        assert scores(ranking) == {"omar": 2, "ines": 1}


class NeedsArguments:
    def __init__(self, strength): ...


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (42, "must be a name, a function"),
        (["vouched"], "must be a name, a function"),
        (lambda transition, seeds: seeds, "through `topic_sensitive`"),
        (NeedsArguments, "needs arguments"),
        (lambda tables: None, "4 finite scores, but it returned 'None'"),
        (lambda tables: ["a", "b", "c", "d"], "4 finite scores"),
        (lambda tables: [[1], [2, 3]], "4 finite scores"),
        (lambda tables: np.ones((4, 1)), r"shape \(4, 1\)"),
        (lambda tables: [1, 2, 3, np.nan], "NaN or infinity"),
        (lambda tables: {"omar": np.inf}, "NaN or infinity"),
        (lambda tables: {"omar": None}, "finite scores"),
        (lambda tables: {"nobody": 1}, "'nobody', which is nobody's id"),
        (lambda tables: {0: 1}, "ids, as text"),
        (lambda tables: tables.answers, "two columns"),
    ],
)
def test_a_wrong_method_or_result_is_a_clear_error(site, method, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.rank(site, method=method)


def test_a_function_has_no_seeds_reasons_or_options(site):
    with pytest.raises(trustprop.InputError, match="has no seeds"):
        trustprop.seeds(site, method=votes)
    with pytest.raises(trustprop.InputError, match="cannot be explained"):
        trustprop.explain(site, "omar", method=votes)
    with pytest.raises(trustprop.InputError, match="`half_life=` has no part in this method"):
        trustprop.rank(site, method=votes, half_life=3)


class Votes:
    def __init__(self, reasons=None, seeds=None):
        self.score = votes
        self.explain = lambda tables, person: reasons
        self.seeds = lambda tables: seeds or {}


def test_an_objects_reasons_and_seeds_are_shown(site):
    method = Votes({"On chains.": 6, "On brakes.": 4}, {"ines": 3, "zoë": 1})
    parts = trustprop.explain(site, "omar", method=method)
    assert parts["detail", "amount"].rows() == [("On chains.", 6), ("On brakes.", 4)]
    seeds = trustprop.seeds(site, method=method)
    assert seeds["person", "weight"].rows() == [("ines", 0.75), ("zoë", 0.25)]


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Votes({"On chains.": 6}), "add up to 6, but its score is 10"),
        (Votes([6, 4]), "must return a dict"),
        (Votes(seeds={"ines": -1}), "below 0"),
    ],
)
def test_wrong_reasons_or_seeds_are_clear_errors(site, method, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.explain(site, "omar", method=method)


def test_it_can_read_the_posts_text(write):
    def mentions_rotor(tables):
        posts = tables.posts_with("text").filter("is_answer")
        return posts.select("author", pl.col("text").str.count_matches("rotor"))

    found = trustprop.rank(write("posts.csv", POSTS), method=mentions_rotor)
    assert found["person", "score"].rows() == [("omar", 1)]
