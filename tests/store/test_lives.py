"""Whatever happens in a community, updates leave what one build of its last state would."""

import lives
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from samples import all_text

import trustprop

ALWAYS = ("ask", "reply", "rename")
USUAL = (*ALWAYS, "edit", "delete", "like")
PLATFORMS = {
    lives.as_github: (*USUAL, "close", "relabel", "rename_repository"),
    lives.as_slack: USUAL,
    lives.as_discourse: (*USUAL, "close", "relabel"),
    lives.as_dump: (*USUAL, "close", "relabel"),
    lives.as_table: (*USUAL, "close", "relabel"),
    lives.as_mail: ALWAYS,
}
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))]


def standing(community):
    """Only an updated store knows the ids of what was deleted, and when each copy was seen."""
    posts = community.records.posts.filter(pl.col("removed").is_null()).drop("seen")
    return posts.collect()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("save", PLATFORMS, ids=lambda save: save.__name__)
def test_updates_equal_a_build_of_the_last_state(tmp_path, save, seed):
    life, store, erased = lives.Life(seed, threads=40), tmp_path / "store", []
    save(life, folder := tmp_path / "first")
    trustprop.build(folder, store)
    for round in range(5 if seed else 3):
        events = [*PLATFORMS[save]] if round == 1 else []
        events += life.random.choices(PLATFORMS[save], k=4)
        for event in [*life.random.sample(events, len(events)), "ask"]:
            getattr(life, event)()
        save(life, folder := tmp_path / f"round{round}")
        trustprop.update(store, folder)
        if round == 2:
            erased.append(life.random.choice(life.threads).posts[0].user)
            trustprop.update(store, exclude=life.names[erased[0]][-1])
    trustprop.update(store, tmp_path / "first")  # an older copy changes nothing

    updated = trustprop.load(store)
    built = trustprop.load(folder, exclude=[life.names[user][-1] for user in erased])
    assert_frame_equal(standing(updated), standing(built), categorical_as_str=True)
    assert_frame_equal(updated.dataset.persons, built.dataset.persons)
    assert_frame_equal(*(each.dataset.acts.drop("record") for each in (updated, built)))
    assert_frame_equal(*(trustprop.topics(each)["topic", "posts"] for each in (updated, built)))
    assert_frame_equal(*(trustprop.alerts(each, top=0) for each in (updated, built)))
    text = all_text(store)
    assert not [word for word in life.lost_words(erased) if word in text]
