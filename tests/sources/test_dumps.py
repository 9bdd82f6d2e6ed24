import multivolumefile
import py7zr
import pytest
from samples import DUMP, answer, contents, question, xml

import trustprop
from trustprop.sources.stackexchange.dump_xml import DumpParser

PLAIN = xml("posts", DUMP)
USERS = xml(
    "users",
    [
        {"Id": -1, "DisplayName": "Community", "AccountId": -1},
        {"Id": 10, "DisplayName": "Ines", "AccountId": 100},
        {"Id": 20, "DisplayName": "Omar", "AccountId": 200},
        {"Id": 30, "DisplayName": "Zoë"},
    ],
)


@pytest.fixture
def load(write):
    return lambda text: trustprop.load(write("bikes/Posts.xml", text))


@pytest.mark.parametrize(
    "text",
    [
        xml("posts", [DUMP[0] | {"Tags": "|gears|chain|"}, *DUMP[1:]]),
        xml("posts", DUMP[::-1]).replace("<posts>", "<!-- a licence --><posts>"),
        PLAIN.replace("utf-8", "utf-16").encode("utf-16"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("Worn cassette", "Worn &#x0E;&#xD83D;&#11;\x01cassette"),
        PLAIN.replace("\n", "\r\n"),
    ],
    ids=["pipes", "reversed", "utf-16", "misdeclared", "bom", "controls", "crlf"],
)
def test_a_dump_reads_the_same_however_it_was_written(load, text):
    assert contents(load(text)) == contents(load(PLAIN))


@pytest.mark.parametrize(
    ("rows", "change", "dropped"),
    [
        ([answer(9, 1, 90, DeletionDate="2022-06-01T00:00:00")], {}, {"deleted post": 1}),
        ([answer(9, None, 90), answer(10, 77, 90)], {}, {"answer whose question is missing": 2}),
        ([question(10**12, 10)], {"questions": 3}, {}),
        ([question(10**12, -1)], {}, {"row planted in the dump": 1}),
        ([answer(9, 1, None)], {"answers": 4}, {}),
        ([question(9, 10, None)], {"questions": 3}, {}),
        ([question(9, 90, PostTypeId=5)], {}, {"post that is no question or answer": 1}),
        ([DUMP[1]], {}, {"repeated post": 1}),
    ],
)
def test_odd_rows_are_kept_or_counted(load, rows, change, dropped):
    plain = {"people": 3, "questions": 2, "answers": 3, "ratings": 0, "topics": 3}
    assert trustprop.info(load(xml("posts", DUMP + rows))) == plain | change | {"dropped": dropped}


def test_a_cut_file_names_its_line(load):
    with pytest.raises(trustprop.InputError, match=r"Posts\.xml, line 7: the file ends too soon"):
        load(PLAIN[:-30])


def test_a_bad_value_names_its_line(load):
    with pytest.raises(trustprop.InputError, match="line 8: the score 'many'"):
        load(xml("posts", [*DUMP, answer(9, 1, 20, Score="many")]))


def test_entities_are_never_loaded(load):
    doctype = '<!DOCTYPE posts [<!ENTITY a "aaaa">]><posts>'
    with pytest.raises(trustprop.InputError, match="no XML entities"):
        load(PLAIN.replace("<posts>", doctype))


def test_a_forbidden_reference_may_be_cut_anywhere():
    data = PLAIN.replace("Worn", "&#x0E;Worn&amp;").encode()
    tables = []
    parser = DumpParser("Posts.xml", tables.append)
    for start in range(0, len(data), 3):
        parser.write(data[start : start + 3])
    parser.close()
    assert [body for table in tables for body in table()["body"]][1] == "<p> Worn& cassette.</p>"


def test_people_are_linked_across_sites_by_account(write):
    for site in ("bikes.stackexchange.com", "bikes.meta.stackexchange.com"):
        write(f"all/{site}/Posts.xml", PLAIN)
        folder = write(f"all/{site}/Users.xml", USERS).parents[1]
    community = trustprop.load(folder, topic_by="site")
    assert community.dataset.persons.rows() == [
        ("100", "Ines"),
        ("200", "Omar"),
        ("bikes.meta:30", "Zoë"),
        ("bikes:30", "Zoë"),
    ]
    assert trustprop.topics(community)["topic"].to_list() == ["bikes", "bikes.meta"]
    assert trustprop.experts(community, "Bikes.StackExchange.com")["topic"][0] == "bikes"


def pack(target, **tables):
    with py7zr.SevenZipFile(target, "w") as archive:
        for name, text in tables.items():
            archive.writestr(text, f"{name}.xml")


def test_every_packaging_gives_the_same_community(write, tmp_path):
    write("stackoverflow.com/Users.xml", USERS)
    posts = write("stackoverflow.com/Posts.xml", PLAIN)
    pack(tmp_path / "stackoverflow.com (1).7z", Badges="<badges/>", Posts=PLAIN, Users=USERS)
    (tmp_path / "apart").mkdir()
    pack(tmp_path / "apart/stackoverflow.com-Posts.7z", Posts=PLAIN)
    pack(tmp_path / "apart/stackoverflow.com-Users.7z", Users=USERS)
    pack(tmp_path / "apart/stackoverflow.com-Badges.7z", Badges="<badges/>")
    with multivolumefile.MultiVolume(
        tmp_path / "stackoverflow.com.7z", "wb", volume=200, ext_digits=3
    ) as v:
        pack(v, Posts=PLAIN, Users=USERS)
    expected = contents(trustprop.load(posts.parent))
    for source in (
        posts,
        [posts, posts, posts.with_name("Users.xml")],
        tmp_path / "stackoverflow.com (1).7z",
        tmp_path / "apart",
        tmp_path / "apart/stackoverflow.com-Posts.7z",
        tmp_path / "stackoverflow.com.7z.001",
        sorted(tmp_path.glob("*.7z.0*")),
    ):
        community = trustprop.load(source)
        assert (contents(community), community.dataset.dropped) == (expected, {})


def test_a_renamed_copy_is_not_counted_twice(generated, tmp_path):
    for name in ("one", "copy"):
        trustprop.write_dump(generated, tmp_path / name)
    assert contents(trustprop.load(tmp_path)) == contents(trustprop.load(tmp_path / "copy"))


def test_a_cut_archive_is_named(tmp_path):
    pack(tmp_path / "a.7z", Posts=PLAIN)
    (tmp_path / "a.7z").write_bytes((tmp_path / "a.7z").read_bytes()[:-40])
    with pytest.raises(trustprop.InputError, match=r"a\.7z is damaged"):
        trustprop.load(tmp_path / "a.7z")


@pytest.mark.parametrize(
    ("name", "questions", "answers"),
    [
        ("beer.stackexchange.com.7z", 1029, 2277),
        pytest.param("iota.stackexchange.com.7z", 920, 1093, marks=pytest.mark.slow),
        pytest.param("quantumcomputing.stackexchange.com", 612, 1060, marks=pytest.mark.slow),
        ("ai.stackexchange.com", 604, 1004),
        pytest.param("beer.meta.stackexchange.com.7z", 82, 128, marks=pytest.mark.slow),
        ("datascience.meta.stackexchange.com", 257, 341),
        pytest.param("travel-csv", 25346, 42847, marks=pytest.mark.slow),
    ],
)
def test_real_communities(shared, name, questions, answers):
    community = trustprop.load(shared / "data/communities" / name)
    counts = trustprop.info(community)
    assert (counts["questions"], counts["answers"]) == (questions, answers)
    assert trustprop.experts(community)["score"].min() > 0


def duplicates(source):
    posts = trustprop.load(source).records.posts.collect()
    return {id: others for id, others in posts["id", "duplicates"].rows() if others}


def test_duplicates_are_kept_until_a_newer_dump_drops_them(write, tmp_path):
    first, second = (str(row["Id"]) for row in DUMP if row["PostTypeId"] == 1)

    def dump(folder, *links):
        names = ("PostId", "RelatedPostId", "LinkTypeId")
        rows = [dict(zip(names, link, strict=True)) for link in links]
        write(f"{folder}/bikes/PostLinks.xml", xml("postlinks", rows))
        return write(f"{folder}/bikes/Posts.xml", PLAIN)

    trustprop.build(dump("a", (second, first, 3), (first, second, 1)), store := tmp_path / "store")
    assert duplicates(store) == {second: [first]}
    trustprop.update(store, write("b/bikes/Posts.xml", PLAIN))
    assert duplicates(store) == {second: [first]}
    trustprop.update(store, dump("c", (first, second, 3)))
    assert duplicates(store) == {first: [second]}

    (tmp_path / "split").mkdir()
    for table in ("Posts", "PostLinks"):
        with py7zr.SevenZipFile(tmp_path / f"split/bikes-{table}.7z", "w") as archive:
            archive.write(tmp_path / f"c/bikes/{table}.xml", f"{table}.xml")
    assert duplicates(tmp_path / "split") == {first: [second]}
