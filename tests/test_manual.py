"""The manual's examples run, and it leaves out no command, option or function."""

import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import trustprop
from trustprop.cli import app
from trustprop.web.endpoints import api_routes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CODE = ("src", "tests", "benchmarks", "examples")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(compile(block, page.name, "exec"), names)
    assert_shows_results(capsys.readouterr().out)


def assert_shows_results(printed):
    shapes = re.findall(r"shape: \(([\d_]+),", printed)
    assert shapes and "0" not in shapes, "each printed table has rows"


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_example_scripts_run(script, capsys):
    runpy.run_path(script)
    assert_shows_results(capsys.readouterr().out)


def test_the_tutorial_runs(shared, run, tmp_path, monkeypatch):
    """Apart from its download and its server, which have tests of their own. The outputs that the
    manual shows come from its store."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(shared / "data/communities/beer.stackexchange.com.7z", tmp_path)
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    outputs = []
    for command, target in re.findall(
        r"^trustprop ((?!fetch|serve)[^>\n]+)(?:> (.*))?$", page, re.MULTILINE
    ):
        outputs.append(run(*shlex.split(command)).stdout)
        if target:
            Path(target).write_text(outputs[-1], "utf-8")
    built, topics, experts, about, why, viewed, seeds, judged, routed, verdict, wrote = outputs
    assert re.search(r"questions +1,029\nanswers +2,277", built)
    assert [line.split()[0] for line in topics.splitlines()[2:] if line[0] != " "][:2] == [
        "taste",
        "wine",
    ]
    leaders = [line.split()[0] for line in experts.splitlines()[2:]]
    assert leaders == trustprop.experts("beer", "brewing")["person"].to_list()
    active = trustprop.experts("beer", about="wine", active=True)
    assert [line.split()[0] for line in about.splitlines()[2:]] == active["person"].to_list()
    assert "https://beer.stackexchange.com/" in why and "https://beer.stackexchange.com/" in routed
    assert "Xander" in experts and "Xander" in seeds and "Xander" not in viewed
    assert leaders[0] in judged.splitlines()[2]
    assert "vouched" in verdict
    assert wrote == "Wrote report.html.\n" and "Sloloem" in Path("report.html").read_text("utf-8")

    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    shown = re.findall(r"```console\n\$ trustprop (.*?)\n(.*?)```", manual, re.DOTALL)
    assert len(shown) >= 3
    assert [run(*shlex.split(command)).stdout for command, _ in shown] == [out for _, out in shown]


def test_the_command_reference_is_complete():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    commands = {name: app.get_command(None, name) for name in app.list_commands(None)}
    options = {flag for c in commands.values() for p in c.params for flag in p.opts if "--" in flag}
    assert set(re.findall(r"^\| `([a-z]+)[ `]", page.partition("\n## ")[0], re.M)) == set(commands)
    assert set(re.findall(r"--[a-z][a-z-]+", page)) - {"--help", "--version"} == options


def test_the_python_reference_is_complete():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in trustprop.__all__ if not re.search(rf"`{name}[`(]", page)] == []
    for name, listed in re.findall(r"^\| `(\w+)\((.*?)\)`", page, re.MULTILINE):
        parameters = inspect.signature(getattr(trustprop, name)).parameters
        job = getattr(getattr(trustprop, name), "job", None)
        assert set(re.findall(r"(?:^|, )(\w+)", listed)) <= {
            *parameters,
            *(job.keywords if job else ()),
        }


def test_editors_know_every_public_name():
    stub = Path(trustprop.__file__).with_suffix(".pyi").read_text("utf-8")
    assert sorted(re.findall(r" as (\w+)", stub)) == trustprop.__all__


def test_the_list_of_endpoints_is_complete():
    page = (ROOT / "docs/explorer.md").read_text("utf-8").partition("## Who can reach it")[0]
    listed = {
        path: set(re.findall(r"`(\w+)`", parameters)) | {"as_of"}
        for path, parameters in re.findall(r"^\| `(/api/\w+)` \|(.*)", page, re.MULTILINE)
    }
    routes = api_routes(holder=None).routes
    assert listed == {r.path: {each.alias for each in r.dependant.query_params} for r in routes}


def test_the_files_that_the_manual_names_exist():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    known = [path.as_posix() for folder in CODE for path in (ROOT / folder).rglob("*.py*")]
    named = set(re.findall(r"`([a-z_/0-9]+\.pyi?)`", text))
    assert len(named) > 20
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in known)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
