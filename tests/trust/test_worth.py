"""What one answer adds to a score, and what `active` makes of it."""

from datetime import datetime, timedelta
from math import log

import polars as pl
import pytest
from samples import scores, tip

import trustprop

FULL = tip(99)
COLUMNS = ["id", "parent", "author", "body", "score", "accepted", "created"]


def site(*answers, asker=None):
    """The seed `omar` has three accepted answers, and then these: (body, score, accepted)."""
    rows = []
    for n, answer in enumerate([(tip(n), 0, True) for n in range(3)] + list(answers)):
        time, who = datetime(2022, 1, 1) + timedelta(days=n), asker if n > 2 else None
        rows += [(f"q{n}", None, who or f"asker{n}", "Why does it skip?", 0, False, time)]
        rows += [(f"a{n}", f"q{n}", "omar", *answer, time)]
    rows += [("other", "q0", "zoe", tip(98), 1, False, datetime(2022, 1, 1))]
    return trustprop.load(pl.DataFrame(rows, COLUMNS, orient="row"))


def added(community):
    return scores(trustprop.rank(community))["omar"] - 3 * 1.5


@pytest.mark.parametrize(
    ("answer", "adds"),
    [
        ((FULL, 0, False), 1),
        ((FULL, 0, True), 1.5),
        ((FULL, 4, False), 1 + 1.5 * log(5) / log(21)),
        ((FULL, 900, True), 3),
        ((FULL, -1, False), 0),
        ((FULL, -1, True), 0),
        (("Yes", 9, False), 0),
        (("+1", 0, False), 0),
        (("Thanks!", 0, False), 0),
        (("Wax", 0, True), 0.75),
        ((tip(0), 0, False), 0),
        ((f"{tip(0)} today", 5, False), 0),
    ],
)
def test_what_a_seeds_answer_adds(answer, adds):
    community = site(answer)
    assert "omar" in trustprop.seeds(community)["person"]
    assert added(community) == pytest.approx(adds)
    assert trustprop.explain(community, "omar").height == 3 + (adds > 0)


def test_more_replies_that_nobody_chose_end_up_adding_less():
    few, many = (added(site(*[(tip(9 + n), 0, False) for n in range(k)])) for k in (3, 100))
    assert few == pytest.approx(3)
    assert many < few


def test_all_answers_for_one_asker_add_little_more_than_twice_the_best():
    staged = site(*[(tip(9 + n), 0, True) for n in range(60)], asker="friend")
    assert added(staged) == pytest.approx(2 * 1.5 + 0.1 * 3 * 1.5)
    assert (
        "many of their answers are for this asker" in trustprop.explain(staged, "omar")["detail"][5]
    )


def test_on_a_mailing_list_a_reply_that_is_taken_up_counts():
    """There are no votes. The askers reply to ada in her own words, and ignore bo."""
    rows = []
    for n in range(30):
        filler = tip(100 + n).replace("measure chain stretch", "hopefully somebody knows")
        thread = [(f"asker{n}", "Why does it skip?"), ("bo", filler), ("ada", tip(n))]
        thread.append((f"asker{n}", f"But which {' and '.join(tip(n).split()[-2:])}?"))
        for turn, (who, text) in enumerate(thread):
            time = datetime(2022, 1, 1 + n, turn)
            rows.append((f"{n}.{turn}", f"{n}.0" if turn else None, who, text, 0, False, time))
    found = scores(trustprop.rank(pl.DataFrame(rows, COLUMNS, orient="row")))
    assert found["ada"] == pytest.approx(30)
    assert found["bo"] < 0.1


def test_someone_who_has_left_still_knows_but_is_not_active(generated, community):
    leader = trustprop.experts(community, "bread")["person"][0]
    has_left = (pl.col("author") == int(leader)) & (pl.col("created").dt.year() >= 2023)
    posts = generated.posts.filter(~has_left | pl.col("parent").is_null())
    after = trustprop.load(posts)
    assert leader in trustprop.experts(after, "bread", top=3)["person"]
    assert leader not in trustprop.experts(after, "bread", top=3, active=True)["person"]
