"""The ledger against a loop over its rules, and the limit on what any group can back."""

from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trustprop
from trustprop.base.arrays import NOBODY
from trustprop.trust.ledger import PASSED_ON, RATE, ledger
from trustprop.trust.standing import evidence_of as evidence_in
from trustprop.trust.witnesses import witnessed

people = st.sampled_from([*"abcdefg", None])
answers = st.lists(st.tuples(people, st.booleans(), st.integers(-3, 900)), max_size=4)
threads = st.lists(st.tuples(people, st.sampled_from([0, 0, 0, 9]), answers), max_size=14)


def evidence_of(threads):
    """Each thread is (asker, week, answers). The first person is a, and the second b."""
    start = datetime(2022, 1, 3)
    rows = [("q", None, start, "a", False, 0), ("r", "q", start, "b", True, 0)]
    for number, (asker, week, answers) in enumerate(threads):
        time = start + timedelta(weeks=week)
        rows.append((f"q{number}", None, time, asker, False, 0))
        rows += [(f"a{number}.{n}", f"q{number}", time, *each) for n, each in enumerate(answers)]
    columns = ["id", "parent", "created", "author", "accepted", "score"]
    return evidence_in(trustprop.load(pl.DataFrame(rows, columns, orient="row")).network)


def slow_period(acts, answers, weight):
    """What each person's acts carry, and the backing of each answer, within one period."""
    given, carried = Counter(giver for giver, _ in acts), Counter()
    for _ in range(100):
        received = Counter()
        for giver, taker in acts:
            received[taker] += carried[giver]
        for person, count in given.items():
            carried[person] = min(weight[person] + PASSED_ON * received[person] / count, 1)
    funds = Counter()
    for person, own in enumerate(weight):
        kept = received[person] - (carried[person] - own) * given[person]
        asked = {each["thread"] for each in answers if each["asker"] == person}
        funds[person] = RATE * (max(kept, 0) + own * len(asked))

    def pay(payer, bills):
        owed = Counter()
        for each, bill in zip(answers, bills, strict=True):
            owed[each[payer]] += bill
        part = {who: min(funds[who] / total, 1) if total else 0 for who, total in owed.items()}
        for who, total in owed.items():
            funds[who] -= part[who] * total
        return np.array([part[each[payer]] for each in answers]) * bills

    worth = np.array([max(each["worth"], 0.01) for each in answers])
    free = np.array([weight[each["author"]] for each in answers])
    cost = worth * (1 - free)
    thread = np.array([each["thread"] for each in answers])
    from_asker = pay("asker", cost * [6 / max(cost[thread == t].sum(), 6) for t in thread])
    return carried, free + (from_asker + pay("author", cost - from_asker)) / worth


@given(threads, st.sampled_from([0, 0.25, 1]), st.sets(st.integers(1, 6)))
def test_the_ledger_of_any_small_community(threads, second, group):
    """Four checks in one, since most of the time goes into building the evidence."""
    evidence = evidence_of(threads)
    answers_vouch_for_askers_and_acceptances_for_authors(evidence, threads)
    the_ledger_equals_a_loop_over_its_rules(evidence, second)
    a_group_backs_at_most_a_multiple_of_what_it_was_given_in_a_period(evidence, list(group))
    the_witnesses_equal_a_loop_over_their_rule(evidence, group | {0})


def answers_vouch_for_askers_and_acceptances_for_authors(evidence, threads):
    expected = [("a", "b"), ("b", "a")]
    for asker, _, answers in threads:
        others = [(who, accepted) for who, accepted, _ in answers if who not in (None, asker)]
        if asker:
            expected += {(who, asker) for who, _ in others}
            expected += {(asker, who) for who, accepted in others if accepted}
    names = sorted(
        {"a", "b", *(asker for asker, _, _ in threads if asker)}
        | {who for _, _, answers in threads for who, _, _ in answers if who}
    )
    found = evidence.acts.select("giver", "taker").rows()
    assert sorted((names[giver], names[taker]) for giver, taker in found) == sorted(expected)


def the_ledger_equals_a_loop_over_its_rules(evidence, second):
    weight = np.r_[1, second, np.zeros(evidence.people - 2)]
    book = ledger(evidence, weight / weight.sum())
    for (period,), answers in book.answers.group_by("period"):
        acts = book.acts.collect().filter(period=period)
        carried, backing = slow_period(
            acts.select("giver", "taker").rows(), answers.to_dicts(), weight
        )
        assert acts["amount"].to_list() == pytest.approx([carried[g] for g in acts["giver"]])
        assert answers["backing"].to_numpy() == pytest.approx(backing, abs=1e-8)


def a_group_backs_at_most_a_multiple_of_what_it_was_given_in_a_period(evidence, inside):
    book = ledger(evidence, np.eye(evidence.people)[0])
    gifts = book.acts.collect().filter(
        pl.col("taker").is_in(inside), ~pl.col("giver").is_in(inside)
    )
    staged = book.answers.filter(pl.col("author").is_in(inside), pl.col("asker").is_in(inside))
    for (period,), theirs in staged.group_by("period"):
        limit = RATE * gifts.filter(period=period)["amount"].sum()
        assert (theirs["backing"] * theirs["worth"]).sum() <= limit + 1e-9


def the_witnesses_equal_a_loop_over_their_rule(evidence, seeds):
    """The first person is the only founder."""
    work = evidence.answers.filter("is_work")["thread", "author", "asker"].rows()
    present = [row[:2] for row in work] + evidence.answers["thread", "asker"].rows()
    present += evidence.acts["thread", "giver"].rows()
    everyone = range(evidence.people)
    expected = [np.inf] + [0] * (evidence.people - 1)

    def best(witnesses):
        return max((expected[person] for person in witnesses if person in seeds), default=0)

    for _ in range(30):
        for person in everyone[1:]:
            levels = []
            for asker in {asker for _, author, asker in work if author == person}:
                own = [thread for thread, *pair in work if pair == [person, asker]]
                *others, top = sorted(best(p for t, p in present if t == each) for each in own)
                helpers = [author for _, author, helped in work if helped == asker != NOBODY]
                levels += [*others, max(top, best(helpers))]
            expected[person] = max(h for h in range(20) if sum(n >= h for n in levels) >= h)
    is_seed, unseen = np.isin(everyone, list(seeds)), np.zeros(evidence.answers.height, bool)
    assert witnessed(evidence, is_seed, np.isin(everyone, 0), unseen).tolist() == expected


@pytest.mark.parametrize("puppets", [5, 50])
def test_a_later_seed_passes_on_no_more_than_was_witnessed(puppets):
    """b is a seed, but no founder. The founder a has seen three of their answers."""
    seen = [("a", 0, [("b", True, 0)])] * 2 + [(name, 0, []) for name in "cde"]
    evidence = evidence_of(seen + [("b", 0, [(f"p{n}", True, 0)]) for n in range(puppets)])
    seeds = {"venue": 0, "person": range(5), "founder": [True, False, True, True, True]}
    book = ledger(evidence, 1.0 * (np.arange(evidence.people) < 5), 0, pl.DataFrame(seeds))
    acts = book.acts.collect().filter(giver=1)
    assert acts["amount"].sum() == pytest.approx(3 * acts.height / (acts.height + puppets))


@pytest.mark.parametrize(("week", "backing"), [(0, 1), (9, 0)])
def test_old_trust_backs_no_new_answer(week, backing):
    evidence = evidence_of([("c", week, [("b", False, 0)])])
    book = ledger(evidence, np.eye(3)[0])
    assert book.answers.filter(asker=2)["backing"].item() == pytest.approx(backing)
