"""`fetch github:OWNER/REPO`, against a stand-in on loopback."""

import json
from email.utils import formatdate
from pathlib import Path

import graphql
import pytest
from fetching.github_server import TOKEN, GitHub
from fetching.repositories import NAME, WEB, comment, discussion, issue, pull, time
from fetching.servers import Answer, all_text, contents, snapshot

import trustprop

REPO = f"/repos/{NAME}"


@pytest.fixture(autouse=True)
def token(clock, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)


@pytest.fixture
def small(serve):
    threads = [issue(1), issue(2), pull(3), pull(4), issue(5) | {"state": "closed"}]
    return serve(GitHub(NAME, threads, [discussion(6), discussion(7)]))


@pytest.fixture
def large(serve):
    threads = [*map(issue, range(1, 221)), *map(pull, range(221, 261))]
    return serve(GitHub(NAME, threads, [discussion(300, comments=60, replies=160)]))


def fetched(github, out, **options):
    """The paths that a run an hour later asks for."""
    github.asked.clear()
    github.clock.time += 3600
    assert trustprop.fetch(f"github:{NAME}", out=out, mirror=github.url, **options) == [out]
    return github.paths()


def command(github, out):
    return "fetch", f"github:{NAME}", "--out", out, "--mirror", github.url


def assert_all_held(github, out):
    files = contents(out)
    assert len(files) == len(github.threads) + len(github.discussions)
    for number, thread in github.threads.items():
        held = files[f"{'pulls' if 'base' in thread else 'issues'}/{number}.json"]
        assert {name: held[name] for name in thread if name != "base"} == {
            name: value for name, value in thread.items() if name != "base"
        }
        assert "base" not in thread or held["base"]["repo"].items() >= {
            ("private", github.repository["private"]),
            ("full_name", github.repository["full_name"]),
        }
    for number, node in github.discussions.items():
        assert files[f"discussions/{number}.json"] == node


def test_all_pages_are_read_and_then_only_what_is_new(large, out):
    large.deepest_page = 1
    assert len(fetched(large, out)) == 1 + 3 + 5 + 1 + 2 + 5
    assert_all_held(large, out)
    before = snapshot(out)
    assert len(fetched(large, out)) <= 5
    fetched(large, out, recheck=True)
    assert snapshot(out) == before
    large.threads[9]["comment_data"].append(comment(9, 3, hours=900))
    large.threads[9]["updated_at"] = time(900)
    assert len(fetched(large, out)) <= 5
    assert_all_held(large, out)
    assert {name for name, _ in snapshot(out).items() - before.items()} == {"issues/9.json"}


def test_many_changes_in_one_second_are_paged_by_their_links(large, out):
    for thread in large.threads.values():
        thread["updated_at"] = time(900)
    assert "/repositories/77/issues" in fetched(large, out)
    assert_all_held(large, out)
    assert len(fetched(large, out)) <= 5


def tombstone(number):
    comments = [{"id": 1000 * number + place, "deleted": True} for place in (1, 2)]
    link = f"{WEB}/issues/{number}"
    return {"number": number, "html_url": link, "deleted": True, "comment_data": comments}


def test_edits_and_deletions_between_runs(small, out):
    fetched(small, out)
    threads, later = small.threads, {"updated_at": time(50)}
    del threads[1]["comment_data"][0], threads[2], threads[5], small.discussions[7]
    threads[1]["comment_data"].append(comment(1, 3, hours=50))
    threads[3]["comment_data"][0] |= {"body": "Bisque first"} | later
    threads[4] |= {"comment_data": [], "comment_regular_data": []} | later
    threads[1] |= later
    del small.discussions[6]["comments"]["nodes"][1]
    small.discussions[6]["comments"]["nodes"][0]["deletedAt"] = time(50)
    fetched(small, out)
    files = contents(out)
    assert files["issues/1.json"]["comment_data"] == [
        {"id": 1001, "deleted": True},
        *threads[1]["comment_data"],
    ]
    assert files["issues/2.json"] == tombstone(2)
    assert files["pulls/3.json"]["comment_data"][0]["body"] == "Bisque first"
    assert files["pulls/4.json"]["comment_data"] == [{"id": 4500, "deleted": True}]
    assert files["pulls/4.json"]["comment_regular_data"] == [{"id": 4001, "deleted": True}]
    shell, gone = files["discussions/6.json"]["comments"]["nodes"]
    assert (shell["deleted"], shell["replies"]["nodes"][0]["databaseId"]) == (True, 6500)
    assert gone == {"id": "D_6002", "databaseId": 6002, "deleted": True}
    assert files["discussions/7.json"]["deleted"]
    assert len(fetched(small, out)) <= 5
    assert "deleted" not in files["issues/5.json"]  # nothing tells of a closed issue
    fetched(small, out, recheck=True)
    assert contents(out) == files | {"issues/5.json": tombstone(5)}


