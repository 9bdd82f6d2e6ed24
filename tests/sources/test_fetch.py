"""`fetch`, against a stand-in for the Internet Archive on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from samples import DUMP, xml

import trustprop
from trustprop.sources.stackexchange.internet_archive import ATTEMPTS

DATA = xml("posts", DUMP).encode()
NAMES = ["later/bikes.stackexchange.com.7z", "later/bikes.meta.stackexchange.com.7z", "readme.txt"]
NAMES += [f"stackoverflow.com-{table}.7z" for table in ("Posts", "Users", "Votes", "Badges")]
FILE = {"size": str(len(DATA)), "md5": hashlib.md5(DATA).hexdigest(), "mtime": "1712400000"}


class Archive(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        listing = (
            {"files": [FILE | {"name": name} for name in NAMES]}
            if "stackexchange" in self.path
            else {}
        )
        body = json.dumps(listing).encode() if self.path.startswith("/metadata/") else DATA
        self.send_response(503 if fault == "busy" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:100], "wrong": body[::-1]}.get(fault, body))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def archive(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), Archive) as server:
        server.asked, server.faults, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_it_prints_the_file_and_its_date_and_fetches_once(archive, run, tmp_path):
    for _ in range(2):
        result = run("fetch", "Bikes", "--mirror", archive.url, "--out", tmp_path)
    assert result.stdout == f"{tmp_path / 'bikes.stackexchange.com.7z'}\n"
    assert "2024-04-06" in result.stderr
    assert "--item" in result.stderr
    assert [p for p in archive.asked if "download" in p] == [f"/download/stackexchange/{NAMES[0]}"]


def test_a_site_with_an_archive_for_each_table(archive, tmp_path):
    paths = trustprop.fetch("https://stackoverflow.com/", mirror=archive.url, out=tmp_path)
    assert [path.name for path in paths] == NAMES[3:6]


def test_broken_transfers_are_tried_again(archive, tmp_path):
    archive.faults = ["busy", None, "cut", "wrong", "busy"]
    (path,) = trustprop.fetch("bikes", mirror=archive.url, out=tmp_path)
    assert path.read_bytes() == DATA


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "connection"), ("wrong", "checksum"), ("busy", "503")]
)
def test_it_gives_up_and_keeps_nothing(archive, tmp_path, fault, message):
    archive.faults = [None] + [fault] * 50
    with pytest.raises(trustprop.TrustpropError, match=message):
        trustprop.fetch("bikes", mirror=archive.url, out=tmp_path)
    assert len(archive.asked) == 1 + ATTEMPTS
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("site", "item", "message"),
    [
        ("bkies", "stackexchange", "Did you mean 'bikes'"),
        ("bikes", "nothing", "does not exist"),
        ("bikes", "../x", "identifier"),
    ],
)
def test_wrong_names(archive, tmp_path, site, item, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.fetch(site, item=item, mirror=archive.url, out=tmp_path)
