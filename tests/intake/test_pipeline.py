"""Every way into the intake erases alike, and one that changes nothing costs nothing."""

import polars as pl
import pytest
from samples import POSTS, all_text, contents

import trustprop


@pytest.fixture
def posts(write):
    return write("posts.csv", POSTS)


def test_a_read_a_query_an_update_and_a_rebuild_erase_alike(posts, tmp_path):
    expected = trustprop.load(posts, exclude="omar")
    assert "omar" not in expected.dataset.persons["person"]
    trustprop.build(posts, store := tmp_path / "store")
    for community in (
        trustprop.load(store, exclude="omar"),
        trustprop.update(store, exclude="omar"),
        trustprop.update(store, posts, refit=True),
        trustprop.build(posts, store),
    ):
        assert contents(community) == contents(expected)
        assert community.settings == expected.settings
    assert "omar" not in all_text(store)


def test_a_rebuild_can_exclude_someone_whom_its_files_no_longer_have(posts, write, tmp_path):
    trustprop.build(posts, store := tmp_path / "store", exclude="omar")
    later = write("later.csv", POSTS.replace("omar", "ravi"))
    result = trustprop.run(trustprop.build, later, store, exclude="omar")
    assert "ravi" in result.value.dataset.persons["person"]
    assert result.notes[0].text.startswith("Anyone whom this store excluded stays out.")


def test_options_that_change_nothing_give_the_very_same_community(posts):
    names = pl.DataFrame({"topic": ["gears"], "name": ["drive"]})
    options = {"exclude": "omar", "topic_names": names, "seed": 3}
    community = trustprop.load(posts, **options)
    assert trustprop.load(community, **options) is community
    assert trustprop.load(community, seed=4).settings.seed == 4
