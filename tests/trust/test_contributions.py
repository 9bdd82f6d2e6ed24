"""Merged pull requests, approvals and reviews, in rankings and in routing."""

import polars as pl
import pytest
from repositories import TEXT, comment, day, issue, pull, review, save
from samples import scores

import trustprop

HELP = issue(1, "uma", "The chain skips", comment(11, "omar"))


def test_a_merge_backs_its_author_and_is_cited(tmp_path):
    save(tmp_path, HELP, pull(2, "ines", merger="omar", review_data=[review(5, "zoe")]))
    row = trustprop.explain(tmp_path, "ines", from_="omar").row(0, named=True)
    assert (row["part"], row["amount"], row["person"]) == ("pull request", 1.5, "omar")
    assert row["detail"] == ("Wrote “Tighten the chain” in 2024: approved by zoe, merged by omar.")
    assert row["link"].endswith("/pull/2")


def test_a_silently_merged_change_is_found_by_its_words(tmp_path):
    save(tmp_path, HELP, pull(2, "ines", "Bleed the brakes", "omar", body=""))
    assert trustprop.experts(tmp_path, about="brakes")["person"].to_list() == ["ines"]


def test_nobody_vouches_for_themselves_and_an_open_change_is_nothing(tmp_path):
    save(
        tmp_path,
        HELP,
        pull(2, "ines", merger="ines"),
        pull(3, "omar", merger="omar"),
        pull(4, "kai"),
    )
    assert not any(scores(trustprop.rank(tmp_path, from_="omar")).values())
    assert scores(trustprop.rank(tmp_path, from_=["omar", "uma"]))["omar"] == 2
    assert "merged by" not in str(trustprop.explain(tmp_path, "omar").rows())


def test_a_merge_by_someone_unnamed_counts_for_outsiders_in_the_common_view(tmp_path):
    def unnamed(number, login, association):
        return pull(number, login, merged_at=day(3), author_association=association)

    save(tmp_path, unnamed(2, "ines", "CONTRIBUTOR"), unnamed(3, "lena", "MEMBER"), HELP)
    save(tmp_path, issue(4, "uma", "Rust", comment(41, "zoe"), comment(42, "kai")))
    save(tmp_path, issue(5, "talbot"))
    found = scores(trustprop.rank(tmp_path, from_=["omar", "uma", "zoe", "kai", "talbot"]))
    assert found["ines"] > found.get("lena", 0) == 0
    assert not scores(trustprop.rank(tmp_path, from_="uma")).get("ines")


def test_the_past_has_no_later_merge(tmp_path):
    save(tmp_path, HELP, pull(2, "ines", merger="omar"))
    assert set(scores(trustprop.rank(tmp_path, as_of="2024-03-03"))) == {"omar"}


def test_a_wordless_approval_is_half_a_review(tmp_path):
    verdicts = [review(5, "zoe"), review(6, "kai", "CHANGES_REQUESTED")]
    others = [issue(n, "uma", "Rust", comment(n * 10, "omar")) for n in range(3, 7)]
    save(tmp_path, pull(2, "ines", review_data=verdicts), *others)
    found = scores(trustprop.rank(tmp_path, from_=["zoe", "kai"]))
    assert (found["zoe"], found.get("kai", 0)) == (pytest.approx(0.5), 0)


def test_route_suggests_reviewers_and_not_mere_authors(tmp_path):
    def change(number, title, reviewer):
        reviews = [review(number, reviewer, body=f"{title} {TEXT}")]
        return pull(number, "ines", title, "lena", body="", review_data=reviews)

    brakes = [change(n, "Bleed hydraulic brakes", "zoe") for n in (1, 2)]
    save(tmp_path, *brakes, *(change(n, "True wobbly wheels", "kai") for n in (3, 4)))
    found = trustprop.route(tmp_path, "Soft hydraulic brakes").filter(pl.col("score") > 0)
    assert found["person"].to_list() == ["zoe", "kai"]
    assert found["reason"][0].startswith("Reviewed 2 similar pull requests")


@pytest.mark.parametrize("merger", ["omar", "ines", None])
def test_a_merged_pull_request_is_one_post_and_is_accepted(tmp_path, merger):
    change = pull(2, "ines", merger=merger, merged_at="2024-03-09T10:00:00Z")
    community = trustprop.load(save(tmp_path, change))
    assert trustprop.topics(community)["posts"].to_list() == [1]
    assert trustprop.info(community)["answers"] == 0
    row = trustprop.rank(community, top=0).filter(pl.col("person") == "ines").row(0, named=True)
    assert (row["accepted"], str(row["last_active"])) == (1, "2024-03-01")
