"""Whose turn it is, and whom to ask."""

import polars as pl
import pytest
from repositories import comment, day, issue, pull, review, save, user

import trustprop
from trustprop.attention.waiting.chat import asks


def talk(number, *comments, **more):
    return pull(number, "uma", comment_regular_data=list(comments), **more)


def history():
    """Ines and Omar review changes to the chain, and Zoe answers about paint."""
    paint = "sand the frame and prime it before the paint goes on"
    said = "the chain tension looks right but the derailleur needs a test"
    threads = [
        pull(n, "kai", merger=by, comment_regular_data=[comment(n, by, f"{said} of kind{n}")])
        for n, by in enumerate(["ines", "ines", "omar"], 101)
    ]
    return [*threads, issue(104, "kai", "Paint", comment(104, "zoe", paint), body=paint, labels=[])]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    threads = [
        talk(1),
        talk(2, draft=True),
        talk(3, comment(3, "ines")),
        talk(4, comment(4, "omar"), comment(5, "uma", "Done, please look again", on=3)),
        talk(5, review_data=[review(6, "ines")]),
        talk(6, requested_reviewers=[user("zoe")]),
        issue(7, "uma", "Skips", comment(7, "lena", "+1"), comment(8, "ci[bot]")),
        issue(8, "uma", "Slips", comment(9, "lena", "Same here, any news?")),
        issue(9, "uma", "Squeaks", comment(10, "lena", "Same here. Try oiling the pulleys")),
        issue(10, "uma", "Old", created_at="2022-01-01T10:00:00Z"),
        issue(11, "uma", "Shut", state="closed", closed_at=day(3)),
    ]
    return trustprop.load(save(tmp_path_factory.mktemp("gears"), *history(), *threads))


def waiting(source, **options):
    rows = trustprop.route(source, unanswered=True, **options)
    return rows.with_columns(number=pl.col("question_link").str.extract(r"(\d+)$").cast(int))


def test_it_lists_what_waits_for_the_community(repository):
    found = trustprop.run(waiting, repository)
    rows = found.value.select("number", "kind", "waiting_for", pl.col("since").dt.day()).rows()
    assert sorted(rows) == [
        (1, "change", "review", 1),
        (4, "change", "review", 3),
        (6, "change", "review", 1),
        (7, "issue", "reply", 1),
        (8, "issue", "reply", 1),
    ]
    assert found.value["since"].is_sorted()
    assert any("Left out 1 waiting thread " in note.text for note in found.notes)
    assert waiting(repository, days=1000)["number"][0] == 10
    assert set(waiting(repository, for_="review")["number"]) == {1, 4, 6}
    assert trustprop.activity(repository)["waiting"][0] == 5


def test_only_the_latest_threads_are_shared_out_unless_days_are_given(repository, monkeypatch):
    whole = waiting(repository)
    monkeypatch.setattr("trustprop.jobs.attention._waiting._MOST_SHARED", 1)
    found = trustprop.run(waiting, repository)
    assert found.value["number"].equals(whole["number"])
    assert found.value.drop_nulls("person").equals(whole.filter(number=4))
    assert found.value["reason"].str.contains("latest posts are shared out").sum() == 4
    assert not any("Nobody who suits" in note.text for note in found.notes)
    assert waiting(repository, days=365).equals(whole)


def test_those_who_are_involved_keep_the_thread(repository):
    people = dict(waiting(repository).select("number", "person").rows())
    assert (people[4], people[6]) == ("omar", "zoe")


def test_a_requested_reviewer_who_is_away_is_replaced(repository, write):
    config = write(
        "away.toml", "[away]\nzoe = [2024-01-05, {from = 2024-03-01, until = 2024-03-20}]"
    )
    [row] = waiting(repository, config=config, per_person=9).filter(number=6).rows(named=True)
    assert row["requested"] == "zoe" and row["person"] in ("ines", "omar")
    assert "zoe is away until 20 March 2024." in row["reason"]
    back = write("back.toml", "[away]\nzoe = 2024-03-02")
    assert waiting(repository, config=back).filter(number=6)["person"].item() == "zoe"


def test_the_cap_counts_requests_and_hands_nothing_to_the_unsuited(repository):
    rows = waiting(repository, per_person=1)
    assert sorted(rows["person"].drop_nulls()) == ["ines", "lena", "omar", "zoe"]
    assert rows.filter(person="zoe")["number"].item() == 6
    assert rows.filter(pl.col("person").is_null())["reason"].str.contains("their cap").all()


def test_a_longer_period_takes_nothing_from_new_threads(repository):
    usual, longer = (waiting(repository, per_person=1, days=days) for days in (None, 1000))
    assert longer.filter(pl.col("number") != 10)["number", "person"].equals(
        usual["number", "person"]
    )


def test_short_answers_count_and_thanks_or_nagging_do_not(tmp_path, run):
    replies = ["This is not a bug.", "Please update.", "Bump your cassette dependency to 2.1."]
    replies += ["I was having the same problem. Upgrading to 2.1 fixes it."]
    threads = [issue(n, "uma", "Skips", comment(n, "ines", t)) for n, t in enumerate(replies, 1)]
    thanks = comment(11, "uma", "Thanks!", on=3)
    backup = save(tmp_path, *threads, talk(5, thanks, review_data=[review(10, "ines")]))
    assert "Nothing waits." in run("route", backup, "--unanswered").stderr
    nagging = comment(12, "zoe", "When will this land? We need it badly.")
    save(backup, talk(6, nagging, requested_reviewers=[user("newbie")]))
    assert waiting(backup).select("number", "requested").rows() == [(6, "newbie")]


def test_caps_and_never_suggest(repository, write):
    config = write("caps.toml", 'never_suggest = "Ines"\ncap = 0\n[caps]\nomar = 2')
    assert sorted(waiting(repository, config=config)["person"].drop_nulls()) == [
        *("omar", "omar", "zoe")
    ]
    assert "ines" not in trustprop.route(repository, "chain tension", config=config)["person"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("gaming-filler/honest.json", "gaming-filler/gamed.json"),
        ("plus-one-hides-question/before", "plus-one-hides-question/after"),
    ],
)
def test_filler_hides_nothing(shared, before, after):
    first, second = (
        set(waiting(shared / "cases/stores" / name)["number"]) for name in (before, after)
    )
    assert first and first == second


@pytest.mark.parametrize(
    ("text", "is_request"),
    [
        ("Does anyone know a good parser for this", True),
        ("How do I undo a merge?", True),
        ("Here is my new editor. Feedback is very welcome!", True),
        ("I'm getting an error when I start the server", True),
        ("Wie kann ich einen Zweig umbenennen?", True),
        ("lolll", False),
        ("Maybe try the other one?", False),
        ('A good read: "What is a type?" by a friend of mine', False),
        ("Is it fast? Well, it depends on the input, as always", False),
        (None, False),
    ],
)
def test_which_chat_messages_ask(text, is_request):
    assert asks(pl.Series([text], dtype=pl.String)).item() == is_request
