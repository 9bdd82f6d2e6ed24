"""Stores that release 0.1.0 wrote. `format1/write_stores.py` made them, from generated data."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from forums import post, save, topic
from samples import all_text, contents

import trustprop
from trustprop.store.manifest import MANIFEST

EVERY = pytest.mark.parametrize("old", ["dump", "forum", "mail", "ratings"], indirect=True)


@pytest.fixture
def old(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1") / "stores.zip", tmp_path)
    answers = json.loads((tmp_path / "answers.json").read_text())[request.param]
    source = tmp_path / request.param
    return SimpleNamespace(source=source, store=source.with_suffix(".store"), **answers)


def files(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


def counts(source):
    return {name: count for name, count in trustprop.info(source).items() if name != "dropped"}


def assert_rows(found, expected):
    rows = json.loads(trustprop.to_json(found.select(*expected[0])))
    assert rows == [pytest.approx(row) for row in expected]


@EVERY
def test_it_answers_as_it_did_and_is_not_touched(old):
    before = files(old.store)
    assert trustprop.info(old.store) == old.info
    assert_rows(trustprop.rank(old.store, method="trustrank", top=0), old.rank)
    assert trustprop.rank(old.store).height
    if old.info["ratings"]:
        assert_rows(trustprop.predict(old.store, "1", "9", model="lmer"), old.predict)
        assert trustprop.predict(old.store, "1", "9").height == 1
    else:
        assert_rows(trustprop.topics(old.store), old.topics)
        assert trustprop.experts(old.store).height
        assert trustprop.route(old.store, "glaze grease dough").height
    assert files(old.store) == before


@EVERY
def test_its_old_sources_double_nothing_and_bring_nobody_back(old):
    before, fresh = counts(old.store), trustprop.load(old.source, **old.options)
    for _ in range(2):
        updated = trustprop.update(old.store, old.source)
        assert counts(old.store) == before
        assert contents(updated) == contents(fresh)
    assert json.loads((old.store / MANIFEST).read_text())["version"] == 3
    assert not old.options["exclude"].isalpha() or old.options["exclude"] not in all_text(old.store)


@EVERY
def test_an_update_with_other_data_carries_all_over(old, write):
    before = trustprop.load(old.store).dataset
    after = trustprop.update(old.store, write("more.csv", "from,to,value\nnew,newer,5\n")).dataset
    assert set(after.persons.rows()) == {*before.persons.rows(), ("new", "new"), ("newer", "newer")}
    assert (after.posts.height, after.ratings.height) == (
        before.posts.height,
        before.ratings.height + 1,
    )
    assert counts(trustprop.update(old.store, old.source))["people"] == old.info["people"] + 2


@EVERY
def test_its_exclusions_outlast_a_new_build(old):
    assert counts(trustprop.build(old.source, old.store))["people"] == old.info["people"]


@pytest.mark.parametrize("old", ["forum"], indirect=True)
def test_a_post_that_moved_and_a_person_who_was_renamed_since(old, tmp_path):
    later = "2021-04-01T00:00:00.000Z"
    moved = post(2, 3, "ada", topic_id=9, post_number=1, updated_at=later)
    renamed = post(9, 2, "mal", user_id=66)
    trustprop.update(old.store, save(tmp_path / "newer", [topic(9, [moved, renamed])]))
    after = trustprop.info(old.store)
    assert (after["people"], after["questions"], after["answers"]) == (
        old.info["people"],
        old.info["questions"] + 1,
        old.info["answers"] - 1,
    )


@pytest.mark.parametrize("old", ["ratings"], indirect=True)
def test_models_that_are_still_current_are_not_fitted_again(old, monkeypatch):
    monkeypatch.setattr("trustprop.papers.propagation.triads.triad_sums", None)
    assert trustprop.fit(old.store)["fit"]["triads"].item() > 0
