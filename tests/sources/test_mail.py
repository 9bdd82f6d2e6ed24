import base64
import gzip
import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mails import ADA, message
from samples import contents

import trustprop

BOB = "=?utf-8?q?Bj=C3=B6rn?= <bob@example.net>"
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


def test_the_kept_text_has_code_as_it_was_written(write):
    code = "Try x <- f(a) && vector<int> or &amp;"
    body = f"{code}\n> grind\nBo <bo@example.org> knows <https://example.org/a>\n-- \nSlogan"
    posts = trustprop.load(write("a", message(1, ADA, "Noise", body))).records.posts.collect()
    assert posts["text"].to_list() == [f"{code}\nBo knows"]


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


@pytest.mark.parametrize("examples", [12, pytest.param(40, marks=pytest.mark.slow)])
def test_every_message_is_kept_or_counted_in_any_order(write, examples):
    @settings(max_examples=examples)
    @given(st.lists(st.lists(st.integers(1, 9), max_size=3), min_size=1, max_size=6), st.randoms())
    def check(references, random):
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

    check()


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


@pytest.mark.parametrize(
    "below",
    [
        "-----Message d'origine-----\nDe : Ada Byron\nEnvoyé : lundi\nObjet : Noise\n\ngrind",
        "Van: Ada Byron\nVerzonden: maandag\nAan: Bikes\n\ngrind",
        "-----Izvorna poruka-----\nŠalje: Ada <ada@example.org>\nPrima: Bo\nTema: Noise\n\ngrind",
        "发件人：Ada <ada@example.org>\n发送时间：2021年3月1日\n主题：Noise\n\ngrind",
        "Am 01.03.21 um 10:00 schrieb Ada Byron:\n> grind",
        "ma 1. maalisk. 2021 klo 10.00 Ada Byron (ada@example.org)\nkirjoitti:\n\n> grind",
        "2021年3月1日(月) 10:00 Ada Byron <ada@example.org>:\n> grind",
        "-------------- nächster Teil --------------\nEin Dateianhang wurde abgetrennt...\nName: a",
        "Un adjunto fue borrado...\nURL: <http://example.org/bikes/attachments/20210301/a.html>",
        "\t[[alternative HTML version deleted]]",
        "nils(a)example.se <nils op example.se> n||@ @end|ng |rom ex@mp|e@@e nil...@example.se",
    ],
)
def test_quotations_notices_and_addresses_in_any_language(write, below):
    reply = message(2, BOB, "Re: Noise, ask", f"Regrease\n\n{below}", Content_Type="text/plain")
    assert words(trustprop.load(write("a", THREAD[0] + reply))) == [["regrease"]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Ada wrote:\n> grind\nregrease\n> wobble\n\ntighten", "regrease tighten"),
        ("-----Original Message-----\nFrom: Ada\nSent: Monday\n\n> grind\nregrease", "regrease"),
        ("Output:\n> grind\n----- results -----\n- regrease", "output results regrease"),
        ("On balance regrease\nAda wrote:\n> grind", "balance regrease"),
        (
            "Log\n\nFrom garage Mar 3 10:15:\nNote: dry\n\n>From rust",
            "log garage mar note dry rust",
        ),
        ("nils using example.se, fit using read.csv", "fit read csv"),
    ],
)
def test_own_words_between_and_like_quotations_stay(write, body, expected):
    reply = message(2, "bob @end|ng |rom ex@mp|e@net (Bob)", "Re: Noise, ask", body)
    assert words(trustprop.load(write("a", THREAD[0] + reply))) == [expected.split()]


@pytest.mark.parametrize(
    ("day", "sender", "body", "questions"),
    [
        (2, "bob at example.net (Bob)", "Regrease", 1),
        (20, "bob at example.net (Bob)", "Ada wrote:\n> grind\nRegrease", 1),
        (20, "bob at example.net (Bob)", "Mine too", 2),
        (2, BOB, "Ada wrote:\n> grind\nRegrease", 1),
        (2, BOB, "Mine too", 2),
    ],
)
def test_a_reply_without_re_or_references(write, day, sender, body, questions):
    source = write("a", message(1, ADA, "Noise") + message(day, sender, "Noise", body))
    assert trustprop.info(source)["questions"] == questions


def test_googles_thread_id_links_messages_across_files(write):
    write("list/a.mbox", message(1, ADA, "Noise", X_GM_THRID="5"))
    later = message(2, BOB, "Other", X_GM_THRID="5") + message(3, BOB, "Noise", X_GM_THRID="6")
    counts = trustprop.info(write("list/b.mbox", later).parent)
    assert (counts["questions"], counts["answers"]) == (2, 1)


@pytest.mark.parametrize(
    "paths",
    [
        ("bikes/a.eml", "bikes/b.eml"),
        ("bikes/cur/16145.M1.host", "bikes/new/16146.M2.host"),
        ("bikes@example.org/2021-03/arctxt/1", "bikes@example.org/2021-04/arctxt/1"),
        ("bikes@lists.example.org-2021-03.mbox", "bikes@lists.example.org-2021-04.mbox"),
        ("bikes@example.org/topics.mbox", "bikes@example.org/2021.mbox"),
    ],
)
def test_files_and_folders_name_the_list(write, tmp_path, paths):
    for path, mail in zip(paths, THREAD, strict=True):
        mail = mail.replace("[Bikes] ", "")
        write(f"all/{path}", mail if path.endswith("mbox") else mail.partition("\n")[2])
    community = trustprop.load(tmp_path / "all", topic_by="site")
    assert words(community) == [["regrease", "ask", "experience", "works"]]
    assert community.dataset.topics["topic"].to_list() == ["bikes"]


def test_odd_mailboxes_read_the_same(write):
    plain = "".join(THREAD)
    expected = contents(trustprop.load(write("a", plain)))
    undated = re.sub(r"(?m)^From ada .*", "From -", plain)
    for data in (undated, plain.encode("utf-16"), f"Saved by hand\n\n{plain}"):
        assert contents(trustprop.load(write("a.txt", data))) == expected


def test_a_message_may_start_anywhere_in_a_chunk(write, monkeypatch):
    source = write("a", "".join(THREAD))
    expected = contents(trustprop.load(source))
    monkeypatch.setattr("trustprop.sources.files.limits.MEGABYTE", 7)
    assert contents(trustprop.load(source)) == expected


@pytest.mark.parametrize(("text", "error"), [("", "Found no posts"), ("a b", "holds no mail")])
def test_a_mailbox_without_mail_is_an_error(write, text, error):
    with pytest.raises(trustprop.InputError, match=error):
        trustprop.load(write("a.mbox", text))
