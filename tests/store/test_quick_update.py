"""An update that keeps the fitted models."""

import json
import shutil
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.sparse import csr_array

import trustprop
from trustprop.index.indexing import _indexed, blocks_of
from trustprop.index.labels import Labels
from trustprop.index.lda.shares import TopicModel
from trustprop.index.stem_counts import StemCounter, headings_of
from trustprop.index.thread_index import stem_numbers
from trustprop.trust.standing import thread_index


@pytest.fixture(scope="module")
def posts():
    return trustprop.generate_community(1500, topics=6, seed=3).posts.sort("created")


@pytest.fixture(scope="module")
def built(posts, tmp_path_factory):
    trustprop.build(posts.head(-60), path := tmp_path_factory.mktemp("quick") / "store")
    return path


@pytest.fixture
def store(built, tmp_path):
    return shutil.copytree(built, tmp_path / "store")


def since_fit(store):
    return json.loads((store / "trustprop.json").read_text())["parts"].get("since_fit")


def test_new_posts_count_at_once_and_the_weights_stay(store, posts):
    before = trustprop.load(store).router
    trustprop.update(store, posts.tail(60))
    quick, full = trustprop.load(store), trustprop.load(posts)
    assert since_fit(store) == {"fitted": 1440, "changed": 60}
    assert quick.router == before != full.router
    assert_frame_equal(*(trustprop.rank(each, top=0)["person", "score"] for each in (quick, full)))
    for topic in trustprop.topics(full)["topic"]:
        for method in ("vouched", "ts-trustrank"):
            ours, theirs = (
                set(trustprop.experts(each, topic, top=10, method=method)["person"])
                for each in (quick, full)
            )
            assert len(ours & theirs) >= 9 - (method != "vouched")


def test_the_index_equals_one_made_whole_with_the_same_idf(store, posts):
    edited = posts.slice(200, 5).with_columns(body=pl.lit("zeppelin mooring mast"))
    community = trustprop.update(store, pl.concat([edited, posts.tail(60)]))
    dataset, index = community.dataset, thread_index(community.network)
    counter = StemCounter.of(community.network.corpus(), headings_of(dataset, dataset.posts))
    columns = stem_numbers(counter.stems, index.stems["stem"])
    idf = index.stems["idf"].to_numpy()[columns]
    whole = _indexed(dataset.posts, blocks_of(dataset.posts), counter, idf, 100, {})
    assert_frame_equal(index.posts, whole.posts, abs_tol=1e-6)
    assert np.array_equal(columns[whole.matrix.indices], index.matrix.indices)
    assert index.matrix.data == pytest.approx(whole.matrix.data, abs=1e-6)


def test_shares_are_on_the_same_topics_as_a_builds_and_others_stay_as_they_were(store, posts):
    before = trustprop.shares(store)
    trustprop.update(store, posts.tail(60))
    quick, full = trustprop.shares(store), trustprop.shares(posts)
    assert_frame_equal(quick["person", "topic"], full["person", "topic"], check_row_order=False)
    assert quick.group_by("person").agg(pl.sum("share"))["share"].to_numpy() == pytest.approx(1)
    idle = ~pl.col("person").is_in(posts.tail(60)["author"].cast(pl.String).implode())
    assert_frame_equal(quick.filter(idle), before.filter(idle), check_row_order=False)


def thread(posts, word):
    """A question and its answer, on a new tag and in a new word."""
    time, asker, author = (
        posts["created"].max(),
        *posts["author"].value_counts(sort=True)["author"][:2],
    )
    return pl.DataFrame(
        {
            "id": [9001, 9002],
            "parent": [None, 9001],
            "author": [asker, author],
            "created": [time, time],
            "body": [f"{word} keeps leaking", f"patch the {word} with tape and wait for it to dry"],
            "tags": ["airships", None],
            "score": [1, 5],
        }
    )


def test_a_new_tag_and_a_new_word_can_be_asked_about(store, posts):
    rows = thread(posts, "zeppelin")
    trustprop.update(store, rows)
    assert since_fit(store)["changed"] == 2
    for subject in ({"topic": "airships"}, {"about": "zeppelin"}):
        assert trustprop.experts(store, **subject)["person"][0] == str(rows["author"][1])


def test_text_that_was_edited_away_leaves_no_word_in_any_table(posts, tmp_path):
    trustprop.build([posts.head(400), thread(posts, "zeppelin")], tmp_path)

    def holders():
        tables = {path.name: pl.read_parquet(path) for path in tmp_path.glob("*/*.parquet")}
        return {name for name, rows in tables.items() if "zeppelin" in str(rows.rows())}

    assert {"index.stems.parquet", "topic_model.words.parquet"} < holders()
    trustprop.update(tmp_path, thread(posts, "balloon"))
    assert since_fit(tmp_path) and not holders()


