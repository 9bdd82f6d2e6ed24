"""A word is planted in each kind of private, deleted and erased content, and must show nowhere."""

import json
import re
import shutil

import forums
import polars as pl
import pytest
import repositories as github
from fastapi.testclient import TestClient
from lives import dump
from samples import DUMP, all_text, answer, question, xml

import trustprop
from trustprop.web.app import create_app

START = 1_709_287_200
TEXT = "dust the bisque first and thin the glaze slurry before dipping again"
RATINGS = "rater,ratee,rating\ncanaryrater,canaryratee,1\n"
AT_FIRST = {
    *("canarydeleted", "canaryedited", "canarychannel", "canaryinchannel", "canaryerased"),
    *("canaryname", "canarycomment", "canaryspam", "canaryspammer", "canaryrepository"),
    *("canarytitle", "canarylabel", "canarypost", "canarymoved", "canaryindump", "canarycell"),
    *("canaryplans", "canaryuser"),
    *("canarypath", "canaryassignee", "canaryunassigned", "canaryreviewer", "canarychange"),
}


def slack(folder, is_later):
    def message(minute, user, text, thread=None, **more):
        stamps = {"ts": minute, "thread_ts": minute if thread is None else thread}
        times = {key: f"{START + 60 * each}.000100" for key, each in stamps.items()}
        return {"user": user, "text": text, **times, **more}

    day = [message(1, "U2", TEXT, 0), message(3, "U3", "canaryerased", 0)]
    day += [message(4, "U1", "Where are Canaryname Quill and canaryuser?")]
    day += [message(8, "U1", "<@U3> <@U9> <#C2|canarychannel> <mailto:canarymail@example.org>")]
    channels = [{"id": "C1", "name": "glazes"}]
    if is_later:
        day += [
            message(0, "U1", ":tada:", edited={"ts": f"{START + 999}"}),
            message(99, "U1", "hi"),
        ]
    else:
        day += [message(0, "U1", "canaryedited crawls"), message(2, "U2", "canarydeleted", 0)]
        channels += [{"id": "C2", "name": "canarychannel"}]
        dump(folder, "canarychannel/2024-03-01.json", [message(5, "U1", "canaryinchannel")])
    users = [{"id": "U3", "name": "canaryuser", "real_name": "Canaryname Quill"}]
    files = {
        "glazes/2024-03-01.json": day,
        "channels.json": channels,
        "users.json": [*users, {"id": "U9", "real_name": "Canarylurker"}],
        "groups.json": [{"id": "G1", "name": "canarygroup"}],
        "dms.json": [{"id": "D1"}],
        "canarygroup/2024-03-01.json": [message(6, "U1", "canaryingroup")],
        "D1/2024-03-01.json": [message(7, "U9", "canarydirect")],
        "D1/attachments/ratings.csv": RATINGS,
        "__uploads/F1/ratings.csv": RATINGS,
    }
    for name, content in files.items():
        dump(folder, name, content)


def backup(folder, is_later):
    spam = github.comment(13, "canaryspammer", "canaryspam", path="canarypath.c")
    thanks = "Thanks, @CanaryReviewer. Write to canarymail@example.org\n> canaryquoted"
    comments = [github.comment(11, "omar"), github.comment(14, "omar", thanks)]
    if is_later:
        comments += [spam | {"minimized": {"reason": "spam"}}]
    else:
        comments += [github.comment(12, "kai", "canarycomment"), spam]
    title, label = ("The chain skips", "gears") if is_later else ("canarytitle", "canarylabel")
    facts = {"labels": [{"name": label}], "updated_at": github.day(9 if is_later else 3)}
    facts["assignees"] = [] if is_later else [{"login": "canaryunassigned", "id": 81}]
    draft = {
        "review_data": [github.review(5, "zoe", "PENDING", "canarydraft")],
        "requested_reviewers": [{"login": "canaryreviewer", "id": 82}],
        "files": [{"path": "people/canaryreviewer.md"}, {"path": "keys/canarymail@example.org"}],
    }
    threads = [github.issue(1, "uma", title, *comments, **facts), github.pull(2, "ines", **draft)]
    github.save(folder / "repositories/gears", *threads)
    plans = github.issue(1, "lena", "canaryplans", repo="https://github.com/velo/canaryrepository")
    plans["assignees"] = [{"login": "canaryassignee", "id": 83}]
    github.save(folder / "repositories/plans", plans | {"repository": {"private": is_later}})
    clone = folder / "repositories/gears/repository"
    github.save(clone / "tests", github.issue(7, "uma", "canaryfixture"))
    dump(clone, "ratings.csv", RATINGS)


