from xml.etree import ElementTree

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trustprop
from trustprop.sources.stackexchange import dump_xml
from trustprop.sources.stackexchange.plain_rows import PlainRows

FINE = [
    "a",
    "é",
    "中",
    " ",
    "\t",
    ">",
    "'",
    "/>",
    "&lt;",
    "&amp;",
    "lt;",
    "&#xA;",
    "&#233;",
    "&#x1F600;",
]
ODD = ["<", '"', "&", "&nbsp;", "&#0;", "&#x110000;", "\n", "<row ", "<!--"]


def rows_of(pieces):
    value = st.lists(st.sampled_from(pieces), max_size=5).map("".join)
    attribute = st.builds(' {}="{}"'.format, st.sampled_from("ABC"), value)
    row = st.builds(
        "<row{}{}".format,
        st.lists(attribute, min_size=1, max_size=3, unique_by=lambda a: a[1]).map("".join),
        st.sampled_from([" />\n  ", "/>", " />\r\n\r\n"]),
    )
    return st.lists(row, min_size=1, max_size=4).map("".join)


def by_a_parser(text):
    return [{name: row.get(name) for name in "ABC"} for row in ElementTree.XML(f"<a>{text}</a>")]


@given(rows_of(FINE))
def test_plain_rows_equal_an_xml_parsers(text):
    plain = PlainRows.of(text.encode())
    assert plain.columns("ABC").to_dicts() == by_a_parser(text)
    assert plain.lines[-1] == text.count("\n")


@settings(max_examples=300)
@given(rows_of(FINE + ODD))
def test_odd_rows_are_left_to_the_parser_or_read_as_it_would(text):
    plain = PlainRows.of(text.encode())
    assert plain is None or plain.columns("ABC").to_dicts() == by_a_parser(text)


@pytest.mark.parametrize("text", ['<row A="1" A="2" />', "<row A='1' />", '<row A="1">', "<row />"])
def test_other_spellings_are_left_to_the_parser(text):
    assert PlainRows.of(text.encode()) is None


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(dump_xml, "_CHUNK", 64)
    monkeypatch.setattr(dump_xml, "_BATCH", 256)


def test_rows_in_a_comment_are_no_rows_and_lines_keep_count(small_batches):
    rows = [f'<row Id="{number}" DisplayName="x" />' for number in range(4, 104)]
    rows[30], rows[60] = "<!--", "-->"
    batches = []
    parser = dump_xml.DumpParser("Users.xml", batches.append)
    parser.write("\n".join(["", "", "<users>", *rows, "</users>"]).encode())
    parser.close()
    found = pl.concat(batch().rows for batch in batches)
    assert found["#line"].to_list() == [*range(4, 34), *range(65, 104)]
    assert found["id"].cast(pl.UInt32).equals(found["#line"])


def test_damage_after_plain_rows_names_its_line(small_batches):
    parser = dump_xml.DumpParser("Users.xml", lambda batch: None)
    with pytest.raises(trustprop.InputError, match="line 52: the XML is damaged"):
        parser.write(b"<users>\n" + b'<row Id="1" />\n' * 50 + b'<row Id="&" />\n' * 50)