def test_changes_add_up_to_a_refit_and_repeats_do_not(store, posts):
    for _ in range(3):
        trustprop.update(store, posts.tail(60))
    assert since_fit(store)["changed"] == 60
    trustprop.update(store, posts.slice(500, 100).with_columns(body=pl.lit("rewritten")))
    assert since_fit(store) is None


def test_refit_after_a_quick_update_equals_a_build(store, posts, tmp_path):
    trustprop.update(store, posts.tail(60).head(30))
    trustprop.update(store, posts.tail(30), refit=True)
    trustprop.build(posts, tmp_path / "full")
    for job in (trustprop.experts, trustprop.shares, lambda s: trustprop.route(s, "chess")):
        assert_frame_equal(job(store), job(tmp_path / "full"))


@pytest.mark.parametrize("option", ["exclude", "seed"])
def test_an_erasure_or_another_setting_fits_everything(store, posts, option):
    trustprop.update(store, posts.tail(60), **{option: int(posts["author"][0])})
    assert since_fit(store) is None


def test_discovered_topics_keep_their_names_and_take_the_new_threads(posts, tmp_path):
    untagged = posts.head(500).drop("tags")
    before = trustprop.build(untagged.head(-20), tmp_path).network.labels.topics
    after = trustprop.update(tmp_path, untagged.tail(20)).network.labels
    assert set(after.topics["topic"]) == set(before["topic"])
    assert after.posts.collect()["post"].n_unique() == 500
    grown = before.join(after.topics, "topic")
    assert (grown["posts_right"] - grown["posts"]).is_between(0, 20).all()


@pytest.mark.parametrize("tagged", [0, 2])
def test_each_thread_keeps_its_own_guesses(posts, tmp_path, tagged):
    some = posts.head(400).with_columns(pl.when(pl.col("id") % 4 < tagged).then("tags"))
    before = trustprop.build(some, tmp_path).network.labels
    after = trustprop.update(tmp_path, some.tail(5)).network.labels
    assert since_fit(tmp_path) and before.topics.height > 1
    assert_frame_equal(before.topics, after.topics)
    assert not (before.matrix(400) != after.matrix(400)).nnz


def test_the_topics_of_an_older_store_are_fitted_again(posts, tmp_path, monkeypatch):
    """Its quick updates gave every untagged thread the same labels."""
    untagged, every_post = posts.head(300).drop("tags"), csr_array(np.ones((300, 1)))
    with monkeypatch.context() as older:
        for part in (Labels, TopicModel):
            older.setattr(part, "VERSION", 1)
        older.setattr("trustprop.index.labels.discover", lambda *_: (["all"], every_post))
        assert trustprop.build(untagged, tmp_path).network.labels.topics.rows() == [("all", 300)]
    for job in (trustprop.topics, trustprop.shares):
        assert_frame_equal(job(tmp_path), job(untagged))


def test_a_discovered_name_goes_with_the_last_use_of_its_word(posts, tmp_path):
    rare = thread(posts, "zeppelin " * 3000)
    trustprop.build([posts.head(300).drop("tags"), rare.drop("tags")], tmp_path)
    assert "zeppelin" in str(trustprop.topics(tmp_path)["topic"].to_list())
    trustprop.update(tmp_path, thread(posts, "balloon").drop("tags"))
    assert "zeppelin" not in str(trustprop.topics(tmp_path).rows())


@pytest.fixture(scope="module")
def rated(tmp_path_factory):
    ratings = trustprop.generate_ratings(1500, seed=1).ratings
    trustprop.build(ratings, path := tmp_path_factory.mktemp("rated") / "store")
    return ratings, path


def test_new_ratings_move_predictions_under_the_same_trees(rated, tmp_path):
    ratings, store = rated[0], shutil.copytree(rated[1], tmp_path / "store")
    asker, *others = trustprop.rank(store, top=11)["person"]
    trees, day = (
        trustprop.load(store).model("learned").fitted.state,
        ratings["time"].max() + timedelta(days=1),
    )
    later = [
        pl.DataFrame({"rater": others, "ratee": newcomer, "rating": rating, "time": day})
        for newcomer, rating in (
            ("cheat", ratings["rating"].min()),
            ("saint", ratings["rating"].max()),
        )
    ]
    trustprop.update(store, later)
    assert trustprop.load(store).model("learned").fitted.state.equals(trees)
    cheat, saint = (trustprop.predict(store, asker, to)["trust"][0] for to in ("cheat", "saint"))
    assert cheat < saint
    by_lmer = (
        trustprop.predict(s, asker, "cheat", model="lmer") for s in (store, [ratings, *later])
    )
    assert_frame_equal(*by_lmer)


def test_a_rating_off_the_old_scale_fits_the_trees_again(rated, tmp_path):
    ratings, store = rated[0], shutil.copytree(rated[1], tmp_path / "store")
    trustprop.update(store, ratings.tail(1).with_columns(rating=pl.lit(1000.0)))
    assert since_fit(store) is None