def forum(folder, is_later):
    post, staff = forums.post, {"can_edit": True}
    replies = [post(1, 2, "bruno", TEXT), post(1, 3, "cleo", "canarywhisper", post_type=4)]
    replies += [post(1, 5, "dirk", TEXT) if is_later else post(1, 4, "cleo", "canarypost")]
    moved = {"category_id": 7, "bumped_at": "2021-04-01T00:00:00.000Z"} if is_later else {}
    topics = [
        forums.topic(1, [post(1, 1, "ada"), *replies]),
        forums.topic(2, [post(2, 1, "ada", "canarymoved", **staff)], **moved),
        forums.topic(3, [post(3, 1, "ada", "canarystaff", **staff)], category_id=7),
        forums.topic(4, [post(4, 1, "ada", "canarymessage")], archetype="private_message"),
    ]
    site = json.loads(json.dumps(forums.SITE).replace("Staff", "Canarycategory"))
    forums.save(folder, [site, *topics])


def tables(folder, is_later):
    more = question(7, 10, day=9) if is_later else answer(6, 1, 30, Body="canaryindump")
    dump(folder, "bikes.stackexchange.com/Posts.xml", xml("posts", [*DUMP, more]))
    title, body = ("", "") if is_later else ("canarycell", "canarycell")
    rows = (
        f"1,,ada,{title},wedge clay,,\n2,1,bo,,{body},,\n3,1,cy,,canaryprivate,true,canarysecret\n"
    )
    rows += "4,,dee,,wedge,,src/canarychange.c\n"
    dump(folder, "posts.csv", "id,parent,author,title,body,private,paths\n" + rows)


def saved(folder, is_later):
    for save in (slack, backup, forum, tables):
        save(folder / save.__name__, is_later)
    if is_later:  # as people download them
        for name, kind in (("slack", "zip"), ("backup", "gztar")):
            shutil.make_archive(folder / name, kind, folder / name)
            shutil.rmtree(folder / name)
    return folder


def canaries(text):
    return set(re.findall(r"canary[a-z]+", text.lower()))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canaries")
    trustprop.build(saved(folder / "old", False), store := folder / "store")
    found = canaries(all_text(store))
    assert found >= AT_FIRST
    assert not [stem for stem in found if not any(word.startswith(stem) for word in AT_FIRST)]
    trustprop.update(store, saved(folder / "new", True))
    write = pl.LazyFrame.sink_parquet
    with pytest.MonkeyPatch.context() as patch:  # so that a canary would show in the bytes
        patch.setattr(
            pl.LazyFrame,
            "sink_parquet",
            lambda *given, **options: write(*given, **options | {"compression": "uncompressed"}),
        )
        trustprop.update(store, exclude=["U3", "canaryreviewer", "dee"])
    return store


def test_tables(store):
    assert "slurry" in all_text(store)
    assert not canaries(all_text(store))


def test_bytes(store):
    """A Parquet file also has dictionaries and statistics, which no row shows."""
    files = [path for path in store.rglob("*") if path.is_file()]
    texts = {path.name: path.read_bytes().decode("latin-1") for path in files}
    assert "Thanks, @[name]. Write to [address]" in texts["records.texts.parquet"]
    assert "people/[name].md" in texts["records.posts.parquet"]
    assert not {name: found for name, text in texts.items() if (found := canaries(text))}


def test_commands_exports_and_the_report(store, run, tmp_path):
    commands = [
        *(["info"], ["topics"], ["experts"], ["rank", "--top", 0], ["seeds"], ["alerts"]),
        ["route", "--unanswered", "--days", 9_999],
        ["route", "--text", TEXT],
        *(["explain", "--to", person] for person in ("U2", "omar", "bruno")),
        ["export", "--out", tmp_path / "graph.gexf"],
        ["report", "--out", tmp_path / "report.html"],
    ]
    said = [run(name, store, *options).output for name, *options in commands]
    text = " ".join([*said, *(path.read_text() for path in tmp_path.iterdir())])
    assert "The chain skips" in text
    assert not canaries(text)


def test_pages(store):
    client = TestClient(create_app(store), base_url="http://localhost")
    people = [f"/person?id={person}" for person in trustprop.rank(store, top=0)["person"]]
    pages = ["/", "/topics", "/alerts", "/questions", "/rank", "/api/search?text=can", *people]
    responses = [client.get(page) for page in pages]
    assert {response.status_code for response in responses} == {200}
    assert not canaries(" ".join(response.text for response in responses))
