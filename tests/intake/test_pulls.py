"""A clone together with its repository's pull requests."""

import tarfile

import polars as pl
import pytest
from clones import Clone
from polars.testing import assert_frame_equal
from repositories import REPO, comment, pull, save

import trustprop


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pulls")
    clone, pulls = Clone(folder / "clone"), []

    def merged(number, login, commit):
        times = {"merged_at": clone.time, "closed_at": clone.time, "created_at": clone.time}
        pulls.append(
            pull(number, login, f"Change {number}", "omar", merge_commit_sha=commit) | times
        )

    for _ in range(5):
        clone.commit("boss", "core/hub.c")
    merged(1, "ines", clone.commit("Ines Roth <i@work.example>", "chain/a.c"))
    clone.commit("Ines Roth <i@work.example>", "chain/direct.c")
    clone.commit("I. R. <i@home.example>", "chain/b.c", message="Oil it (#2)")
    merged(2, "ines", None)
    branch = [("Uma <uma@example.org>", f"brake/{name}.c") for name in "ab"]
    merged(3, "uma", clone.merged("boss", "Merge the brakes", *branch))
    clone.commit("Uma <uma@example.org>", "seat/a.c")
    merged(4, "uma", clone.commit("Uma <uma@example.org>", "seat/b.c", day=clone.day))
    merged(5, "zoe", clone.commit("Zoe <boss@example.org>", "bell/forged.c"))
    clone.commit("Mal <1+ines@users.noreply.github.com>", "bell/claimed.c", message="Undo (#1)")
    pulls[0]["comment_regular_data"] = [comment(9, "omar")]
    return clone.path, save(folder / "backup", *pulls)


@pytest.fixture(scope="module")
def both(sources):
    return trustprop.load(list(sources))


def changes(source, path="/"):
    return dict(trustprop.experts(source, path=path).select("name", "accepted").rows())


def test_a_change_counts_once_and_has_its_files(both):
    assert changes(both) == {"Boss": 5, "ines": 3, "uma": 2, "zoe": 1, "Mal": 1, "omar": 0}
    assert changes(both, "brake") == {"uma": 1, "Boss": 0}
    assert changes(both, "seat/a.c") == {"uma": 1}
    assert trustprop.info(both)["dropped"] == {"commit that its pull request stands for": 7}
    link = trustprop.explain(both, "ines", path="chain/direct.c")["link"][0]
    assert link.startswith("https://github.com/velo/gears/commit/")


def test_a_pull_request_that_a_newer_clone_has_merged_does_not_wait(tmp_path):
    clone = Clone(tmp_path / "clone")
    clone.git("remote", "add", "origin", REPO)
    clone.commit("boss", "chain/a.c", message="Make room for #2", day=61)
    clone.commit("Ines Roth <i@work.example>", "chain/a.c", message="Oil it (#1)", day=70)
    pulls = pull(1, "ines"), pull(2, "ines"), pull(3, "uma", merger="omar")
    backup = save(tmp_path / "backup", *pulls)

    def waiting(*sources):
        return set(trustprop.route(list(sources), unanswered=True)["question"])

    assert waiting(backup) == {"1", "2"}
    assert waiting(backup, clone.path) == {"2"}


def test_an_address_takes_nobodys_standing_and_is_only_proposed(both, tmp_path, run):
    assert changes(both, "core") == {"Boss": 5}
    assert changes(both, "bell") == {"zoe": 1, "Mal": 1}
    found = trustprop.aliases(both)
    assert sorted(found.select("name", "alias_name", "evidence").rows()) == [
        ("ines", "Mal", "An address in git holds the other's GitHub username."),
        ("zoe", "Boss", "A pull request by one holds only commits by the other."),
    ]
    (tmp_path / "same.csv").write_text(trustprop.to_csv(found.filter(name="ines")))
    assert changes(trustprop.load(both, same_person=tmp_path / "same.csv"))["ines"] == 4


