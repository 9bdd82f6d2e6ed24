"""Stores that release 0.2.0 wrote. `format2/write_stores.py` made them, from generated data."""

import hashlib
import json
import shutil
from datetime import timedelta
from pathlib import Path

import lives
import polars as pl
import pytest
from samples import POSTS, all_text, contents

import trustprop
from trustprop.model.records import EVIDENCE
from trustprop.store.manifest import MANIFEST

EVERY = pytest.mark.parametrize("save", [lives.as_github, lives.as_slack, lives.as_discourse])


@pytest.fixture
def store(save, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format2") / "stores.zip", tmp_path)
    return tmp_path / save.__name__


@pytest.fixture
def life(save):
    life = lives.Life(seed=0, threads=12)
    life.threads[0].posts[0].is_deleted = save is lives.as_slack
    return life


@EVERY
def test_an_update_removes_what_was_deleted_and_restores_what_was_lost(store, life, save, tmp_path):
    assert trustprop.info(store)["questions"] == 12
    assert trustprop.experts(store).height
    thread = life.threads[1]
    reply = max(thread.posts[1:], key=lambda post: post.created.hour)
    thread.changed, reply.is_deleted = life.tick(), True
    life.ask()
    assert reply.words[0] in all_text(store)
    save(life, tmp_path / "later")
    updated = trustprop.update(store, tmp_path / "later")
    assert reply.words[0] not in all_text(store)
    assert contents(updated) == contents(trustprop.load(tmp_path / "later"))


@EVERY
def test_the_same_files_add_the_evidence(store, life, save, tmp_path):
    def evidence(source):
        posts = trustprop.load(source).records.posts.filter(pl.col("removed").is_null())
        return posts.select("id", "thread_kind", "state", *EVIDENCE).collect()

    assert trustprop.load(store).records.threads_without_evidence() == 12
    assert not evidence(store)["text"].count()
    save(life, tmp_path / "same")
    assert trustprop.update(store, tmp_path / "same").records.threads_without_evidence() == 0
    assert evidence(store).equals(evidence(tmp_path / "same"))
    assert life.threads[1].posts[1].text in evidence(store)["text"]


@pytest.mark.parametrize("save", [lives.as_github])
def test_an_older_file_adds_no_text_that_was_edited_away(store, life, save, tmp_path):
    first, second = life.threads[1].posts[1:3]
    first.filler += " 5550100"  # no word, so only the time shows the edit
    first.edited -= timedelta(seconds=1)
    life.threads[1].changed -= timedelta(seconds=1)
    save(life, tmp_path / "older")
    texts = trustprop.update(store, tmp_path / "older").records.posts.collect()["text"]
    assert second.text in texts
    assert "5550100" not in all_text(store)


def test_the_last_records_of_format_2(write, tmp_path):
    """They had all of format 3 but the evidence."""
    expected = trustprop.experts(trustprop.build(write("posts.csv", POSTS), tmp_path / "s"))
    manifest = json.loads((tmp_path / "s" / MANIFEST).read_text())
    (path,) = tmp_path.glob("s/*/records.posts.parquet")
    posts = pl.read_parquet(path.read_bytes())
    posts.drop("thread_kind", "state", *EVIDENCE, strict=False).write_parquet(path)
    manifest["files"][path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
    del manifest["files"]["records.texts.parquet"]
    manifest["version"], manifest["versions"]["records"] = 2, 4
    store = write(f"s/{MANIFEST}", json.dumps(manifest)).parent
    assert trustprop.experts(store).equals(expected)
    notes = [each.text for each in trustprop.run(trustprop.update, store, refit=True).notes]
    assert any("give `update` their sources again" in text for text in notes)
    assert trustprop.update(store, tmp_path / "posts.csv").records.threads_without_evidence() == 0
