import polars as pl
import pytest
from samples import DUMP, scores, xml

import trustprop
from trustprop.ranking.methods import METHODS


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "options", [{}, {"from_": "17", "half_life": 90}, {"dead_ends": "uniform"}]
)
def test_the_parts_add_up_to_the_score(community, method, options):
    if "dead_ends" in options and "trustrank" not in method:
        with pytest.raises(trustprop.InputError, match="`dead_ends=` has no part in"):
            trustprop.experts(community, "bread", method=method, **options)
        return
    ranking = trustprop.experts(community, "bread", method=method, top=0, **options)
    for person, score in ranking.select("person", "score")[[0, 12, 40, -1]].rows():
        parts = trustprop.explain(community, person, "bread", method=method, top=3, **options)
        assert parts.height <= 4
        assert parts["amount"].sum() == pytest.approx(score, abs=1e-8)


@pytest.mark.parametrize("method", METHODS)
def test_only_a_seed_is_credited_as_one(community, method):
    seeds = trustprop.seeds(community, "bread", method=method)["person"]
    for person in trustprop.experts(community, "bread", method=method, top=30)["person"][::3]:
        parts = trustprop.explain(community, person, "bread", method=method, top=0)
        assert person in seeds or not parts["part"].str.contains("seed").any()
        assert parts["amount"].min() > 0


def test_posts_come_with_their_titles_and_links(write):
    path = write("bikes.stackexchange.com/Posts.xml", xml("posts", DUMP))
    row = trustprop.explain(path, "bikes:20", "chain", from_="bikes:10").row(0, named=True)
    assert row["detail"] == "Slipping chain"
    assert row["link"] == "https://bikes.stackexchange.com/q/2"


def test_a_rank_on_ratings_shows_trust_and_distrust():
    rows = pl.DataFrame({"from": list("aabc"), "to": list("bcdd"), "value": [2, 1, 3, -1]})
    parts = trustprop.explain(rows, "d", from_="a", method="vouched")
    assert parts.select("part", "person", "detail").rows() == [
        ("trust", "b", "rated them 3"),
        ("distrust", "c", "rated them -1"),
    ]
    assert parts["amount"].sum() == pytest.approx(scores(trustprop.rank(rows, from_="a"))["d"])
