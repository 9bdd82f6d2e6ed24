"""Posts and ratings together give one ranking."""

import polars as pl
import pytest
from samples import scores

import trustprop


def stray(asker, answerer):
    return pl.DataFrame({"id": [1, 2], "parent": [None, 1], "author": [asker, answerer]})


def top(source, count=50):
    return set(trustprop.rank(source, top=count)["person"])


@pytest.mark.parametrize("pair", [("new", "newer"), ("1", "2"), ("7", "new")])
def test_a_stray_answer_hardly_moves_a_rating_network(network, pair):
    assert len(top(network.ratings) & top([network.ratings, stray(*pair)])) >= 48


@pytest.mark.slow
def test_the_same_on_bitcoin_otc(shared):
    ratings = shared / "data/ratings/soc-sign-bitcoinotc.csv.gz"
    for pair in (("new", "newer"), ("35", "2642"), ("1", "4000")):
        assert len(top(ratings) & top([ratings, stray(*pair)])) >= 48


def test_a_stray_rating_hardly_moves_a_forum(generated, community):
    rating = pl.DataFrame({"rater": ["1"], "ratee": ["2"], "rating": [5]})
    assert len(top(community) & top([generated.posts, rating])) >= 48


def test_both_count_and_the_parts_add_up(generated, community, network):
    both = trustprop.load([generated.posts, network.ratings])
    leaders = trustprop.rank(both, top=30)
    assert top(community, 5) & set(leaders["person"])
    assert top(network.ratings, 5) & set(leaders["person"])
    for person, score in list(scores(leaders).items())[::10]:
        assert trustprop.explain(both, person)["amount"].sum() == pytest.approx(score)
