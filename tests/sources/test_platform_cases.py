"""The awkward exports beside the real data, each with the result that their README states."""

import pytest
from samples import all_text

import trustprop

PLAIN = (4, 3, 3, 0)  # people, questions, answers and ratings
COUNTS = {
    "github-plain github-hidden-in-rest github-renamed-repository github-backup-with-clone": PLAIN,
    "github-long-opening github-pages-end-to-end github-greeting-bot github-perceval": PLAIN,
    "github-migration-archive slack-plain slack-uploads slack-person-through-app": PLAIN,
    "slack-half-width-folder": PLAIN,
    "github-transferred": (4, 3, 4, 0),
    "github-comments-not-saved": (4, 3, 2, 0),
    "slack-huddle-thread": (4, 4, 5, 0),
    "slack-deleted-opening": (3, 3, 3, 0),
}
DROPPED = {
    "platforms/github-hidden-in-rest": {"hidden post": 2},
    "platforms/slack-uploads": {"private message": 1},
    "platforms/slack-person-through-app": {"post by a bot": 1},
    "stores/totals-row": {"totals row": 1},
}
REFUSED = {
    "platforms/github-events": "GH Archive",
    "platforms/github-archive-json": "IETF",
    "platforms/slack-slackdump-dump": "slackdump's dump.*Make an export",
    "stores/csv-shared-ids": "different communities",
}
GONE = {
    "slack-edited-away-title": ["hunter2"],
    "slack-deleted-message": ["hunter2"],
    "github-deleted-comment": ["zebrasecret"],
    "slack-made-private": ["layoffs", "redundancy"],
}


def counts(source):
    info = trustprop.info(source)
    return tuple(info[name] for name in ("people", "questions", "answers", "ratings"))


@pytest.fixture
def cases(shared):
    return shared / "cases"


@pytest.mark.parametrize(
    ("case", "expected"), [(case, n) for cases, n in COUNTS.items() for case in cases.split()]
)
def test_counts(cases, case, expected):
    community = trustprop.load(cases / "platforms" / case)
    assert counts(community) == expected
    assert community.dataset.topics.height == (2 if case.startswith("github") else 1)


@pytest.mark.parametrize("case", DROPPED)
def test_dropped(cases, case):
    assert trustprop.info(cases / case)["dropped"] == DROPPED[case]


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(cases, case):
    with pytest.raises(trustprop.InputError, match=REFUSED[case]):
        trustprop.load(cases / case)


@pytest.mark.parametrize(
    ("case", "links"),
    [
        *((case, ["kiln/issues/3"]) for case in ("plain", "hidden-in-rest", "greeting-bot")),
        *((case, ["kiln/issues/3"]) for case in ("comments-not-saved", "migration-archive")),
        ("renamed-repository", ["oven/issues/3"]),
        ("transferred", []),
    ],
)
def test_open_questions(cases, case, links):
    found = trustprop.route(cases / f"platforms/github-{case}", unanswered=True, days=60)
    assert (
        found["question_link"].str.strip_prefix("https://github.com/claybank/").to_list() == links
    )


def test_missing_comments_are_reported(cases, caplog):
    trustprop.load(cases / "platforms/github-comments-not-saved")
    assert "1 thread were not saved. Run github-backup with --issue-comments" in caplog.text


@pytest.mark.parametrize("case", GONE)
def test_removed_text_is_nowhere_and_an_older_file_does_not_bring_it_back(cases, tmp_path, case):
    old, new = (cases / "stores" / case / name for name in ("old", "new"))
    trustprop.build(old, tmp_path)
    assert all(word in all_text(tmp_path) for word in GONE[case])
    for source in (new, old):
        assert counts(trustprop.update(tmp_path, source)) == counts(new)
        assert not [word for word in GONE[case] if word in all_text(tmp_path)]
    assert counts([old, new]) == counts(old.parent) == counts(new)


def test_a_removed_reaction(cases, tmp_path):
    folder = cases / "stores/slack-removed-reaction"
    trustprop.build(folder / "old", tmp_path)
    for source in (trustprop.update(tmp_path, folder / "new"), folder):
        assert trustprop.rank(source).equals(trustprop.rank(folder / "new"))


def test_one_forum_opens_nothing_of_another(cases, tmp_path):
    folder = cases / "stores/hostless-forum-opens-category"
    kiln, loom = folder / "kiln", folder / "loom"
    for source in ([kiln, loom], [loom, kiln], folder):
        community = trustprop.build(source, tmp_path)
        assert counts(community) == (4, 2, 2, 0)
        assert "harassment" not in all_text(tmp_path)
        assert trustprop.explain(community, "xeno")["link"].drop_nulls().is_empty()


def test_a_private_repository_stays_out(cases, tmp_path):
    assert counts(trustprop.build(cases / "stores/github-private-issues", tmp_path))[1] == 1
    assert not [word for word in ("exploit", "security") if word in all_text(tmp_path)]


def test_a_login_blanks_nothing_that_was_public(cases, tmp_path):
    folder = cases / "stores/login-blanks-public"
    before = counts(trustprop.build(folder / "visitor", tmp_path))
    assert counts(trustprop.update(tmp_path, folder / "login")) == before == (3, 2, 2, 0)


def test_a_name_that_is_a_subject_stays_a_subject(cases, tmp_path):
    export = cases / "stores/erase-common-word/export"
    before = trustprop.experts(trustprop.build(export, tmp_path), about="docker")["person"]
    for source in ((), export):
        trustprop.update(tmp_path, source, exclude="U0DAN")
        assert trustprop.experts(tmp_path, about="docker")["person"].equals(before)
        assert trustprop.topics(tmp_path)["topic"].to_list() == ["docker"]
        assert not [name for name in ("u0dan", "reed") if name in all_text(tmp_path)]


@pytest.mark.parametrize(
    ("case", "person", "names"),
    [
        ("slack-erase", "U0BO", ["u0bo", "finch", "wren"]),
        ("github-erase", "bo-finch", ["finch", "robinwren"]),
    ],
)
def test_no_name_is_left(cases, tmp_path, case, person, names):
    trustprop.build(cases / "stores" / case / "old", tmp_path, exclude=person)
    trustprop.update(tmp_path, cases / "stores" / case / "new")
    assert not [name for name in names if name in all_text(tmp_path)]


@pytest.mark.parametrize("person", ["robinwren", "@robinwren", "bo-finch"])
def test_neither_login_is_left(cases, tmp_path, person):
    folder = cases / "stores/github-rename-then-erase"
    trustprop.build(folder / "old", tmp_path)
    trustprop.update(tmp_path, folder / "new")
    trustprop.update(tmp_path, exclude=person)
    assert not [name for name in ("finch", "robinwren") if name in all_text(tmp_path)]


def test_an_unclear_closing_date_closes_its_thread(cases):
    community = trustprop.load(cases / "stores/one-odd-date.csv")
    assert counts(community)[1:3] == (2, 1)
    assert community.records.posts.collect()["closed"].count() == 2
