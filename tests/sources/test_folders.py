"""Side files, and archives."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import polars as pl
import pytest
from samples import DUMP, POSTS, RATINGS, all_text, contents, xml

import trustprop
from trustprop.base.notes import listening
from trustprop.sources.files import limits, streams
from trustprop.sources.files.opening import open_path


def tarred(files, **options):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", **options) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def saved(how, **columns):
    file = io.BytesIO()
    getattr(pl.DataFrame(columns), how)(file)
    return file.getvalue()


SIDE_FILES = {
    "members.csv": "displayName,email,role\nAda Quill,ada@example.org,owner\n",
    "group.csv": "Members of bakers\nEmail address,Nickname,Joined\nada@example.org,Ada,2021\n",
    "subscribers.txt": "ada@example.org\nbo@example.org\n",
    "roster.txt": "Ada,ada@example.org\nBo,bo@example.org\n",
    "staff.csv": "name,town\nMüller,Köln\n".encode("cp850"),
    "notes.txt": "Exported from the forum to test it.\nAsk Ada.\n",
    "SHA1SUMS": "9ab3f1  posts.csv\n77e0cd  ratings.csv\n",
    "categories.csv": "id,name,parent_id\n1,Bread,\n2,Rye,1\n",
    "comments.csv": "id,post_id,user_id,text\n1,1,2,Thanks\n",
    "user_artists.dat": "userID\tartistID\tweight\n1\t2\t30\n2\t1\t4\n",
    "months.csv": "2021-03,12,40\n2021-04,15,33\n",
    "ent.potters.user.name": "Ada Bo\nBo Cy\n",
    "datapackage.json": json.dumps({"id": "x", "author": "Ada", "title": "Bakers"}),
    "settings.xml": "<?xml version='1.0'?>\n<!DOCTYPE plist>\n<plist/>",
    "counts.parquet": saved("write_parquet", month=["May"], count=[3]),
    "budget.xlsx": saved("write_excel", item=["Flour"], cost=[3]),
    "drawing.gml": "graph [\n  node [\n    id 0\n  ]\n]\n",
    "index.bin": bytes(range(256)),
    "lock": "",
}


@pytest.fixture(scope="module")
def posts_alone(tmp_path_factory):
    path = tmp_path_factory.mktemp("alone") / "p.csv"
    path.write_text(POSTS, encoding="utf-8")
    return contents(trustprop.load(path))


@pytest.mark.parametrize("name", SIDE_FILES)
def test_a_side_file_is_skipped_and_reported(write, posts_alone, name):
    files = {"export/p.csv": POSTS, f"export/{name}": SIDE_FILES[name]}
    posts, side = (write(*each) for each in files.items())
    for source in (posts.parent, write("export.tar", tarred(files))):
        notes = []
        with listening(notes.append):
            assert contents(trustprop.load(source)) == posts_alone
        assert sum(note.text.startswith("Skipped") and name in note.text for note in notes) == 1
    posts.unlink()
    with pytest.raises(trustprop.InputError, match="no posts or ratings"):
        trustprop.load(side.parent)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("more.csv", "from,to,value\na,b,0.7x\n", "line 2"),
        ("more.csv", "a,b,1\nc,d,2\ne,f,x\n", "line 3"),
        ("more.csv", "a,b,Good\nb,c,Poor\n", "levels="),
        ("more.csv", "id,parent,writer\n1,,ada@example.org\n", "author"),
        ("more.csv", "id,user,answers,text\n1,a,,Why\n", "parent"),
        ("more.csv", "geber,nehmer,note\na,b,1\nb,c,2\n", "columns="),
        ("more.dat", "userID\tfriendID\n1\t2\n", "columns="),
        ("more.csv", "from,to\nMüller,b\n".encode("cp850"), "encoding="),
        ("more.json", '[{"from": "a", "to": ', "bad JSON"),
        ("more.gz", gzip.compress(RATINGS.encode())[:-20], "damaged"),
        ("ratings.csv", "", "no rows"),
        ("3.json", "", "no rows"),
        ("Votes.xml", "", "no rows"),
        ("out.x", "% bip unweighted\n1 1\n", "no network of people"),
    ],
)
def test_a_data_file_with_a_fault_stops_the_read(write, name, text, message):
    write("export/p.csv", POSTS)
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.load(write(f"export/{name}", text).parent)


@pytest.mark.parametrize(
    "text",
    ["1 2\n3 4\n", "a,b\nb,c\n", "a,b,1\nc,d,2\n", "# note\n" * 100 + "a@x.org,b@x.org,1\n" * 2],
)
def test_ratings_without_a_header_are_no_side_file(write, text):
    path = write("export/mine", text)
    assert contents(trustprop.load(path.parent)) == contents(trustprop.load(path))


def test_a_list_of_members_gives_no_address(write, tmp_path):
    with pytest.raises(trustprop.InputError, match="list of members"):
        trustprop.load(write("members.csv", "name,email\nAda,ada@example.org\n"))
    write("export/p.csv", POSTS)
    users = "id,display_name\nines,Ines <i@example.org>\nomar,o@example.org\nz@example.org,Z\n"
    built = trustprop.build(write("export/users.csv", users).parent, tmp_path / "store")
    assert "Ines" in built.dataset.persons["name"]
    assert "example.org" not in all_text(tmp_path / "store")


COMPRESSIONS = {
    "none": bytes,
    "gzip": gzip.compress,
    "bzip2 -1": lambda data: bz2.compress(data, 1),
    "bzip2 -9": bz2.compress,
    "xz": lzma.compress,
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE),
    "zstd": streams.zstd.compress,
}


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_tar_archive_reads_as_its_folder_does(write, compression):
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("r.csv", "from,to\nx,y\n")
    files = {
        "./bikes/Posts.xml": xml("posts", DUMP),
        "./bikes/._Posts.xml": b"\0\5",
        f"./{'long' * 40}/r.csv.gz": gzip.compress(RATINGS.encode()),
        "./more.zip": zipped.getvalue(),
    }
    folder = [write(f"plain/{name}", content) for name, content in files.items()][-1].parent
    packed = write("download", COMPRESSIONS[compression](tarred(files)))
    assert contents(trustprop.load(packed)) == contents(trustprop.load(folder))


def test_a_tar_archive_is_listed_and_then_read_in_one_pass(write, monkeypatch):
    files = {f"{n}.json": json.dumps(list(range(n, n + 3_000))) for n in range(200, 0, -1)}
    path, rewinds = write("a.tar.gz", gzip.compress(tarred(files), 1)), []
    rewind = gzip._GzipReader._rewind
    monkeypatch.setattr(gzip._GzipReader, "_rewind", lambda self: rewinds.append(rewind(self)))
    assert [file.read().decode() for file in open_path(path)] == list(files.values())
    assert len(rewinds) <= 2  # after its first bytes, and after the list


@pytest.mark.parametrize("end", [700, 1024, 1100, 1600])
def test_a_tar_archive_that_is_cut_short_is_refused(write, end):
    whole = tarred({"a.csv": RATINGS + "\n" * 200, "b.csv": RATINGS}, format=tarfile.GNU_FORMAT)
    with pytest.raises(trustprop.InputError, match="cut short"):
        trustprop.load(write("a.tar", whole[:end]))


def test_many_small_members_count_towards_one_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", limits.MEGABYTE)
    files = {f"{n}.md": bytes(limits.MEGABYTE // 2) for n in range(8)}
    with pytest.raises(trustprop.InputError, match="unpacks to over"):
        trustprop.load(write("a.tar.bz2", bz2.compress(tarred(files))))
