import csv
import io
import json
import re
import subprocess
import sys

import polars as pl
import pytest
from samples import POSTS, RATINGS

import trustprop
from trustprop.cli.output import show

HOSTILE = ["=cmd()", "\x1b[2Jwipe", "[bold red]loud[/]", "<script>alert(1)</script>", "-5"]


def test_demo_says_that_it_is_generated_and_what_to_run_next(run):
    lines = run("demo").stdout.splitlines()
    assert "generated" in lines[0]
    assert lines[-1].strip().startswith("trustprop experts")


def test_csv_and_json_keep_full_precision(run, write):
    path = write("posts.csv", POSTS)
    expected = trustprop.experts(path, "chain")["score"].to_list()
    arguments = ("experts", path, "--topic", "chain", "--format")
    assert [row["score"] for row in json.loads(run(*arguments, "json").stdout)] == expected
    rows = csv.DictReader(io.StringIO(run(*arguments, "csv").stdout))
    assert [float(row["score"]) for row in rows] == expected


@pytest.fixture(scope="module")
def stores(community, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stores")
    trustprop.build(community, folder / "posts")
    (folder / "r.csv").write_text(RATINGS + "ines,7,0.3,2022-08-01\n", "utf-8")
    (folder / "o.csv").write_text("person,item,value\nzoë,film,4\n", "utf-8")
    trustprop.build(folder / "r.csv", folder / "ratings")
    return folder


@pytest.mark.parametrize(
    ("command", "arguments", "options"),
    [
        ("topics", ["posts"], {"words": 30}),
        ("shares", ["posts"], {}),
        ("search", ["posts"], {"text": "bread"}),
        ("experts", ["posts"], {}),
        ("rank", ["posts"], {"top": 3}),
        ("seeds", ["posts"], {}),
        ("overview", ["posts"], {}),
        ("profile", ["posts"], {"person": "17"}),
        ("activity", ["posts"], {}),
        ("route", ["posts"], {"text": "dough", "tags": "bread"}),
        ("explain", ["posts"], {"to": "17"}),
        ("history", ["posts"], {"person": "17", "points": 2}),
        ("evaluate", ["reputation", "posts"], {"topic": "bread"}),
        ("predict", ["ratings"], {"from_": "ines", "to": "NA"}),
        ("predict", ["ratings"], {"pairs": "r.csv", "model": "lmer"}),
        ("explain", ["ratings"], {"from_": "ines", "to": "NA"}),
        ("weigh", ["ratings"], {"opinions": "o.csv", "from_": "ines"}),
        ("fit", ["ratings"], {}),
        ("evaluate", ["ratings", "ratings"], {"split": "random", "folds": 1}),
    ],
    ids=str,
)
def test_a_command_prints_what_its_function_returns(
    run, stores, monkeypatch, command, arguments, options
):
    monkeypatch.chdir(stores)
    result = getattr(trustprop, command)(*arguments, **options)
    tables = result.tables.values() if isinstance(result, trustprop.Report) else [result]
    rows = result.rows() if isinstance(result, trustprop.Report) else result
    flags = [f"--{name.strip('_')}={value}" for name, value in options.items()]
    assert rows.height
    printed = run(command, *arguments, *flags, "--format", "json").stdout
    assert printed == trustprop.to_json(rows) + "\n"

    table = run(command, *arguments, *flags)
    assert max(map(len, table.stdout.splitlines())) <= 100
    words = set(table.stdout.split())
    left_out = re.findall(r"\w+", table.stderr.partition("also has")[2])
    for rows in tables:
        for column in rows.select(pl.col(pl.String)):
            if column.name not in left_out:
                assert set(" ".join(column.drop_nulls()).split()) <= words


def test_a_wide_table_wraps_its_reasons_and_names_what_it_leaves_out(run, write):
    long = POSTS.replace("omar", "o" * 30).replace("Which wax", "Which wax " * 7)
    path = write("posts.csv", long)
    told = run("rank", path)
    assert told.stdout.split()[:5] == ["person", "score", "answers", "accepted", "last_active"]
    assert "--format csv also has" in told.stderr and "name" in told.stderr
    lines = run("route", path, "--text", "chain", "--top", 1).stdout.splitlines()
    reason, quote = trustprop.route(path, "chain", top=1)["reason", "quote"].row(0)
    assert len(reason) > 100 >= max(map(len, lines))
    assert " ".join(line.strip() for line in lines[3:]) == f"{reason} {quote}"


def test_empty_columns_are_left_out_together_and_not_mentioned(capsys):
    empty = dict.fromkeys(("quality", "quality_low", "quality_high"))
    show(
        pl.DataFrame({"person": ["p" * 50], "a": 1, "b": 2, "c": 3, "d": "d" * 15, **empty}),
        "table",
    )
    assert "quality" not in "".join(capsys.readouterr())


def test_a_wide_report_is_divided_and_loses_no_column(capsys):
    texts = {name: [name * 30] for name in "abc"}
    rows = pl.DataFrame(texts | {"lead_low": [1.5], "lead_high": [2.5]})
    show(trustprop.Report({"wide": rows}, {"wide": "Wide"}, []), "table")
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 100
    assert (lines[1].split(), lines[5].split()) == ([*"abc"], [*"ab", "lead_low", "lead_high"])


def test_the_note_on_seeds_comes_once(run, stores):
    for method in ("vouched", "ts-trustrank"):
        told = run("experts", stores / "posts", "--method", method).stderr
        assert sum("seeds" in line for line in told.splitlines()) == 1


def test_a_question_may_look_like_an_option(run, stores):
    asked = run("route", stores / "posts", "--text", "--threads=4 spoils dough", "--top", 1)
    assert asked.stdout.startswith("question")
    assert "--threads must be" in run("rank", stores / "posts", "--threads", -1, code=2).stderr


def test_search_fills_its_rows_beside_an_exact_match(community):
    found = trustprop.search(community, "1", top=3)
    assert (found.height, found["id"][0]) == (3, "1")


def test_standard_input(run):
    assert json.loads(run("info", "-", "--format", "json", stdin=RATINGS).stdout)["ratings"] == 6


def test_bad_input_exits_2_with_only_a_message(run, write):
    result = run("rank", write("r.csv", "from,to,value\na,b,\x1b[2J\n"), code=2)
    assert result.stdout == ""
    assert "r.csv, line 2" in result.stderr
    assert "\x1b" not in result.stderr
    assert "No such file" in run("rank", "absent.csv", code=2).stderr


def test_names_stay_text(run, write):
    path = write("r.csv", pl.DataFrame({"rater": "a", "ratee": HOSTILE}).write_csv())
    table = run("rank", path, "--top", 0)
    assert "\x1b" not in table.output
    assert all(name.replace("\x1b", r"\x1b") in table.stdout for name in HOSTILE)
    rows = csv.DictReader(io.StringIO(run("rank", path, "--top", 0, "--format", "csv").stdout))
    assert {row["name"] for row in rows} == {"a", "'=cmd()", r"\x1b[2Jwipe", *HOSTILE[2:]}
    rows = json.loads(run("rank", path, "--top", 0, "--format", "json").stdout)
    assert {row["name"] for row in rows} == {"a", *HOSTILE}


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "trustprop", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Who knows a subject" in result.stdout
    assert not any(name in result.stderr for name in ("polars", "numpy", "numba"))


@pytest.mark.parametrize(
    "error",
    [MemoryError(), RuntimeError("can't start new thread"), Exception("std::bad_alloc")],
    ids=repr,
)
def test_too_little_memory_ends_in_a_message_with_the_store_whole(
    run, write, tmp_path, monkeypatch, error
):
    store = tmp_path / "store"
    run("build", write("old.csv", "rater,ratee,rating\na,b,1\n"), "--out", store)
    before = run("rank", store).stdout

    def fail(*arguments):
        raise error

    with monkeypatch.context() as patched:
        patched.setattr("trustprop.store.writing._write", fail)
        told = run("build", write("new.csv", "rater,ratee\nc,d\n"), "--out", store, code=1)
    assert "too little memory" in told.stderr
    assert run("rank", store).stdout == before
