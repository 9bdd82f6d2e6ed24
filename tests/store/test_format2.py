"""Stores that release 0.2.0 wrote. `format2/write_stores.py` made them, from generated data."""

import shutil
from pathlib import Path

import lives
import pytest
from samples import all_text, contents

import trustprop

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
