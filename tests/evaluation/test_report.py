"""A report's rows for each case, and the paired interval between two methods."""

import numpy as np
import polars as pl
import pytest
from own_models import most_answers
from scipy import stats

import trustprop
from trustprop import Report


def report_of(**values):
    rows = [(n, name, value) for name, own in values.items() for n, value in enumerate(own)]
    details = pl.DataFrame(rows, ["topic", "method", "ndcg"], orient="row")
    return Report({}, {}, [], details={"knowledge": details}, seed=7)


@pytest.fixture(scope="module")
def correlated():
    """Topics differ far more than the methods do, so only a paired interval can see the lead."""
    random = np.random.default_rng(0)
    ease = random.random(60)
    return ease + random.normal(0.02, 0.03, 60), ease


def test_the_interval_is_that_of_a_slow_twin(correlated):
    one, other = correlated
    random, leads = np.random.default_rng(7), []
    for _ in range(1_000):
        topics = random.integers(len(one), size=len(one))
        leads.append(sum(one[t] for t in topics) / 60 - sum(other[t] for t in topics) / 60)
    found = report_of(a=one, b=other).compare("a", "b").row(0)
    assert found[:3] == ("knowledge", "ndcg", 60)
    means = [one.mean(), other.mean(), one.mean() - other.mean()]
    assert found[3:] == pytest.approx([*means, *np.percentile(leads, [2.5, 97.5])])


def test_the_interval_agrees_with_scipys(correlated):
    def lead(one, other, axis):
        return one.mean(axis) - other.mean(axis)

    low, high = report_of(a=correlated[0], b=correlated[1]).compare("a", "b").row(0)[-2:]
    resampled = stats.bootstrap(correlated, lead, paired=True, method="percentile", rng=0)
    for theirs in (
        resampled.confidence_interval,
        stats.ttest_rel(*correlated).confidence_interval(),
    ):
        assert (low, high) == pytest.approx(tuple(theirs), abs=0.08 * (high - low))
    assert low > 0 > stats.ttest_ind(*correlated).confidence_interval().low


def test_a_case_counts_only_where_both_have_a_value_and_one_case_has_no_interval():
    found = report_of(a=[0.5, None, 0.9], b=[0.25, 0.1, None]).compare("a", "b")
    assert found.row(0)[2:] == (1, 0.5, 0.25, 0.25, None, None)


def test_what_cannot_be_compared():
    with pytest.raises(trustprop.NotFoundError, match="It has 'b', 'vouched'"):
        report_of(vouched=[1.0], b=[0.0]).compare("b", "vouchd")
    with pytest.raises(trustprop.NotFoundError, match="no '<function most_answers"):
        report_of(a=[1.0]).compare("a", most_answers)
    with pytest.raises(trustprop.InputError, match="measured both a and b"):
        report_of(a=[1.0, None], b=[None, 1.0]).compare("a", "b")


@pytest.fixture(scope="module")
def small():
    return trustprop.load(trustprop.generate_community(300, topics=3, seed=1).posts)


def test_a_question_without_tags_is_given_to_an_own_method_as_words():
    posts, subjects = trustprop.generate_community(300, topics=2, seed=1).posts, []
    is_early = pl.col("created") < pl.col("created").median()
    posts = posts.with_columns(tags=pl.when(is_early).then("tags"))

    def listening(tables):
        subjects.append(tables.subject)
        return most_answers(tables)

    def one_step(transition, seeds):
        return transition.T @ seeds

    methods = {"ear": listening, "step": trustprop.topic_sensitive(one_step)}
    report = trustprop.evaluate("routing", posts, methods=methods, cut=0.9)
    assert len(set(subjects)) == report.details["routing"].filter(method="ear").height > 3
    written = " ".join(pl.concat([posts["title"], posts["body"]]).drop_nulls()).lower()
    assert subjects[0] and all(word in written for word in subjects[0].split())
    assert "step" in report["accuracy"]["method"]


def test_an_own_method_is_judged_against_reputation(small):
    def reputation(tables):
        posts = tables.posts.filter(pl.col("weight") > 0)
        return posts.group_by("author").agg(pl.sum("score"))

    report = trustprop.evaluate("reputation", small, methods=reputation)
    rho = report.compare("reputation", "trustrank").filter(measure="rho").row(0, named=True)
    assert (rho["cases"], rho["first"]) == (3, pytest.approx(1))
    assert rho["second"] == pytest.approx(
        report["correlation"].filter(method="trustrank")["rho"].mean()
    )


@pytest.mark.parametrize(
    ("task", "methods", "message"),
    [
        ("experts", {"vouched": most_answers}, "'vouched' is taken"),
        ("experts", {"answers overall": most_answers}, "'answers overall' is taken"),
        ("routing", {"route": most_answers}, "'route' is taken"),
        ("reputation", [lambda tables: 1, lambda tables: 2], "'<lambda>' is taken"),
        ("routing", 3, "must be a name, a function"),
        ("reputation", lambda tables: [1, 2], "must return"),
    ],
)
def test_methods_that_will_not_do(small, task, methods, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.evaluate(task, small, methods=methods)
