"""What format 3 added to the posts: read from each platform, merged, erased, and cut at a date."""

import json

import forums
import polars as pl
import pytest
from lives import dump
from repositories import REPO, comment, day, from_gh, issue, pull, save, user, with_timeline
from samples import POSTS, answer, question, xml

import trustprop
from trustprop.model.records import LONGEST_TEXT
from trustprop.sources.plain_text import plain_text
from trustprop.store.manifest import POST_TEXTS

OMAR, ZOE = "github.com:2", "github.com:4"
FIX = pull(
    2,
    "ines",
    body="Fixes #1, closes velo/gears#5 and resolves other/gears#6. <!-- fixes #7 --> `fix #8`",
    author_association="COLLABORATOR",
    draft=True,
    assignees=[user("omar")],
    requested_reviewers=[user("zoe"), user("ci[bot]")],
    comment_data=[comment(21, "kai", "Ask @zoe about `nvim_open_win`", path="src/chain.c")],
    comment_regular_data=[comment(22, "omar", f"Duplicate of {REPO}/pull/3")],
)


def column(source, name, **options):
    """By the ids of the posts that have a value."""
    posts = trustprop.load(source, **options).records.posts.select("id", name).collect()
    return {id: value for id, value in posts.rows() if value}


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Use <code>C++</code> &amp; 2D.</p>\n\n<p>Or <b>not</b></p>", "Use C++ & 2D.\nOr not"),
        ("<pre>&gt; x = a&lt;b&gt;(*p)*q; &copy</pre>", "> x = a<b>(*p)*q; &copy"),
        ("Map <C-x> to vector<int>, a**2 + b**2", "Map <C-x> to vector<int>, a**2 + b**2"),
        ("## Do\n**this** _now_ in `__init__`\n```py\nx_1\n```", "Do\nthis now in __init__\nx_1"),
        ("> theirs\nmine [quote=ada]theirs[/quote]", "mine"),
        ("<aside>a<blockquote>b<aside>c</aside>d</blockquote></aside>1<aside>e</aside>2", "1\n2"),
        ("See [this](https://a.example) ![x](b.png) (www.a.example/c).", "See this ([link])."),
        ("ada&#64;example.org, bo [at] example [dot] org", "[address], [address]"),
        (
            "o'hara@example.org, cy at example dot org, di%40example.org",
            ", ".join(["[address]"] * 3),
        ),
        ("Wrap it in `<div>`:\n```\n>>> import numpy\n```", "Wrap it in <div>:\n>>> import numpy"),
        ("- > theirs\nmine\n-----Original Message-----\nFrom: Ada\ntheirs", "mine"),
        ("lodash@latest fails at init.lua", "lodash@latest fails at init.lua"),
        ("x" * (LONGEST_TEXT - 4) + " Quill", "x" * (LONGEST_TEXT - 4)),
        ("語" * (LONGEST_TEXT + 9), "語" * LONGEST_TEXT),
        (None, None),
    ],
    ids=lambda text: ascii(text)[:24],
)
def test_plain_text(body, text):
    assert plain_text(pl.Series([body])).item() == text


@pytest.mark.parametrize("layout", [dict, with_timeline])
def test_a_pull_request(write, layout):
    community = trustprop.load(write("2.json", json.dumps(layout(FIX), sort_keys=True)))
    opening, on_code, reply = community.records.posts.collect().to_dicts()
    expected = {"thread_kind": "change", "state": "draft", "role": "collaborator"}
    expected |= {"assignees": [OMAR], "reviewers": [ZOE], "fixes": ["1", "5"], "paths": None}
    assert {name: opening[name] for name in expected} == expected
    assert (on_code["text"], on_code["paths"]) == ("Ask @zoe about nvim_open_win", ["src/chain.c"])
    assert reply["duplicates"] == ["3"]
    assert community.dataset.persons["person"].to_list() == ["ines", "kai", "omar"]


