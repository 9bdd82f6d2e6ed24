"""The server's caches."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from trustprop.web import holder
from trustprop.web.blocks import Page


@pytest.fixture
def answers(monkeypatch):
    """With room for two answers of up to 50 characters."""
    monkeypatch.setattr(holder, "_ANSWERS_KEPT", 2)
    monkeypatch.setattr(holder, "_CHARACTERS_KEPT", 100)
    return holder.Answers()


def computations_for_eight_at_once(ask, answer):
    calls = []

    def slowly(*_):
        calls.append(1)
        time.sleep(0.05)
        return answer

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, [slowly] * 8)) == [answer] * 8
    return len(calls)


@pytest.mark.parametrize("answer", ["ada", "x" * 1_000], ids=["short", "longer than the cache"])
def test_many_who_ask_at_once_share_one_answer(answers, answer):
    assert computations_for_eight_at_once(lambda work: answers.get("who?", work), answer) == 1


def test_many_who_open_a_page_at_once_share_one_computation(community):
    served, page = holder.Served(community, None), Page("Title", "")
    assert computations_for_eight_at_once(lambda make: served.page(make, "").value, page) == 1


def test_failures_and_the_least_recent_answers_are_not_kept(answers):
    with pytest.raises(ZeroDivisionError):
        answers.get("a", lambda: 1 / 0)
    for question in "abac":
        answers.get(question, lambda: "old")
    assert [answers.get(question, lambda: "new") for question in "acb"] == ["old", "old", "new"]


def test_long_answers_share_a_limit_on_their_total_length(answers):
    for question in "ab":
        answers.get(question, lambda: "x" * 60)
    assert [answers.get(question, lambda: "new") for question in "ba"] == ["x" * 60, "new"]
