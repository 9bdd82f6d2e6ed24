import json
import shutil
from datetime import datetime

import polars as pl
import pytest
from repositories import (
    IDS,
    REPO,
    TEXT,
    comment,
    day,
    from_gh,
    issue,
    pull,
    review,
    save,
    with_timeline,
)
from samples import all_text, scores

import trustprop
from trustprop.base.words import to_words
from trustprop.sources.github.ids import database_id
from trustprop.sources.github.own_words import own_text, own_words

THREADS = [
    issue(1, "uma", "The chain skips", comment(11, "omar"), comment(12, "kai", on=3)),
    pull(
        2,
        "ines",
        merger="omar",
        comment_regular_data=[comment(21, "kai")],
        review_data=[review(21, "zoe", body=TEXT)],
    ),
]


def posts(source):
    rows = trustprop.load(source).records.posts.collect()
    return {row["id"]: row for row in rows.iter_rows(named=True)}


def acts(source):
    dataset = trustprop.load(source).dataset
    names = dataset.persons["person"]
    rows = dataset.acts.filter(pl.col("kind") != "reply").select("kind", "giver", "taker").rows()
    return sorted((kind, names[giver], names[taker]) for kind, giver, taker in rows)


def discussion(chooser):
    def reply(number, login, **more):
        author = {"__typename": "User", "login": login, "databaseId": IDS[login]}
        return {"databaseId": number, "author": author, "body": TEXT, "createdAt": day(2)} | more

    answer = reply(31, "omar", upvoteCount=3, replies={"nodes": [reply(32, "kai")]})
    return reply(3, "uma") | {
        "__typename": "Discussion",
        "number": 3,
        "url": f"{REPO}/discussions/3",
        "title": "Which lube?",
        "category": {"name": "Q&A"},
        "labels": {"nodes": []},
        "closed": False,
        "answer": chooser and {"databaseId": 31},
        "answerChosenBy": chooser and {"login": chooser},
        "updatedAt": day(4 if chooser else 5),
        "comments": {"nodes": [answer, reply(33, "zoe", isMinimized=True)]},
    }


def test_threads_replies_and_acts(tmp_path):
    found = posts(folder := save(tmp_path, *THREADS))
    assert {key: row["kind"] for key, row in found.items()} == {
        "1": "question",
        "issuecomment-11": "answer",
        "issuecomment-12": "answer",
        "2": "question",
        "2-merged": "contribution",
        "issuecomment-21": "review",
        "pullrequestreview-21": "review",
    }
    assert found["1"]["tags"] == ["drivetrain"]
    assert acts(folder) == [("approval", "zoe", "ines"), ("merge", "omar", "ines")]
    assert trustprop.explain(folder, "omar")["link"][0] == f"{REPO}/issues/1#issuecomment-11"


def test_every_layout_gives_the_same(tmp_path, write):
    backup = save(tmp_path / "backup", *THREADS)
    others = [
        shutil.make_archive(tmp_path / "packed", "xztar", backup),
        write("timeline.json", json.dumps([with_timeline(each) for each in THREADS])),
        write("gh.json", json.dumps([from_gh(each) for each in THREADS])),
    ]
    expected = trustprop.rank(backup)
    for other in others:
        assert posts(other).keys() == posts(backup).keys()
        assert acts(other) == acts(backup)
        assert scores(trustprop.rank(other)).items() >= {("ines", scores(expected)["ines"])}
        assert trustprop.rank([other, backup]).equals(expected)
        assert trustprop.rank([backup, other]).equals(expected)


def test_the_newer_copy_wins_in_any_order(tmp_path, write):
    old = issue(1, "uma", "Skips", comment(11, "omar"), state="closed", closed_at=day(3))
    new = issue(1, "uma", "Slips", comment(11, "omar", "wax it"), updated_at=day(9))
    files = [save(tmp_path / "old", old), write("gh.json", json.dumps([from_gh(new)]))]
    assert posts(files[0])["1"]["closed"] == datetime(2024, 3, 3, 10)
    for first, second in (files, files[::-1]):
        trustprop.build(first, store := tmp_path / f"{first.stem}.store")
        assert trustprop.update(store, second).dataset.persons["person"].to_list() == [
            "omar",
            "uma",
        ]
        found = posts(store)
        assert (found["1"]["title"], found["1"]["closed"]) == ("Slips", None)
        assert found["issuecomment-11"]["words"] == ["wax"]


