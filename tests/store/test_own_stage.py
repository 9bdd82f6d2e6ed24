"""A stage is one file, and one line in the table of stages."""

from dataclasses import dataclass

import polars as pl
import pytest

import trustprop
from trustprop.base.fitted import Fitted
from trustprop.ranking.network import Stage, has_answers
from trustprop.store import stages


@dataclass(frozen=True)
class Busiest(Fitted):
    NAME = "busiest"
    VERSION = 1

    counts: pl.DataFrame
    origin: str


def fit(network):
    counts = network.dataset.answers.group_by("author").len().sort("author")
    return Busiest(counts, "fitted")


def update(old, new, changes):
    return Busiest(BUSIEST.of(old).counts, f"carried over {changes.rows} rows")


BUSIEST = Stage(Busiest, fit, needs=has_answers, update=update)


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setattr(stages, "STAGES", [*stages.STAGES, BUSIEST])


def stored(store):
    saved = trustprop.load(store).opened.find(Busiest)
    return saved and Busiest.load(saved)


def test_it_is_stored_updated_and_fitted_again(generated, tmp_path, monkeypatch):
    posts = generated.posts.sort("created").head(300)
    built = trustprop.build(posts.head(297), tmp_path)
    assert stored(tmp_path).origin == "fitted"
    assert stored(tmp_path).counts["len"].sum() == trustprop.info(built)["answers"]

    trustprop.update(tmp_path, posts.tail(3))
    assert stored(tmp_path).origin == "carried over 3 rows"

    erased = trustprop.update(tmp_path, exclude=trustprop.rank(tmp_path)["person"][0])
    assert stored(tmp_path).origin == "fitted"
    assert stored(tmp_path).counts.equals(fit(erased.network).counts)

    monkeypatch.setattr(Busiest, "VERSION", 2)
    assert stored(tmp_path) is None
    assert BUSIEST.of(trustprop.load(tmp_path).network).counts.equals(fit(erased.network).counts)


def test_it_is_left_out_where_its_needs_are_not_met(tmp_path):
    trustprop.build(pl.DataFrame({"rater": ["a"], "ratee": ["b"], "rating": [1]}), tmp_path)
    assert stored(tmp_path) is None
