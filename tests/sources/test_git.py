"""A git clone as a source."""

import polars as pl
import pytest
import repositories
from clones import Clone
from polars.testing import assert_frame_equal

import trustprop

pytestmark = pytest.mark.filterwarnings("error")


def knowing(source, path, **options):
    rows = trustprop.experts(source, path=path, **options)
    return dict(rows.select("name", pl.col("score").round(2)).rows())


def notes(job, *arguments, **options):
    return " ".join(each.text for each in trustprop.run(job, *arguments, **options).notes)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    clone = Clone(tmp_path_factory.mktemp("git") / "gears")
    rules = {".mailmap": "Ada <ada@example.org> <a@old.example>\n"}
    rules[".gitattributes"] = "src/parser/table.c linguist-generated\n"
    clone.commit("ada", "parser/lex.c", "parser/ast.c", texts=rules)
    clone.commit("A. Q. <a@old.example>", "parser/lex.c")
    clone.commit("bo", "docs/über uns.md", message="Ask bo@example.org\n\nFixes #4")
    (clone.path / "src").mkdir()
    clone.git("mv", "parser", "src/parser")
    clone.commit("mover")
    clone.merged("kai", "Merge pull request #7 from cleo/ast", ("cleo", "src/parser/ast.c"))
    trailers = "Reviewed-by: Rae <rae@example.org>\nCo-authored-by: Old <A@old.example>"
    clone.commit("bo", "docs/guide.md", message=f"Explain the gears\n\n{trailers}")
    clone.commit("tidy", "src/parser/lex.c", message="style: run clang-format")
    clone.commit("bulk", "src/parser/lex.c", *(f"misc/{n}.c" for n in range(199)))
    clone.commit("gen", "src/parser/table.c", "src/parser/vendor/zlib.c")
    clone.commit("dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>", "src/parser/lex.c")
    return clone


@pytest.fixture(scope="module")
def loaded(project):
    return trustprop.load(project.path)


def test_work_follows_renames_and_names_and_chores_earn_little(loaded):
    found = knowing(loaded, "src/parser")
    assert list(found)[:3] == ["Ada", "Cleo", "Kai"]
    assert (found["Ada"], found["Cleo"], found["Kai"]) == (3, 1.5, 1)
    assert {"Tidy", "Bulk", "Gen"} == found.keys() - {"Ada", "Cleo", "Kai"}
    assert max(found["Tidy"], found["Bulk"], found["Gen"]) <= 0.02
    assert trustprop.info(loaded)["dropped"] == {"post by a bot": 1}


def test_reasons_tell_writing_from_reviewing(loaded):
    def told(person, path):
        return trustprop.explain(loaded, person, path=path).select("part", "detail").row(0)

    assert told("Cleo", "src") == ("change", "Wrote “Mend the spokes, step 5” in 2024: merged.")
    assert told("Kai", "src") == ("review", "Merged “Mend the spokes, step 5” in 2024.")
    assert told("Rae", "docs")[1] == "Reviewed “Explain the gears” in 2024: credited in the commit."
    assert told("ada@example.org", "docs")[1].startswith("Co-wrote “Explain the gears”")


@pytest.mark.parametrize("typed", ["./src/parser/", "src\\parser", "**/parser/*.c", "parser"])
def test_a_path_may_be_typed_in_many_ways(loaded, typed):
    assert list(knowing(loaded, typed))[:3] == ["Ada", "Cleo", "Kai"]


def test_paths_from_standard_input_and_mistakes(project, loaded, run):
    listed = '"docs/\\303\\274ber uns.md"\r\nnew/file.c\n'
    result = run("experts", project.path, "--path", "-", "--format", "csv", stdin=listed)
    assert ",Bo," in result.stdout and ",Rae," not in result.stdout
    assert "left out: new/file.c" in result.stderr
    with pytest.raises(trustprop.NotFoundError, match="Did you mean 'src/parser'"):
        knowing(loaded, "src/praser")
    with pytest.raises(trustprop.NotFoundError):
        knowing(loaded, "src/pars")
    with pytest.raises(trustprop.NotFoundError):
        knowing(loaded, "*?" * 40 + "!")


