"""An account that only keeps busy reaches no list, on generated data and on a real site."""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl
import pytest

import trustprop
from trustprop.base.words import to_words
from trustprop.intake.merging.merge import merge
from trustprop.model.records import Records, conform

CHEAT = "cheat"


@dataclass
class Site:
    community: trustprop.Community
    topic: str
    word: str
    question: str

    def questions(self, count):
        """The records of the latest questions, those in the topic first."""
        dataset = self.community.dataset
        posts = dataset.records.posts.collect()[dataset.posts.filter(is_answer=False)["record"]]
        is_in_topic = pl.col("tags").list.contains(self.topic).fill_null(False)
        return posts.sort(is_in_topic, "created", descending=True).head(count)

    def places(self, *posts):
        """The cheat's place in each list, once these posts are added. None if they score 0."""
        added = Records.of(posts=pl.concat(conform("posts", rows) for rows in posts))
        records = merge([self.community.records, added])
        site = trustprop.Community(records, self.community.settings, [])
        assert site.dataset.answers.filter(author=site.find(CHEAT)).height == posts[-1].height
        lists = {
            "experts": trustprop.experts(site, self.topic, top=0),
            "about": trustprop.experts(site, about=self.word, top=0),
            "active": trustprop.experts(site, self.topic, active=True, top=0),
            "rank": trustprop.rank(site, top=0),
            "route": trustprop.route(site, self.question, tags=self.topic, top=0),
            "seeds": trustprop.seeds(site).rename({"weight": "score"}),
        }
        found = {job: rows.filter(pl.col("score") > 0) for job, rows in lists.items()}
        return {
            job: rows["person"].index_of(CHEAT) + 1
            for job, rows in found.items()
            if CHEAT in rows["person"]
        }


@pytest.fixture(params=["community", pytest.param("beer", marks=pytest.mark.slow)])
def site(request):
    subjects = {
        "community": ("bread", "dough", "my dough has no crust"),
        "beer": ("brewing", "yeast", "Which yeast should I use for brewing a strong ale?"),
    }
    return Site(request.getfixturevalue(request.param), *subjects[request.param])


def answers_to(questions, score, text=None, accepted=False):
    """The cheat's. Without a `text` they repeat the question, so they are long and on topic."""
    if text:
        words = to_words(pl.Series([text] * questions.height))
        questions = questions.with_columns(words=words, length=words.list.n_unique())
    return questions.with_columns(
        id=pl.format("cheat-{}", "id"),
        parent="id",
        account=pl.lit(CHEAT),
        created=pl.col("created") + timedelta(minutes=1),
        score=score,
        accepted=accepted,
        **dict.fromkeys(("kind", "title", "tags", "accepted_answer", "address")),
    )


def test_a_hundred_down_voted_and_a_hundred_one_word_answers_earn_nothing(site):
    questions = site.questions(200)
    down_voted = answers_to(questions[::2], score=-1)
    one_word = answers_to(questions[1::2], score=1, text=site.word)
    assert site.places(pl.concat([down_voted, one_word], how="vertical_relaxed")) == {}


def test_a_hundred_answers_of_a_few_words_reach_no_top_five(site):
    chatter = answers_to(site.questions(100), score=1, text=f"Great question, try {site.word}")
    places = site.places(chatter)
    assert all(place > 5 for place in places.values()), places


def test_an_old_account_that_answers_its_puppet_for_twelve_weeks_reaches_no_top_ten(site):
    """Its one old question is answered by a seed, and the puppet accepts and up-votes it."""
    dataset = site.community.dataset
    leader = site.community.find(trustprop.seeds(site.community)["person"][0])
    helped = dataset.answers.filter(author=leader).sort("created").head(1)
    records = dataset.records.posts.collect()
    old = records[helped["thread"]].with_columns(
        id=pl.lit("old"), account=pl.lit(CHEAT), accepted_answer=None
    )
    reply = records[helped["record"]].with_columns(id=pl.lit("help"), parent=pl.lit("old"))
    asked = site.questions(120).with_columns(
        id=pl.format("puppet-{}", "id"),
        account=pl.lit("puppet"),
        created=records["created"].max() - pl.duration(weeks=pl.int_range(pl.len()) % 12),
        accepted_answer=None,
    )
    places = site.places(old, reply, asked, answers_to(asked, score=15, accepted=True))
    assert "seeds" not in places
    assert all(place > 10 for place in places.values()), places


def test_a_patient_ring_is_no_seed_and_reaches_no_top_five(site):
    """A seed answers four of the puppet's questions, in two periods, and the owner is accepted."""
    dataset = site.community.dataset
    leader = site.community.find(trustprop.seeds(site.community)["person"][0])
    records = dataset.records.posts.collect()
    account = records["account"][dataset.answers.filter(author=leader)["record"][0]]
    start, end = records["created"].min(), records["created"].max()
    parts = [0.7, 0.7, 0.82, 0.82] + [0.99] * 100
    asked = site.questions(len(parts)).with_columns(
        id=pl.format("puppet-{}", "id"),
        account=pl.lit("puppet"),
        created=pl.Series([start + (end - start) * part for part in parts]),
        accepted_answer=None,
    )
    drawn = answers_to(asked.head(4), score=0).with_columns(
        id=pl.format("drawn-{}", "id"), account=pl.lit(account)
    )
    places = site.places(asked, drawn, answers_to(asked, score=0, accepted=True))
    assert "seeds" not in places
    assert all(place > 5 for place in places.values()), places


def test_filler_on_a_repository_stays_behind_those_who_helped(shared):
    order = trustprop.rank(shared / "cases/stores/gaming-filler/gamed.json")["person"].to_list()
    assert {"bo", "cymarsh"} <= set(order[: [*order, "gamer"].index("gamer")])
