import base64
import gzip

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import contents

import trustprop


def message(day, sender, subject, body="Bearings grind", **headers):
    fields = {"From": sender, "Subject": subject, "Date": f"{day} Mar 2021 10:00:00 +0100"}
    fields |= {"Message-ID": f"<m{day}@mail.example.org>"} | {
        k.replace("_", "-"): v for k, v in headers.items()
    }
    lines = [f"{name}: {value}" for name, value in fields.items() if value]
    return "\n".join(
        [f"From ada at example.org  Mon Mar  {day} 09:00:00 2021", *lines, "", body, "", ""]
    )


ADA, BOB = "Ada Byron <ada@example.org>", "=?utf-8?q?Bj=C3=B6rn?= <bob@example.net>"
REPLY = """On Mon, 1 Mar 2021, Ada Byron <ada@example.org>
wrote:
> Bearings grind
Regrease them, or ask carol at example.com.
From experience it works.
--
Signature slogan
"""
THREAD = [
    message(1, ADA, "[Bikes] Noise, ask ada@example.org"),
    message(2, BOB, "Re: [Bikes] Noise", REPLY, In_Reply_To="<m1@mail.example.org>"),
]


def words(community):
    return community.dataset.recorded("words", community.dataset.answers["record"]).to_list()


def test_only_the_authors_own_words_count(write):
    community = trustprop.load(write("list.mbox", "".join(THREAD)))
    assert words(community) == [["regrease", "ask", "experience", "works"]]
    assert sorted(community.dataset.persons["name"]) == ["Ada Byron", "Björn"]
    assert trustprop.topics(community, topic_by="site")["topic"].to_list() == ["bikes"]


def test_mailman_months_gzip_and_windows_line_ends_read_the_same(write):
    expected = contents(trustprop.load(write("list.mbox", "".join(THREAD))))
    masked = [
        each.replace(ADA, "Ada at Example.org (Ada Byron)", 1).replace(
            BOB, "bob at example.net (Björn)"
        )
        for each in THREAD
    ]
    write("months/2021-March.txt.gz", gzip.compress(masked[0].encode()))
    folder = write("months/2021-April.txt", masked[1].encode("cp1252")).parent
    for source in (folder, write("crlf", "".join(THREAD).replace("\n", "\r\n"))):
        assert contents(trustprop.load(source)) == expected


def test_no_address_reaches_the_store(write, tmp_path):
    nameless = message(
        3, "dee@example.com", "Re: Noise", "x [at] example.com", References="<m1@mail.example.org>"
    )
    quoted = message(4, '"eve@example.com" <eve@example.com>', "Hello from eve at example.com")
    source = write("ada@example.org.mbox", "".join([*THREAD, nameless, quoted]))
    trustprop.build(source, tmp_path / "store", exclude="bob@example.net")
    kept = [str(pl.read_parquet(path).rows()) for path in tmp_path.rglob("*.parquet")]
    kept = "".join(kept) + (tmp_path / "store/trustprop.json").read_text()
    assert not any(text in kept for text in ("example", "@", "Björn"))
    assert trustprop.rank(tmp_path / "store", from_="ADA@example.org").height == 1


@pytest.mark.parametrize(
    ("headers", "subject", "questions"),
    [
        ({"References": "<m1@mail.example.org> <lost@x>", "In_Reply_To": "<lost@x>"}, "Other", 1),
        ({"In_Reply_To": "<m2@mail.example.org>"}, "Other", 1),
        ({}, "RE: [Bikes] noise, ask", 1),
        ({}, "Noise, ask", 2),
        ({"In_Reply_To": "<lost@x>"}, "Re: Other", 2),
    ],
)
def test_threads_survive_gaps(write, headers, subject, questions):
    counts = trustprop.info(write("a", "".join([*THREAD, message(3, ADA, subject, **headers)])))
    assert (counts["questions"], counts["answers"], counts["dropped"]) == (
        questions,
        3 - questions,
        {},
    )


def test_addresses_masked_in_other_ways(write):
    senders = [
        "ada en example.org (Ada)",
        "jo@doe @end|ng |rom ex@mp|e@org (Jo)",
        "jo@doe @end|ng |rom other@org (Joe)",
    ]
    body = "From the 2019 manual:\nhttps://example.org/x\nlook at numpy.linalg, jo_at_example.org"
    community = trustprop.load(
        write("a", "".join(message(n, s, "Re: Hi", body) for n, s in enumerate(senders, 1)))
    )
    assert sorted(community.dataset.persons["name"]) == ["Ada", "Jo", "Joe"]
    assert words(community) == [["manual", "look", "numpy", "linalg"]] * 2


def test_lists_with_one_first_name_stay_apart(write):
    both = [
        message(n, ADA, "Re: help", List_Id=f"<dev.{name}.example.org>")
        for n, name in ((1, "oak"), (2, "ash"))
    ]
    assert trustprop.load(write("a", "".join(both))).dataset.topics.rows() == [
        ("dev.ash", 1),
        ("dev.oak", 1),
    ]


def test_html_and_attachments(write):
    body = (
        "--b\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
        "<p>Regr=\nease</p><blockquote>grind</blockquote>\n"
        "--b\nContent-Type: text/plain\nContent-Disposition: attachment\n\nlogfile\n--b--"
    )
    reply = message(2, BOB, "Re: Noise, ask", body, Content_Type="multipart/mixed; boundary=b")
    assert words(trustprop.load(write("a", THREAD[0] + reply))) == [["regrease"]]


def test_senders_behind_the_lists_own_address_stay_apart(write):
    masked = message(3, "Ada Byron via Bikes <list@example.org>", "Hi", Reply_To=ADA)
    other = message(4, "Cy via Bikes <list@example.org>", "Hi")
    names = trustprop.load(write("a", "".join([*THREAD, masked, other]))).dataset.persons["name"]
    assert sorted(names) == ["Ada Byron", "Björn", "Cy"]


@given(st.lists(st.lists(st.integers(1, 9), max_size=3), min_size=1, max_size=6), st.randoms())
def test_every_message_is_kept_or_counted_in_any_order(write, references, random):
    messages = [
        message(
            day,
            ADA,
            f"Re: {day % 2}",
            References=" ".join(f"<m{n}@mail.example.org>" for n in each),
        )
        for day, each in enumerate(references, 1)
    ]
    one, other = (
        trustprop.load(write("a", "".join(m)))
        for m in (messages, random.sample(messages, len(messages)))
    )
    assert contents(one) == contents(other)
    assert one.dataset.posts.height + sum(one.dataset.dropped.values()) == len(messages)


@pytest.mark.parametrize(
    ("name", "written", "declared"),
    [
        ("Jiří Dvořák", "iso-8859-2", "iso-8859-2"),
        ("Иван Петров", "koi8-r", "koi8-r"),
        ("山田太郎", "iso-2022-jp", "iso-2022-jp"),
        ("Björn Müller", "utf-8", "us-ascii"),
        ("Björn Müller", "cp1252", "utf-8"),
        ("Björn Müller", "cp1252", "unknown-8bit"),
    ],
)
def test_a_declared_encoding_is_used_unless_it_cannot_be_right(write, name, written, declared):
    encoded = base64.b64encode(name.encode(written)).decode()
    mail = message(1, f"=?{declared}?b?{encoded}?= <ada@example.org>", "Noise")
    assert trustprop.load(write("a", mail)).dataset.persons["name"].to_list() == [name]
