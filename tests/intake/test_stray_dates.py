from datetime import datetime, timedelta

import polars as pl
import pytest

import trustprop
from trustprop.intake.cleaning.stray_dates import STRAY


def redated(rows, column, time):
    row = pl.int_range(pl.len()) == 900
    return rows.with_columns(pl.when(row).then(time).otherwise(column).alias(column))


@pytest.mark.parametrize("year", [1970, 2010, 2038, 2999])
def test_a_stray_date_is_reported_and_counts_as_none(generated, network, year):
    stray, undated = (
        trustprop.load(redated(generated.posts, "created", time))
        for time in (datetime(year, 1, 1), None)
    )
    assert trustprop.info(stray)["dropped"] == {STRAY: 1}
    for job in (
        trustprop.overview,
        trustprop.experts,
        lambda c: trustprop.history(c, "17", points=3),
    ):
        assert job(stray).equals(job(undated))
    ratings = [
        redated(network.ratings, "time", time)
        for time in (datetime(year + 20 * (year == 2010), 1, 1), None)
    ]
    assert trustprop.rank(ratings[0]).equals(trustprop.rank(ratings[1]))


def test_a_slow_start_and_a_revival_are_no_stray_dates():
    days = [0, 500, 900, *range(1_500, 1_600), *range(4_000, 4_900)]
    posts = pl.DataFrame({"created": [datetime(2005, 1, 1) + timedelta(day) for day in days]})
    posts = posts.with_columns(id=pl.row_index(), parent=None, author=pl.lit("a"))
    assert trustprop.info(posts)["dropped"] == {}
