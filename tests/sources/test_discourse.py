import json

import pytest
from forums import SITE, post, save, topic
from samples import all_text, contents

import trustprop

LIKED = [{"id": 2, "count": 3}, {"id": 8, "count": 9}]
SOLVED = post(1, 2, "bruno", accepted_answer=True, actions_summary=LIKED)
OPEN = [topic(1, [post(1, 1, "ada"), SOLVED]), topic(2, [post(2, 1, "bruno")], category_id=6)]
LATER = "2021-04-01T00:00:00.000Z"


@pytest.fixture
def forum(tmp_path):
    return lambda name, documents: save(tmp_path / name, documents)


@pytest.fixture
def in_turn(forum, tmp_path):
    """The store after `build` and `update`, which must equal a build from both in either order."""

    def in_turn(old, new, **options):
        old, new = forum("old", old), forum("new", new)
        trustprop.build(old, tmp_path / "store", **options)
        updated = trustprop.update(tmp_path / "store", new)
        for both in ([old, new], [new, old]):
            assert contents(trustprop.load(both, **options)) == contents(updated)
        return updated

    return in_turn


def counts(source):
    found = trustprop.info(source)
    return found["people"], found["questions"], found["answers"]


def secret(number=1, **more):
    return post(3, number, "mallory", "confidential", **{"can_edit": True} | more)


def test_likes_solutions_names_and_links(forum):
    community = trustprop.load(forum("a", [*OPEN, SITE]))
    assert community.dataset.topics.rows() == [("glazes", 2), ("kilns", 1)]
    assert community.dataset.answers.select("score", "accepted").rows() == [(3, True)]
    assert "https://forum.example.org/t/1/2" in trustprop.explain(community, "bruno")["link"]


def test_a_file_for_each_post_and_a_site_file_given_apart(forum, write):
    singles = [
        each | {"topic_title": whole["title"], "category_id": whole["category_id"]}
        for whole in OPEN
        for each in whole["post_stream"]["posts"]
    ]
    found = trustprop.load([forum("posts", singles), write("site.json", json.dumps(SITE))])
    assert contents(found) == contents(trustprop.load(forum("topics", [*OPEN, SITE])))


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (secret(3, topic_id=1, hidden=True), "hidden post"),
        (secret(3, topic_id=1, post_type=4), "whisper or notice"),
        (secret(3, topic_id=1, deleted_at="2021-04-01"), "deleted post"),
        (secret(category_id=None), "private message"),
        (topic(3, [secret()], archetype="private_message"), "private message"),
        (topic(3, [secret()], visible=False), "post in a hidden topic"),
        *[
            (
                topic(3, [secret()], category_id=n, tags=["confidential"], title="Confidential"),
                "post in a restricted or unlisted category",
            )
            for n in (7, 8, 9, 10)
        ],
    ],
)
def test_what_is_not_public_stays_out(forum, tmp_path, document, reason):
    listing = {"category_list": {"categories": [SITE["categories"][0] | {"subcategory_ids": [10]}]}}
    trustprop.build(forum("a", [*OPEN, SITE, listing, document]), store := tmp_path / "store")
    assert trustprop.info(store)["dropped"] == {reason: 1}
    assert "confidential" not in all_text(store)
    assert "mallory" not in all_text(store)


