"""What the live services do that a tidy copy does not."""

import json

import forums
import pytest
from fetching.discourse_server import Forum
from fetching.github_server import TOKEN, GitHub
from fetching.repositories import NAME, comment, discussion, issue, pull, time
from fetching.servers import Answer, contents, snapshot
from fetching.test_discourse import shown, topic
from fetching.test_github import REPO, assert_all_held, command, fetched

import trustprop


@pytest.fixture
def github(serve, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    return serve(GitHub(NAME, [issue(1), issue(2), pull(3), pull(4)], [discussion(6)]))


@pytest.fixture
def forum(serve):
    return serve(Forum([topic(n) for n in range(1, 131)], forums.SITE["categories"]))


def test_pull_requests_that_were_switched_off_are_not_deleted(github, out):
    fetched(github, out)
    before = snapshot(out)
    github.repository["has_pull_requests"] = False
    del github.threads[3]  # the list of issues may or may not go on showing them
    fetched(github, out)
    fetched(github, out, recheck=True)
    assert snapshot(out) == before


def test_a_page_that_is_too_slow_is_halved(github, out):
    github.threads |= {number: issue(number) for number in range(10, 90)}
    github.largest_page = 50
    fetched(github, out)
    assert_all_held(github, out)


def test_comments_come_thread_by_thread_if_their_lists_fail(github, out):
    github.faults = {
        f"{REPO}/{kind}/comments": [Answer({}, 500)] * 4 for kind in ("issues", "pulls")
    }
    with pytest.raises(trustprop.TrustpropError, match="Cannot list all comments"):
        fetched(github, out)
    assert_all_held(github, out)


def test_most_of_a_workflows_quota_is_left(github, out, run):
    github.threads |= {number: issue(number) for number in range(10, 310)}
    github.hourly, github.smallest_pages = (60, 1000), True
    assert "shared quota" in run(*command(github, out), "--no-wait", code=2).stderr
    assert 300 < len(github.asked) < 340
    fetched(github, out)
    assert_all_held(github, out)


def test_a_thread_that_keeps_failing_stops_no_update(github, run, tmp_path):
    sync = ("sync", f"github:{NAME}", "--out", tmp_path / "store", "--mirror", github.url)
    github.threads[1]["updated_at"], github.miscounted = time(50), {1}
    github.faults[f"{REPO}/issues/1/comments"] = [Answer({}, 500)] * 99
    assert "The store has all the rest" in run(*sync, code=2).stderr
    answers = trustprop.info(tmp_path / "store")["answers"]
    github.threads[2]["comment_data"].append(comment(2, 3, hours=10**6))
    github.threads[2]["updated_at"] = time(10**6)
    github.threads[2]["comment_data"][-1]["created_at"] = time(60)
    assert "some threads (1)" in run(*sync).stderr
    assert trustprop.info(tmp_path / "store")["answers"] == answers + 1
    assert "issues/2.json" in contents(tmp_path / "store-fetched")


def test_sync_leaves_the_store_alone_until_the_lists_are_whole(github, run, tmp_path):
    sync = ("sync", f"github:{NAME}", "--out", tmp_path / "store", "--mirror", github.url)
    github.hourly = (60, 2)
    run(*sync, "--no-wait", "--folder", tmp_path / "data", code=2)
    assert not (tmp_path / "store").exists()
    run(*sync, "--folder", tmp_path / "data")
    assert trustprop.info(tmp_path / "store") == trustprop.info(tmp_path / "data")


def test_reactions_to_discussions_are_votes(github, out):
    groups = [{"content": "HEART", "reactors": {"totalCount": 4}}]
    github.discussions[6]["comments"]["nodes"][0]["reactionGroups"] = groups
    fetched(github, out)
    [query] = [r.body["query"] for r in github.asked if r.body and "number" in r.body["variables"]]
    assert query.count("reactionGroups") == 3
    posts = trustprop.load(out).records.posts.filter(id="discussioncomment-6001").collect()
    assert posts["score"].item() == 5


@pytest.mark.parametrize(("count", "is_told"), [(99, False), (100, True)])
def test_a_list_that_gh_may_have_cut_is_reported(write, run, count, is_told):
    written = {"author": {"login": "ada"}, "createdAt": time(1), "body": "The glaze crawls"}
    link = f"https://github.com/{NAME}/pull/7"
    thread = written | {"url": link, "files": [{"path": f"{n}.c"} for n in range(count)]}
    told = run("info", write("pulls.json", json.dumps([thread]))).stderr
    assert ("1 thread may lack some (7)" in told) == is_told


@pytest.mark.parametrize("takes_per_page", [False, True])
def test_a_forum_too_large_to_list_yields_all_its_topics(forum, out, takes_per_page):
    forum.deepest_page, forum.takes_per_page = 0, takes_per_page
    trustprop.fetch(forum.url, out=out)
    assert len(shown(out)) == 3 * 130
    before, forum.asked = snapshot(out), []
    trustprop.fetch(forum.url, out=out)
    assert len(forum.asked) <= 5
    assert snapshot(out) == before


def test_what_was_listed_is_fetched_if_the_list_then_fails(forum, out):
    forum.faults["/latest.json"] = [None, *[Answer(b"", 500)] * 4]
    with pytest.raises(trustprop.TrustpropError, match="Cannot list all topics"):
        trustprop.fetch(forum.url, out=out)
    assert len(shown(out)) == 3 * 30
    trustprop.fetch(forum.url, out=out)
    assert len(shown(out)) == 3 * 130


def test_topics_with_muted_tags_are_found(forum, out):
    forum.topics[2]["tags"], forum.muted = ["raku"], {"raku"}
    trustprop.fetch(forum.url, out=out)
    assert 2001 in shown(out)


def test_a_forum_that_blocks_crawlers_is_not_said_to_need_a_login(forum, out, run):
    forum.faults["/site.json"] = [Answer(b"Crawler is not allowed!", 403)]
    told = run("fetch", forum.url, "--out", out, code=2).stderr
    assert "allow the user agent trustprop" in told
    assert "login" not in told


@pytest.mark.parametrize(("author", "is_read"), [(None, True), ("ada", False)])
def test_a_deleted_accounts_post_is_yours_to_a_visitor(write, run, author, is_read):
    posts = [forums.post(1, 1, author, yours=True), forums.post(1, 2, "bruno")]
    run("info", write("1.json", json.dumps(forums.topic(1, posts))), code=0 if is_read else 2)
