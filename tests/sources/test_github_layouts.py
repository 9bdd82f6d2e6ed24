"""Migration archives, Perceval's output, moved threads, and replies that a program wrote."""

import json
from datetime import datetime, timedelta

import polars as pl
import pytest
from lives import dump, iso
from repositories import REPO, TEXT, comment, day, issue, pull, review, save
from samples import all_text

import trustprop

PULL = pull(
    2,
    "ines",
    merger="omar",
    comment_regular_data=[comment(21, "kai")],
    comment_data=[comment(22, "omar")],
    review_data=[review(23, "zoe", body=TEXT), review(24, "lena", "PENDING", "draft")],
)


def outline(source):
    dataset = trustprop.load(source).dataset
    posts = dataset.records.posts.select("id", "kind", "created", "title", "tags", "removed")
    acts = dataset.acts.select("kind", "giver", "taker").rows()
    return posts.collect().rows(), dataset.persons.rows(), sorted(acts)


def migration(folder, is_private=False):
    def row(kind, login, end="", **more):
        place = {"url": f"{REPO}/pull/2{end}", "pull_request": f"{REPO}/pull/2"}
        user = {"user": f"https://github.com/{login}", "body": TEXT, "reactions": []}
        return {"type": kind, **place, **user, "created_at": day(2)} | more

    times = {"created_at": day(1), "closed_at": day(3), "merged_at": day(3)}
    labels = [f"{REPO}/labels/Drivetrain"]
    merger = {"actor": "https://github.com/omar", "event": "merged", "user": None}
    files = {
        "repositories": [{"type": "repository", "url": REPO, "private": is_private}],
        "users": [{"type": "user", "url": "x", "emails": [{"address": "ines@example.org"}]}],
        "pull_requests": [row("pull_request", "ines", title=PULL["title"], labels=labels, **times)],
        "issue_comments": [row("issue_comment", "kai", "#issuecomment-21")],
        "issue_events": [row("issue_event", "omar", "#event-9", **merger)],
        "pull_request_review_comments": [row("pull_request_review_comment", "omar", "/files#r22")],
        "pull_request_reviews": [
            row("pull_request_review", "zoe", "/files#pullrequestreview-23", state=40),
            row("pull_request_review", "lena", "/files#pullrequestreview-24", state=0),
        ],
        "milestones": [{"type": "milestone", "url": f"{REPO}/milestones/1"}],
    }
    for name, rows in files.items():
        dump(folder, f"{name}_000001.json", rows)
    dump(folder, "attachments/1/ratings.csv", "rater,ratee\na,b\n")
    return folder


def test_a_migration_archive_equals_a_backup(tmp_path):
    trustprop.build(migration(tmp_path / "archive"), store := tmp_path / "store")
    assert outline(store) == outline(save(tmp_path / "backup", PULL))
    assert "example" not in all_text(store)


def test_a_migration_archive_tells_what_is_private(tmp_path, caplog):
    trustprop.load(migration(tmp_path, is_private=True))
    assert "Read the private velo/gears" in caplog.text


def test_percevals_two_categories_equal_a_backup(tmp_path, write, caplog):
    own = {key: value for key, value in PULL.items() if not key.endswith("_data")} | {"comments": 1}
    lists = {"review_comments_data": PULL["comment_data"], "reviews_data": PULL["review_data"]}
    items = [own | {"comments_data": PULL["comment_regular_data"]}, own | lists]
    text = "\n".join(json.dumps({"backend_name": "GitHub", "data": d}, indent=4) for d in items)
    assert outline(write("out.json", text)) == outline(save(tmp_path / "backup", PULL))
    assert "not saved" not in caplog.text
    with pytest.raises(trustprop.InputError, match="back end other than GitHub"):
        trustprop.load(write("git.json", text.replace("GitHub", "Git")))


