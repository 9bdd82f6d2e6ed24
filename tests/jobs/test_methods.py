"""The contract that every ranking method keeps, whether it is built in or the user's own."""

import numpy as np
import polars as pl
import pytest
from samples import scores

import trustprop
from trustprop.trust.methods import METHODS


class HelpedSeeds:
    """A point for each answer on the subject, and ten for each one to a seed's question."""

    def seeds(self, tables):
        askers = sorted(set(tables.answers["asker"].drop_nulls()))
        return dict.fromkeys(askers[:5], 1)

    def score(self, tables):
        return self.points(tables).select("author", "points")

    def explain(self, tables, person):
        theirs = self.points(tables).filter(author=person)
        return {f"Wrote post {post}.": points for post, points in theirs["post", "points"].rows()}

    def points(self, tables):
        to_seed = pl.col("asker").is_in(list(tables.seeds)).fill_null(False)
        return tables.answers.with_columns(points=pl.col("weight") * (1 + 9 * to_seed))


@pytest.fixture(params=[*METHODS, HelpedSeeds])
def method(request):
    return request.param


def test_it_lists_everyone_best_first(community, method):
    everyone = trustprop.experts(community, "bread", method=method, top=0)
    assert everyone.height == trustprop.info(community)["people"]
    assert everyone["score"].is_finite().all()
    assert everyone["score"].diff().max() < 1e-10
    assert trustprop.experts(community, "bread", method=method).equals(everyone.head(10))


@pytest.fixture(scope="module")
def shuffled(generated):
    return trustprop.load(generated.posts.sample(fraction=1, shuffle=True, seed=1))


def test_it_ignores_the_order_of_rows(shuffled, community, method):
    one, other = (trustprop.experts(each, method=method) for each in (shuffled, community))
    assert one.equals(other)


def test_it_takes_its_own_seeds_back(community, method, write):
    seeds = write("seeds.csv", trustprop.to_csv(trustprop.seeds(community, "bread", method=method)))
    given = trustprop.experts(community, "bread", method=method, pretrust=seeds)
    chosen = trustprop.experts(community, "bread", method=method)
    assert scores(given) == pytest.approx(scores(chosen))


@pytest.mark.parametrize(
    "options", [{}, {"from_": "17"}, {"from_": "17", "half_life": 90}, {"dead_ends": "uniform"}]
)
def test_its_parts_add_up_to_the_score(community, method, options):
    has = METHODS[method].options() if method in METHODS else set()
    if lacking := options.keys() - has - {"from_"}:
        with pytest.raises(trustprop.InputError, match=f"`{lacking.pop()}=` has no part in"):
            trustprop.experts(community, "bread", method=method, **options)
        return
    ranking = trustprop.experts(community, "bread", method=method, top=0, **options)
    for person, score in ranking.select("person", "score")[[0, 12, 40, -1]].rows():
        parts = trustprop.explain(community, person, "bread", method=method, top=3, **options)
        assert parts.height <= 4
        assert parts["amount"].sum() == pytest.approx(score, abs=1e-8)


def test_every_job_goes_by_its_scores(community, method):
    options = {"topic": "bread", "method": method}
    leaders = scores(trustprop.experts(community, top=2, **options))
    (first, one), (second, other) = leaders.items()
    today = trustprop.history(community, first, points=1, **options)
    assert today.select("score", "place").row(0) == (pytest.approx(one), 1)
    opinions = pl.DataFrame({"person": [first, second], "item": "rye", "value": [1, 0]})
    weighed = trustprop.weigh(community, opinions, **options)
    assert weighed["value"].item() == pytest.approx(one / (one + other))
    assert dict(trustprop.export(community, top=2, **options).nodes("score")) == leaders


@pytest.fixture(
    scope="module",
    params=["1,,a,oak", "1,,a,oak\n2,1,a,", "1,,a,oak\n2,,b,ash", "1,,,oak\n2,,b,ash"],
)
def edgeless(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("edgeless") / "posts.csv"
    path.write_text("id,parent,author,tags\n" + request.param)
    return trustprop.load(path)


def test_it_survives_a_community_with_no_edges(edgeless, method):
    found = trustprop.experts(edgeless, "oak", method=method, top=0)["score"]
    assert len(found) == trustprop.info(edgeless)["people"]
    assert np.isfinite(found.to_numpy()).all()