def test_the_fields_of_gh(write):
    more = {
        "isDraft": False,
        "files": [{"path": "icon@2x.png"}, {"path": "keys/ada@example.org/key"}],
        "reviewRequests": [{"login": "omar"}, {"__typename": "Team", "name": "core"}],
        "assignees": [user("omar")],
        "closingIssuesReferences": [{"url": f"{REPO}/issues/9"}, {"url": f"{REPO}-x/issues/8"}],
    }
    threads = [from_gh(pull(2, "ines")) | more, from_gh(pull(3, "ines", merger="kai"))]
    community = trustprop.load(write("pulls.json", json.dumps(threads)))
    assert column(community, "state") == {"2": "open", "3": "merged"}
    assert column(community, "paths") == {"2": ["icon@2x.png", "keys//key"]}
    assert column(community, "reviewers") == {"2": [OMAR]}
    assert column(community, "fixes") == {"2": ["9"]}


def test_a_forum(tmp_path):
    notice = '<a href="/t/glaze-crawls/1/3">Glaze crawls</a>'
    posts = [forums.post(1, 1, "ada", moderator=False), forums.post(1, 2, "bruno", moderator=True)]
    merged = [
        forums.post(2, 1, "cleo"),
        forums.post(2, 2, "bruno", notice, post_type=3, action_code="split_topic"),
    ]
    topics = [forums.topic(1, posts), forums.topic(2, merged, closed=True)]
    community = trustprop.load(forums.save(tmp_path, topics))
    assert column(community, "role") == {"101": "none", "102": "moderator"}
    assert column(community, "state") == {"101": "open", "201": "closed"}
    assert column(community, "moved_to") == {"201": ["1"]}


def test_a_chat(tmp_path):
    text = "&gt; theirs\n<@U1> <@U9> <#C2|plans> <!here> *a &lt;b&gt;* <https://a.example|c> :tada:"
    dump(tmp_path, "kilns/2024-03-01.json", [{"ts": "1709287200.1", "user": "U1", "text": text}])
    dump(tmp_path, "channels.json", [{"id": "C1", "name": "kilns"}])
    users = [{"id": "U1", "real_name": "Ada", "is_admin": True}, {"id": "U9", "name": "lurker"}]
    dump(tmp_path, "users.json", users)
    posts = trustprop.load(tmp_path).records.posts.select("text", "role", "thread_kind").collect()
    assert posts.row(0) == ("@Ada @someone #channel @here a <b> c", "admin", "chat")


def test_a_dump_and_a_mailing_list(write):
    rows = [question(1, 10, ClosedDate="2022-06-01T00:00:00.000"), answer(2, 1, 20)]
    community = trustprop.load(write("bikes/Posts.xml", xml("posts", rows)))
    assert column(community, "text") == {"1": "The chain slips.", "2": "Worn cassette."}
    assert column(community, "state") == {"1": "closed"}
    mail = "From: a@example.org\nDate: 1 Mar 2021 10:00 +0000\nSubject: Hi\n\n> old\nTry C++.\n"
    assert [*column(write("a.eml", mail), "text").values()] == ["Try C++."]


@pytest.mark.parametrize(
    "cell",
    [["b, c.py", "[id].js"], "b, c.py|[id].js", "b, c.py\r\n[id].js\n", "['b, c.py', '[id].js']"],
)
def test_the_paths_of_a_table(cell):
    posts = pl.DataFrame({"id": [1, 2], "parent": None, "author": "ada", "paths": [cell, None]})
    community = trustprop.load(posts)
    assert column(community, "paths") == {"1": ["[id].js", "b, c.py"]}
    assert column(community, "thread_kind") == {"1": "change", "2": "question"}


def test_a_table_with_fewer_columns_wipes_nothing():
    first = {"id": [1], "parent": None, "author": "ada", "title": "Fix"}
    sources = [pl.DataFrame(first | {"body": "Tighten it", "paths": "a.c"}), pl.DataFrame(first)]
    posts = trustprop.load(sources).records.posts.select("text", "paths", "thread_kind").collect()
    assert posts.rows() == [("Tighten it", ["a.c"], "change")]


@pytest.mark.parametrize("order", [1, -1])
def test_a_newer_copy_changes_only_what_it_tells(tmp_path, write, order):
    later = from_gh(FIX | {"updated_at": day(9)}) | {"reviewRequests": []}
    sources = [save(tmp_path / "backup", FIX), write("pulls.json", json.dumps([later]))]
    community = trustprop.load(sources[::order])
    assert column(community, "state") == {"2": "draft"}
    assert column(community, "assignees") == {"2": [OMAR]}
    assert column(community, "reviewers") == {}
    assert "zoe" not in community.records.accounts.collect()["name"]


