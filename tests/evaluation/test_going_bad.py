from datetime import datetime, timedelta

import polars as pl
import pytest

import trustprop
from trustprop.evaluation.going_bad import evaluate_going_bad


def market(rating_of_cheats):
    """Each day a member rates another, and one of three cheats."""
    rows = []
    for day in range(400):
        rater, time = day % 150, datetime(2020, 1, 1) + timedelta(days=day)
        rows.append((f"m{rater}", f"m{(rater + 1) % 150}", 1, time - timedelta(days=400)))
        rows.append((f"m{rater}", f"honest{day // 150}", 1, time))
        rows.append((f"m{rater}", f"cheat{day // 150}", rating_of_cheats, time))
    return pl.DataFrame(rows, ["rater", "ratee", "rating", "time"], orient="row")


def test_those_who_keep_cheating_are_foretold():
    report = trustprop.evaluate("ratings", market(-5), split="time", model="mean")
    assert report["going_bad"]["auc"].to_list() == [1, 1, 1]
    assert report.summary[-1] == "Take a low rank as a warning, but a high one as no guarantee."


def test_there_is_no_table_where_nobody_goes_bad():
    assert not evaluate_going_bad(trustprop.load(market(1)).network, {}).tables


def test_an_own_method_is_judged_beside_the_default():
    def most_complaints(tables):
        return tables.ratings.group_by("ratee").agg(-pl.mean("rating"))

    options = {"split": "time", "model": "mean", "methods": most_complaints}
    report = trustprop.evaluate("ratings", market(-5), **options)
    assert report["going_bad"].select("method", "auc").rows()[:2] == [
        ("rank", 1),
        ("most_complaints", 0),
    ]
    assert report.compare("rank", "most_complaints").row(0)[-3:] == (1, 1, 1)
    with pytest.raises(trustprop.InputError, match="`split=time`"):
        trustprop.evaluate("ratings", market(-5), **options | {"split": "random"})
