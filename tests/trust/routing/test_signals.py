"""The router's signals against loops over the answers."""

from dataclasses import replace
from datetime import datetime, timedelta
from math import cos, exp, log, log1p, pi

import numpy as np
import polars as pl
import pytest

import trustprop
from trustprop.base.arrays import NOBODY
from trustprop.base.words import to_words
from trustprop.trust.routing import signals as module
from trustprop.trust.routing.answerers import counted_answers
from trustprop.trust.routing.questions import Questions
from trustprop.trust.routing.signals import SIGNALS, signals_of
from trustprop.trust.standing import own_ledger, thread_index

TAGS = [["bread"], ["cycling", "gardening"], []]
TIMES = [datetime(2024, 2, 1, 3), datetime(2024, 2, 3, 17, 30), None]  # a Thursday, a Saturday


@pytest.fixture(scope="module")
def network():
    return trustprop.load(trustprop.generate_community(300, topics=3, seed=2).posts).network


@pytest.fixture(scope="module")
def questions(network):
    return Questions.of(
        network,
        to_words(pl.Series(["dough and crust", "chain in the soil", "zzzz"])),
        pl.Series(TAGS),
        np.r_[network.dataset.answers["asker"][:2], NOBODY],
        pl.Series(TIMES),
    )


def slow_signals(network, questions, row):
    """Each candidate's signals for one question."""
    dataset, index = network.dataset, thread_index(network)
    answers = counted_answers(own_ledger(network)).to_dicts()
    threads, words = (index.members @ index.matrix).toarray(), questions.words.toarray()[row]
    asked = dict(dataset.posts.filter(is_answer=False)["thread", "created"].rows())
    last = max(each["created"] for each in answers)
    history = last - min(each["created"] for each in answers)
    for each in answers:
        each["lasting"] = each["weight"] * 0.5 ** (3 * (last - each["created"]) / history)

    def total(some, name=None):
        return sum(each["lasting"] * (each[name] if name is not None else 1) for each in some)

    mean = sum(each["lasting"] * threads[each["thread"]] for each in answers) / total(answers)
    for each in answers:
        tags = set(dataset.topics["topic"].gather(dataset.posts["topics"][each["post"]]))
        thread, hour = threads[each["thread"]], 0
        if time := TIMES[row]:
            then = each["created"] - timedelta(hours=1)
            hour = exp(2 * cos(2 * pi * (time.hour + time.minute / 60 - then.hour - 0.5) / 24))
            hour *= 1 if (time.weekday() >= 5) == (then.weekday() >= 5) else 0.25
        unfaded = each["weight"] / each["lasting"]
        each |= {
            "recent": unfaded / (1 + (last - asked[each["thread"]]) / timedelta(days=10)),
            "old": unfaded,
            "busy": unfaded * 0.5 ** ((last - each["created"]) / timedelta(days=40)),
            "threads": max((thread - mean) @ (words - mean), 0),
            "tags": len(tags & set(TAGS[row])) / len(tags) ** 0.5,
            "hour": hour,
            "for asker": each["asker"] == questions.asker[row],
        }
        each |= {stem: thread[stem] for stem in np.flatnonzero(words)}

    def lift(theirs, name, prior):
        if not (usual := total(answers, name) / total(answers)):
            return 0
        matching = min(total(theirs, name) / usual, 30 * total(theirs))
        return log((matching + prior) / (total(theirs) + prior))

    for person in sorted({each["author"] for each in answers}):
        theirs = [each for each in answers if each["author"] == person]
        of_words = sum(words[stem] * lift(theirs, stem, 30) for stem in np.flatnonzero(words))
        yield {
            "recent": lift(theirs, "recent", 1),
            "busy": log1p(total(theirs, "busy")),
            "new": -lift(theirs, "old", 1),
            "threads": lift(theirs, "threads", 10),
            "words": of_words / (1 + words.sum()),
            "tags": lift(theirs, "tags", 5),
            "hour": lift(theirs, "hour", 5),
            "asker": log1p(total(theirs, "for asker")),
        }


@pytest.mark.parametrize("row", range(3))
def test_every_signal_equals_a_loop_over_the_answers(network, questions, row):
    [signals] = signals_of(network, own_ledger(network))
    [(_, found, _)] = signals(questions)
    expected = list(slow_signals(network, questions, row))
    for name, values in zip(SIGNALS, [*signals.habits, *found[:, row]], strict=True):
        assert values == pytest.approx([each[name] for each in expected], abs=1e-5), name


def test_the_size_of_a_batch_changes_nothing(network, questions, monkeypatch):
    [signals] = signals_of(network, own_ledger(network))
    [(_, whole, _)] = signals(questions)
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", 1)
    apart = [found for _, found, _ in signals(questions)]
    assert len(apart) == 3
    assert np.array_equal(np.concatenate(apart, axis=1), whole)


def test_replies_that_weigh_next_to_nothing_move_no_signal(network, questions):
    """They are the latest twenty, and their weights add up to 0.02 at most."""
    book = own_ledger(network)
    latest = counted_answers(book).sort("created").tail(20)["post"].implode()
    is_theirs, newcomer = pl.col("post").is_in(latest), network.size - 1
    answers = book.answers.filter(is_theirs | (pl.col("author") != newcomer)).with_columns(
        author=pl.when(is_theirs).then(newcomer).otherwise("author"),
        backing=pl.when(is_theirs).then(0.001).otherwise("backing"),
    )
    [signals] = signals_of(network, replace(book, answers=answers))
    [(_, found, _)] = signals(questions)
    assert signals.people[-1] == newcomer
    assert signals.activity[-1] <= 0.02
    assert np.all(signals.habits[:, -1].sum() + found[:, :, -1].sum(axis=0) < log(1.5))
