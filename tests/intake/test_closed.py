"""When a thread was closed, from each source that tells."""

from datetime import datetime

import pytest
from forums import post, save, topic

import trustprop

MARCH = datetime(2021, 3, 4)
HEAD = "id,parent,author,created,title"


def closed(source, **options):
    return trustprop.load(source, **options).records.posts.collect()["closed"].to_list()


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("ClosedDate", "2021-03-04", MARCH),
        ("closed", "true", datetime(2021, 1, 1)),
        ("closed", "duplicate", datetime(2021, 1, 1)),
        ("closed", "FALSE", None),
        ("closed_at", "NA", None),
    ],
)
def test_a_table(write, heading, cell, expected):
    rows = f"{HEAD},{heading}\n1,,ada,2021-01-01,Rust,{cell}\n2,,bo,2021-01-02,Wax,\n"
    assert closed(write("posts.csv", rows)) == [expected, None]


def test_a_dump_and_its_past(write):
    row = 'Id="1" PostTypeId="1" CreationDate="2021-01-01T00:00:00" OwnerUserId="1"'
    dump = write("Posts.xml", f'<posts>\n<row {row} ClosedDate="2021-03-04T00:00:00" />\n</posts>')
    assert closed(dump) == closed(dump, as_of="2021-04-01") == [MARCH]
    assert closed(dump, as_of="2021-02-01") == [None]


def test_a_correction_keeps_it_and_a_whole_copy_opens_it(write):
    first = write("a.csv", f"{HEAD},closed\n1,,ada,2021-01-01,Rust,2021-03-04\n")
    assert closed([first, write("b.csv", "id,parent,author,score\n1,,ada,3\n")]) == [MARCH]
    assert closed([first, write("c.csv", f"{HEAD},closed\n1,,ada,2021-01-01,Rust,\n")]) == [None]


def test_a_forum(tmp_path):
    notice = post(1, 2, "bruno", post_type=3, action_code="closed.enabled")
    topics = [
        topic(1, [post(1, 1, "ada"), notice, post(1, 3, "cleo")], closed=True),
        topic(2, [post(2, 1, "ada")], closed=False, archived=True),
        topic(3, [post(3, 1, "ada")], closed=False),
    ]
    times = [datetime(2021, 3, 1, 10, 2), None, None, datetime(2021, 3, 2, 10, 1), None]
    assert closed(save(tmp_path, topics)) == times
