"""One writer never undoes another's work, and no way of naming a store gets past a guard."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import product

import pytest
from samples import POSTS, RATINGS, contents

import trustprop

WRITERS = {
    "build": lambda store, more, who: trustprop.build(
        store.with_name("posts.csv"), store, exclude=who
    ),
    "rebuild": lambda store, more, who: trustprop.build(store, store, exclude=who),
    "update": lambda store, more, who: trustprop.update(store, more, exclude=who),
}


@pytest.fixture
def store(write, tmp_path):
    trustprop.build(write("posts.csv", POSTS), tmp_path / "store")
    return tmp_path / "store"


EACH_ONCE = [("build", "update"), ("update", "rebuild"), ("rebuild", "build")]
PAIRS = [
    pytest.param(*pair, marks=() if pair in EACH_ONCE else pytest.mark.slow)
    for pair in product(WRITERS, repeat=2)
]


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_a_second_writer_is_refused_at_every_step_of_the_first(store, write, first, second):
    more, refusals = write("more.csv", RATINGS), []

    def interrupt(title, total):
        with ThreadPoolExecutor(1) as other:
            refusals.append(str(other.submit(WRITERS[second], store, more, "omar").exception()))
        return nullcontext(lambda amount: None)

    with trustprop.watch_progress(interrupt):
        WRITERS[first](store, more, "ines")
    assert len(refusals) > 5
    assert all("Another process" in refusal for refusal in refusals)
    assert not {"ines", "omar"} & set(
        WRITERS[second](store, more, "omar").dataset.persons["person"]
    )


def test_a_community_loaded_before_an_update_cannot_undo_it(store, write):
    loaded = trustprop.load(store, seed=3)
    trustprop.update(store, write("more.csv", RATINGS))
    with pytest.raises(trustprop.StoreError, match="written since it was loaded"):
        trustprop.build(loaded, store)


def test_a_date_deletes_no_row_however_the_store_is_named(store, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "link").symlink_to(store)
    before, date = contents(trustprop.load(store)), {"as_of": "2022-05-15"}
    for source, options in (
        ("~/store", date),
        (tmp_path / "link", date),
        (trustprop.load(store), date),
        (trustprop.load(trustprop.load(store, **date), seed=1), {}),
    ):
        with pytest.raises(trustprop.InputError, match="would delete"):
            trustprop.build(source, "~/store", **options)
    assert contents(trustprop.load(store)) == before
