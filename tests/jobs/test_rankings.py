import numpy as np
import polars as pl
import pytest
from samples import POSTS, ratings, scores

import trustprop
from trustprop.papers.topic_trust.walk import Walk


def test_evidence_is_for_the_topic(write):
    found = trustprop.experts(write("a", POSTS), "brakes", top=0).filter(person="omar")
    assert found.select("answers", "accepted", pl.col("last_active").dt.day()).row(0) == (1, 1, 18)


def test_ties_are_in_order_of_id():
    found = trustprop.rank(
        ratings([("a", "z", 1), ("a", "m", 1), ("q", "a", 1)]), from_="a", method="trustrank"
    )
    assert found["person"].to_list() == ["a", "m", "z"]


def test_seeds_by_pagerank_and_by_its_inverse():
    star = ratings([("fan", name, 1) for name in "abc"] + [(name, "idol", 1) for name in "abc"])
    for way, best in (("pagerank", "idol"), ("inverse-pagerank", "fan")):
        assert trustprop.seeds(star, seeds_by=way, seed_count=1)["person"].to_list() == [best]


def test_pretrust_may_differ_by_topic(community):
    one, other = trustprop.rank(community)["person"].head(2)
    pretrust = pl.DataFrame({"person": [one, other], "topic": ["Bread", None], "weight": [1, 1]})
    for topic, start in (("bread", one), ("cycling", other)):
        found = trustprop.experts(community, topic, pretrust=pretrust)
        assert found.equals(trustprop.experts(community, topic, from_=start))


def test_a_users_trustrank_made_topic_sensitive_is_ts_trustrank(community):
    method = trustprop.topic_sensitive(lambda transition, seeds: Walk(transition)(seeds, 0.85))
    ours = trustprop.experts(community, "bread", method="ts-trustrank")
    assert scores(trustprop.experts(community, "bread", method=method)) == pytest.approx(
        scores(ours)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topic": "bred"}, "Did you mean 'bread'"),
        ({"method": "magic"}, "method=` must be one of"),
        ({"damping": 1}, "never settles"),
        ({"damping": float("nan")}, "damping="),
        ({"coverage_power": 0, "method": "ts-trustrank"}, "coverage_power="),
        ({"top": -1}, "top="),
        ({"pretrust": pl.DataFrame({"person": ["1"], "weight": [0]})}, "starts nowhere"),
        ({"pretrust": pl.DataFrame({"person": ["1"], "weight": [-1]})}, "below 0"),
        ({"method": trustprop.topic_sensitive(lambda *_: np.ones(2))}, "finite scores"),
    ],
)
def test_bad_options(community, options, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.experts(community, **options)


def test_a_misspelt_option_is_not_ignored(community):
    with pytest.raises(TypeError, match="dampng"):
        trustprop.rank(community, dampng=0.5)


def test_ratings_have_no_topics_without_shares():
    with pytest.raises(trustprop.InputError, match="shares="):
        trustprop.experts(ratings([("a", "b", 1)]))
