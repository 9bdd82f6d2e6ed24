"""Whoever a store erases leaves the fetched folder too, and stays out."""

import shutil

import forums
import pytest
from fetching.discourse_server import Forum
from fetching.github_server import TOKEN, GitHub
from fetching.repositories import NAME, comment, discussion, issue, pull, time, user
from fetching.servers import all_text, snapshot
from fetching.test_discourse import post, topic

import trustprop

THEIRS = "My kiln stands in Lindenweg"


@pytest.fixture
def github(serve, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    threads = [*map(issue, range(1, 5)), *map(pull, range(5, 9))]
    service = serve(GitHub(NAME, threads, [discussion(9), discussion(10)]))
    service.threads[1] |= {"title": THEIRS, "body": THEIRS}
    service.threads[1]["comment_data"][0]["body"] = f"> {THEIRS}\n\nFire slowly, @Bruno"
    service.threads[2] |= {"title": "Glaze of bruno", "assignees": [user(1), user(2)]}
    service.threads[5]["files"] = [{"filename": "Lindenweg.txt"}]
    service.discussions[9]["body"] = THEIRS
    return service


@pytest.fixture
def forum(serve):
    service = serve(Forum([topic(n) for n in range(1, 6)], forums.SITE["categories"]))
    quoted = f'<aside class="quote" data-username="bruno"><blockquote>{THEIRS}</blockquote></aside>'
    service.posts(4)[0]["cooked"] = service.topics[4]["title"] = THEIRS
    service.posts(1)[0]["cooked"] = f"{quoted}<p>Fire slowly, @bruno</p>"
    service.topics[3]["accepted_answer"] = {
        "post_number": 2,
        "username": "bruno",
        "excerpt": THEIRS,
    }
    return service


def fetched(service, out, **options):
    service.clock.time += 3600
    if isinstance(service, Forum):
        return trustprop.fetch(service.url, out=out, **options)
    return trustprop.fetch(f"github:{NAME}", out=out, mirror=service.url, **options)


def traces(out, *more):
    return [each for each in ("bruno", "lindenweg", *more) if each in all_text(out).lower()]


def said(source):
    posts = trustprop.load(source).records.posts.collect().sort("id")
    return posts.select("id", "account", "title", "words", "text", "removed").rows()


@pytest.mark.parametrize("platform", ["github", "forum"])
def test_the_folder_is_cleaned_as_the_store_is(request, platform, out, tmp_path):
    service, store = request.getfixturevalue(platform), tmp_path / "store"
    trustprop.build(fetched(service, out), store)
    assert traces(out) == ["bruno", "lindenweg"]
    trustprop.update(store, exclude="bruno")
    assert traces(out) == []
    assert "Fire slowly" in all_text(out)
    assert said(trustprop.load(out, exclude="bruno")) == said(store)
    before = said(store)
    fetched(service, out, recheck=True)
    assert traces(out) == []
    assert said(trustprop.update(store, out)) == before


def test_they_stay_out_under_a_new_username(github, out, tmp_path):
    trustprop.build(fetched(github, out), tmp_path / "store", exclude="bruno")
    renamed = {"user": user(1) | {"login": "kilnsmith"}, "body": THEIRS}
    later = [
        comment(2, 3, hours=50) | renamed,
        comment(2, 4, hours=51) | {"body": "Yes @kilnsmith"},
    ]
    github.threads[2]["comment_data"] += later
    github.threads[2]["updated_at"] = time(51)
    fetched(github, out)
    assert traces(out, "kilnsmith") == []
    before = snapshot(out)
    fetched(github, out)
    assert snapshot(out) == before


def test_a_folder_that_was_moved_is_named_and_cleaned_when_it_is_given(forum, out, run, tmp_path):
    trustprop.build(fetched(forum, out), tmp_path / "store")
    moved = out.rename(tmp_path / "moved")
    assert "Nobody is erased in" in run("update", tmp_path / "store", "--exclude", "bruno").stderr
    assert "Nobody is erased in" not in run("update", tmp_path / "store", moved).stderr
    forum.posts(3).append(post(3, 6, THEIRS, day=40))
    fetched(forum, moved)
    assert traces(moved) == []


def test_erasing_in_a_copy_of_the_store_leaves_the_originals_folder(forum, out, run, tmp_path):
    trustprop.build(fetched(forum, out), tmp_path / "store")
    copy, before = shutil.copytree(tmp_path / "store", tmp_path / "copy"), snapshot(out)
    assert "copied or moved" in run("update", copy, "--exclude", "bruno").stderr
    assert snapshot(out) == before


def test_a_query_that_leaves_someone_out_changes_no_file(forum, out):
    fetched(forum, out)
    before = snapshot(out)
    trustprop.rank(out, exclude="bruno")
    assert snapshot(out) == before