def test_deletions_and_a_dismissal_reach_a_store(tmp_path):
    folder = save(
        tmp_path / "data", *THREADS, issue(4, "lena", "Secretive", comment(41, "omar", "rumour"))
    )
    (folder / ".trustprop-fetch.json").write_text("{")
    trustprop.build(folder, store := tmp_path / "store")
    save(
        folder,
        THREADS[0] | {"comment_data": [comment(11, "omar"), {"id": 12, "deleted": True}]},
        THREADS[1] | {"review_data": [review(21, "zoe", "DISMISSED")]},
        {"number": 4, "html_url": f"{REPO}/issues/4", "deleted": True},
    )
    trustprop.update(store, folder)
    assert trustprop.info(store)["dropped"]["deleted post"] == 2
    assert not any(word in all_text(store) for word in ("secretive", "rumour"))
    assert "approved" not in trustprop.explain(store, "ines")["detail"][0]


def test_someone_excluded_stays_out_under_their_bare_login(tmp_path, write):
    trustprop.build(save(tmp_path / "data", *THREADS), store := tmp_path / "store", exclude="kai")
    later = from_gh(issue(5, "uma", "Rust", comment(51, "kai")))
    trustprop.update(store, write("gh.json", json.dumps([later])))
    assert "kai" not in all_text(store)


def test_one_person_in_two_repositories_and_under_a_new_login(tmp_path):
    renamed = comment(71, "omar", on=9) | {"user": {"login": "omar-b", "id": IDS["omar"]}}
    save(tmp_path / "a", THREADS[0])
    save(tmp_path / "b", issue(1, "uma", "Wobble", renamed, repo="https://github.com/velo/wheels"))
    assert trustprop.info(tmp_path)["questions"] == 2
    assert trustprop.rank(tmp_path).select("person", "answers").row(0) == ("omar-b", 2)


@pytest.mark.parametrize(
    ("chooser", "expected"),
    [
        ("uma", [("acceptance", "uma", "omar")]),
        ("ines", [("acceptance", "ines", "omar")]),
        ("omar", []),
    ],
)
def test_a_chosen_answer_is_the_choosers_act_until_it_is_taken_back(tmp_path, chooser, expected):
    folder = save(tmp_path / "then", discussion(chooser))
    found = posts(folder)
    assert (found["3"]["tags"], found["discussioncomment-31"]["score"]) == (["q&a"], 3)
    assert found["discussioncomment-32"]["parent"] == "discussioncomment-31"
    assert found["discussioncomment-33"]["removed"] == "hidden post"
    assert acts(folder) == expected
    assert acts([folder, save(tmp_path / "now", discussion(None))]) == []


def test_bots_drafts_and_other_objects_stay_out(tmp_path):
    logins = ["ci[bot]", "github-actions", "ReleaseBot", "k8s-ci-robot", "talbot", "ghost", None]
    replies = [comment(number, login) for number, login in enumerate(logins, 10)]
    draft = {
        "review_data": [review(5, "zoe", "PENDING", TEXT), review(6, "omar", body=TEXT)],
        "comment_data": [comment(7, "zoe", pull_request_review_id=5)],
    }
    save(tmp_path, issue(1, "uma", "Skips", *replies), pull(2, "ci[bot]", merger="omar", **draft))
    milestone = {"url": "https://api.github.com/repos/velo/gears/milestones/1", "number": 1}
    (tmp_path / "milestones.json").write_text(json.dumps(milestone))
    community = trustprop.load(tmp_path)
    assert community.dataset.persons["person"].to_list() == ["omar", "talbot", "uma"]
    assert community.dataset.dropped == {
        "GitHub object that is no thread or reply": 1,
        "bot's opening post, whose thread is kept": 1,
        "post by a bot": 4,
        "review that was not submitted": 2,
    }


def test_a_private_repository_is_read_only_when_given_alone(tmp_path, caplog):
    hidden = pull(2, "lena", html_url="https://github.com/velo/plans/pull/2")
    private = save(tmp_path / "plans", hidden | {"base": {"repo": {"private": True}}})
    public = save(tmp_path / "gears", *THREADS)
    assert trustprop.info(tmp_path)["dropped"] == {"post in a private repository": 1}
    assert trustprop.info([public, private])["questions"] == 3
    assert "Read the private velo/plans" in caplog.text


