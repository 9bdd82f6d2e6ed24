from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from own_models import answers_on_the_subject, most_answers
from sklearn.metrics import ndcg_score

import trustprop
from trustprop.evaluation.experts import baselines
from trustprop.evaluation.metrics import ndcg, places
from trustprop.evaluation.report import leads, verdict
from trustprop.evaluation.routing import Window
from trustprop.evaluation.trials import cut_at, cut_time, hide_half
from trustprop.ranking.method import Query
from trustprop.ranking.subject import Topic
from trustprop.trust.methods import METHODS


def test_altering_anything_after_the_cut_changes_no_ranking(generated, tmp_path):
    trustprop.write_dump(generated, tmp_path)
    real = trustprop.load(tmp_path)
    time = cut_time(real.dataset, 0.8)
    later = pl.col("created") >= time
    spam = pl.lit(["spam", "dough"], pl.List(pl.String))
    posts = real.records.posts.with_columns(
        # Final scores and acceptances, even of earlier posts, are partly the future's.
        score=pl.lit(99.0),
        accepted=pl.lit(True),
        account=pl.when(later).then(pl.col("account").reverse()).otherwise("account"),
        tags=pl.when(later).then(spam).otherwise("tags"),
        words=pl.when(later).then(spam.cast(pl.List(pl.Categorical))).otherwise("words"),
    )
    votes = real.records.votes.with_columns(post=pl.when(later).then(pl.lit("5")).otherwise("post"))
    altered = trustprop.Community(real.records.replace(posts=posts, votes=votes), real.settings, [])
    cuts = [cut_at(community.network, time) for community in (real, altered)]

    def rankings(cut):
        window = Window(real.dataset, replace(cuts[0], known=cut.known), time.max)
        routed = {
            name: dict(scores)
            for name, scores in [
                *window.methods({name: kind() for name, kind in METHODS.items()}, Query()),
                *window.baselines(),
            ]
        }
        ranked = {
            name: method().fit(cut.known).score(Query(Topic("bread")))
            for name, method in METHODS.items()
        }
        return routed, ranked, baselines(cut.known, 1)

    assert not cuts[0].hidden.equals(cuts[1].hidden)
    np.testing.assert_equal(*map(rankings, cuts))


@pytest.fixture(scope="module")
def reports(community):
    methods = [most_answers, answers_on_the_subject]
    return cache(lambda task: trustprop.evaluate(task, community, methods=methods))


@pytest.mark.parametrize(
    ("task", "experiments", "measure", "twin"),
    [
        ("experts", {"knowledge": "knowledge", "accuracy": "accuracy"}, "ndcg", "answers overall"),
        ("routing", {"routing": "accuracy"}, "mrr", "most answers"),
    ],
)
def test_own_methods_are_judged_case_by_case(community, reports, task, experiments, measure, twin):
    report = reports(task)
    for experiment, table in experiments.items():
        details, table = report.details[experiment], report[table]
        values = dict(details.group_by("method").agg(measure).rows())
        assert values["most_answers"] == values[twin]
        assert np.mean(values["answers_on_the_subject"]) > np.mean(values[twin])
        assert [np.mean(values[name]) for name in table["method"]] == pytest.approx(table[measure])
        # The table's lead over the best baseline is one such comparison.
        best = table.filter(kind="baseline").sort(measure)["method"][-1]
        lead = report.compare("most_answers", best).filter(experiment=experiment, measure=measure)
        row = table.filter(method="most_answers").select("lead", "lead_low", "lead_high").row(0)
        assert lead.select("difference", "low", "high").row(0) == row
    if task == "experts":
        assert "answers_on_the_subject" in report["about"]["method"]
    else:
        posts = community.records.posts.collect().filter(
            pl.col("id").is_in(details["question"].implode())
        )
        assert sorted(posts["created"]) == sorted(details.filter(method=twin)["asked"])


@pytest.mark.parametrize(
    ("task", "ours", "blind", "is_tagged"),
    [
        ("experts", "vouched", "answers overall", True),
        ("experts", "vouched", "answers overall", False),
        ("routing", "route", "most answers", True),
        pytest.param("routing", "route", "most answers", False, marks=pytest.mark.slow),
    ],
)
def test_the_default_beats_a_count_that_ignores_planted_topics(
    generated, reports, task, ours, blind, is_tagged
):
    report = reports(task) if is_tagged else trustprop.evaluate(task, generated.posts.drop("tags"))
    rows = {row[0]: row[2:5] for row in report["accuracy"].rows()}
    assert rows[ours][0] > 1.2 * rows[blind][0]
    assert all(low <= mean + 1e-12 and mean <= high + 1e-12 for mean, low, high in rows.values())
    assert "no dates" in report.summary[-1]


@pytest.mark.parametrize(
    ("ours", "words"),
    [
        ([0.8, 0.8], "use ours. It does 60% better than the best simple rule, “count”."),
        (
            [0.2, 0.2],
            "a simple rule wins here: “count”. The best trust method, ours, does 60% worse,"
            " though it is harder to cheat.",
        ),
        (
            [0.2, 0.9],
            "use ours. It does 10% better than the best simple rule, “count”. With this little"
            " data, the difference could be chance.",
        ),
    ],
)
def test_the_verdict_says_who_wins_and_how_surely(ours, words):
    details = pl.DataFrame({"method": ["ours"] * 8 + ["count"] * 8, "mrr": ours * 4 + [0.5] * 8})
    table = leads(details, "mrr", ["count"], 0)
    assert verdict(table, "mrr") == words


def test_a_thread_is_hidden_whole_or_not_at_all(community):
    split, whole = hide_half(community.network), community.dataset
    known = split.known.dataset
    shown = set(known.recorded("id", known.posts["thread"]))
    hidden = set(whole.recorded("id", split.hidden["thread"]))
    assert not shown & hidden
    assert known.posts.height + split.hidden.height == whole.posts.height
    assert len(hidden) == pytest.approx(len(shown), rel=0.2)


def test_without_dates_experts_are_judged_on_hidden_threads_alone(generated):
    report = trustprop.evaluate("experts", generated.posts.drop("created"))
    assert list(report.tables) == ["knowledge", "about", "quality", "cited"]
    ndcgs = dict(report["knowledge"].select("method", "ndcg").rows())
    assert ndcgs["vouched"] > 1.2 * ndcgs["answers overall"]
    assert report["quality"].filter(measure="quality")["ordered_rightly"].item() > 0.6


def test_a_verdict_on_one_topic_admits_chance(community):
    summary = " ".join(trustprop.evaluate("experts", community, topic="bread").summary)
    assert summary.count("so it could be chance") == 2


@given(st.permutations(range(15)), st.lists(st.integers(0, 9), min_size=14, max_size=14))
def test_ndcg_equals_scikit_learns(order, gains):
    gains, scores = np.array([*gains, 1.0]), -np.argsort(order)
    assert ndcg(np.array(order), gains) == pytest.approx(ndcg_score([gains], [scores], k=10))


def test_ties_take_places_in_order():
    assert places(np.array([1.0, 3, 1, 3]), np.arange(4)).tolist() == [3, 1, 4, 2]
