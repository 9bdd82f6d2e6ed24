"""A guessed label is never counted or shown as a fact."""

import polars as pl
from repositories import comment, issue, save

import trustprop
from trustprop.index.labels import DISCOVERED
from trustprop.web.report import report_html


def test_a_guess_is_not_counted(tmp_path):
    bare = (issue(n, "uma", "Rust", comment(10 * n, "kai"), labels=[]) for n in range(2, 9))
    community = trustprop.load(save(tmp_path, issue(1, "uma", "Rust", comment(11, "omar")), *bare))
    assert trustprop.topics(community)["topic", "posts"].rows() == [("drivetrain", 2)]
    found = trustprop.experts(community, "drivetrain")
    assert found.filter(pl.col("answers") > 0)["person", "answers"].rows() == [("omar", 1)]
    assert trustprop.profile(community, "kai").is_empty()
    assert trustprop.alerts(community)["topic", "person"].rows() == [(None, "kai")]
    assert "In drivetrain" in trustprop.explain(community, "omar", topic="drivetrain")["detail"][0]


def test_discovered_topics_are_called_guesses(generated):
    community = trustprop.load(generated.posts.head(300).drop("tags"))
    for job in (trustprop.info, trustprop.topics, trustprop.experts, trustprop.overview):
        assert DISCOVERED in [note.text for note in trustprop.run(job, community).notes]
    topic, person = trustprop.experts(community).row(0)[:2]
    details = trustprop.explain(community, person, topic=topic)["detail"]
    assert details.str.contains("Guessed to be in").any()
    assert not details.str.contains(f"In {topic}").any()
    assert "guessed topics" in report_html(community)