def test_a_table_made_from_github_is_still_a_table(write):
    row = {"id": 1, "parent": None, "author": "uma", "author_association": "NONE"}
    assert trustprop.info(write("rows.json", json.dumps([row])))["questions"] == 1


def test_gh_may_find_nothing(write):
    files = [write("issues.json", json.dumps([from_gh(THREADS[0])])), write("pulls.json", "[]\n")]
    assert trustprop.info(files)["questions"] == trustprop.info(files[0].parent)["questions"] == 1


def test_no_address_is_stored(tmp_path):
    body = "write to ines@example.org\nSigned-off-by: Ines <ines@example.org>"
    thread = pull(2, "ines", "Add ines@example.org for lube@latest", "omar", body=body)
    (tmp_path / "2.json").write_text(json.dumps(with_timeline(thread)))
    trustprop.build(tmp_path / "2.json", store := tmp_path / "store")
    assert posts(store)["2"]["title"] == "Add [address] for lube@latest"
    assert "example" not in all_text(store)


@pytest.mark.parametrize(
    ("body", "in_opening", "in_reply"),
    [
        ("<!-- fill this -->\r\n### Steps\r\n**Version**\r\nchain", "chain", "steps version chain"),
        ("- [x] searched\n_No response_\nchain", "chain", "searched response chain"),
        (
            "> quoted\nchain @omar ![photo](https://a.example/b.png) 5440c07f :tada:",
            "chain",
            "chain",
        ),
        ("```lua\nsetup\n```\nchain\n```\npasted\n```\nwax", "chain wax", "setup chain wax"),
        ("chain\n```log\npasted\n```\n<details>pasted</details>\n```\nunclosed", "chain", "chain"),
        ("[ERROR] snapped\n2024-03-01T10:00:00Z snapped\nchain", "chain", "chain"),
        ("chain\n\nOn Fri, 1 Mar 2024, Omar\nwrote:\nquoted", "chain", "chain"),
        ("- > quoted\nchain\n-----Original Message-----\nFrom: Omar\nquoted", "chain", "chain"),
    ],
)
def test_own_words(body, in_opening, in_reply):
    rows = pl.DataFrame({"body": body, "is_opening": [True, False]})
    words = to_words(
        rows.select(own_words(own_text(pl.col("body"), pl.col("is_opening")))).to_series()
    )
    assert [" ".join(each) for each in words] == [in_opening, in_reply]


@pytest.mark.parametrize(
    ("node", "number"),
    [("MDQ6VXNlcjEy", 12), ("PRRC_kwDOL4aMSs6Tkzl8", 2475899260), ("U_kgAM", 12), ("U_kgDO", None)],
)
def test_node_ids(node, number):
    assert database_id({"id": node}) == number


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"author": {"login": "uma"}, "number": 1}], "lacks url, createdAt"),
        ({"message": "API rate limit exceeded", "documentation_url": "x"}, "failed download"),
        (issue(1, "uma", created_at="soon"), "not laid out as GitHub's JSON"),
        (issue(1, "uma", labels=[3]), "not laid out as GitHub's JSON"),
    ],
)
def test_faults(write, content, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.load(write("1.json", json.dumps(content)))


@pytest.mark.parametrize(
    ("name", "issues", "pulls", "merged", "evidence"),
    [
        ("nvim-lspconfig", 632, 1358, 1121, [4, 610, 1433, 140]),
        pytest.param("bitcoin-core-gui", 341, 537, 332, [7, 98, 2308, 92], marks=pytest.mark.slow),
    ],
)
def test_real_backups(shared, name, issues, pulls, merged, evidence):
    dataset = trustprop.load(shared / f"data/github/{name}.tar.xz").dataset
    addresses = dataset.recorded("address", dataset.posts.filter(~pl.col("is_answer"))["record"])
    assert [addresses.str.starts_with(each).sum() for each in ("issues", "pull")] == [issues, pulls]
    rows = dataset.records.posts.collect()
    assert (rows["state"] == "merged").sum() == merged
    lists = rows.select("assignees", "reviewers", "paths", "fixes")
    assert [each.list.len().sum() for each in lists] == evidence
