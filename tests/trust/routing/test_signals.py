"""The router's signals against loops over the answers."""

from math import cos, exp, log, log1p, pi

import numpy as np
import polars as pl
import pytest

import trustprop
from trustprop.base.arrays import NOBODY
from trustprop.base.words import to_words
from trustprop.trust.routing import signals as module
from trustprop.trust.routing.questions import Questions
from trustprop.trust.routing.signals import SIGNALS, Signals, counted_answers
from trustprop.trust.standing import own_ledger, thread_index

TAGS = [["bread"], ["cycling", "gardening"], []]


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
        pl.Series(["2024-02-01 03:00", "2024-02-01 17:30", None]).str.to_datetime(),
    )


def slow_signals(network, questions, row):
    """Each candidate's signals for one question."""
    dataset, index = network.dataset, thread_index(network)
    answers = counted_answers(own_ledger(network)).to_dicts()
    cosines = (index.matrix @ questions.words[[row]].T).toarray()[:, 0]
    of_thread = index.members @ cosines
    last = max(each["created"] for each in answers)
    for each in answers:
        each["age"] = (last - each["created"]).total_seconds() / 86_400
    history = max(each["age"] for each in answers)
    for each in answers:
        each["lasting"] = each["weight"] * 0.5 ** (4 * each["age"] / history)
        each["since"] = sum(other["weight"] for other in answers if other["age"] < each["age"])
        tags = set(dataset.topics["topic"].gather(dataset.posts["topics"][each["post"]]))
        hours = questions.day[row] * 24 - ((each["created"].hour - 1) % 24 + 0.5)
        rivals = [other for other in answers if other["thread"] == each["thread"]]
        each |= {
            "merit": each["worth"] / each["substance"],
            "quick": all(each["created"] <= other["created"] for other in rivals),
            "words": of_thread[each["thread"]] ** 2,
            "own words": cosines[each["post"]] ** 2,
            "tags": len(tags & set(TAGS[row])) / len(tags) ** 0.5,
            "hour": 0 if np.isnan(hours) else exp(3 * cos(2 * pi * hours / 24)),
        }

    def total(some, name=None):
        return sum(each["lasting"] * (each[name] if name else 1) for each in some)

    def faded(some, clock, half_life):
        return sum(each["weight"] * 0.5 ** (each[clock] / half_life) for each in some)

    seeds = {each["author"] for each in answers if each["allowance"] == 1}
    for person in sorted({each["author"] for each in answers}):
        theirs = [each for each in answers if each["author"] == person]
        found, activity = {}, total(theirs)
        for unit, clock, lives in (
            ("days", "age", (3, 14, 60, 240)),
            ("answers", "since", (30, 150, 800)),
        ):
            for life in lives:
                recent = faded(theirs, clock, life) / faded(answers, clock, life)
                found[f"last {life} {unit}"] = log(0.1 + recent / (activity / total(answers)))
        priors = {"words": 10, "own words": 10, "tags": 10, "hour": 5, "merit": 3, "quick": 3}
        for name, prior in priors.items():
            usual = total(answers, name) / total(answers)
            lift = (total(theirs, name) / usual + prior) / (activity + prior) if usual else 1
            found[name] = log(min(lift, 5))
        weeks = [each["age"] // 7 for each in theirs]
        weekly = sum(each["lasting"] / weeks.count(each["age"] // 7) for each in theirs)
        for_asker = [each for each in theirs if each["asker"] == questions.asker[row]]
        yield found | {
            "present": -log1p(min(each["age"] for each in theirs) / 7),
            "new": -log1p(max(each["age"] for each in theirs) / 7),
            "steady": log(weekly / activity),
            "unproven": float(person not in seeds),
            "asker": log1p(min(total(for_asker), 5)),
        }


@pytest.mark.parametrize("row", range(3))
def test_every_signal_equals_a_loop_over_the_answers(network, questions, row):
    signals = Signals(network, own_ledger(network))
    [(_, found, _)] = signals(questions)
    expected = list(slow_signals(network, questions, row))
    for name, values in zip(SIGNALS, [*signals.habits, *found[:, row]], strict=True):
        assert values == pytest.approx([each[name] for each in expected], abs=1e-5), name


def test_the_size_of_a_batch_changes_nothing(network, questions, monkeypatch):
    signals = Signals(network, own_ledger(network))
    [(_, whole, _)] = signals(questions)
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", 1)
    apart = [found for _, found, _ in signals(questions)]
    assert len(apart) == 3
    assert np.array_equal(np.concatenate(apart, axis=1), whole)