def test_issues_that_were_switched_off_are_not_deleted(small, out):
    fetched(small, out)
    before = snapshot(out)
    small.repository["has_issues"] = False
    del small.threads[1], small.threads[2], small.threads[5]
    fetched(small, out, recheck=True)
    assert snapshot(out) == before
    assert len(fetched(small, out)) <= 5


def test_a_transferred_issue_leaves(small, out):
    fetched(small, out)
    moved = small.threads.pop(2) | {"html_url": "https://github.com/potters/wheel/issues/9"}
    small.faults[f"{REPO}/issues/2"] = [Answer({}, 301, {"Location": "/repositories/78/issues/9"})]
    small.faults["/repositories/78/issues/9"] = [Answer(moved)]
    fetched(small, out)
    assert contents(out)["issues/2.json"]["deleted"]


@pytest.mark.parametrize("after", [2, 6, 12, 16])
def test_it_goes_on_after_ctrl_c(large, out, run, interrupt, after):
    interrupt(after)
    run(*command(large, out), code=130)
    assert after + len(fetched(large, out)) <= 17 + 7
    assert_all_held(large, out)


def test_limits_and_passing_faults_change_nothing(small, out, clock):
    start = clock.now() + 3600
    used_up = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(start) + 2000}
    small.faults = {
        REPO: [Answer({}, 429, {"Retry-After": formatdate(start + 40, usegmt=True)})],
        f"{REPO}/issues": [Answer({"message": "Slow"}, 403, {"retry-after": 17}), 200],
        f"{REPO}/issues/comments": [Answer({"message": "A secondary rate limit"}, 403)],
        f"{REPO}/pulls/3": [Answer({"message": "Server Error"}), Answer(b"", 502)],
        "/graphql": [
            Answer({"errors": [{"type": "RATE_LIMITED", "message": "Spent"}]}, 200, used_up),
            Answer({"data": None, "errors": [{"message": "Something went wrong"}]}),
        ],
    }
    fetched(small, out)
    assert_all_held(small, out)
    assert {41, 17, 60} <= set(clock.slept)
    assert [request.time for request in small.asked if request.body][1] > start + 2000


def test_it_waits_for_the_hour_before_it_is_refused(large, out, run):
    large.hourly = (60, 7)
    assert "asks for a wait of 60 minutes" in run(*command(large, out)).stderr
    assert large.refused == 0
    assert_all_held(large, out)


def test_without_a_token_hourly_runs_add_the_reviews(large, out, run, monkeypatch, clock):
    monkeypatch.delenv("GITHUB_TOKEN")
    told = run(*command(large, out)).stderr
    assert "60 requests an hour" in told
    assert "lacks the reviews and merges of 15 pull requests" in told
    assert (clock.slept, large.refused, len(contents(out))) == ([], 0, 260)
    clock.time += 3600
    assert "Discussions are left out" in run(*command(large, out)).stderr
    assert contents(out)["pulls/221.json"]["review_data"] == large.threads[221]["review_data"]
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)  # which brings the files, too
    fetched(large, out)
    assert_all_held(large, out)


def test_a_private_repository_needs_the_token_and_the_option(small, out, run, monkeypatch):
    small.repository["private"] = True
    assert "--private" in run(*command(small, out), code=2).stderr
    assert (small.paths(), out.exists()) == ([REPO], False)
    run(*command(small, out), "--private")
    assert_all_held(small, out)
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "needs GITHUB_TOKEN" in run(*command(small, out), "--private", code=2).stderr


