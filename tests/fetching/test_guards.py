"""What every fetch checks: its options, its folder, and where a token goes."""

import pytest
from fetching.discourse_server import Forum
from fetching.github_server import TOKEN, GitHub
from fetching.repositories import NAME, issue
from fetching.servers import Answer, snapshot

import trustprop
from trustprop.sources.fetching.client import ATTEMPTS, WAITS, token_for
from trustprop.sources.fetching.folder import STATE, opened

REPO = f"/repos/{NAME}"


@pytest.fixture
def github(serve, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    return serve(GitHub(NAME, [issue(1)]))


@pytest.fixture
def fetch(github, run, tmp_path):
    def fetch(*options, site=f"github:{NAME}", code=2):
        arguments = ("fetch", site, "--out", tmp_path / "data", "--mirror", github.url, *options)
        return run(*arguments, code=code).stderr

    return fetch


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_another_server_is_not_followed(github, fetch, serve, header):
    other = serve(GitHub(NAME, []))
    value = other.url if header == "Location" else f'<{other.url}/more>; rel="next"'
    status = 302 if header == "Location" else 200
    github.faults[f"{REPO}/issues"] = [Answer([], status, {header: value})]
    assert "another server" in fetch()
    assert other.asked == []


def test_a_token_is_not_printed(github, fetch, monkeypatch):
    github.faults[REPO] = [Answer({"message": f"Bad: {TOKEN}"}, 401)]
    told = fetch()
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\nmore")
    told += fetch()
    assert "Check GITHUB_TOKEN" in told
    assert "characters that no token has" in told
    assert TOKEN not in told


def test_a_token_is_not_for_plain_http(github):
    with pytest.raises(trustprop.InputError, match="only over https"):
        token_for("http://code.example.org", "GITHUB_TOKEN")


def test_a_saved_login_is_not_used(serve, write, monkeypatch, tmp_path):
    monkeypatch.setenv("NETRC", str(write("netrc", "machine 127.0.0.1 login ada password made-up")))
    forum = serve(Forum([], []))
    trustprop.fetch(forum.url, out=tmp_path / "data")
    assert {"Authorization" in request.headers for request in forum.asked} == {False}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer({}, 429, {"Retry-After": 86_400}), "wait of 24 hours"),
        (Answer({}, 429, {"Retry-After": "soon"}), "answered 429"),
        (Answer({"message": "Blocked"}, 403), "403: 'Blocked'"),
        (Answer([{"number": "../x"}]), "not laid out as expected"),
        (Answer(b"x" * 2_000_000), "sent over 1 MB"),
        (Answer({}, 302, {"Location": f"{REPO}/issues"}), "in a circle"),
    ],
    ids=range(6),
)
def test_it_gives_up_with_a_reason(github, fetch, monkeypatch, answer, message):
    monkeypatch.setattr("trustprop.sources.files.limits.MESSAGE", 1 << 20)
    github.faults[f"{REPO}/issues"] = [answer] * 2 * WAITS
    assert message in fetch()


def test_faults_of_every_kind_share_four_attempts(github, fetch, clock):
    cut, no_json, no_list = 10, Answer(b"<html>"), Answer({"message": "Busy"})
    github.faults[f"{REPO}/issues"] = [Answer(b"", 502), cut, no_json, no_list]
    assert "sent an error: 'Busy'" in fetch()
    assert github.paths().count(f"{REPO}/issues") == ATTEMPTS == 4
    assert clock.slept == [4, 8]


def test_a_folder_belongs_to_one_community(github, fetch, serve, run, tmp_path):
    fetch(site=f"https://github.com/{NAME.upper()}.git", code=0)
    before = snapshot(tmp_path)
    github.repository["id"] = 78
    assert f"belongs to {NAME}" in fetch()
    forum = serve(Forum([], []))
    assert "belongs to" in run("fetch", forum.url, "--out", tmp_path / "data", code=2).stderr
    assert snapshot(tmp_path) == before


def test_other_files_are_left_alone(github, fetch, write):
    write("data/issues/1.json", "{}")
    assert "new or empty folder" in fetch()
    write(f"data/{STATE}", "{")
    assert "is damaged" in fetch()
    assert github.asked == []


def test_two_runs_do_not_collide(github, fetch, tmp_path):
    with opened(tmp_path / "data", remove=None):
        assert "Another process" in fetch()
    assert github.asked == []


def test_wrong_names_and_options(github, fetch, run, tmp_path):
    assert "OWNER/REPO" in fetch(site="github:potters/..")
    assert "no repository 'potters/wheel'" in fetch(site="github:potters/wheel")
    assert "--item does not apply" in fetch("--item", "x")
    assert "--recheck does not apply" in fetch("--recheck", site="beer")
    assert "--mirror does not apply" in fetch(site=github.url)
    assert "--out" in run("fetch", github.url, code=2).stderr
    assert "no Discourse forum" in run("fetch", github.url, "--out", tmp_path / "x", code=2).stderr
    with_login = github.url.replace("//", "//ada:made-up@")
    assert "made-up" not in run("fetch", with_login, "--out", tmp_path / "x", code=2).stderr
    assert list(tmp_path.iterdir()) == []
