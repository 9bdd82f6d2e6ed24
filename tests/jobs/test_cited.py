"""Who leads a subject, and which of their posts are shown for it."""

from datetime import datetime, timedelta

import polars as pl
import pytest
from samples import tip

import trustprop
from trustprop.base.notes import Caveat

CPP = "A binding in C++ needs templates for each type that your scripts use."
# The author, tag and title of a thread, and how the answer ends.
THREADS = [
    *[("ada", "code", "Binding C++ to scripts", CPP)] * 3,
    ("bo", "maps", "2D physics jitters", "Use a smaller time step for it."),
    ("cy", "maps", "Calling nvim_open_win twice", "It returns a new handle each time."),
    *[("busy", "misc", "Physics of the open window", "Binding scripts is no use here.")] * 30,
    ("busy", "misc", "Kerning", "In C++ this is no different, as far as I can tell from here."),
]


@pytest.fixture(scope="module")
def site():
    rows = []
    for n, (who, tag, title, end) in enumerate(THREADS):
        time, body = datetime(2022, 1, 1) + timedelta(hours=n), f"{tip(n)} {tip(n + 50)}. {end}"
        rows += [(f"q{n}", None, f"asker{n}", time, tag, title, None, False)]
        rows += [(f"a{n}", f"q{n}", who, time, None, None, body, True)]
    columns = ["id", "parent", "author", "created", "tags", "title", "body", "accepted"]
    return trustprop.load(pl.DataFrame(rows, columns, orient="row"))


def caveats(site, **subject):
    notes = trustprop.run(trustprop.experts, site, **subject).notes
    return [note.text for note in notes if isinstance(note, Caveat) and note is notes[0]]


@pytest.mark.parametrize(
    ("text", "person"),
    [("C++", "ada"), ("2D physics", "bo"), ("nvim_open_win", "cy"), ('"physics jitters"', "bo")],
)
def test_the_close_answer_beats_any_number_of_faint_ones(site, text, person):
    assert trustprop.experts(site, about=text)["person"][0] == person


def test_a_reason_quotes_the_closest_passage(site):
    assert trustprop.explain(site, "ada", about="C++")["quote"].to_list() == [CPP] * 3
    assert (
        trustprop.route(site, "Binding to scripts", top=0).filter(person="ada")["quote"][0] == CPP
    )


def test_the_closest_answer_is_first_and_the_parts_add_up(site):
    parts = trustprop.explain(site, "busy", about="C++", top=1)
    assert "Kerning" in parts["detail"][0] and "only touches on" in parts["detail"][0]
    score = trustprop.experts(site, about="C++").filter(person="busy")["score"].item()
    assert parts["amount"].sum() == pytest.approx(score)


def test_the_first_note_says_when_the_evidence_is_thin(site):
    assert caveats(site, about="C++") == []
    assert "in only 1 thread" in caveats(site, about="2D physics")[0]
    assert "in only 2 threads" in caveats(site, topic="maps")[0]
    assert "no answer is clearly on" in caveats(site, about="templates")[0]


def test_what_is_ignored_and_a_near_tag_are_named(site, caplog):
    caplog.set_level("INFO")
    trustprop.experts(site, about="the physics")
    trustprop.experts(site, about="map")
    assert "left out: the." in caplog.text and "also a topic 'maps'" in caplog.text


@pytest.mark.parametrize("topic", ["pilsener", "3.2-beer"])
def test_the_leaders_of_a_small_topic_answered_there(beer, topic):
    assert trustprop.experts(beer, topic, top=3)["answers"].min() > 0
    assert trustprop.experts(beer, topic, active=True)["answers"][0] > 0


def test_the_closest_thread_is_named_although_its_answer_earns_nothing(beer):
    assert "When and how to drink cellared beer?" in caveats(beer, about="cellaring stouts")[0]


def test_cited_precision_equals_a_count_of_what_explain_shows(generated):
    posts = generated.posts.head(600).with_columns(pl.col("tags").str.replace("bread", "dough"))
    bare, on_it = trustprop.load(posts.drop("tags")), []
    titles = posts.filter(pl.col("tags").str.contains("dough"))["title"].drop_nulls()
    for person in trustprop.experts(bare, about="dough", top=3)["person"]:
        parts = trustprop.explain(bare, person, about="dough", top=2)
        cited = parts["detail"].str.extract("“(.*)”").drop_nulls()
        on_it += [title in titles for title in cited]
    report = trustprop.evaluate("experts", posts, topic="dough", methods="vouched")
    assert report["cited"]["cited_precision", "reasons"].row(0) == (
        sum(on_it) / len(on_it),
        len(on_it),
    )
