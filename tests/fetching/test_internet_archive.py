"""`fetch SITE`, against a stand-in for the Internet Archive on loopback."""

import hashlib
import random

import pytest
from fetching.servers import Answer, Service

import trustprop
from trustprop.sources.fetching.client import ATTEMPTS, CHUNK

DATA = random.Random(0).randbytes(8 * CHUNK)
NAMES = ["later/bikes.stackexchange.com.7z", "later/bikes.meta.stackexchange.com.7z", "readme.txt"]
NAMES += [f"stackoverflow.com-{table}.7z" for table in ("Posts", "Users", "Votes", "Badges")]
NAMES.insert(3, "stackoverflow.com-PostLinks.7z")
FILE = {"size": str(len(DATA)), "md5": hashlib.md5(DATA).hexdigest(), "mtime": "1712400000"}
BIKES = f"/download/stackexchange/{NAMES[0]}"
BUSY, WRONG = Answer(b"", 503), Answer(DATA[::-1])


class Archive(Service):
    has_ranges = True

    def answer(self, request):
        if request.path.startswith("/metadata/"):
            files = [FILE | {"name": name} for name in NAMES]
            return Answer({"files": files} if "stackexchange" in request.path else {})
        if "Range" not in request.headers or not self.has_ranges:
            return Answer(DATA)
        start = int(request.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        return Answer(DATA[start:], 206, {"Content-Range": f"bytes {start}-{len(DATA) - 1}/*"})


@pytest.fixture
def archive(serve):
    return serve(Archive())


def test_it_prints_the_file_and_its_date_and_fetches_once(archive, run, tmp_path):
    for _ in range(2):
        result = run("fetch", "Bikes", "--mirror", archive.url, "--out", tmp_path)
    assert result.stdout == f"{tmp_path / 'bikes.stackexchange.com.7z'}\n"
    assert "2024-04-06" in result.stderr
    assert "--item" in result.stderr
    assert [path for path in archive.paths() if "download" in path] == [BIKES]


def test_a_site_with_an_archive_for_each_table(archive, tmp_path):
    paths = trustprop.fetch("https://stackoverflow.com/", mirror=archive.url, out=tmp_path)
    assert [path.name for path in paths] == NAMES[3:7]


def test_broken_transfers_are_tried_again(archive, tmp_path, clock):
    archive.faults["/metadata/stackexchange"] = [Answer(b"", 429, {"Retry-After": 23})]
    archive.faults[BIKES] = [100, WRONG, BUSY, Answer(b"", 503, {"Retry-After": 90})]
    (path,) = trustprop.fetch("bikes", mirror=archive.url, out=tmp_path)
    assert path.read_bytes() == DATA
    assert {23, 90} <= set(clock.slept)


def test_a_cut_download_goes_on_where_it_stopped(archive, serve, tmp_path):
    node = serve(Archive())  # the Archive redirects each download to the server that holds it
    archive.faults[BIKES] = [Answer(b"", 302, {"Location": node.url + BIKES})] * 8
    node.faults[BIKES] = [CHUNK] * 7
    (path,) = trustprop.fetch("bikes", mirror=archive.url, out=tmp_path)
    assert path.read_bytes() == DATA
    ranges = [request.headers.get("Range") for request in node.asked]
    assert ranges == [None, *(f"bytes={n * CHUNK}-" for n in range(1, 8))]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("has_ranges", [True, False])
def test_so_does_the_next_run(archive, tmp_path, has_ranges):
    archive.faults[BIKES], archive.has_ranges = [3 * CHUNK] + [BUSY] * ATTEMPTS, has_ranges
    with pytest.raises(trustprop.TrustpropError, match="next run goes on"):
        trustprop.fetch("bikes", mirror=archive.url, out=tmp_path)
    (path,) = trustprop.fetch("bikes", mirror=archive.url, out=tmp_path)
    assert archive.asked[-1].headers["Range"] == f"bytes={3 * CHUNK}-"
    assert path.read_bytes() == DATA


@pytest.mark.parametrize(
    ("fault", "message"),
    [(100, "connection"), (WRONG, "checksum"), (BUSY, "503")],
    ids=["cut", "wrong", "busy"],
)
def test_it_gives_up_and_keeps_nothing(archive, tmp_path, fault, message):
    archive.faults[BIKES] = [fault] * 50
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
