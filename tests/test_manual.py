"""The manual's examples run, and it leaves out no command, option or function."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import trustprop
from trustprop.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(compile(block, page.name, "exec"), names)
    assert capsys.readouterr().out


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_example_scripts_run(script, capsys):
    runpy.run_path(script)
    assert capsys.readouterr().out


def test_the_tutorial_runs(shared, run, tmp_path, monkeypatch):
    """Apart from its download and its server, which have tests of their own."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(shared / "data/communities/beer.stackexchange.com.7z", tmp_path)
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    for command, target in re.findall(
        r"^trustprop ((?!fetch|serve)[^>\n]+)(?:> (.*))?$", page, re.MULTILINE
    ):
        output = run(*shlex.split(command)).stdout
        assert output
        if target:
            Path(target).write_text(output, "utf-8")


def test_the_command_reference_is_complete():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    commands = {name: app.get_command(None, name) for name in app.list_commands(None)}
    options = {flag for c in commands.values() for p in c.params for flag in p.opts if "--" in flag}
    assert {name for name in commands if f"`{name}" not in page} == set()
    assert set(re.findall(r"--[a-z][a-z-]+", page)) - {"--help", "--version"} == options


def test_the_python_reference_is_complete():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in trustprop.__all__ if f"`{name}" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
