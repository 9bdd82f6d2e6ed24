import polars as pl
import pytest
from forums import post, save, topic
from samples import POSTS, RATINGS, scores

import trustprop

NAMED = pl.DataFrame(
    {
        "id": [1, 2, 3],
        "parent": [None, 1, 1],
        "author": ["u1", "u2", "u3"],
        "name": ["Ada", "Bo", "Cy"],
    }
).with_columns(tags=pl.lit("oak"))


def test_stated_aliases_are_one_person_in_posts_and_ratings(write, tmp_path):
    sources = [write("posts.csv", POSTS), write("r.csv", RATINGS)]
    same = write("same.csv", "Person;Alias\nomar;007\n007;7\n")
    trustprop.build(sources, store := tmp_path / "s", same_person=same)
    assert trustprop.info(store)["merged"] == {"stated to be the same person": 2}
    community = trustprop.update(store, sources)
    assert community.dataset.persons["person"].to_list() == ["NA", "ines", "omar", "zoë"]
    assert community.person("007") == ("omar", "omar")
    assert trustprop.load(store, same_person=same).opened
    assert trustprop.info(store, exclude="7")["people"] == 3


def test_an_alias_outlasts_a_rename_and_shares_an_erasure(tmp_path):
    old = save(
        tmp_path / "old",
        [topic(1, [post(1, n, u) for n, u in enumerate(["ada", "bruno", "cleo"], 1)])],
    )
    same = pl.DataFrame({"person": ["bruno"], "alias": ["cleo"]})
    trustprop.build(old, tmp_path / "a", same_person=same)
    renamed = save(tmp_path / "new", [topic(2, [post(2, 1, "cee", user_id=13)])])
    assert trustprop.update(tmp_path / "a", renamed).dataset.persons["name"].to_list() == [
        "ada",
        "bruno",
    ]
    trustprop.build(old, tmp_path / "b", exclude="bruno")
    assert trustprop.info(trustprop.update(tmp_path / "b", old, same_person=same))["people"] == 1


def test_a_misspelt_alias_is_an_error():
    with pytest.raises(trustprop.NotFoundError, match="Did you mean 'Ada'"):
        trustprop.load(NAMED, same_person=pl.DataFrame({"person": ["Bo"], "alias": ["Adda"]}))


def test_tables_of_people_take_names():
    ratings = pl.DataFrame({"rater": ["u1", "u2"], "ratee": ["u2", "u3"], "rating": [1, 3]})

    def results(one, other):
        people = pl.DataFrame({"person": [one, other]})
        community = trustprop.load(
            [NAMED, ratings],
            shares=people.with_columns(topic=pl.lit("oak"), share=1),
            people=people.with_columns(age=30),
        )
        return (
            trustprop.weigh(community, people.with_columns(item=pl.lit("x"), value=1)).rows(),
            trustprop.predict(
                community, pairs=pl.DataFrame({"rater": [one], "ratee": [other]})
            ).rows(),
            scores(trustprop.experts(community, "oak")),
            community.records.attributes.collect().rows(),
        )

    assert results("bo", "Cy") == results("u2", "u3")


def test_a_name_that_two_people_have_is_refused_in_a_table():
    opinions = pl.DataFrame({"person": ["Sam"], "item": ["x"], "value": [1]})
    with pytest.raises(trustprop.InputError, match="2 people are called 'Sam'"):
        trustprop.weigh(NAMED.with_columns(name=pl.Series(["Ada", "Sam", "Sam"])), opinions)