@pytest.mark.parametrize("options", [["--bare"], ["--filter=blob:none"]])
def test_other_kinds_of_clone_give_the_same(project, loaded, tmp_path, options):
    assert knowing(project.copy(tmp_path / "copy", *options), "/") == knowing(loaded, "/")


def test_a_shallow_clone_says_what_it_lacks(project, tmp_path):
    copy = project.copy(tmp_path / "copy", "--depth=4")
    assert "has only 4 commits, from 8 January 2024 on" in notes(trustprop.load, copy)
    assert set(knowing(copy, "/")) == {"Bulk", "Gen"}


def test_a_hostile_config_runs_and_fetches_nothing(project, tmp_path):
    copy, ran = project.copy(tmp_path / "copy", "--filter=blob:none", "-n"), tmp_path / "ran"
    script = tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch {ran}\n")
    script.chmod(0o755)
    (copy / ".git/info/attributes").write_text("* diff=x filter=x\n")
    with (copy / ".git/config").open("a") as config:
        config.write(
            f"[core]\nfsmonitor={script}\npager={script}\nalternateRefsCommand={script}\n"
            f'[diff]\nexternal={script}\n[diff "x"]\ntextconv={script}\n[log]\nshowSignature=true\n'
            f'[gpg]\nprogram={script}\n[remote "origin"]\nuploadpack={script}\n'
            '[protocol "file"]\nallow=always\n'
        )
    objects = sorted((copy / ".git/objects").rglob("*"))
    assert "lacks the contents of .mailmap" in notes(trustprop.experts, copy, path="src")
    assert not ran.exists() and sorted((copy / ".git/objects").rglob("*")) == objects


def test_no_address_or_password_is_stored(tmp_path):
    clone = Clone(tmp_path / "gears")
    clone.git("remote", "add", "origin", "https://ada:hunter2@github.com/Velo/gears.git")
    message = "Thank cleo@example.org\n\nSee cleo@example.org\nSigned-off-by: X <x@example.org>"
    commit = clone.commit("bo@example.org <bo@example.org>", "keys/bo@example.org", message=message)
    store = trustprop.build(clone.path, tmp_path / "store")
    tables = [pl.read_parquet(file).rows() for file in (tmp_path / "store").rglob("*.parquet")]
    assert "example" not in str(tables) and "hunter2" not in str(tables)
    link = trustprop.explain(store, "bo@example.org")["link"][0]
    assert link == f"https://github.com/velo/gears/commit/{commit}"


def test_a_clone_that_holds_an_export_is_read_as_that(tmp_path):
    thread = repositories.issue(1, "ines", "The chain skips", repositories.comment(5, "omar"))
    backup, code = Clone(tmp_path / "backup"), Clone(tmp_path / "code")
    repositories.save(backup.path, thread, thread | {"number": 2})
    backup.commit("ada", "backup.sh", "README.md")
    assert trustprop.rank(backup.path)["name"].to_list() == ["omar"]
    assert trustprop.rank(backup.path / ".git")["name"].to_list() == ["Ada"]
    repositories.save(code.path / "tests/data", thread)
    code.commit("ada", "a.py", "b.py", texts={"package.json": '{"name": "gears"}'})
    assert trustprop.rank(code.path)["name"].to_list() == ["Ada"]
    code.commit("ada", texts={"ratings.csv": "rater,ratee,rating\na,b,1\n"})
    assert trustprop.info(code.path)["ratings"] == 1


