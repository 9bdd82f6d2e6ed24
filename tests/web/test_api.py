import socket
import sys

import pytest
from fastapi.testclient import TestClient
from samples import POSTS, RATINGS

import trustprop
from trustprop.web.app import create_app

TOKEN = "a-token-for-these-tests"


def client_for(source, token=None, host="localhost"):
    return TestClient(create_app(source, token), base_url=f"http://{host}")


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    """A store for each sample."""
    folders = {text: tmp_path_factory.mktemp("sample") for text in (POSTS, RATINGS)}
    for text, folder in folders.items():
        (folder / "data.csv").write_text(text, "utf-8")
        trustprop.build(folder / "data.csv", folder / "store")
    return {text: folder / "store" for text, folder in folders.items()}


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (POSTS, "topics?top=2"),
        (POSTS, "experts?topic=chain&from=ines&top=0"),
        (POSTS, "experts?method=ts-appleseed"),
        (POSTS, "experts?about=chains&active=true"),
        (POSTS, "experts?about=zzzz"),
        (POSTS, "rank?active=true"),
        (POSTS, "explain?to=omar&about=chains&active=true&top=0"),
        (POSTS, "route?text=wax&top=2"),
        (POSTS, "explain?to=omar&topic=chain"),
        (RATINGS, "rank?from=ines&from=7"),
        (RATINGS, "predict?from=ines&to=NA"),
        (RATINGS, "explain?from=ines&to=NA"),
    ],
    ids=lambda value: value[:12],
)
def test_the_api_returns_what_the_command_prints(stores, run, text, address):
    path = stores[text]
    command, query = address.split("?")
    flags = (f"--{pair}".removesuffix("=true") for pair in query.split("&"))
    printed = run(command, path, *flags, "--format", "json")
    assert client_for(path).get(f"/api/{address}").text + "\n" == printed.stdout


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("experts?topic=chian", 404, "Did you mean 'chain'"),
        ("rank?top=-1", 422, "top:"),
        ("rank?top=99999", 422, "top:"),
        ("predict?from=ines&to=omar", 400, "needs ratings"),
        ("route?text=", 400, "text"),
        ("route?text=" + "x" * 61_000, 414, "longer"),
        ("rank?exclude=omar", 422, "Unknown parameter"),
        ("experts?about=chain&about=gears", 422, "only once"),
        ("nothing", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_errors_name_their_cause(stores, address, status, cause):
    response = client_for(stores[POSTS]).get(f"/api/{address}")
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_a_rebuilt_store_is_picked_up(write, tmp_path):
    trustprop.build(write("a.csv", POSTS), tmp_path / "store")
    client = client_for(tmp_path / "store")
    assert client.get("/api/info").json()["ratings"] == 0
    trustprop.update(tmp_path / "store", write("b.csv", RATINGS))
    assert client.get("/api/info").json()["ratings"] == 6


@pytest.mark.parametrize(
    ("host", "status"),
    [("[::1]:80", 200), ("127.0.0.1:9", 200), ("localhost.example", 403), ("", 403)],
)
def test_only_loopback_hosts_are_answered(community, host, status):
    response = client_for(community).get("/api/info", headers={"Host": host})
    assert response.status_code == status
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_with_a_token_nothing_but_the_health_check_is_open(community):
    client = client_for(community, TOKEN, "forum.example")
    assert client.get("/health").status_code == 200
    for path in ("/", "/api/rank", "/openapi.json", "/?token=wrong"):
        assert client.get(path).status_code == 401
    assert client.get("/api/rank", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert client.get("/api/rank", headers={"Authorization": f"bearer {TOKEN}"}).status_code == 200
    opened = client.get(f"/rank?token={TOKEN}")
    assert (opened.status_code, opened.url.query) == (200, b"")


def test_serve_says_what_it_needs(run, write, monkeypatch):
    path = write("a.csv", POSTS)
    monkeypatch.delenv("TRUSTPROP_TOKEN", raising=False)
    monkeypatch.setattr("trustprop.web.serving.LOOPBACK", ["127.0.0.1"])
    assert "needs a token" in run("serve", path, "--host", "127.0.0.2", code=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "another --port" in run("serve", path, "--port", taken.getsockname()[1], code=2).stderr
        )
    monkeypatch.setitem(sys.modules, "trustprop.web.serving", None)
    assert "pip install cachetools fastapi" in run("serve", path, code=2).stderr
