"""`fetch https://FORUM`, against a stand-in on loopback."""

import json
import zipfile
from datetime import datetime, timedelta

import forums
import pytest
from fetching.discourse_server import KEY, SLOW_DOWN, Forum
from fetching.servers import Answer, all_text, contents, snapshot
from polars.testing import assert_frame_equal

import trustprop

PEOPLE = ("ada", "bruno", "cleo", "dirk")


def post(topic, number, text="Glaze crawls", day=None, **more):
    time = datetime(2021, 1, 1) + timedelta(days=day or topic, minutes=number)
    written = f"{time:%Y-%m-%dT%H:%M:%S}.000Z"
    own = {"id": 1000 * (day or topic) + number, "created_at": written, "updated_at": written}
    user = PEOPLE[(topic + number) % 4]
    return forums.post(1, number, user, text, topic_id=topic, **own) | more


def topic(number, length=3, **more):
    return forums.topic(number, [post(number, n + 1) for n in range(length)], **more)


@pytest.fixture
def forum_of(serve):
    return lambda *topics: serve(Forum(topics, forums.SITE["categories"]))


@pytest.fixture
def small(forum_of):
    return forum_of(topic(1), topic(2, 45), topic(3, category_id=6), topic(4, category_id=7))


@pytest.fixture
def large(forum_of):
    return forum_of(topic(1, pinned=True), *map(topic, range(2, 191)))


def fetched(forum, out, **options):
    """The paths that a run an hour later asks for."""
    forum.asked.clear()
    forum.clock.time += 3600
    assert trustprop.fetch(forum.url, out=out, **options) == [out]
    return forum.paths()


def shown(source):
    """The words of each post that counts."""
    posts = trustprop.load(source).records.posts.collect()
    kept = posts.filter(posts["removed"].is_null())
    return {int(number): " ".join(words) for number, words in kept.select("id", "words").rows()}


def test_all_pages_of_what_is_public_are_read(small, out, run, monkeypatch):
    monkeypatch.setenv("DISCOURSE_API_KEY", KEY)
    small.posts(1)[0]["user_email"] = small.topics[1]["email"] = "ada@example.org"
    staff = {"admin": False, "moderator": True}
    small.posts(1)[1] |= staff
    assert run("fetch", f"{small.url}/", "--out", out).stdout == f"{out}\n"
    counts = trustprop.info(out)
    assert (counts["questions"], counts["answers"]) == (3, 48)
    assert set(trustprop.topics(out)["topic"].str.to_lowercase()) == {"glazes", "kilns"}
    assert not any("Api-Key" in request.headers for request in small.asked)
    assert "@" not in all_text(out)
    assert staff.items() <= contents(out)["topics/1.json"]["post_stream"]["posts"][1].items()


def test_it_keeps_under_the_limit_and_then_takes_only_what_is_new(large, out):
    fetched(large, out)
    assert large.refused == 0
    before = snapshot(out)
    assert len(before) == 191
    for _ in range(5):
        assert len(fetched(large, out)) <= 5
    assert snapshot(out) == before
    large.posts(7).append(post(7, 4, day=300))
    large.topics[301] = topic(301)
    assert [path for path in fetched(large, out) if "/t/" in path] == ["/t/301.json", "/t/7.json"]
    changed = {name for name, _ in snapshot(out).items() - before.items()}
    assert changed == {"topics/301.json", "topics/7.json"}


def test_the_sweep_finds_old_deletions_and_a_recheck_old_edits(large, out):
    fetched(large, out)
    del large.topics[20], large.posts(70)[1]
    large.topics[110]["visible"] = False
    large.posts(40)[1] |= {"cooked": "Bisque first", "updated_at": "2023-01-01T00:00:00.000Z"}
    for _ in range(3):
        fetched(large, out)
    posts = shown(out)
    assert len(posts) == 3 * 190 - 7
    assert not posts.keys() & {20_001, 70_002, 110_001}
    assert "bisque" not in posts[40_002]
    before = snapshot(out)
    fetched(large, out, recheck=True)
    assert "bisque" in shown(out)[40_002]
    assert {name for name, _ in snapshot(out).items() - before.items()} == {"topics/40.json"}
    assert len(fetched(large, out)) <= 5