def test_what_only_looks_like_a_chore_a_move_or_an_export_is_none(tmp_path):
    clone = Clone(tmp_path / "gears")
    clone.commit("ada", *(f"engine/{n}.c" for n in range(60)), "docs/a.md")
    clone.commit("wes", "engine/1.c", message="lexer: fix crash on leading whitespace")
    clone.git("rm", "-q", "docs/a.md")
    clone.commit("nia", texts={"billing/a.md": "Nothing alike"})
    clone.commit("zed", "engine/2.c", day=25_000)
    (clone.path / "ratings.csv").write_text("rater,ratee,rating\na,b,1\n")
    result = trustprop.run(trustprop.load, clone.path)
    assert "1 commit with an impossible date" in result.notes[0].text
    assert knowing(result.value, "engine") == {"Ada": 1.5, "Wes": 1.5, "Zed": 1.5}
    assert list(knowing(result.value, "billing")) == ["Nia"]
    assert set(trustprop.route(result.value, path="engine")["name"]) >= {"Ada", "Wes"}
    with pytest.raises(trustprop.InputError, match=r"give the whole clone .* `path=engine`"):
        trustprop.load(clone.path / "engine")
    with pytest.raises(trustprop.InputError, match="needs the files of changes"):
        trustprop.owners(clone.path / "ratings.csv")


def test_a_shallow_clone_removes_nothing_from_a_store(project, loaded, tmp_path):
    trustprop.build(loaded, tmp_path / "store")
    updated = trustprop.update(tmp_path / "store", project.copy(tmp_path / "copy", "--depth=6"))
    assert knowing(updated, "/") == knowing(loaded, "/")


def test_clones_of_one_project_add_up(tmp_path):
    clone = Clone(tmp_path / "gears")
    clone.commit("ada", "a.c")
    fork = Clone(clone.copy(tmp_path / "fork"))
    clone.commit("bo", "a.c")
    fork.commit("cleo", "a.c")
    assert knowing([fork.path, clone.path], "a.c") == {"Ada": 1.5, "Bo": 1.5, "Cleo": 1.5}


def test_an_author_may_be_new_or_have_two_addresses(tmp_path):
    clone = Clone(tmp_path / "gears")
    for person in ("ada", "Ada <ada@work.example>", "bo"):
        clone.commit(person, "a.c")
    loaded = trustprop.load(clone.path)
    for author, count in (("Ada", 1), ("ada@work.example", 1), ("Newcomer", 3)):
        assert trustprop.route(loaded, path="a.c", asker=author).height == count
    assert "lists who would fix it" in notes(trustprop.route, loaded, "spokes")


def test_a_clone_without_commits_is_refused(tmp_path):
    with pytest.raises(trustprop.InputError, match="has no commits"):
        trustprop.load(Clone(tmp_path / "empty").path)


def test_updates_read_what_is_new_and_follow_a_rewritten_history(tmp_path):
    clone, store = Clone(tmp_path / "gears"), tmp_path / "store"
    for person in ("ada", "bo", "ada"):
        clone.commit(person, "old/lex.c")
    trustprop.build(clone.path, store, as_of="2024-01-04")
    assert "Read" not in notes(trustprop.update, store, clone.path)

    def updated():
        told = notes(trustprop.update, store, clone.path)
        assert_frame_equal(*(trustprop.owners(each, top=0) for each in (store, clone.path)))
        return told

    assert "No file has changed" in notes(trustprop.update, store, clone.path)
    clone.git("mv", "old", "new")
    clone.commit("bo")
    clone.commit("cleo", "new/lex.c")
    assert "Read 2 new commits" in updated()
    assert list(knowing(store, "new")) == ["Ada", "Cleo", "Bo"]
    clone.git("reset", "-q", "--hard", "HEAD~2")
    clone.commit("dirk", "old/lex.c", texts={".mailmap": "Ada <ada@example.org> <bo@example.org>"})
    clone.git("gc", "-q", "--prune=now")
    assert "Removed 2 commits" in updated()
    assert knowing(store, "old") == {"Ada": 4.5, "Dirk": 1.5}
    clone.commit("eve", "old/lex.c")
    trustprop.update(store, clone.copy(tmp_path / "shallow", "--depth=2"), exclude="Dirk")
    assert knowing(store, "old") == {"Ada": 4.5, "Eve": 1.5}
