import polars as pl
import pytest
from samples import POSTS, contents, ratings

import trustprop


def posts(*rows):
    return pl.DataFrame(rows, ["id", "parent", "author", "tags"], orient="row")


def test_a_reply_to_an_answer_belongs_to_the_thread_and_a_cycle_to_none():
    chain = [(n, n - 1, f"p{n}", None) for n in range(2, 9)]
    cycle = [(20, 21, "x", None), (21, 22, "y", None), (22, 20, "z", None)]
    dataset = trustprop.load(posts((1, None, "p1", "oak"), *chain, *cycle)).dataset
    assert dataset.topics.rows() == [("oak", 8)]
    assert dataset.posts["asker"].unique().to_list() == [0]
    assert dataset.dropped == {"answer whose question is missing": 3}


def test_two_forums_with_the_same_ids_are_not_mixed_up():
    one, other = posts((1, None, "a", "oak")), posts((1, None, "b", "ash"))
    with pytest.raises(trustprop.InputError, match="share the id '1'"):
        trustprop.load([one, other])
    apart = [one.with_columns(site=pl.lit("one")), other.with_columns(site=pl.lit("other"))]
    assert trustprop.info(apart)["questions"] == 2


def test_the_latest_rating_stands_or_else_the_last():
    rows = ratings([("a", "b", 3), ("a", "a", 5), ("a", "b", 1)])
    undated = trustprop.load(rows).dataset
    assert undated.ratings["rating"].to_list() == [1]
    assert undated.dropped == {"repeated rating": 1, "self-rating": 1}
    dated = rows.with_columns(time=pl.Series(["2021-01-02", "2021-01-01", "2021-01-01"]))
    assert trustprop.load(dated).dataset.ratings["rating"].to_list() == [3]


def test_conflicting_repeats_resolve_the_same_in_any_order():
    rows = posts((1, None, "a", "oak"), (1, None, "a", "ash"))
    assert contents(trustprop.load(rows)) == contents(trustprop.load(rows.reverse()))


def test_an_excluded_person_leaves_no_text_but_their_answerers_stay(write):
    community = trustprop.load(write("a", POSTS), exclude="ines")
    assert trustprop.info(community) == {
        "people": 3,
        "questions": 2,
        "answers": 4,
        "ratings": 0,
        "topics": 3,
        "dropped": {"post by an excluded person": 1},
    }
    kept = str(community.records.posts.collect().rows())
    assert not any(text in kept for text in ("ines", "Slipping", "sprocket"))


def test_people_to_exclude_may_come_in_a_file(write, generated):
    names = generated.experts["name"].head(2).to_list()
    path = write("gone.txt", f"# asked to leave\n{names[0].upper()}\n\n{names[1]}\n")
    listed = trustprop.rank(generated.posts, top=0, exclude_file=path)["name"]
    assert len(listed) == generated.posts["author"].n_unique() - 2
    assert not listed.is_in(names).any()


def test_records_kept_on_disk_give_the_same(generated, community, monkeypatch):
    monkeypatch.setattr("trustprop.model.on_disk._MOST_ROWS_HELD", 0)
    assert contents(trustprop.load(generated.posts)) == contents(community)


def test_min_posts_counts_within_a_topic(write):
    people = trustprop.load(write("a", POSTS), min_posts=2).dataset.persons["person"]
    assert people.to_list() == ["omar"]


def test_people_are_found_by_id_or_by_a_name_of_their_own():
    rows = posts((1, None, "1", "a"), (2, 1, "2", None), (3, 1, "3", None))
    people = trustprop.load(rows.with_columns(name=pl.Series(["Ada", "Sam", "Sam"]))).dataset.people
    assert [people.find("ada"), people.find("3")] == [0, 2]
    with pytest.raises(trustprop.InputError, match="Use an id: 2, 3"):
        people.find("Sam")
    with pytest.raises(trustprop.NotFoundError, match="Did you mean 'Ada'"):
        people.find("Adda")
