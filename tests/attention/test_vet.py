import csv
import json
from datetime import date

import polars as pl
import pytest
from clones import Clone
from repositories import comment, day, issue, pull, review, save

import trustprop
from trustprop.web.pages.pair import pair_page
from trustprop.web.report import report_html
from trustprop.web.view import View

GEARS = "# Our list\n\nOmar\ngithub:@lena a careful tester\n-troll spam, from x@example.org\n!?\n"


@pytest.fixture
def lists(write, tmp_path):
    write("lists/gears/.github/VOUCHED.td", GEARS)
    write("lists/lena/VOUCHED.td", "carol\ngitlab:dave\ntroll\n")
    write("lists/troll.td", "sock\n")
    return tmp_path / "lists"


@pytest.fixture
def repository(tmp_path):
    threads = [
        pull(1, "omar", merger="ines", author_association="CONTRIBUTOR"),
        pull(2, "omar", state="closed", closed_at=day(3)),
        pull(3, "omar", draft=True),
        pull(4, "kai", review_data=[review(1, "omar")]),
        issue(5, "uma", "Skips", comment(2, "omar"), comment(3, "omar", "and oil it", on=3)),
    ]
    return save(tmp_path / "backup", *threads)


def test_a_record_across_sources(repository, lists):
    found = trustprop.vet([repository, lists], "@OMAR")
    counts = [found[key] for key in ("merged", "closed", "open", "reviews", "answers")]
    assert counts == [1, 1, 1, 1, 1] and found["first_seen"] == date(2024, 3, 1)
    assert (found["vouched_by"], found["denounced_by"]) == (["gears", "ines"], [])
    for typed in ("github:omar", "https://github.com/omar/"):
        assert trustprop.vet(repository, typed)["merged"] == 1
    assert trustprop.vet(repository, "kai")["summary"][-1] == (
        "ines, who is on the team, merged work by omar, who approved work by kai."
    )


def test_a_stranger_is_no_error(repository, run):
    shown = json.loads(run("vet", repository, "--person", "newbie", "--format", "json").stdout)
    assert [shown[key] for key in ("merged", "first_seen", "vouched_by")] == [0, None, []]
    assert "no record is no fault" in run("vet", repository, "--person", "newbie").stdout
    printed = run("vet", repository, "--person", "omar", "--format", "csv").stdout
    assert [row["vouched_by"] for row in csv.DictReader(printed.splitlines())] == ["ines"]


def test_a_neutral_rating_takes_no_side():
    ratings = pl.DataFrame({"rater": ["a", "b", "c"], "ratee": "@d", "rating": [5, 3, 1]})
    found = trustprop.vet(ratings, "@d", neutral=3)
    assert (found["vouched_by"], found["denounced_by"]) == (["a"], ["c"])


def test_lists_make_a_web(lists):
    web = trustprop.load(lists)
    assert trustprop.vet(web, "gitlab:dave")["chain"] == ["gears", "lena", "gitlab:dave"]
    troll = trustprop.vet(web, "troll")
    assert troll["summary"][1:] == ['Denounced by gears ("spam, from").', "Vouched for by lena."]
    assert troll["chain"] == trustprop.vet(web, "sock")["chain"] == []
    assert "But troll is denounced by gears." in trustprop.vet(web, "sock")["summary"]
    assert trustprop.info(web)["dropped"] == {"line in a list of vouches that names nobody": 1}


def test_predict_follows_the_chains(lists, write):
    write("lists/carol.td", "erin\n-fred\n")
    write("lists/x86.td", "def X : Instruction {\n")
    web = trustprop.load(lists)
    expected = {"lena": 1, "troll": -1, "carol": 0.5, "erin": 0.25, "fred": -0.25, "sock": 0}
    pairs = pl.DataFrame({"rater": "gears", "ratee": list(expected)})
    found = trustprop.predict(web, pairs=pairs)
    assert dict(found.select("ratee", "trust").rows()) == expected
    assert found["basis"].to_list()[2:4] == ["two-step paths", "longer paths"]
    [detail] = trustprop.explain(web, "carol", from_="gears")["detail"]
    assert detail == "gears rated lena at 1; lena rated carol at 1"
    assert pair_page(web, View(), "gears", "erin").lead.startswith("The lists give 0.25")
    assert "confidential" not in report_html(web) and "def" not in web.dataset.persons["name"]


def test_a_vouch_is_no_one_star_rating(write, tmp_path):
    stars = write("data/ratings.csv", "rater,ratee,rating\nada,omar,5\nbo,omar,4\nada,bo,2\n")
    write("data/.github/VOUCHED.td", "omar\n-troll\n")
    both = trustprop.load(tmp_path / "data")
    assert trustprop.rank(both).equals(trustprop.rank(stars))
    assert trustprop.info(both)["dropped"] == {"vouch beside ratings on another scale": 2}
    assert trustprop.vet(both, "omar")["vouched_by"] == ["data", "ada", "bo"]
    assert trustprop.vet(both, "troll")["denounced_by"] == ["data"]


def test_a_newer_list_replaces_the_stores_and_an_erased_person_stays_out(lists, write, tmp_path):
    store = tmp_path / "store"
    trustprop.build(lists, store, exclude="carol")
    trustprop.update(store, write("new/lena/VOUCHED.td", "carol\n-omar says carol\n"))
    assert trustprop.vet(store, "gitlab:dave")["vouched_by"] == []
    assert trustprop.vet(store, "carol")["vouched_by"] == []
    assert trustprop.vet(store, "omar")["summary"][1] == 'Denounced by lena ("says [name]").'
    assert trustprop.info(store)["ratings"] == 5


def test_a_clones_list_vouches_but_does_not_rate(tmp_path):
    clone = Clone(tmp_path / "gears")
    by = "Omar O <7+omar@users.noreply.github.com>"
    clone.commit(by, "a.py", texts={".github/VOUCHED.td": GEARS})
    found = trustprop.vet(clone.path, "omar")
    assert (found["name"], found["merged"], found["vouched_by"]) == ("Omar O", 1, ["gears"])
    assert trustprop.vet(clone.path, "Troll")["denounced_by"] == ["gears"]
    assert trustprop.info(clone.path)["ratings"] == 0
    clone.commit("ada", "b.py")
    assert (
        "omar" not in trustprop.load(clone.path, exclude="omar").records.vouches.collect()["user"]
    )


def test_a_file_that_is_no_list_is_refused(write):
    with pytest.raises(trustprop.InputError, match="has no line such as"):
        trustprop.load(write("VOUCHED.td", "!?\n"))
