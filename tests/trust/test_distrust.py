import polars as pl
import pytest
from samples import ratings, scores

import trustprop

WEB = [
    ("me", "ann", 3),
    ("me", "bob", 1),
    ("ann", "cy", 1),
    ("bob", "cy", 2),
    ("cy", "dee", 1),
    ("cy", "me", 1),
]


def view(edges, **options):
    return scores(trustprop.rank(ratings(edges), from_="me", top=0, **options))


def test_distrust_lowers_one_score_and_is_not_passed_on():
    before, after = view(WEB), view([*WEB, ("ann", "dee", -1)])
    assert after.pop("dee") < before.pop("dee")
    assert after == before


def test_the_distrusted_pass_nothing_on():
    found = view([*WEB, ("me", "eve", -2), ("eve", "fay", 5), ("eve", "ann", -5)])
    assert found["eve"] < 0 == found["fay"]
    assert found["ann"] == pytest.approx(view(WEB)["ann"])


@pytest.mark.parametrize("start", ["me", None])
def test_distrust_from_nobodies_changes_nothing(start):
    mob = [(f"troll{n}", "ann", -10) for n in range(50)]
    before, after = (trustprop.rank(ratings(edges), from_=start) for edges in (WEB, WEB + mob))
    assert scores(after) == pytest.approx(scores(before))


@pytest.mark.parametrize("method", ["trustrank", "appleseed"])
def test_the_papers_methods_ignore_distrust(method):
    assert view([*WEB, ("ann", "dee", -1)], method=method) == view(WEB, method=method)


def test_opinions_are_weighted_by_trust():
    edges = [("me", "ann", 3), ("me", "bob", 1), ("me", "eve", -1)]
    opinions = pl.DataFrame(
        [
            ("ann", "film", 5),
            ("bob", "film", 1),
            ("bob", "film", 1),
            ("eve", "film", 0),
            ("who", "book", 3),
        ],
        ["person", "item", "value"],
        orient="row",
    )
    found = trustprop.weigh(ratings(edges), opinions, from_="me")
    assert found.rows() == [
        ("film", pytest.approx(4), pytest.approx(1), 3, 2),
        ("book", None, 0, 1, 3),
    ]


def test_opinions_on_a_topic(community):
    leaders = trustprop.experts(community, "bread", top=2)
    opinions = leaders.select("person", item=pl.lit("rye"), value=pl.Series([1, 0]))
    value = trustprop.weigh(community, opinions, "bread")["value"].item()
    assert value == pytest.approx(leaders["score"][0] / leaders["score"].sum())
