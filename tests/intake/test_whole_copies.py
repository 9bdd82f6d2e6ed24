"""What a newer file lacks: when that was removed, when it stays, and when the user must say."""

import shutil

import forums
import pytest
from lives import dump
from repositories import comment, day, from_gh, issue, save
from samples import DUMP, POSTS, all_text, answer, question, xml

import trustprop

START = 1_709_287_200  # 10:00 on 1 March 2024
ALL = ("general", "glazes", "kilns", "clay")


def export(folder, days=(1, 2, 3), channels=ALL, listed=None, without=(), **lists):
    """Each channel has two messages a day, which name their place."""
    for number, name in enumerate(ALL):
        for date in days if name in channels else ():
            stamps = {f"{name}{date}{n}": START + 86_400 * (date - 1) + 60 * n for n in (0, 1)}
            messages = [
                {"ts": f"{time}.{number:06}", "user": "U1", "text": text}
                for text, time in stamps.items()
                if text not in without
            ]
            if messages:
                dump(folder, f"{name}/2024-03-{date:02}.json", messages)
    rows = [{"id": f"C{name}", "name": name} for name in listed or channels]
    rows = [row | {"id": row["id"].upper(), "is_general": row["name"] == "general"} for row in rows]
    dump(folder, "channels.json", rows)
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    trustprop.build(export(folder / "first"), folder / "store")
    return folder


@pytest.fixture
def store(built, tmp_path):
    return shutil.copytree(built, tmp_path, dirs_exist_ok=True) / "store"


def titles(community):
    return set(community.records.posts.collect()["title"].drop_nulls())


def lost(store, source, **options):
    before = titles(trustprop.load(store))
    return before - titles(trustprop.update(store, source, **options))


@pytest.mark.parametrize(
    "part",
    [
        {"days": [2]},
        {"days": [3, 4]},
        {"days": [3, 4], "channels": ["glazes"], "listed": ALL},
        {"days": [3, 4], "channels": ["glazes", "kilns", "clay"]},
    ],
)
def test_a_narrower_export_loses_nothing(store, tmp_path, part):
    assert not lost(store, export(tmp_path / "part", **part))


def test_an_export_of_an_earlier_period_shows_what_was_deleted_in_it(store, tmp_path):
    assert lost(store, export(tmp_path / "part", [2], without=["kilns20"])) == {"kilns20"}


@pytest.mark.parametrize(
    ("later", "removed"),
    [
        ({"days": [4], "channels": ALL[:2]}, 12),
        ({"days": [2], "channels": ALL[:3]}, 6),
        ({"days": [1, 3, 4]}, 8),
    ],
)
def test_where_the_files_cannot_tell_the_user_chooses(store, tmp_path, later, removed):
    source = export(tmp_path / "later", **later)
    with pytest.raises(trustprop.InputError, match=r"absent=remove.*absent=keep"):
        trustprop.update(store, source)
    assert not lost(store, source, absent="keep")
    assert len(lost(store, source, absent="remove")) == removed


def test_a_days_only_message_takes_its_file_with_it(tmp_path):
    trustprop.build(export(tmp_path / "old", without=["clay20"]), store := tmp_path / "store")
    later = export(tmp_path / "new", (1, 2, 3, 4), without=["clay20", "clay21"])
    assert lost(store, later) == {"clay21"}


def test_a_channel_can_become_public_again(store, tmp_path):
    assert len(lost(store, export(tmp_path / "private", [4], ALL[:3]))) == 6
    assert "clay" not in all_text(store)
    assert "clay10" in titles(trustprop.update(store, export(tmp_path / "again", range(1, 6))))


def test_another_workspace_takes_nothing_away(store, tmp_path):
    dump(other := tmp_path / "other", "channels.json", [{"id": "C7", "name": "looms"}])
    dump(other, "looms/2024-04-01.json", [{"ts": "1711965600.0", "user": "U7", "text": "warp"}])
    assert not lost(store, other)
    assert trustprop.load(store).records.categories.collect()["workspace"].n_unique() == 2


