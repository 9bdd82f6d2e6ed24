"""A new kind of subject is one small class, and one parameter that gives it."""

import polars as pl
import pytest
from samples import scores

import trustprop
from trustprop.jobs.request import SUBJECTS
from trustprop.ranking.subject import Match, Subject


class Year(Subject):
    def match(self, network, credit=None):
        years = network.dataset.posts["created"].dt.year()
        return Match(1.0 * (years == int(self.name)).to_numpy())


@pytest.fixture(autouse=True)
def about_a_year(monkeypatch):
    monkeypatch.setitem(SUBJECTS, "about", Year)


def test_it_ranks_by_the_posts_that_it_weighs(generated, community):
    leader = trustprop.experts(community, about="2022").row(0, named=True)
    person = leader["person"]
    answers = generated.posts.filter(
        pl.col("parent").is_not_null(), pl.col("author").cast(str) == person
    )
    assert leader["topic"] == "2022"
    assert leader["answers"] == (answers["created"].dt.year() == 2022).sum()

    overall = trustprop.explain(community, person, top=0)
    in_2022 = overall.filter(pl.col("detail").str.contains("” in 2022"))
    assert 0 < in_2022.height < overall.height
    parts = trustprop.explain(community, person, about="2022", top=0)
    assert parts["detail"].str.contains("” in 2022").sum() == parts.height == in_2022.height
    assert leader["score"] == pytest.approx(parts["amount"].sum())


def test_it_is_carried_into_the_past(community):
    person, score = next(iter(scores(trustprop.experts(community, about="2022")).items()))
    rows = trustprop.history(community, person, about="2022", points=4)
    assert rows["date"][0].year < 2022
    assert rows["score"][[0, -1]].to_list() == [0, pytest.approx(score)]


def test_the_papers_methods_refuse_it(community):
    with pytest.raises(trustprop.InputError, match="need a `topic=`"):
        trustprop.experts(community, about="2022", method="ts-trustrank")