def test_the_past_shows_nothing_later(tmp_path):
    merged = FIX | {"state": "closed", "merged_at": day(5), "updated_at": day(5)}
    community = trustprop.load(save(tmp_path, merged, issue(1, "uma", assignees=[user("zoe")])))

    def then(name, date):
        return column(community, name, as_of=f"2024-03-{date:02}")

    assert [then("state", date)["2"] for date in (3, 6)] == ["open", "merged"]
    assert [[*then("assignees", date)] for date in (3, 4, 6)] == [[], ["1"], ["1", "2"]]
    assert [[*then("fixes", date)] for date in (3, 6)] == [[], ["2"]]
    assert then("role", 6) == {}
    assert then("text", 3)["discussion_r21"] == "Ask @zoe about nvim_open_win"
    assert [*then("text", 2)] == ["1", "2"]


def test_a_reviewer_who_never_posted_can_be_erased(tmp_path):
    community = trustprop.load(save(tmp_path, FIX), exclude="zoe")
    assert column(community, "reviewers") == {}
    assert column(community, "text")["discussion_r21"] == "Ask @[name] about nvim_open_win"


def test_a_name_goes_from_text_without_spaces():
    bodies = ["hello", "hello", "谢谢田中太郎的回答, omar的也好, omarin的不好"]
    authors = ["田中太郎", "omar", "ada"]
    posts = pl.DataFrame({"id": [1, 2, 3], "parent": None, "author": authors, "body": bodies})
    found = column(posts, "text", exclude=authors[:2])
    assert found == {"3": "谢谢[name]的回答, [name]的也好, omarin的不好"}


def test_only_a_query_for_the_text_reads_it(tmp_path):
    trustprop.build(save(tmp_path / "backup", FIX), store := tmp_path / "store")
    (texts,) = store.glob(f"*/{POST_TEXTS}")
    assert pl.read_parquet(texts).row(2) == ("velo/gears", "issuecomment-22", "Duplicate of [link]")
    texts.write_text("damaged")
    for options in ({}, {"as_of": "2024-03-09"}, {"exclude": "kai"}, {"min_posts": 1}):
        assert trustprop.info(store, **options)["questions"] == 1
        assert trustprop.experts(store, **options).height
    with pytest.raises(trustprop.StoreError, match=POST_TEXTS):
        column(store, "text")


def test_records_that_wait_on_disk_keep_their_text(generated, community, monkeypatch):
    monkeypatch.setattr("trustprop.model.on_disk._MOST_ROWS_HELD", 100)
    monkeypatch.setattr("trustprop.model.on_disk.TEXT_GROUP", 300)
    assert column(generated.posts, "text") == column(community, "text")
    assert set(column(community, "text").values()) == set(generated.posts["body"])


def test_a_title_keeps_no_address():
    posts = pl.DataFrame({"id": [1], "author": ["a"], "title": ["Ask dora@example.org for it"]})
    assert column(posts.with_columns(parent=None), "title") == {"1": "Ask [address] for it"}


def test_the_placeholder_for_an_address_is_not_searched(write):
    posts = write("p.csv", POSTS.replace("Which wax", "Wax from dora@example.org"))
    assert trustprop.experts(posts, about="address").is_empty()


def test_a_kept_word_returns_to_the_text_unless_it_was_erased_on_purpose(write, tmp_path):
    posts = write(
        "p.csv", "id,parent,author,body\n1,,docker,mine\n2,,ada,hello docker\n3,2,bo,hi\n"
    )
    trustprop.build(posts, store := tmp_path / "store", exclude="docker")
    trustprop.update(store, posts)
    assert column(store, "text")["2"] == "hello [name]"
    trustprop.update(store, posts, keep_word="docker")
    assert column(store, "text")["2"] == "hello docker"
    trustprop.update(store, erase_word="docker")
    assert column(store, "text")["2"] == "hello [name]"
    with pytest.raises(trustprop.InputError, match="cannot undo"):
        trustprop.update(store, posts, keep_word="docker")
