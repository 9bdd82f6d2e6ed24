"""`route` for a review or a fix, and the experiments that judge it."""

import posixpath
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from repositories import REPO, comment, issue, pull, review, save, user

import trustprop
from trustprop.base.arrays import days_of
from trustprop.trust.code.router import asked_in
from trustprop.trust.code.signals import Signal, WorkSignals
from trustprop.trust.code.work import own_work
from trustprop.trust.standing import path_index

FOLDERS = {"lsp": "lena", "docs": "dora", "ui/web": "uma"}


@pytest.fixture(scope="module")
def table():
    """Each folder has its reviewer. The boss reviews half of all, and Gus did until he left."""
    random, rows = np.random.default_rng(0), []
    for number in range(240):
        folder, time = list(FOLDERS)[number % 3], datetime(2023, 1, 1) + timedelta(days=2 * number)
        paths = [f"{folder}/{name}.lua" for name in random.choice(list("abcd"), 2)]
        rows.append((f"c{number}", None, f"dev{random.integers(6)}", time, paths))
        reviewers = ["gus" if number < 100 else FOLDERS[folder], *["boss"] * (number % 2)]
        rows += [(f"c{number}-{each}", f"c{number}", each, time, None) for each in reviewers]
    return pl.DataFrame(rows, ["id", "parent", "author", "created", "paths"], orient="row")


@pytest.fixture(scope="module")
def project(table):
    return trustprop.load(table)


def test_a_change_goes_to_whoever_reviews_there_and_is_around(project):
    rows = trustprop.route(project, path=["lsp/a.lua", "lsp/new.lua"])
    assert rows["person"].to_list()[:2] == ["lena", "boss"]
    assert "gus" not in rows["person"] and "dev1" in rows["person"]
    assert "dev1" not in trustprop.route(project, path="lsp", asker="dev1")["person"]
    assert (
        rows["reason"][1]
        == "Reviewed 10 of the last 20 changes to lsp/, most recently in April 2024."
    )
    assert trustprop.route(project, path="ui", top=1)["person"].to_list() == ["uma"]


def test_beside_the_obvious_person_stands_the_best_other(project):
    first, second = trustprop.route(project, path="lsp", asker="lena", top=2).rows(named=True)
    assert first["person"] == "boss" and "To spare them, ask " in first["reason"]
    assert "To spare" not in second["reason"]


def test_a_table_of_questions_may_mix_changes_with_questions(project, write):
    file = write(
        "new.csv", "id,author,title,paths\nq,dev1,Why?,\nc,dev1,Tidy,docs/a.lua|docs/b.lua\n"
    )
    rows = trustprop.route(project, questions=file, top=1)
    assert rows["question"].to_list() == ["q", "c"] and rows["person"][1] == "dora"


def test_signals_equal_sums_over_the_earlier_work(project, table):
    network, dataset = project.network, project.dataset
    work, index = own_work(network), path_index(network)
    asked = dataset.posts.filter(~pl.col("is_answer")).sort("created")[[95, 130, 239]]
    questions = asked_in(network, dataset, asked, index.paths_of(asked["thread"]))
    people, days = np.unique(work["author"]), days_of(asked["created"])
    signals = [
        Signal("reviewed", "file", 30),
        Signal("wrote", "folder", 90),
        Signal("reviewed", "any", 2),
    ]
    [(_, found)] = WorkSignals(network, work, people)(signals, questions, days)
    place = {"file": str, "folder": posixpath.dirname, "any": lambda path: ""}
    rows = work.with_columns(index.paths_of(work["thread"]), day=days_of(work["created"])).rows(
        named=True
    )
    for (did, alike, span), values in zip(signals, found, strict=True):
        for paths, day, own in zip(questions.paths, days, values, strict=True):
            shares, places = np.zeros(network.size), {*map(place[alike], paths)}
            for each in places:
                done = np.zeros(network.size)
                for row in rows:
                    if (
                        row["did"] == did
                        and row["day"] < day
                        and each in map(place[alike], row["path"])
                    ):
                        done[row["author"]] += row["weight"] / (1 + (day - row["day"]) / span) ** 2
                shares += done / (done.sum() + 0.001) / len(places)
            assert own == pytest.approx(8 * shares[people] ** (1 / 6), rel=1e-4)


