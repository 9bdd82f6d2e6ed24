"""`owners`, CODEOWNERS files, and folders at risk."""

from datetime import date

import pytest
from clones import Clone

import trustprop


def on_github(login):
    return f"{login.title()} <{login}@users.noreply.github.com>"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    clone = Clone(tmp_path_factory.mktemp("owners") / "gears")
    for _ in range(3):
        clone.commit(on_github("gone"), "src/hub.c", "attic/old.c")
    clone.git("rm", "-rq", "attic")
    clone.day = 730
    for _ in range(6):
        clone.commit(on_github("ada"), "src/parser/lex.c", day=730)
    for person in [on_github("bo")] * 3 + [on_github("cleo")] * 3 + ["dirk"] * 3:
        clone.commit(person, "my docs/[a]/guide.md", day=730)
    return clone


@pytest.fixture(scope="module")
def loaded(clone):
    return trustprop.load(clone.path)


def test_each_folder_has_its_people_and_bus_factor(loaded):
    rows = trustprop.owners(loaded, depth=1, top=0)
    assert rows["path"].unique(maintain_order=True).to_list() == ["/", "my docs/", "src/"]
    docs, (ada, gone) = rows.filter(path="my docs/"), rows.filter(path="src/").rows(named=True)
    assert docs.select("part", "bus_factor", "changes").unique().rows() == [
        (pytest.approx(1 / 3), 2, 3)
    ]
    faded = sum(0.5 ** ((730 - day) / 365) for day in (1, 2, 3))
    assert ada["part"] == pytest.approx(6 / (6 + faded)) and ada["bus_factor"] == 1
    assert (gone["name"], gone["changes"], gone["last_active"]) == ("Gone", 3, date(2024, 1, 4))


def test_the_file_that_is_written_is_short_and_passes_its_own_check(clone, run, write):
    written = run("owners", clone.path, "--format", "codeowners")
    rules = [line.split(" @") for line in written.stdout.splitlines() if line[0] != "#"]
    assert [(pattern, sorted(owners)) for pattern, *owners in rules][1:] == [
        ("/my\\ docs/", ["bo", "cleo"]),
        ("/src/", ["ada"]),
    ]
    assert rules[0][:2] == ["*", "ada"] and "no GitHub username for Dirk" in written.stderr
    assert "has no stale" in run("owners", clone.path, "--check", write("c", written.stdout)).stderr


def test_a_check_finds_stale_owners_dead_patterns_and_gaps(clone, loaded, run, write):
    lines = [
        "# a comment",
        "*.c @Ada @velo/team  # @gone",
        "/src/* @gone dirk@example.org bo",
        "/attic/ @ada",
        "/SRC/ @ada",
        "!x @ada",
        "/my\\ docs/[a]/ @ada",
        "/src/parser/",
    ]
    file = write("CODEOWNERS", "\r\n".join(lines))
    assert trustprop.owners(loaded, check=file).drop("detail").rows() == [
        ("stale owner", 3, "/src/*", "@gone"),
        ("invalid owner", 3, "/src/*", "bo"),
        ("dead pattern", 4, "/attic/", None),
        ("dead pattern", 5, "/SRC/", None),
        ("dead pattern", 6, "!x", None),
        ("stale owner", 7, "/my\\ docs/[a]/", "@ada"),
        ("no owner", None, "/src/parser/", None),
    ]
    assert "4 January 2024" in run("owners", clone.path, "--check", file, code=1).stdout


def test_alerts_name_folders(loaded):
    found = trustprop.alerts(loaded, "at-risk")
    assert found["topic"].to_list() == ["src/parser/"]  # three people share the docs
    assert found["detail"][0].startswith("Ada made all 6 changes and reviews in the last 365 days.")


def test_data_without_paths_is_refused(community):
    with pytest.raises(trustprop.InputError, match="needs the files of changes"):
        trustprop.owners(community)
