import polars as pl
import pytest
from samples import DUMP, scores, xml

import trustprop
from trustprop.trust.methods import METHODS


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
    assert (
        row["detail"]
        == "Answered “Slipping chain” in 2022: 1 vote, accepted by bikes:10. In chain."
    )
    assert row["link"] == "https://bikes.stackexchange.com/a/2"


def test_a_rank_on_ratings_shows_trust_and_distrust():
    rows = pl.DataFrame({"from": list("aabc"), "to": list("bcdd"), "value": [2, 1, 3, -1]})
    parts = trustprop.explain(rows, "d", from_="a", method="vouched")
    assert parts.select("part", "person", "detail").rows() == [
        ("trust", "b", "Rated them 3."),
        ("distrust", "c", "Rated them -1."),
    ]
    assert parts["amount"].sum() == pytest.approx(scores(trustprop.rank(rows, from_="a"))["d"])


@pytest.mark.parametrize("subject", [{}, {"topic": "bread"}, {"about": "dough", "active": True}])
def test_a_top_of_zero_opens_the_rest_with_a_row_for_each_answer(community, subject):
    job = trustprop.experts if subject else trustprop.rank
    leader = job(community, **subject).row(0, named=True)
    few, every = (trustprop.explain(community, leader["person"], top=n, **subject) for n in (3, 0))
    assert few.head(3).equals(every.head(3))
    assert few["part"][3] == "others" and few["detail"][3].startswith(f"{every.height - 3} more")
    assert [few["amount"].sum(), every["amount"].sum()] == pytest.approx([leader["score"]] * 2)
    assert every["detail"].str.starts_with("Answered “").all()
    assert not every["detail"].str.contains(r"\b(seed|paid)\b").any()


def standing(community, person, **options):
    notes = trustprop.run(trustprop.explain, community, person, **options).notes
    return " ".join(note.text for note in notes if "starting point" in note.text)


def test_a_note_says_why_someone_is_a_starting_point(community):
    first, second = trustprop.seeds(community)["person"][:2]
    assert "need no other backing: they were among the community's first" in standing(
        community, first
    )
    assert standing(community, first, from_=[first, second]).endswith("backing: you named them.")
    assert standing(community, first, from_=second) == ""
    assert "most central" in standing(community, first, seeds_by="pagerank", seed_count=200)


def test_a_lighter_seed_is_not_said_to_count_in_full(community):
    pretrust = trustprop.seeds(community).head(2).select("person", weight=pl.Series([1, 9]))
    assert standing(community, pretrust["person"][0], pretrust=pretrust).endswith(
        "is a starting point of trust: you named them."
    )


def test_a_further_founder_is_called_a_founder(community):
    usual, more = (set(trustprop.seeds(community, seed_count=n)["person"]) for n in (None, 60))
    assert "first helpers" in standing(community, min(more - usual), seed_count=60)


def test_the_seeds_are_told_once_for_all_topics(community):
    notes = trustprop.run(trustprop.experts, community).notes
    assert [note.topic for note in notes if isinstance(note, trustprop.SeedsNote)] == [None]