def test_the_experiment_beats_the_busiest_and_sees_no_future(project, table):
    report = trustprop.evaluate("reviewers", project)
    mrr = dict(report["accuracy"].select("method", "mrr").rows())
    assert mrr["route"] > 0.95 > mrr["reviewed most lately"]
    assert report["beyond_the_busiest"]["mrr"][0] > 0.9
    # A newcomer's first review, and the first change of all, cannot be foreseen.
    assert 0.7 < report["change_by_change"]["precision_at_1"][0] < 1 - 2 / 240
    swapped = pl.col("author").replace({"lena": "dora", "dora": "uma", "uma": "lena"})
    is_late = pl.col("created") >= datetime(2023, 1, 1) + timedelta(days=2 * 230)
    changed = table.with_columns(pl.when(is_late).then(swapped).otherwise("author").alias("author"))
    before, after = (
        each.details["reviewers"].filter(method="route")["mrr"]
        for each in (report, trustprop.evaluate("reviewers", changed))
    )
    assert before[:-10].equals(after[:-10]) and after[-9:].mean() < 0.8


def day(number):
    return f"{datetime(2024, 1, 1) + timedelta(days=number):%Y-%m-%dT%H:%M:%SZ}"


SUBJECTS = {"ines": "derailleur cable tension indexing", "uma": "hydraulic brake fluid bleeding"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Omar and Zoe review alike, but Zoe has many open requests. Kai commented once."""
    threads = []
    for number in range(1, 41):
        fixer, times = (
            list(SUBJECTS)[number % 2],
            dict.fromkeys(("created_at", "updated_at"), day(number)),
        )
        words, files = f"{SUBJECTS[fixer]} case{number}", [{"filename": "src/gear.c"}]
        threads.append(issue(number, "lena", words, body=words, **times))
        reviews = [
            review(1000 * n + number, each)
            | {"submitted_at": day(number), "author_association": "MEMBER"}
            for n, each in enumerate(("omar", "zoe"), 1)
        ]
        closing = dict.fromkeys(("merged_at", "closed_at"), day(number))
        change = pull(100 + number, fixer, words, "omar", body=f"Fixes #{number}", files=files)
        threads.append(change | times | closing | {"review_data": reviews})
    aside = comment(5, "kai", author_association="NONE")
    threads[-1]["comment_regular_data"] = [aside | {"created_at": day(40)}]
    for number in range(200, 205):
        opened = pull(
            number, "lena", "Oil the gear", files=files, requested_reviewers=[user("zoe")]
        )
        threads.append(opened | dict.fromkeys(("created_at", "updated_at"), day(40)))
    return trustprop.load(save(tmp_path_factory.mktemp("reviews"), *threads))


def test_only_those_who_can_review_are_suggested_and_load_counts(repository):
    rows = trustprop.route(repository, thread=200)
    assert rows["person"].to_list() == ["omar", "zoe"]
    assert rows["score"][0] / rows["score"][1] == pytest.approx(1 + 4 / 20, rel=0.02)
    assert "Has 4 other open review requests." in rows["reason"][1]
    for link in (f"{REPO}/pull/200/files#diff", f"{REPO}/issues/200", "#200"):
        assert trustprop.route(repository, thread=link).equals(rows)
    with pytest.raises(trustprop.NotFoundError):
        trustprop.route(repository, thread=f"{REPO}/pull/2000")


def test_open_changes_stay_with_their_requested_reviewer(repository):
    rows = trustprop.route(repository, unanswered=True, for_="review")
    assert dict(rows["person"].value_counts().rows()) == {"zoe": 5}


def test_an_issue_goes_to_whoever_fixed_its_like(repository):
    rows = trustprop.route(repository, "Bleeding the hydraulic brake fluid", for_="fix")
    assert rows["person"].to_list() == ["uma", "ines"]
    assert rows["reason"][0].startswith("Wrote 20 similar changes, such as “hydraulic brake")
    mrr = dict(trustprop.evaluate("fixers", repository)["accuracy"].select("method", "mrr").rows())
    assert mrr["route"] == 1 > mrr["fixed most lately"]


def test_a_forum_has_no_reviewers(community):
    with pytest.raises(trustprop.InputError, match="needs reviewed or merged changes"):
        trustprop.route(community, "bread", for_="review")
    with pytest.raises(trustprop.InputError, match="needs changes that someone else reviewed"):
        trustprop.evaluate("reviewers", community)


@pytest.mark.slow
def test_real_reviewers_are_found_better_than_by_any_simple_rule(shared):
    report = trustprop.evaluate("reviewers", shared / "data/reviews/gerrit.parquet")
    assert report["accuracy"]["lead_low"][0] > 0


def test_the_stored_paths_change_only_with_their_version(project):
    index = path_index(project.network)
    assert (index.VERSION, index.cells["weight"].sum()) == (7, pytest.approx(411))