def test_edits_deletions_moves_and_restorations_reach_a_store(small, out, tmp_path):
    def updated():
        fetched(small, out)
        trustprop.update(tmp_path / "store", out)
        assert shown(tmp_path / "store") == shown(out)
        return shown(out)

    small.topics[2]["last_posted_at"] = "2021-01-03T00:45:00.090Z"
    fetched(small, out)
    trustprop.build(out, tmp_path / "store")
    small.posts(3)[1] |= {"cooked": "Bisque first", "updated_at": "2021-02-01T00:00:00.000Z"}
    deleted, moved = small.posts(2).pop(), small.posts(2).pop(30)
    del small.topics[2]["last_posted_at"]
    small.posts(1).append(moved | {"topic_id": 1, "post_number": 4})
    posts = updated()
    assert "bisque" in posts[3002]
    assert deleted["id"] not in posts
    assert moved["id"] in posts
    small.posts(2).append(deleted)
    small.categories[6]["read_restricted"] = True
    posts = updated()
    assert deleted["id"] in posts
    assert not posts.keys() & {3001, 3002, 3003}
    assert "Bisque" not in all_text(out)


def test_a_reply_to_a_long_topic_does_not_cost_all_its_pages(forum_of, out):
    forum = forum_of(topic(1, 400))
    fetched(forum, out)
    forum.posts(1).append(post(1, 401))
    assert fetched(forum, out).count("/t/1.json") == 7
    assert len(shown(out)) == 401


@pytest.mark.parametrize("after", [2, 5, 60])
def test_it_goes_on_after_ctrl_c(large, out, run, interrupt, after):
    interrupt(after)
    run("fetch", large.url, "--out", out, code=130)
    first = large.paths()
    second = fetched(large, out)
    assert len(contents(out)) == 191
    assert not {path for path in first if "/t/" in path} & set(second)


def test_passing_faults_change_nothing(small, out, tmp_path, clock):
    fetched(small, tmp_path / "calm")
    small.faults = {
        "/site.json": [Answer(SLOW_DOWN, 429, {"Retry-After": 17})],
        "/latest.json": [Answer({"errors": ["Under load"], "error_type": "busy"})],
        "/t/2.json": [None, 300, Answer(b"<html>Back soon"), Answer(b"", 502)],
    }
    fetched(small, out)
    assert 17 in clock.slept
    assert contents(out) == contents(tmp_path / "calm")


def test_a_broken_topic_holds_up_no_other_and_is_not_taken_for_deleted(small, out):
    fetched(small, out)
    small.posts(1).append(post(1, 4, day=9))
    small.posts(3).append(post(3, 4, day=9, id=9005))
    small.faults["/t/3.json"] = [Answer(b"<html>Blocked by a firewall", 403)]
    with pytest.raises(trustprop.TrustpropError, match=r"some topics \(3\).*403"):
        fetched(small, out)
    assert shown(out).keys() >= {9004, 3001}
    fetched(small, out)
    assert 9005 in shown(out)


def test_muted_and_lazily_loaded_categories(small, out, tmp_path):
    small.muted = {6}
    fetched(small, out)
    assert 3001 in shown(out)
    small.muted, small.is_lazy = set(), True
    fetched(small, tmp_path / "lazy")
    assert shown(tmp_path / "lazy") == shown(out)
    assert contents(tmp_path / "lazy")["site.json"]["categories"] == forums.SITE["categories"][:2]


def test_a_forum_behind_a_login_needs_the_key_and_the_option(small, out, run, monkeypatch):
    small.needs_login = True
    assert "DISCOURSE_API_KEY" in run("fetch", small.url, "--out", out, "--private", code=2).stderr
    monkeypatch.setenv("DISCOURSE_API_KEY", KEY)
    monkeypatch.setenv("DISCOURSE_API_USERNAME", "ada")
    assert "--private" in run("fetch", small.url, "--out", out, code=2).stderr
    assert not out.exists()
    run("fetch", small.url, "--out", out, "--private")
    assert {number // 1000 for number in shown(out)} == {1, 2, 3}
    assert KEY not in all_text(out)
    assert "was fetched with --private" in run("fetch", small.url, "--out", out, code=2).stderr


def test_a_file_that_was_removed_is_fetched_again(small, out):
    fetched(small, out)
    before = contents(out)
    (out / "topics/2.json").unlink()
    fetched(small, out)
    assert contents(out) == before


def test_a_real_forum_gives_what_its_copy_does(shared, serve, out, tmp_path):
    with zipfile.ZipFile(shared / "data/communities/urho3d-discourse.zip") as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".json"))[::20]
        topics = [json.loads(archive.read(name)) for name in names]
    categories = [{"id": n, "name": str(n)} for n in {topic["category_id"] for topic in topics}]
    fetched(serve(Forum(topics, categories)), out)
    copy = forums.save(tmp_path / "copy", topics)
    assert trustprop.info(out) == trustprop.info(copy)
    assert_frame_equal(trustprop.rank(out, top=0), trustprop.rank(copy, top=0))
