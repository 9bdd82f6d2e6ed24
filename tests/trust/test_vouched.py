from dataclasses import replace

import polars as pl
import pytest
from samples import scores, tip

import trustprop
from trustprop import Ring
from trustprop.synthetic.rings import SHAPES

IS_FAKE = pl.col("person").str.starts_with("fake-")
JOBS = {
    "experts": lambda community: trustprop.experts(community, "bread", top=0),
    "rank": lambda community: trustprop.rank(community, top=0),
    "route": lambda community: trustprop.route(community, "dough flour", tags="bread", top=0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_ring_gains_nothing_beyond_its_answers_to_real_questions(community, shape):
    ring = Ring(40, 300, shape, answering=5)
    whole, alone = (
        trustprop.plant_ring(community, r, "bread") for r in (ring, replace(ring, questions=0))
    )
    assert trustprop.info(whole)["answers"] == trustprop.info(alone)["answers"] + 300
    for job in JOBS.values():
        with_ring, without = (
            scores(job(each).filter(pl.col("score") > 0)) for each in (whole, alone)
        )
        assert with_ring == pytest.approx(without)


@pytest.mark.parametrize(
    "shape", [pytest.param(s, marks=[] if s == "star" else pytest.mark.slow) for s in SHAPES]
)
def test_a_ring_that_draws_answers_gains_nothing_by_growing(community, shape):
    """Witnesses limit each account, so a small closed ring cannot use all that it was given."""
    rings = [
        trustprop.plant_ring(community, Ring(n, 10 * n, shape, drawing=5), "bread")
        for n in ((200, 2_000) if shape == "closed" else (20, 200))
    ]
    for job in JOBS.values():
        small, large = (
            r.filter(IS_FAKE)["score"].sum() / r["score"].sum() for r in map(job, rings)
        )
        assert large <= min(1.5 * small, 0.15)


def test_a_closed_ring_inherits_nothing_where_few_seeds_are_left(beer):
    planted = trustprop.plant_ring(beer, Ring(40, 600, drawing=5), "taste")
    assert trustprop.seeds(planted).filter(IS_FAKE).is_empty()
    rows = trustprop.experts(planted, "taste", top=0)
    assert rows.filter(IS_FAKE)["score"].sum() < 0.03 * rows["score"].sum()


@pytest.mark.parametrize("is_dated", [True, False])
def test_a_ring_cannot_capture_a_rating_networks_seeds(network, is_dated, caplog):
    ratings = network.ratings if is_dated else network.ratings.drop("time")
    planted = trustprop.plant_ring(ratings, Ring(2_000 if is_dated else 80, 20_000, answering=5))
    assert trustprop.rank(planted, top=0).filter(IS_FAKE)["score"].sum() == 0
    assert ("`seeds`" in caplog.text) != is_dated


def test_planted_experts_lead_and_everyone_listed_has_answered(generated, community):
    found = trustprop.experts(community, top=3)
    assert found.join(generated.experts, ["topic", "person"]).height >= 10
    assert trustprop.experts(community, top=1_000)["answers"].min() >= 1


def test_standing_passes_to_a_generation_that_never_met_the_founders():
    """Every two years the people change. Each generation overlaps only the next."""
    eras = []
    for era in range(6):
        posts = trustprop.generate_community(1_000, topics=2, seed=era).posts
        eras.append(
            posts.with_columns(
                pl.col("id", "parent") + 1_000 * era,
                created=pl.col("created").dt.offset_by(f"{2 * era}y"),
            )
            .with_columns(
                author=pl.format(
                    "{}-{}",
                    (pl.col("created").dt.year() - 2020 + pl.col("author") % 2) // 3,
                    "author",
                )
            )
            .drop("name")
        )
    community = trustprop.load(pl.concat(eras))
    is_recent = pl.col("last_active").dt.year() >= 2030
    assert trustprop.seeds(community).filter(is_recent).height >= 5
    assert trustprop.rank(community, top=5, active=True).filter(is_recent).height == 5


def with_fakes(generated, rows):
    """Rows of (id, parent, author), as the newest posts, on bread, and each long and new
    enough to count in full."""
    posts = generated.posts.cast({"id": pl.String, "parent": pl.String, "author": pl.String})
    fakes = pl.DataFrame(rows, ["id", "parent", "author"], orient="row").with_columns(
        created=posts["created"].max(),
        tags=pl.lit("bread"),
        body=pl.Series([f"dough flour {tip(n)}" for n in range(len(rows))]),
    )
    return trustprop.load(pl.concat([posts, fakes], how="diagonal_relaxed"))


def test_five_drawn_answers_hold_little_however_well_they_are_aimed(generated, community):
    helpers = trustprop.seeds(community)["person"].head(5)
    rows = [
        row
        for n, who in enumerate(helpers)
        for row in [(f"b{n}", None, "fake-0"), (f"r{n}", f"b{n}", who)]
    ]
    rows += [
        row
        for n in range(30)
        for row in [(f"q{n}", None, f"fake-{n + 1}"), (f"a{n}", f"q{n}", "fake-0")]
    ]
    for job in JOBS.values():
        found = job(with_fakes(generated, rows))
        assert 0 < found.filter(IS_FAKE)["score"].sum() < 0.15 * found["score"].sum()


def test_a_crowd_in_one_thread_earns_no_more_than_a_few(generated, community):
    question = str(generated.posts.filter(pl.col("parent").is_null())["id"][-1])

    def held(authors):
        rows = [(f"x{n}", question, f"fake-{who}") for n, who in enumerate(authors)]
        return trustprop.rank(with_fakes(generated, rows), top=0).filter(IS_FAKE)["score"].sum()

    assert 0 < held(range(200)) < 1.3 * held(range(10))
    assert held([0] * 100) < 1.3 * held([0])


def test_a_stray_date_changes_little(generated, community, network):
    def strayed(rows, time):
        return rows.with_columns(
            pl.when(pl.int_range(pl.len()) == 900)
            .then(pl.datetime(1970, 1, 1))
            .otherwise(time)
            .alias(time)
        )

    for rows, time in ((generated.posts, "created"), (network.ratings, "time")):
        before, after = (
            set(trustprop.rank(each)["person"]) for each in (rows, strayed(rows, time))
        )
        assert len(before & after) >= 9


def test_a_personal_view_leaves_out_the_viewer(community):
    viewer = trustprop.rank(community)["person"][0]
    view = trustprop.rank(community, from_=viewer)
    assert view.height == 10
    assert viewer not in view["person"]