def test_drafts_addresses_and_tokens_are_not_saved(small, out):
    small.threads[1]["user"]["email"] = "ada@example.org"
    small.threads[2]["body"] = f"It fails with {TOKEN}"
    small.threads[3]["base"]["repo"] |= {"temp_clone_token": "secret", "ssh_url": "git@example.org"}
    small.threads[4]["review_data"][0] |= {"state": "PENDING", "body": "secret"}
    small.threads[4]["comment_data"][0]["body"] = "secret"
    for _ in range(2):
        fetched(small, out)
        assert [text for text in ("@", TOKEN, "secret") if text in all_text(out)] == []


def test_a_failed_discussion_does_not_hold_up_the_reviews(small, out, run):
    small.faults["/graphql"] = [None, *[Answer(b"", 502)] * 4]
    assert "some discussions (7)" in run(*command(small, out), code=2).stderr
    assert contents(out)["pulls/3.json"]["review_data"] == small.threads[3]["review_data"]
    fetched(small, out)
    assert_all_held(small, out)


def test_a_recheck_that_was_interrupted_goes_on_and_then_ends(small, out, run, interrupt):
    fetched(small, out)
    interrupt(9)
    run(*command(small, out), "--recheck", code=130)
    reviews = [f"{REPO}/pulls/{number}/comments" for number in (4, 3)]
    assert [path for path in small.paths()[-9:] if path in reviews] == reviews[:1]
    assert [path for path in fetched(small, out, recheck=True) if path in reviews] == reviews[1:]
    assert [path for path in fetched(small, out, recheck=True) if path in reviews] == reviews


def test_a_batch_that_fails_is_halved_and_a_lone_one_comes_by_rest(large, out, run, tmp_path):
    large.largest_batch = 6
    assert len(fetched(large, out)) < 40
    assert_all_held(large, out)
    large.largest_batch = 0
    assert "come without files" in run(*command(large, tmp_path / "rest")).stderr
    assert contents(tmp_path / "rest")["pulls/221.json"]["merged_by"]["login"] == "dirk"


def test_long_lists_are_paged_and_every_query_fits_githubs_schema(small, out):
    file = Path(__file__).parents[2] / "build/node_modules/@octokit/graphql-schema/schema.json"
    if not file.exists():
        pytest.skip("needs `npm install --no-save --prefix build @octokit/graphql-schema`")
    review = small.threads[3]["review_data"][0]
    small.threads[3]["review_data"] = [
        review | {"id": n, "html_url": f"{WEB}/pull/3#pullrequestreview-{n}"} for n in range(1, 131)
    ]
    small.threads[3]["files"] = [{"filename": f"kiln/{number}.c"} for number in range(250)]
    small.threads[3]["closingIssuesReferences"] = [{"url": f"{WEB}/issues/1"}]
    small.threads[1]["type"] = {"name": "Bug"}
    small.discussions[6] = discussion(6, replies=60)
    fetched(small, out)
    assert_all_held(small, out)
    queries = {request.body["query"] for request in small.asked if request.body}
    schema = graphql.build_client_schema(json.loads(file.read_bytes()), assume_valid=True)
    assert [graphql.validate(schema, graphql.parse(each)) for each in queries] == [[]] * 6
    posts = trustprop.load(out).records.posts.collect()
    change = posts.filter(id="3").row(0, named=True)
    assert (len(change["paths"]), change["fixes"]) == (250, ["1"])
    assert posts.filter(id="1")["tags"].to_list() == [["bug", "glaze"]]


def test_a_token_that_may_not_read_discussions(small, out, run):
    small.faults["/graphql"] = [Answer({"errors": [{"type": "FORBIDDEN", "message": "No access"}]})]
    assert "may not read them" in run(*command(small, out)).stderr
    assert len(contents(out)) == 5


def test_a_renamed_repository_keeps_its_folder(small, out, run):
    fetched(small, out)
    small.repository["full_name"] = "potters/oven"
    small.faults[REPO] = [Answer({}, 301, {"Location": f"{small.url}/repositories/77"})]
    assert "is now potters/oven" in run(*command(small, out)).stderr
    assert_all_held(small, out)
