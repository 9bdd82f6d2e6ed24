from collections import Counter
from datetime import timedelta
from itertools import product

import numpy as np
import polars as pl
import pytest

import trustprop
from trustprop.trust.routing.assignment import assigned


@pytest.mark.parametrize("seed", range(10))
def test_the_assignment_equals_trying_every_one(seed):
    random = np.random.default_rng(seed)
    scores = random.random((5, 3)) * (random.random((5, 3)) < 0.7)

    question, number = np.nonzero(scores)
    pairs = pl.DataFrame({"question": question, "number": number, "gain": scores[scores > 0]})
    pairs, room = pairs.with_columns(tier=0), np.array([2, 1, 0])

    def value(choice):
        taken = [0 if who is None else scores[row, who] for row, who in enumerate(choice)]
        return np.count_nonzero(taken), [each > 0 for each in taken], round(sum(taken), 6)

    allowed = (
        c
        for c in product([None, 0, 1, 2], repeat=5)
        if all(c.count(p) <= room[p] for p in range(3))
    )
    ours = dict(assigned(pairs, room).select("question", "number").rows())
    assert value(map(ours.get, range(5))) == max(map(value, allowed))
    twice = assigned(pairs, room, 2)
    assert set(ours.items()) <= set(twice.select("question", "number").rows())
    assert (np.bincount(twice["number"], minlength=3) <= room).all()


@pytest.fixture(scope="module")
def waiting(generated):
    """Ten open questions, and others that are answered, closed or old. The best expert has left."""
    posts = generated.posts
    end, leaver = posts["created"].max(), int(generated.experts["person"][0])
    posts = posts.filter(
        (pl.col("author") != leaver) | (pl.col("created") < end - timedelta(days=200))
    )
    end += timedelta(days=15)
    asked = [{"id": 90_000 + n, "created": end} for n in range(12)] + [
        {"id": 90_012, "created": end - timedelta(days=14, hours=1)}
    ]
    asked[10]["closed"] = end
    asked = pl.DataFrame(asked).with_columns(author=1, title=pl.lit("Dough"), tags=pl.lit("bread"))
    replies = pl.DataFrame(
        {"id": [91_000, 91_001], "parent": [90_000, 90_011], "author": [1, 2], "created": end}
    )
    return trustprop.load(pl.concat([posts, asked, replies], how="diagonal_relaxed")), str(leaver)


def test_open_questions_are_shared_out(waiting):
    community, leaver = waiting
    rows = trustprop.route(community, unanswered=True, days=14)
    assert set(rows["question"]) == {str(90_000 + n) for n in range(10)}
    assert rows.columns[-10:-7] == ["title", "asked", "question_link"]
    assert max(Counter(rows["person"].drop_nulls()).values()) == 3
    assert not {leaver, "1"} & set(rows["person"])
    wider = trustprop.route(community, unanswered=True, days=15, per_person=1, top=2)
    assert "90012" in wider["question"]
    assert wider["person"].drop_nulls().is_unique().all()


def test_a_question_that_nobody_is_left_for_keeps_its_row():
    posts = pl.DataFrame(
        {"id": range(1, 6), "parent": [None, 1, None, None, None], "author": list("abaaa")}
    )
    found = trustprop.run(trustprop.route, posts, unanswered=True, per_person=2)
    assert Counter(found.value["person"]) == {"b": 2, None: 1}
    assert any("left for 1 thread." in note.text for note in found.notes)
    assert trustprop.route(posts.head(2), unanswered=True).is_empty()


@pytest.mark.parametrize(
    "options",
    [
        {"text": "a", "unanswered": True},
        {"text": "a", "days": 3},
        {"unanswered": True, "per_person": 0},
    ],
)
def test_options_that_do_not_fit_are_refused(community, options):
    with pytest.raises(trustprop.InputError):
        trustprop.route(community, **options)
