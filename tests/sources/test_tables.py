import gzip
import io
import re
import zipfile
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import POSTS, RATINGS, contents

import trustprop
from trustprop.model.acts import ratings_in

BODY = RATINGS.partition("\n")[2]


def frame(text):
    return pl.read_csv(text.encode(), infer_schema=False)


def saved(rows, how):
    file = io.BytesIO()
    getattr(rows, how)(file)
    return file.getvalue()


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("__MACOSX/._table.csv", b"\0\5")
        archive.writestr("../../table.csv", text)
    return file.getvalue()


EVERY_TABLE = {
    "semicolons": lambda text: frame(text).write_csv(separator=";"),
    "tabs": lambda text: frame(text).write_csv(separator="\t"),
    "all quoted": lambda text: frame(text).write_csv(quote_style="always"),
    "capitals": lambda text: frame(text).rename(str.upper).write_csv(),
    "reordered": lambda text: frame(text)[:, ::-1].write_csv(),
    "reversed": lambda text: frame(text).reverse().write_csv(),
    "title": lambda text: "Export of 3 May, by hand\n,,\n# a comment\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,,\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "excel unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": zipped,
    "parquet": lambda text: saved(frame(text), "write_parquet"),
    "json lines": lambda text: saved(frame(text), "write_ndjson"),
    "json": lambda text: saved(frame(text), "write_json"),
    "xlsx": lambda text: saved(frame(text), "write_excel"),
    "day first": lambda text: re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1", text),
    "month first": lambda text: re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\2/\3/\1", text),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """The contents of each sample table, read from plain CSV."""

    def read(text):
        path = tmp_path_factory.mktemp("plain") / "table"
        path.write_bytes(text.encode())
        return contents(trustprop.load(path))

    return {text: read(text) for text in (POSTS, RATINGS)}


@pytest.mark.parametrize("text", [POSTS, RATINGS], ids=["posts", "ratings"])
@pytest.mark.parametrize("variant", EVERY_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(write, plain, text, variant):
    other = trustprop.load(write("other", EVERY_TABLE[variant](text)))
    assert contents(other) == plain[text]


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "Ratings\n\n" + BODY,
        "% asym signed\n% 6 5 5\n" + BODY.replace(",", "  "),
        "# FromNodeId\tToNodeId\tSign\tTime\n" + BODY.replace(",", "\t"),
        "sep=;\nSource;Target;Weight;Date\n" + BODY.replace(",", ";").replace(".", ","),
        BODY.replace(",", ";").replace(".", ","),
        "i,j,v,time\n" + BODY.replace(",", " , ").replace("-0.3", "−0.3"),
        RATINGS.replace("0.25", "25%"),
    ],
)
def test_ratings_as_they_are_published(write, plain, text):
    assert contents(trustprop.load(write("a", text))) == plain[RATINGS]


def test_ids_are_text(write):
    people = trustprop.load(write("a", RATINGS)).dataset.persons["person"]
    assert people.to_list() == ["007", "7", "NA", "ines", "zoë"]


def test_a_late_fraction_is_not_rounded(write):
    text = "".join(f"a{n},b{n},1\n" for n in range(50_000)) + "z,y,0.4\n"
    assert trustprop.load(write("a", text)).dataset.ratings["rating"][-1] == 0.4


def test_frames_read_as_files_do(write):
    path = write("posts.csv", POSTS.replace("007", "ada"))
    expected = contents(trustprop.load(path))
    typed = pl.read_csv(path, try_parse_dates=True).with_columns(pl.col("tags").str.split("|"))
    gaps_as_floats = pd.read_csv(path, parse_dates=["created"])
    for source in (typed, typed.lazy(), gaps_as_floats, write("b", gaps_as_floats.to_csv())):
        assert contents(trustprop.load(source)) == expected


def test_a_workbook_with_typed_cells(write, plain):
    rows = frame(RATINGS).cast({"rating": pl.Float64}).with_columns(pl.col("time").str.to_date())
    book = trustprop.load(write("a.xlsx", saved(rows, "write_excel")))
    assert contents(book) == plain[RATINGS]


@pytest.mark.parametrize(
    "spelling",
    [
        "2021-03-14T15:30:00Z",
        "2021-03-14 16:30:00+01:00",
        "2021/03/14 15:30",
        "14.03.2021 15:30",
        "3/14/21 3:30 PM",
        "14 Mar 2021 15:30",
        '"March 14, 2021 at 3:30 p.m."',
        '"Sun, 14 Mar 2021 10:30:00 -0500"',
        "Sun Mar 14 15:30:00 2021",
        "1615735800",
        "1615735800000",
        "44269.645833333",
        "20210314153000",
    ],
)
def test_dates(write, spelling):
    ratings = trustprop.load(write("a", f"from,to,value,time\na,b,1,{spelling}\n")).dataset.ratings
    assert ratings["time"].item() == datetime(2021, 3, 14, 15, 30)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,value\na,b,1\n\na,c,0.7x\n", "line 4: the rating '0.7x'"),
        ('from,to,value\n"a\nb",b,1\na,c,nan\n', "line 4: the rating 'nan'"),
        ("from,to,value\na,b,inf\n", "line 2: the rating 'inf'"),
        ("from,to,value\na,,1\n", "line 2: the ratee is empty"),
        ("from,to,value\na,b,0,9\n", "line 2: 4 fields where 3"),
        ('from,to,value\na,"b,1\nc,d,2\n', "line 2: a quoted field"),
        ("from\tto\tvalue\na\tb\t1,250\n", "line 2: the comma .* decimals or thousands"),
        ("from,to,value,time\na,b,1,03/04/2021\n", "line 2: .*date_order="),
        ("from,to,value,time\na,b,1,March\n", "line 2: 'March' is not a date"),
        ("who,whom,stars\na,b,1\nb,c,2\n", "columns="),
        ("from,to,stars\na,b,1\n", "is 'stars' the rating"),
        ("from,to,to\na,b,1\n", "two columns"),
        ("a,b,1600000000\n", "looks like a Unix time"),
        ("id,parent,writer\n1,,a\n", "columns=author=HEADING"),
        ("a,zoë,1\n".encode() + "b,zoë,1".encode("cp1252"), "encoding="),
        ("<!DOCTYPE html><html>Not found</html>", "a web page"),
        ("from,to,value\n", "no posts or ratings"),
        ("", "no rows"),
        (b"\x89PNG\0\0\0\x01\x02", "not text"),
        (gzip.compress(RATINGS.encode())[:-20], "damaged"),
        ("Иван,Мария,1".encode("cp1251"), "encoding="),
        (b"PAR1....", "damaged Parquet"),
        ('{"from": "a"}\n{"from": }', "line 2: bad JSON"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(write, text, message):
    with pytest.raises(trustprop.InputError, match=message) as error:
        trustprop.load(write("mine.csv", text))
    assert "mine.csv" in str(error.value)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (
            "who,whom,stars,on\nя,b,2,2021-04-03",
            {"columns": "rater=Who,ratee=whom,rating=stars,time=on"},
        ),
        (
            "whom,who,stars,on\nb,я,2,2021-04-03\nb,я,2,2021-04-03",
            {"columns": "ratee,rater,rating,time"},
        ),
        ("я,b,2,03/04/2021", {"date_order": "dmy"}),
        ("я,b,2,04/03/2021", {"date_order": "mdy"}),
        ("я,b,GOOD,2021-04-03", {"levels": "Poor=1,Good=2"}),
        ("я,b,2,2021-04-03".encode("cp1251"), {"encoding": "windows-1251"}),
    ],
)
def test_an_option_settles_what_a_file_leaves_open(write, text, options):
    dataset = trustprop.load(write("a", text), **options).dataset
    assert dataset.persons["person"].to_list() == ["b", "я"]
    assert dataset.ratings.rows() == [(1, 0, 2.0, datetime(2021, 4, 3))]


@pytest.mark.parametrize("tags", ["a|b c", '"a, b c"', "<a><b c>", "|A|b c|a|", "\"['a', 'b c']\""])
def test_tags(write, tags):
    topics = trustprop.load(write("a", f"id,parent,author,tags\n1,,x,{tags}\n")).dataset.topics
    assert topics["topic"].to_list() == ["a", "b c"]


@pytest.mark.parametrize("columns", ["time=Wehn", "tme=when", "rater="])
def test_a_mistyped_column_is_not_ignored(write, columns):
    with pytest.raises(trustprop.InputError, match=r"Wehn|tme|takes pairs"):
        trustprop.load(write("a", "from,to,value,when\na,b,1,2020-01-01\n"), columns=columns)


@pytest.mark.parametrize("parent", ["", "-1", "0", "NULL", "1"])
def test_ways_to_say_that_a_question_has_no_parent(write, parent):
    text = f"id,parent,author,category\n1,{parent},a,Help\n2,1,b,Archive\n"
    assert trustprop.load(write("a", text)).dataset.topics.rows() == [("help", 2)]


def test_a_dumps_tables_as_csv_are_linked_however_they_are_given(write):
    posts = write("site/Posts.csv", "Id,ParentId,OwnerUserId\n1,,7\n2,1,8\n")
    users = write("site/Users.csv", "Id,DisplayName,AccountId\n7,Ines,8\n8,Omar,9\n")
    trustprop.build(posts.parent, posts.parent / "store")
    for source in (posts, posts.parent, [users, posts]):
        assert trustprop.load(source).dataset.persons.rows() == [("8", "Ines"), ("9", "Omar")]


ids = st.text("ab7 0,;\"'é漢\t|", min_size=1, max_size=5).map(lambda text: f"x{text}x")


@pytest.mark.parametrize("examples", [20, pytest.param(100, marks=pytest.mark.slow)])
def test_any_ratings_come_back_as_written(write, examples):
    @settings(max_examples=examples)
    @given(
        st.dictionaries(
            st.tuples(ids, ids),
            st.floats(-1e6, 1e6).map(lambda x: round(x, 9)),
            min_size=1,
            max_size=8,
        ),
        st.sampled_from(",;\t"),
        st.sampled_from(["utf-8", "utf-16"]),
    )
    def check(pairs, separator, encoding):
        rows = pl.DataFrame(
            [(*p, r) for p, r in pairs.items()], ["rater", "ratee", "rating"], orient="row"
        )
        path = write("a", rows.write_csv(separator=separator).encode(encoding))
        assert ratings_in(trustprop.load(path).records.acts).drop("time").collect().equals(rows)

    check()


@pytest.mark.parametrize(
    ("name", "encoding"), [("Иван", "utf-8"), ("¯\\_(ツ)_/¯", "utf-8"), ("björn", "cp1252")]
)
def test_one_unusual_name_in_a_short_file_is_read_as_written(write, name, encoding):
    text = f"rater,ratee,rating\n{name},ada,1\nada,bob,2\n"
    people = trustprop.load(write("a", text.encode(encoding))).dataset.persons["person"]
    assert set(people) == {name, "ada", "bob"}