@pytest.mark.parametrize(
    "documents",
    [
        [secret(), SITE],
        [topic(3, [secret()])],
        [topic(3, [secret(can_edit=False, actions_summary=[{"id": 2, "can_act": True}])])],
        [topic(3, [secret(can_edit=False)], details={"can_create_post": True})],
        [{name: value for name, value in secret().items() if name != "can_edit"}],
        [topic(3, [secret()]), {"default_archetype": "regular", "lazy_load_categories": True}],
    ],
)
def test_it_stops_where_nothing_shows_what_is_public(forum, tmp_path, documents):
    with pytest.raises(trustprop.InputError, match=r"Add .*site\.json"):
        trustprop.build(forum("a", documents), tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_update_remembers_the_categories(in_turn, tmp_path):
    public = topic(4, [post(4, 1, "cleo", can_edit=True)], category_id=6)
    updated = in_turn([*OPEN, SITE], [public, topic(3, [secret()], category_id=7)])
    assert updated.dataset.topics.rows() == [("glazes", 2), ("kilns", 2)]
    assert "confidential" not in all_text(tmp_path / "store")


def test_a_category_that_is_restricted_later_leaves_the_store(forum, tmp_path):
    trustprop.build(forum("a", [*OPEN, SITE, topic(3, [secret()], category_id=6)]), tmp_path / "s")
    closed = {"categories": [{"id": 6, "name": "Kilns", "read_restricted": True}]}
    assert counts(trustprop.update(tmp_path / "s", forum("b", [closed]))) == (2, 1, 1)
    assert "confidential" not in all_text(tmp_path / "s")


def test_a_topic_made_private_takes_its_other_pages_along(forum, tmp_path):
    trustprop.build(forum("a", [*OPEN, SITE, topic(3, [secret(), secret(21)])]), tmp_path / "s")
    first_page = topic(3, [secret(updated_at=LATER)], archetype="private_message")
    trustprop.update(tmp_path / "s", forum("b", [first_page]))
    assert "confidential" not in all_text(tmp_path / "s")


def test_a_site_file_that_lists_only_some_categories(in_turn):
    staff = [topic(n, [post(n, 1, "ada", can_edit=True)], category_id=4 + n) for n in (1, 2)]
    some = {"default_archetype": "regular", "categories": SITE["categories"][:1]}
    assert counts(in_turn([*staff, some], [*staff, SITE])) == (1, 2, 0)


def test_files_that_name_no_host_join_the_forum(in_turn):
    lone = post(1, 3, "dirk", host=None, category_id=5)
    assert counts(in_turn([*OPEN, SITE], [{"latest_posts": [lone]}])) == (3, 2, 2)


def test_an_exclusion_outlasts_the_first_sight_of_the_host(forum, tmp_path):
    old = topic(1, [post(1, 1, "ada", host=None), post(1, 2, "bruno", host=None)])
    trustprop.build(forum("old", [old]), tmp_path / "s", exclude="bruno")
    new = topic(2, [post(2, 1, "bee", user_id=12)])
    assert counts(trustprop.update(tmp_path / "s", forum("new", [new]))) == (1, 1, 0)


def test_a_moved_post_counts_once(in_turn):
    old = topic(1, [post(1, 1, "ada"), post(1, 2, "bruno"), post(1, 3, "cleo")])
    left = topic(1, [post(1, 1, "ada"), post(1, 2, "bruno"), post(1, 4, "dirk", post_type=3)])
    split = topic(4, [post(1, 3, "cleo", topic_id=4, post_number=1)])
    assert counts(in_turn([old], [left, split])) == (3, 2, 1)


def test_a_hidden_post_returns(in_turn):
    old, new = (
        topic(1, [post(1, 1, "ada", **more), SOLVED])
        for more in ({"hidden": True}, {"updated_at": LATER})
    )
    assert counts(in_turn([old], [new])) == (2, 1, 1)


def test_a_renamed_person_is_one_person_under_the_new_name(in_turn):
    updated = in_turn(OPEN, [topic(4, [post(4, 1, "bee", user_id=12)])])
    assert updated.dataset.persons["person"].to_list() == ["ada", "bee"]
    with pytest.raises(trustprop.NotFoundError):  # it would tell who was anonymised
        updated.person("bruno")
    assert trustprop.info(updated, exclude="bruno")["people"] == 1


def test_namesakes_on_two_forums_stay_apart(forum, tmp_path):
    forum("both/kiln", [*OPEN, SITE])
    forum("both/loom", [topic(1, [post(1, 1, "bruno", host="loom.example", user_id=9)])])
    community = trustprop.load(tmp_path / "both")
    ids = ["ada", "forum.example.org:bruno", "loom.example:bruno"]
    assert community.dataset.persons["person"].to_list() == ids
    assert counts(trustprop.load(community, exclude=ids[2])) == (2, 2, 1)


def test_staff_colour_sorted_keys_and_the_forums_own_export(forum, write):
    long = topic(
        1, [post(1, 1, "ada", post_type=2)], archetype="regular", details={"a": "b" * 9_000}
    )
    assert counts(write("1.json", json.dumps(long, sort_keys=True))) == (1, 1, 0)
    posts = [{"id": 1, "user_id": 1, "post_number": 1, "raw": "Rye", "created_at": LATER}]
    export = {
        "categories": [
            {"id": 5, "name": "Bread", "permissions_params": {}},
            {"id": 7, "name": "Staff", "permissions_params": {"staff": 1}},
        ],
        "users": [{"id": 1, "username": "ada", "email": "ada@example.org"}],
        "topics": [
            {"id": 1, "title": "Rye", "category_id": 5, "posts": posts},
            {"id": 2, "title": "Pay", "category_id": 7, "posts": [posts[0] | {"id": 2}]},
        ],
    }
    assert trustprop.load(forum("export", [export])).dataset.topics.rows() == [("bread", 1)]


def test_numbered_topics_are_explained_described_and_named(forum, write, tmp_path, run):
    topics = [
        topic(n, [post(n, 1, "ada"), post(n, 2, "bruno", tip)], category_id=5 + n % 2, title=title)
        for n, (title, tip) in enumerate(
            [("Kiln help", "Fire slowly"), ("Glaze help", "Stir well")] * 6, 1
        )
    ]
    assert (
        "Add the forum's site.json"
        in run("build", forum("a", topics), "--out", tmp_path / "s").stderr
    )
    for job in (trustprop.topics, trustprop.experts, trustprop.overview):
        assert dict(job(tmp_path / "s").select("topic", "distinctive").rows()) == {
            "5": "glaze",
            "6": "kiln",
        }
    trustprop.build(
        tmp_path / "s", tmp_path / "s", topic_names=write("n.csv", "topic;name\n5;Glazes\n")
    )
    trustprop.update(tmp_path / "s", tmp_path / "a", topic_names=write("n.csv", "6,Kilns\n"))
    assert trustprop.topics(tmp_path / "s")["topic"].to_list() == ["glazes", "kilns"]


def test_missing_pages_are_reported_until_they_are_there(forum, caplog):
    first = topic(1, [post(1, 1, "ada")])
    first["post_stream"]["stream"] += [102]
    assert trustprop.info(forum("a", [first]))["dropped"] == {"post on a page that is missing": 1}
    assert "missing from 1 topic (1)" in caplog.text
    assert trustprop.info(forum("b", [first, topic(1, [SOLVED])]))["dropped"] == {}


def test_a_damaged_file_and_a_failed_download_are_named(forum, write):
    with pytest.raises(trustprop.InputError, match=r"0\.json is not laid out"):
        trustprop.load(forum("a", [topic(1, [{"id": 1}])]))
    write("b/3.json", "Slow down, you're making too many requests.\n")
    with pytest.raises(trustprop.InputError, match=r"3\.json is a failed download"):
        trustprop.load(forum("b", OPEN))


def test_urho3d(shared):
    found = trustprop.info(shared / "data/communities/urho3d-discourse.zip")
    assert (found["questions"], found["answers"], found["topics"]) == (5045, 31816, 11)
    assert sorted(found["dropped"].values()) == [15, 22, 92]