@pytest.mark.parametrize("place", [{"repo": f"{REPO}-docs"}, {"section": "discussions"}])
def test_a_moved_issue_counts_once_even_under_a_new_title(tmp_path, place):
    old = save(tmp_path / "old", issue(1, "uma", "Skips", comment(11, "omar")))
    moved = issue(7, "uma", "Slips", comment(71, "omar"), updated_at=day(9), **place)
    trustprop.build(old, store := tmp_path / "store")
    for source in (save(tmp_path / "new", moved), old):
        dataset = trustprop.update(store, source).dataset
        assert dataset.recorded("title", dataset.posts["thread"]).to_list() == ["Slips"] * 2


def test_a_new_repository_may_take_the_former_name_of_another(tmp_path):
    first = issue(1, "uma", "Skips", comment(11, "omar"))
    renamed = first | {"html_url": f"{REPO}-old/issues/1", "updated_at": day(5)}
    fresh = issue(1, "kai", "Wobble", created_at=day(8), updated_at=day(8))
    trustprop.build(save(tmp_path / "a", first), store := tmp_path / "store")
    trustprop.update(store, save(tmp_path / "b", renamed))
    origins = trustprop.update(store, save(tmp_path / "c", fresh)).records.origins.collect()
    assert origins["origin"].to_list() == ["velo/gears", "velo/gears-old"]
    assert trustprop.info(store)["questions"] == 2


def test_a_private_repository_that_the_user_chose_stays(tmp_path):
    hidden = issue(1, "lena", "Plans", repo=f"{REPO}-plans", repository={"visibility": "internal"})
    folders = save(tmp_path / "all/plans", hidden), save(tmp_path / "all/gears", PULL)
    trustprop.build(list(folders), store := tmp_path / "store")
    assert trustprop.info(trustprop.update(store, tmp_path / "all"))["questions"] == 2


@pytest.mark.parametrize(
    ("seconds", "is_same", "others_take", "dropped"),
    [(20, True, 3_600, 4), (3, False, 3_600, 4), (20, False, 3_600, 0), (20, True, 40, 0)],
)
def test_only_the_automatic_replies_of_an_account_go(
    tmp_path, seconds, is_same, others_take, dropped
):
    def after(delay):
        return {"created_at": iso(datetime(2024, 3, 1, 10) + timedelta(seconds=delay))}

    for n in range(1, 5):
        greeting = "Thanks for the report, wait please" + ("" if is_same else f" w{n} " * 5)
        greeting = greeting if is_same else f"w{n} {greeting}"
        replies = [
            comment(10 * n, "omar", greeting, **after(seconds)),
            comment(10 * n + 1, "omar", **after(others_take)),
        ]
        save(tmp_path, issue(n, "uma", f"Skips {n}", *replies))
    dataset = trustprop.load(tmp_path).dataset
    assert dataset.dropped.get("post by a bot", 0) == dropped
    assert dataset.answers.filter(pl.col("length") == 8).height == 4


@pytest.mark.parametrize("section", ["issues", "pull"])
def test_a_thread_that_a_script_opened_in_two_repositories_is_two(tmp_path, section):
    for n, (name, login) in enumerate([("a", "omar"), ("b", "kai")]):
        replies = {"comment_regular_data": [comment(11 + n, login)]}
        place = {"section": section, "repo": f"{REPO}-{name}"}
        save(tmp_path / name, issue(1, "uma", "Add a licence", **place, **replies))
    info = trustprop.info(tmp_path)
    assert (info["questions"], info["answers"], info["dropped"]) == (2, 2, {})


def test_a_repository_leaves_and_returns_with_its_visibility(tmp_path):
    def questions(date, is_private):
        facts = {"updated_at": day(date), "repository": {"private": is_private}}
        save(tmp_path / "all/plans", issue(1, "lena", "Plans", repo=f"{REPO}-plans", **facts))
        return trustprop.info(trustprop.update(tmp_path / "store", tmp_path / "all"))["questions"]

    trustprop.build(save(tmp_path / "all/gears", PULL), tmp_path / "store")
    assert [questions(4, False), questions(5, True), questions(6, False)] == [2, 1, 2]
