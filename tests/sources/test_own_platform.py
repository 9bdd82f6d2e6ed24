"""A platform is one file like this one, and one line in `PLATFORMS`."""

import shutil

import polars as pl
import pytest
from samples import scores

import trustprop
from trustprop.model.acts import KINDS, ActKind
from trustprop.model.platform import Export, Fetcher, Platform
from trustprop.sources.platforms import PLATFORMS
from trustprop.sources.reader import Reader

COLUMNS = ["id", "parent", "account", "day", "body", "kudos"]
THREADS = """BOARD
1||ines|01|My chain skips|
2|1|omar|02|Replace the chain|
3||zoe|03|My brakes squeal|
4|3|omar|04|Clean the rotor|
5|3|ines|05|Sand the pads|
6||new|06|My chain rusts|
7|6|uma|07|Oil the chain at night|omar
8|1|zoe|08|Check the cassette|
"""


class Board(Reader):
    """A line for each post, with whoever gave it kudos."""

    @staticmethod
    def recognises(file):
        return file.start.startswith(b"BOARD")

    def read(self, file):
        lines = file.read().decode().splitlines()[1:]
        rows = pl.DataFrame([line.split("|") for line in lines], COLUMNS, orient="row")
        posts = rows.select(pl.all().replace("", None)).with_columns(
            origin=pl.lit("bikes"),
            created=pl.datetime(2022, 5, pl.col("day").cast(int)),
        )
        origin = {"origin": "bikes", "platform": "board", "prefix": "https://board.example/bikes/"}
        self.into.add("origins", pl.DataFrame([origin]))
        self.into.add_posts(posts)
        acts = posts.select(
            "origin", kind=pl.lit("kudos"), giver=pl.col("kudos").str.split(" "), post="id"
        )
        self.into.add("acts", acts.drop_nulls().explode("giver"))


def download(site, out):
    out.mkdir()
    (out / "threads.board").write_text(THREADS.replace("uma", site.removeprefix("board:")))
    return [out]


BOARD = Platform(
    "board",
    Board,
    exports=(Export("board", signs=(r"threads\.board",), written=r"files/.*", read=""),),
    refused={rb"DRAFTS": "a list of drafts."},
    fetcher=Fetcher("a board", "board:", (), download),
    community_name=lambda prefix: f"The {prefix.split('/')[3]} board",
    exports_whole_sites=True,
)


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(KINDS, "kudos", ActKind(0.5, "given kudos by {}"))
    PLATFORMS.insert(0, BOARD)
    yield
    PLATFORMS.remove(BOARD)


def test_its_reader_gives_posts_links_and_a_name(write):
    community = trustprop.load(write("threads.board", THREADS))
    found = trustprop.info(community)
    assert (found["people"], found["questions"], found["answers"]) == (5, 3, 5)
    assert community.dataset.links(pl.Series([1])).item() == "https://board.example/bikes/2"
    assert community.name == "The bikes board"
    with pytest.raises(trustprop.InputError, match=r"mine\.txt is a list of drafts"):
        trustprop.load(write("mine.txt", "DRAFTS\n"))


def test_its_kind_of_act_carries_trust_and_is_explained(write, tmp_path):
    longer = THREADS + "9|6|uma|09|Or wax it|uma zoe zoe\n10|99|uma|09|Lost|zoe\n"
    store = trustprop.build(write("threads.board", longer), tmp_path / "store")
    assert trustprop.info(store)["dropped"] == {
        "act for oneself": 1,
        "act on a missing post": 1,
        "answer whose question is missing": 1,
        "repeated act": 1,
    }
    plain = write("plain.board", THREADS.replace("night|omar", "night|"))
    before, after = (scores(trustprop.rank(each, from_="omar", top=0)) for each in (plain, store))
    assert after["uma"] > before["uma"] == 0
    assert "given kudos by omar" in str(trustprop.explain(store, "uma", from_="omar").rows())


@pytest.mark.parametrize("is_packed", [False, True])
def test_attachments_in_its_export_are_not_read(write, tmp_path, is_packed):
    folder = write("export/threads.board", THREADS).parent
    write("export/files/ratings.csv", "rater,ratee,rating\nprivate,person,1\n")
    source = shutil.make_archive(tmp_path / "export", "zip", folder) if is_packed else folder
    result = trustprop.run(trustprop.info, source)
    assert (result.value["people"], result.value["ratings"]) == (5, 0)
    assert "Skipped 1 file of the board" in result.notes[0].text


def test_its_fetcher_is_chosen_by_the_address(tmp_path):
    paths = trustprop.fetch("board:ravi", out=tmp_path / "board")
    assert "ravi" in trustprop.load(paths).dataset.persons["person"]
    with pytest.raises(trustprop.InputError, match="`recheck=` does not apply to a board"):
        trustprop.fetch("board:ravi", out=tmp_path / "again", recheck=True)


@pytest.mark.parametrize(("is_whole", "answers"), [(True, 4), (False, 5)])
def test_its_trait_decides_whether_a_missing_post_was_deleted(
    write, monkeypatch, is_whole, answers
):
    monkeypatch.setitem(vars(BOARD), "exports_whole_sites", is_whole)
    newer = THREADS.replace("5|3|ines|05|Sand the pads|\n", "")
    copies = [write("old/threads.board", THREADS), write("new/threads.board", newer)]
    assert trustprop.info(copies)["answers"] == answers