def test_a_copy_that_seems_older_removes_only_when_told(store, tmp_path):
    source = export(tmp_path / "new", without=["clay31"])
    notes = trustprop.run(trustprop.update, store, source).notes
    assert any(note.text.startswith("Kept 1 post that the later files lack") for note in notes)
    assert lost(store, source, absent="remove") == {"clay31"}


def test_a_thread_without_all_its_comments_removes_none(tmp_path):
    comments = [comment(number, "omar") for number in range(11, 112)]
    trustprop.build(save(tmp_path / "a", issue(1, "uma", "Skips", *comments)), tmp_path / "s")
    later = issue(1, "uma", "Skips", *comments[:100], updated_at=day(9))
    unlisted = {key: value for key, value in later.items() if key != "comment_data"}
    for thread in (from_gh(later), later | {"comments": 101}, unlisted | {"comments": 101}):
        dump(tmp_path, "later.json", [thread])
        updated = trustprop.update(tmp_path / "s", tmp_path / "later.json")
        assert trustprop.info(updated)["answers"] == 101


def test_a_newer_dump_replaces_an_older_one_in_any_order(write):
    old = write("old/bikes/Posts.xml", xml("posts", [*DUMP, answer(6, 1, 30)]))
    new = write("new/bikes/Posts.xml", xml("posts", [*DUMP, question(7, 30, day=9)]))
    assert [trustprop.info(both)["answers"] for both in ([old, new], [new, old])] == [3, 3]
    assert trustprop.info([old, new], absent="keep")["answers"] == 4


def test_a_table_may_be_an_extract_so_it_removes_only_when_told(write):
    rows = [line for line in POSTS.splitlines() if not line.startswith("3,")]
    tables = [write("old.csv", POSTS), write("new.csv", "\n".join(rows))]
    assert [trustprop.info(tables, absent=each)["answers"] for each in (None, "remove")] == [4, 3]


def test_an_export_that_starts_or_ends_within_a_day_loses_nothing(store, tmp_path):
    edges = [f"{name}20" for name in ALL]
    assert not lost(store, export(tmp_path / "late", [2, 3], without=edges))
    assert not lost(store, export(tmp_path / "early", [1, 2], without=[f"{n}21" for n in ALL]))


def test_an_export_of_some_threads_stops_and_a_wrong_choice_is_undone(store, tmp_path):
    some = export(tmp_path / "some", (1, 2, 3, 4), without=[f"{n}{d}1" for n in ALL for d in "12"])
    with pytest.raises(trustprop.InputError, match="lacks 8 messages"):
        trustprop.update(store, some)
    assert len(lost(store, some, absent="remove")) == 8
    assert len(titles(trustprop.update(store, export(tmp_path / "all", range(1, 6))))) == 40


def test_a_channel_that_was_only_left_out_comes_back_when_told(store, tmp_path):
    assert len(lost(store, export(tmp_path / "part", [4], ALL[:3]))) == 6
    assert "clay10" in titles(trustprop.update(store, tmp_path / "first", absent="keep"))


def test_the_first_message_of_a_workspace_can_be_deleted(store, tmp_path):
    later = export(tmp_path / "new", (1, 2, 3, 4), without=["general10"])
    assert lost(store, later) == {"general10"}


def test_a_newer_crawl_shows_that_a_topics_last_post_is_gone(tmp_path):
    posts = [forums.post(1, 1, "ada"), forums.post(1, 2, "mallory", "pills")]
    later = [forums.topic(1, posts[:1]), forums.topic(9, [forums.post(9, 1, "ada")])]
    trustprop.build(forums.save(tmp_path / "old", [forums.topic(1, posts)]), tmp_path / "s")
    trustprop.update(tmp_path / "s", forums.save(tmp_path / "new", later))
    assert not [word for word in ("pills", "mallory") if word in all_text(tmp_path / "s")]
