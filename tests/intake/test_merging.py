"""Which copy stands, and which files are of one community, where the posts' times cannot tell."""

import pytest
from forums import SITE, post, save, topic
from samples import answer, question, xml

import trustprop
from trustprop.intake.merging.merge import merge
from trustprop.sources.groups import grouped
from trustprop.sources.reading import read_groups
from trustprop.sources.tables.table import Hints

OPEN = [post(1, 1, "ada"), post(1, 2, "bruno", "Bisque")]


def in_turn(*sources):
    """As `build` and then each `update` would merge them."""
    held = []
    for source in sources:
        held = [merge([*held, *read_groups(grouped([source], lambda path: False), Hints())])]
    return held[0]


def words(records):
    return set(records.posts.select("words").collect().to_series().explode().drop_nulls())


@pytest.mark.parametrize("order", [1, -1])
def test_an_older_list_does_not_open_a_restricted_category(tmp_path, order):
    all_open = {"categories": [each | {"read_restricted": False} for each in SITE["categories"]]}
    old = save(tmp_path / "old", [all_open, topic(1, OPEN)])
    secret = topic(9, [post(9, 1, "ada", "Payroll", can_edit=True)], category_id=7)
    new = save(tmp_path / "new", [SITE, secret])
    assert "payroll" not in words(in_turn(*[old, new][::order]))


def test_a_list_alone_restricts_a_category_for_good(tmp_path):
    old = save(
        tmp_path / "old",
        [topic(1, OPEN, category_id=7), {"categories": [{"id": 7, "name": "Staff"}]}],
    )
    assert not words(in_turn(old, save(tmp_path / "new", [SITE]), old))


def test_a_topic_made_private_stays_out_though_no_time_has_changed(tmp_path):
    old = save(tmp_path / "old", [topic(1, OPEN)])
    new = save(tmp_path / "new", [topic(1, OPEN, archetype="private_message")])
    assert not words(in_turn(old, new, old))


def test_an_older_file_does_not_undo_anonymising(tmp_path):
    old = save(tmp_path / "old", [topic(1, OPEN)])
    new = save(tmp_path / "new", [topic(1, [OPEN[0], OPEN[1] | {"username": "anon7"}])])
    assert in_turn(old, new, old).accounts.collect()["name"].to_list() == ["ada", "anon7"]


def test_a_stray_date_does_not_make_a_topic_the_newest(tmp_path):
    never = dict.fromkeys(["created_at", "updated_at"], "2999-01-01T00:00:00.000Z")
    old = save(tmp_path / "old", [topic(1, [*OPEN, post(1, 3, "cleo", **never)])])
    new = save(
        tmp_path / "new", [topic(1, [OPEN[0], OPEN[1] | {"hidden": True}, post(1, 4, "dirk")])]
    )
    assert "bisque" not in words(in_turn(old, new))


def test_a_stray_date_does_not_make_a_dump_the_newest(write):
    rows = [answer(number, 1, 20) for number in range(2, 40)]
    stray = answer(40, 1, 20, CreationDate="2031-01-01T00:00:00.000")
    old = write("old/bikes/Posts.xml", xml("posts", [question(1, 10), *rows, stray]))
    new = write(
        "new/bikes/Posts.xml", xml("posts", [question(1, 10, Score=9), *rows, answer(41, 1, 20, 9)])
    )
    assert in_turn(old, new).posts.collect()["score"][0] == 9


@pytest.mark.parametrize(("first_account", "sites"), [(100, 1), (200, 2)])
def test_users_tell_a_later_part_from_another_site(write, first_account, sites):
    folders = []
    for name, start, account in ("one", 1, 100), ("two", 500, first_account):
        users = [{"Id": n, "DisplayName": f"Rider {n}", "AccountId": account + n} for n in (10, 20)]
        write(f"{name}/Users.xml", xml("users", users))
        day = 1 + start // 100
        rows = [question(start, 10, day=day), answer(start + 1, start, 20, day + 1)]
        folders.append(write(f"{name}/Posts.xml", xml("posts", rows)).parent)
    assert in_turn(*folders).origins.collect().height == sites


def test_usernames_tell_that_files_without_a_host_are_another_forums(tmp_path):
    others = [post(4, 1, "wendy", host=None, user_id=11), post(4, 2, "xan", host=None, user_id=12)]
    forums = (
        save(tmp_path / "kiln", [SITE, topic(1, OPEN)]),
        save(tmp_path / "loom", [SITE, topic(4, others)]),
    )
    assert trustprop.info(list(forums))["people"] == 4


def test_a_topic_keeps_its_given_name_when_the_forum_names_it(write, tmp_path):
    forum = save(
        tmp_path / "f", [SITE, topic(1, OPEN), topic(2, [post(2, 1, "ada")], category_id=6)]
    )
    community = trustprop.load(forum, topic_names=write("names.csv", "topic,name\n5,Surfaces\n"))
    assert community.dataset.topics["topic"].to_list() == ["surfaces", "kilns"]


def test_a_read_that_drops_every_row_is_an_error(write):
    with pytest.raises(trustprop.InputError, match="answer whose question is missing"):
        trustprop.load(write("a.csv", "id,parent,author\n2,1,omar\n"))


def test_mysqls_missing_date_is_no_date(write):
    rows = "rater,ratee,rating,time\na,b,1,2021-03-04\nb,c,1,0000-00-00 00:00:00\n"
    assert trustprop.load(write("r.csv", rows)).dataset.ratings["time"].null_count() == 1
