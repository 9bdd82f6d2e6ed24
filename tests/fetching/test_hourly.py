"""`fetch` and `update` with the same folder, again and again."""

import json

import forums
import pytest
from fetching.discourse_server import Forum
from fetching.servers import snapshot
from fetching.test_discourse import fetched, post, shown, topic

import trustprop
from trustprop.sources.discourse.reader import Discourse


@pytest.fixture
def forum(serve):
    return serve(Forum([topic(n) for n in range(1, 31)], forums.SITE["categories"]))


@pytest.fixture
def store(forum, tmp_path):
    fetched(forum, tmp_path / "data")
    trustprop.build(tmp_path / "data", tmp_path / "store")
    trustprop.update(tmp_path / "store", tmp_path / "data")
    return tmp_path / "store"


@pytest.fixture
def hour(forum, store, tmp_path, monkeypatch):
    """Fetches and updates, and returns the names of the files that were read."""
    names, read = [], Discourse.read
    monkeypatch.setattr(Discourse, "read", lambda s, file: names.append(file.stem) or read(s, file))

    def hour(**options):
        names.clear()
        fetched(forum, tmp_path / "data")
        trustprop.update(store, tmp_path / "data", **options)
        return set(names)

    return hour


def test_only_the_threads_that_changed_are_read(hour, forum, store, tmp_path):
    before = snapshot(store)
    assert hour() == set()
    assert snapshot(store) == before
    forum.posts(29)[1] |= {"cooked": "Bisque first", "updated_at": "2021-03-01T00:00:00.000Z"}
    del forum.posts(28)[2]
    forum.posts(3).append(post(3, 4, "Wax resist", day=40))
    assert hour() == {"site", "29", "28", "3"}
    assert hour() == set()
    assert shown(store) == shown(tmp_path / "data")
    assert "bisque" in shown(store)[29002]
    assert trustprop.info(store) == trustprop.info(tmp_path / "data")


@pytest.mark.parametrize(
    "options", [{"refit": True}, pytest.param({"exclude": "ada"}, marks=pytest.mark.slow)]
)
def test_an_option_has_everything_read(hour, options):
    assert len(hour(**options)) == 31


def test_new_categories_or_another_release_have_everything_read(hour, forum, monkeypatch):
    forum.categories[5]["name"] = "Slips"
    assert len(hour()) == 31
    monkeypatch.setattr("trustprop.jobs.data.update.__version__", "99")
    assert len(hour()) == 31


def test_links_lead_to_the_address_that_was_fetched(serve, tmp_path):
    posts = [forums.post(1, n, user, host=None) for n, user in ((1, "ada"), (2, "bruno"))]
    forum = serve(Forum([forums.topic(1, posts)], forums.SITE["categories"]))
    fetched(forum, tmp_path / "data")
    assert trustprop.route(tmp_path / "data", "glaze")["link"][0] == f"{forum.url}/t/1/2"


@pytest.mark.parametrize(
    ("address", "prefix"),
    [
        ("https://example.org/forum", "https://example.org/forum/t/"),
        ("javascript:alert(1)", f"https://{forums.HOST}/t/"),
    ],
)
def test_a_saved_address_outranks_the_avatars_if_it_is_one(tmp_path, address, prefix):
    folder = forums.save(tmp_path / "data", [topic(1)])
    (folder / "site.json").write_text(json.dumps(forums.SITE | {"fetched_from": address}))
    assert trustprop.load(folder).records.origins.collect()["prefix"].to_list() == [prefix]


def test_a_forum_that_moved_is_known_by_a_single_thread(serve, tmp_path):
    topics, store = [topic(n, 12) for n in range(1, 11)], tmp_path / "store"
    trustprop.build(forums.save(tmp_path / "backup", topics), store)
    forum = serve(Forum(topics, forums.SITE["categories"]))
    for day in (40, 41):
        forum.posts(3).append(post(3, day, day=day))
        fetched(forum, tmp_path / "data")
        counts = trustprop.info(trustprop.update(store, tmp_path / "data"))
    assert (counts["questions"], counts["answers"]) == (10, 112)
