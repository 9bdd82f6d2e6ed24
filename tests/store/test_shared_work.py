"""What all queries share is stored, and large tables are read and written in pieces."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import trustprop
from trustprop.model.people import People
from trustprop.ranking.pace import PACES
from trustprop.store.stages import STAGES
from trustprop.trust.routing.answerers import ANSWERERS
from trustprop.trust.standing import INDEX, own_ledger, thread_index


@pytest.fixture(scope="module")
def posts():
    posts = trustprop.generate_community(900, topics=5, seed=4).posts
    return posts.with_columns(deleted=pl.col("id").cast(pl.Int64) % 37 == 0)


def answers(source):
    return [
        trustprop.rank(source),
        trustprop.experts(source, about="dough crust", active=True),
        trustprop.route(source, "Why is my dough flat?"),
        trustprop.route(source, unanswered=True),
        trustprop.alerts(source),
    ]


def refuse(*arguments):
    raise AssertionError("A query worked out what the store should hold.")


@pytest.mark.parametrize("later", [0, 20])
def test_a_store_answers_without_fitting_also_after_an_update(posts, tmp_path, monkeypatch, later):
    posts = posts.sort("created")
    community = trustprop.build(posts.head(posts.height - later), tmp_path)
    expected = answers(trustprop.update(tmp_path, posts.tail(later)) if later else community)
    for stage in STAGES:
        monkeypatch.setitem(vars(stage), "fit", refuse)
    monkeypatch.setattr("trustprop.trust.evidence.Evidence.of", refuse)
    for ours, theirs in zip(answers(tmp_path), expected, strict=True):
        assert_frame_equal(ours, theirs, check_exact=True)


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_a_build_in_small_pieces_gives_the_same_store(posts, tmp_path, monkeypatch, is_shuffled):
    """A file in order of id keeps its text on disk throughout. Any other is merged in memory."""
    posts = posts.sample(fraction=1, shuffle=True, seed=0) if is_shuffled else posts.sort("id")
    trustprop.build(posts, tmp_path / "whole")
    for name, size in {
        "sources.collector.BATCH": 70,
        "model.on_disk._MOST_ROWS_HELD": 200,
        "model.on_disk.TEXT_GROUP": 30,
        "model.dataset.ROW_GROUP": 250,
        "index.indexing._BLOCKS_KEPT": 0,
        "index.thread_index._STRIPE_CELLS": 1_000,
    }.items():
        monkeypatch.setattr(f"trustprop.{name}", size)
    trustprop.build(posts, tmp_path / "pieces")
    whole, pieces = (sorted(tmp_path.glob(f"{name}/*/*.parquet")) for name in ("whole", "pieces"))
    for one, other in zip(whole, pieces, strict=True):
        assert pl.read_parquet(one).rows() == pl.read_parquet(other).rows(), one.name


def test_any_few_texts_are_found_in_their_row_groups(posts, tmp_path, monkeypatch):
    monkeypatch.setattr("trustprop.model.on_disk.TEXT_GROUP", 40)
    texts = trustprop.build(posts, tmp_path).records.posts.collect()["text"]
    dataset, random = trustprop.load(tmp_path).dataset, np.random.default_rng(0)
    for count in (0, 1, 2, 7, 60):
        rows = pl.Series([None, len(texts) - 1, *random.integers(len(texts), size=count).tolist()])
        assert dataset.recorded("text", rows).to_list() == texts.gather(rows).to_list()


def test_a_product_in_stripes_equals_the_whole(posts, monkeypatch):
    monkeypatch.setattr("trustprop.index.thread_index._STRIPE_CELLS", 3_000)
    index = thread_index(trustprop.load(posts).network)
    vector = np.random.default_rng(0).random(index.stems.height, np.float32)
    assert index.matrix.nnz > 9_000
    assert np.array_equal(index.products(vector), index.matrix @ vector)


def test_a_few_ids_get_the_numbers_that_many_do():
    known = pl.Series("person", ["", "10", "9", "Zed", "ada", "zoë", "é", "\uffee", "😀"]).sort()
    people, asked = People(known.to_frame()), pl.Series([*known, None, "adb", "🙃", " "])
    expected = [*range(len(known)), -1, -1, -1, -1]
    assert people.numbers(asked).tolist() == expected
    assert people.numbers(pl.concat([asked] * 50)).tolist() == expected * 50


def test_stored_values_change_only_with_their_version(community):
    """After changing the formula, raise the model's VERSION, or old stores would keep the old."""
    book, answerers = own_ledger(community.network), ANSWERERS.of(community.network)
    earned = (book.answers["backing"] * book.answers["worth"] * book.answers["weight"]).sum()
    habits = answerers.people.select("activity", "recent", "busy", "new").to_numpy().sum()
    assert (book.VERSION, earned) == (9, pytest.approx(1701.3686))
    assert (answerers.VERSION, habits) == (10, pytest.approx(449.2168))
    paces = PACES.of(community.network)
    totals = paces.rows.select("posts", "have_stopped", "are_around").sum().row(0)
    assert (paces.VERSION, totals) == (7, (738, 25, 127))


def test_a_fault_in_a_model_is_not_blamed_on_the_disk(posts, tmp_path, monkeypatch):
    def fail(*arguments):
        raise pl.exceptions.ComputeError("a fault")

    trustprop.build(posts.head(-5), tmp_path)
    before = trustprop.info(tmp_path)
    monkeypatch.setitem(vars(INDEX), "update", fail)
    with pytest.raises(pl.exceptions.ComputeError):
        trustprop.update(tmp_path, posts.tail(5))
    assert trustprop.info(tmp_path) == before
