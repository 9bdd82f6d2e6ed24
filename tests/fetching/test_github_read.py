"""What `fetch github:OWNER/REPO` saves, as the reader and a store take it."""

import json
import tarfile

import pytest
from fetching.github_server import TOKEN, GitHub
from fetching.repositories import NAME, discussion, issue, pull, time
from polars.testing import assert_frame_equal

import trustprop

COPIES = {"nvim-lspconfig": "neovim/nvim-lspconfig", "bitcoin-core-gui": "bitcoin-core/gui"}


@pytest.fixture(autouse=True)
def token(clock, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)


def fetched(github, out):
    github.clock.time += 3600
    name = github.repository["full_name"]
    return trustprop.fetch(f"github:{name}", out=out, mirror=github.url)


def as_served(backup):
    """A thread of github-metadata-backup, with its timeline split as the API's lists are."""
    if "events" not in backup:
        return backup
    comments, reviews = (
        [
            {name: value for name, value in event.items() if name not in ("event", "actor")}
            for event in backup["events"]
            if event["event"] == kind
        ]
        for kind in ("commented", "reviewed")
    )
    if backup["type"] == "issue":
        return backup["issue"] | {"comment_data": comments}
    return backup["pull"] | {
        "comment_data": backup["comments"],
        "comment_regular_data": comments,
        "review_data": [review | {"state": review["state"].upper()} for review in reviews],
    }


@pytest.mark.parametrize(
    ("copy", "every"),
    [("bitcoin-core-gui", 15), *(pytest.param(copy, 1, marks=pytest.mark.slow) for copy in COPIES)],
)
def test_a_real_repository_gives_what_its_backup_does(shared, serve, write, tmp_path, copy, every):
    with tarfile.open(shared / f"data/github/{copy}.tar.xz") as archive:
        members = [member for member in archive if member.name.endswith(".json")][::every]
        files = [write(f"backup/{m.name}", archive.extractfile(m).read()) for m in members]
    github = serve(GitHub(COPIES[copy], [as_served(json.loads(f.read_bytes())) for f in files]))
    ours, theirs = map(trustprop.load, (fetched(github, tmp_path / "data"), tmp_path / "backup"))
    assert len(github.asked) < 300
    assert trustprop.info(ours) == trustprop.info(theirs)
    assert_frame_equal(trustprop.rank(ours, top=0), trustprop.rank(theirs, top=0))
    for question in ("root directory detection", "wallet dialog crashes"):
        assert_frame_equal(trustprop.route(ours, question), trustprop.route(theirs, question))


def test_edits_and_deletions_reach_a_store(serve, tmp_path):
    def shown(source):
        posts = trustprop.load(source).records.posts.collect()
        kept = posts.filter(posts["removed"].is_null())
        return {name: " ".join(words) for name, words in kept.select("id", "words").rows()}

    github = serve(
        GitHub(NAME, [issue(1), issue(2), pull(3)], [discussion(4), discussion(5, 1, 0)])
    )
    out, store, later = tmp_path / "data", tmp_path / "store", {"updated_at": time(50)}
    before = shown(trustprop.build(fetched(github, out), store))
    github.threads[1]["comment_data"][1] |= {"body": "Bisque first"} | later
    del github.threads[1]["comment_data"][0], github.threads[2]
    del github.discussions[4]["comments"]["nodes"][0], github.discussions[5]
    github.threads[1] |= later
    github.threads[3] |= {"comment_data": []} | later
    after = shown(trustprop.update(store, fetched(github, out)))
    assert "bisque" in after["issuecomment-1002"]
    assert before.keys() - after.keys() == {
        *("issuecomment-1001", "2", "issuecomment-2001", "issuecomment-2002", "discussion_r3500"),
        *("discussioncomment-4001", "discussioncomment-4500", "5", "discussioncomment-5001"),
    }
    assert after == shown(out)
