"""What one answer adds to a score, and what `active` makes of it."""

from datetime import datetime
from math import log

import polars as pl
import pytest
from samples import scores

import trustprop

FULL = "measure chain stretch replace worn cassette adjust derailleur"
COLUMNS = ["id", "parent", "author", "body", "score", "accepted", "created"]


def site(*answers):
    """The seed `omar` has three ordinary answers, and then these: (body, score, accepted)."""
    rows = []
    for n, answer in enumerate([(FULL, 0, False)] * 3 + list(answers)):
        time = datetime(2022, 1, 1 + n)
        rows += [(f"q{n}", None, "ines", FULL, 0, False, time)]
        rows += [(f"a{n}", f"q{n}", "omar", *answer, time)]
    return trustprop.load(pl.DataFrame(rows, COLUMNS, orient="row"))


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
    ],
)
def test_what_a_seeds_answer_adds(answer, adds):
    community = site(answer)
    assert trustprop.seeds(community)["person"].to_list() == ["omar"]
    assert scores(trustprop.rank(community)) == {"omar": pytest.approx(3 + adds)}
    assert trustprop.explain(community, "omar").height == 3 + (adds > 0)


def test_someone_who_has_left_still_knows_but_is_not_active(generated, community):
    leader = trustprop.experts(community, "bread")["person"][0]
    has_left = (pl.col("author") == int(leader)) & (pl.col("created").dt.year() >= 2023)
    posts = generated.posts.filter(~has_left | pl.col("parent").is_null())
    after = trustprop.load(posts)
    assert leader in trustprop.experts(after, "bread", top=3)["person"]
    assert leader not in trustprop.experts(after, "bread", top=3, active=True)["person"]
