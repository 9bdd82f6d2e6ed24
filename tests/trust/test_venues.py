"""Several sites, lists, workspaces or repositories in one store."""

from datetime import timedelta

import polars as pl
import pytest
from mails import message
from repositories import comment, issue, save
from samples import scores

import trustprop
from trustprop import Ring
from trustprop.intake.cleaning.steps import clean
from trustprop.model.records import Records, conform
from trustprop.model.settings import Settings


def site(name, size, seed, years_back=0):
    """A generated site, with people and tags of its own."""
    posts = trustprop.generate_community(size, topics=3, seed=seed).posts
    return posts.with_columns(
        author=pl.format(f"{name}{{}}", "author"),
        created=pl.col("created") - timedelta(days=365 * years_back),
        tags=pl.col("tags").str.replace_all(r"[a-z]+", f"{name}-$0"),
        site=pl.lit(name),
    )


@pytest.fixture(scope="module")
def parts():
    return {"old": site("old", 900, 1, years_back=9), "new": site("new", 500, 2)}


@pytest.fixture(scope="module")
def alone(parts):
    return [trustprop.load(posts) for posts in parts.values()]


@pytest.fixture(scope="module")
def both(parts):
    return trustprop.load(pl.concat(parts.values()))


@pytest.mark.parametrize(
    "options", [{}, {"active": True}, {"half_life": 60}, {"seed_count": 6}, {"damping": 0.5}]
)
def test_everyone_scores_as_on_their_own_site(alone, both, options):
    old, new, found = (scores(trustprop.rank(each, top=0, **options)) for each in (*alone, both))
    assert any(old.values()) and any(new.values())
    assert found == pytest.approx(old | new)


def test_quality_is_judged_within_a_site(alone, both):
    def quality(community):
        return dict(trustprop.rank(community, top=0)["person", "quality"].drop_nulls().rows())

    assert quality(both) == pytest.approx(quality(alone[0]) | quality(alone[1]), abs=1e-4)


def test_each_site_has_its_own_clock(alone, both):
    def facts(community):
        return {
            *trustprop.alerts(community, top=0)["kind", "person", "since"].rows(),
            *trustprop.around(community).filter("around").rows(),
            *trustprop.route(community, unanswered=True, days=200)["title", "asked"].rows(),
        }

    old, new = map(facts, alone)
    assert old and new and facts(both) == old | new


def test_a_topic_lists_only_the_people_of_its_own_site(both):
    found = trustprop.experts(both, top=100)
    assert set(found["topic"].str.head(3)) == {"old", "new"}
    assert found["topic"].str.head(3).equals(found["person"].str.head(3))


def test_a_question_goes_to_the_people_of_its_site(both):
    for topic in trustprop.topics(both)["topic"]:
        found = trustprop.route(both, "help", tags=topic)
        assert set(found["person"].str.head(3)) == {topic[:3]}


def test_pretrust_that_passes_over_a_site_says_so(both):
    seeds = trustprop.seeds(both).filter(seed_on="old")["person", "weight"]
    found = trustprop.run(trustprop.rank, both, pretrust=seeds, top=500)
    assert set(found.value["person"].str.head(3)) == {"old"}
    assert any("nobody on new" in note.text for note in found.notes)


def test_a_ring_in_the_site_that_ended_first_gains_nothing_and_is_found(both):
    ring, topic = Ring(10, 150), trustprop.topics(both)["topic"][0]
    planted = trustprop.plant_ring(both, ring, topic)
    assert not set(trustprop.rank(planted, top=1000)["person"]) & set(ring.members)
    assert set(trustprop.alerts(planted, "ring")["person"]) == set(ring.members)


def with_ring(posts, where):
    """Six puppets answer each other in the last weeks."""
    last, count = posts["created"].max(), 60
    times = [last - timedelta(hours=9 * n) for n in range(count)]
    asked = pl.DataFrame({"id": range(9000, 9000 + count), "created": times})
    asked = asked.with_columns(author=pl.format("fake{}", pl.col("id") % 6), site=pl.lit(where))
    answered = asked.with_columns(
        pl.col("id") + count,
        parent="id",
        author=pl.format("fake{}", (pl.col("id") + 1) % 6),
        body=pl.lit("knead the dough well and let it rise slowly overnight somewhere cool"),
        accepted=True,
    )
    return pl.concat([posts, asked, answered], how="diagonal_relaxed")


def test_a_category_of_its_own_gives_a_ring_no_seeds(parts):
    posts = with_ring(parts["new"], "corner").rename({"site": "category"})
    assert not trustprop.rank(posts, top=1000)["person"].str.starts_with("fake").any()


def test_a_seed_of_a_tiny_site_is_none_elsewhere(parts):
    tiny = with_ring(parts["new"], "tiny").filter(pl.col("id").is_in([9000, 9060]))
    posts = pl.concat([with_ring(parts["new"], "new"), tiny])
    found = trustprop.rank(posts, top=1000).filter(pl.col("person").str.starts_with("fake"))
    assert found["person", "score"].rows() == [("fake1", 1.5)]


def test_a_small_site_that_ended_long_ago_keeps_its_dates(parts):
    posts = pl.concat([parts["old"].head(4), site("new", 900, 2)])
    assert trustprop.load(posts).dataset.posts["created"].null_count() == 0


def test_each_list_has_seeds_and_is_a_topic(write):
    def archive(name, start):
        listed = {"List_Id": f"<{name}.example.org>"}
        return message(start, f"{name}-asker@example.org", name, **listed) + message(
            start + 1,
            f"Helper of {name} <{name}-helper@example.org>",
            f"Re: {name}",
            "Repack the hub with grease",
            In_Reply_To=f"<m{start}@mail.example.org>",
            **listed,
        )

    files = [write("a.mbox", archive("gears", 1)), write("b.mbox", archive("wheels", 20))]
    assert sorted(trustprop.seeds(files)["seed_on"]) == ["gears", "wheels"]
    assert sorted(trustprop.topics(files)["topic"]) == ["gears", "wheels"]


def test_channels_are_of_one_venue_unless_their_workspaces_differ():
    posts = pl.DataFrame({"origin": "slack", "id": ["1", "2", "3"], "site": ["C1", "C2", "C3"]})

    def venues(*workspaces):
        channels = posts.with_columns(workspace=pl.Series(workspaces, dtype=pl.String))
        records = Records.of(
            posts=conform("posts", posts), categories=conform("categories", channels)
        )
        return clean(records, Settings()).posts["venue"].to_list()

    assert venues(None, None, None) == venues("T1", "T1", "T1") == [0, 0, 0]
    assert venues("T1", "T2", "T1") == [0, 1, 0]


def test_each_source_keeps_its_kind_of_label_and_lends_none(tmp_path, parts):
    save(tmp_path, issue(1, "uma", "Rust", comment(11, "omar")))
    forum = (
        parts["new"].drop("tags", "site").with_columns(category=pl.format("c{}", pl.col("id") % 2))
    )
    labels = trustprop.load([tmp_path, forum]).network.labels
    assert set(labels.topics["topic"]) == {"drivetrain", "c0", "c1"}
    bare = parts["new"].drop("tags", "site").with_columns(body=pl.lit("chain stretch"))
    assert trustprop.load([tmp_path, bare]).network.labels.guessed.collect().is_empty()