@pytest.mark.parametrize("order", [1, pytest.param(-1, marks=pytest.mark.slow)])
def test_either_may_come_first_and_erasure_reaches_both(sources, both, tmp_path, order):
    second, first = sources[::order]
    trustprop.build(first, tmp_path / "store")
    updated = trustprop.update(tmp_path / "store", second)
    assert_frame_equal(trustprop.owners(updated, top=0), trustprop.owners(both, top=0))
    assert "Ines Roth" not in changes(
        trustprop.update(tmp_path / "store", sources[0], exclude="ines")
    )
    assert not {"ines", "Ines Roth", "I. R."} & {*trustprop.rank(tmp_path / "store", top=0)["name"]}


def test_someone_who_was_erased_stays_out_of_a_later_clone(sources, tmp_path):
    trustprop.build(sources[1], tmp_path / "store", exclude="ines")
    updated = trustprop.update(tmp_path / "store", sources[0])
    assert set(changes(updated)) <= {"Boss", "uma", "zoe", "Mal", "omar"}
    assert "Roth" not in str(updated.records.accounts.collect().rows())


def test_a_merge_names_the_fork_of_a_pull_request_that_the_data_lacks(sources, tmp_path):
    clone = Clone(tmp_path / "clone")
    clone.commit("boss", "a.c")
    clone.merged("boss", "Merge pull request #90 from Uma/seat", ("U. Kay <uk@example.org>", "b.c"))
    both = trustprop.load([clone.path, sources[1]])
    assert changes(both, "b.c") == {"uma": 1, "Boss": 0}
    assert "uma" not in str(both.records.posts.select("landed_as").collect().rows())


@pytest.mark.parametrize(("role", "written"), [("CONTRIBUTOR", 16), ("MEMBER", None)])
def test_an_outsider_cannot_take_an_address_by_forging_it(tmp_path, role, written):
    clone, pulls = Clone(tmp_path / "clone"), []
    for number in range(100, 116):  # pull requests that the backup lacks
        clone.commit("boss", "core/hub.c", message=f"Oil the hub (#{number})")
    for number in range(1, 6):
        facts = {"merge_commit_sha": clone.commit("boss", "bell.c"), "author_association": role}
        pulls.append(pull(number, "zoe", merger="omar", **facts))
    found = changes([clone.path, save(tmp_path / "backup", *pulls)], "core")
    assert found == ({"Boss": written} if written else {"zoe": 16})


def test_names_are_proposed_across_platforms_but_not_within_one(sources, write):
    table = "id,parent,author,name\n1,,a,Ines Roth\n2,1,b,Jo Bell\n3,1,c,Jo Bell\n"
    found = trustprop.aliases([sources[0], write("posts.csv", table)])
    assert found.select("person", "alias_name").rows() == [("a", "Ines Roth")]


@pytest.mark.slow
def test_a_real_repository_and_its_clone(shared, tmp_path):
    with tarfile.open(shared / "data/git/nvim-lspconfig.git.tar") as archive:
        archive.extractall(tmp_path, filter="data")
    backup = shared / "data/github/nvim-lspconfig.tar.xz"
    both = trustprop.load([tmp_path / "nvim-lspconfig.git", backup])
    leaders = trustprop.rank(both, top=20)["person"].implode()
    pairs = trustprop.aliases(both)
    assert pairs.filter(pl.col("person").is_in(leaders), pl.col("alias").is_in(leaders)).is_empty()
    merged = both.records.posts.filter(
        pl.col("landed_as").list.len() > 0, kind="question"
    ).collect()
    pulls, commits = (
        merged.filter((pl.col("site") == pl.col("origin")) == is_pull) for is_pull in (True, False)
    )
    uncounted = set(pulls["landed_as"].explode()) & set(
        commits.filter(pl.col("pull").is_null(), pl.col("removed").is_null())["id"]
    )
    assert pulls.height > 1_000 and not uncounted
