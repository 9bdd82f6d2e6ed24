"""The steps of action.yml, in order, on a stand-in for a runner and for GitHub."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from delivery import services, weeks
from fetching.github_server import TOKEN
from fetching.repositories import NAME
from fetching.servers import Answer

from trustprop.action.sealing import unseal
from trustprop.action.steps import main

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
KEY, DAY = "an-invented-key-of-some-length", 86_400
MONDAY = datetime(2030, 3, 18, 6, tzinfo=UTC).timestamp()


class Runner:
    """Each run starts on an empty machine. in_shell: the scripts run in bash, with real time."""

    def __init__(self, github, folder, monkeypatch, capsys):
        self.github, self.folder, self.runs, self.in_shell = github, folder, 0, False
        self.monkeypatch, self.capsys, self.installs = monkeypatch, capsys, False

    def __call__(self, days=1, event="schedule", **inputs):
        self.runs += 1
        self.github.clock.time += days * DAY
        self.github.asked.clear()
        (temp := self.folder / f"run-{self.runs}").mkdir()
        known = {"github.token": TOKEN, "github.run_attempt": "1"}
        known |= {"github.run_id": str(self.runs), "runner.temp": str(temp)}

        def filled(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: known[found[1]], str(text))

        inputs = {name.replace("_", "-"): value for name, value in inputs.items()} | {"key": KEY}
        assert inputs.keys() <= ACTION["inputs"].keys()
        for name, declared in ACTION["inputs"].items():
            known[f"inputs.{name}"] = filled(inputs.get(name, declared.get("default")))
        machine = {"RUNNER_TEMP": temp, "GITHUB_STEP_SUMMARY": temp / "summary"}
        machine |= {"GITHUB_REPOSITORY": NAME, "GITHUB_API_URL": self.github.url}
        machine |= {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_ACTION_PATH": ROOT,
        }
        machine |= {"GITHUB_WORKFLOW_REF": f"{NAME}/digest.yml", "GITHUB_JOB": "digest"}
        has_failed, log = False, ""
        for place, step in enumerate(ACTION["runs"]["steps"]):
            if condition := step.get("if"):
                name, value = re.fullmatch(r"always\(\) && (\S+) == '(.*)'", condition).groups()
            if known.get(name) != value if condition else has_failed:
                continue
            given = {n: filled(v) for n, v in (step.get("with") or step.get("env", {})).items()}
            if "uses" in step:
                outputs = self._use(step["uses"].partition("@")[0], given)
            else:
                (file := temp / f"outputs-{place}").touch()
                own = {n: str(v) for n, v in (machine | given | {"GITHUB_OUTPUT": file}).items()}
                code, printed = self._script(step["run"], own)
                has_failed, log = has_failed or bool(code), log + printed
                outputs = dict(line.split("=", 1) for line in file.read_text().splitlines())
            known |= {f"steps.{step.get('id')}.outputs.{n}": v for n, v in outputs.items()}
        summary = (temp / "summary").read_text() if (temp / "summary").exists() else None
        return SimpleNamespace(has_failed=has_failed, log=log, summary=summary)

    def _use(self, action, given):
        caches = self.github.caches
        if action == "actions/setup-python":
            return {"python-path": sys.executable}
        if action == "actions/cache/save":
            new = {"id": 100 + self.runs, "key": given["key"], "ref": "refs/heads/main"}
            caches.append(new | {"file": Path(given["path"]).read_bytes()})
            return {}
        assert action == "actions/cache/restore"
        for cache in [each for each in caches if each["key"].startswith(given["restore-keys"])][
            -1:
        ]:
            Path(given["path"]).write_bytes(cache["file"])
        return {"cache-primary-key": given["key"]}

    def _script(self, script, variables):
        assert "${{" not in script
        if "pip" in script and not self.installs:
            Path(variables["RUNNER_TEMP"], "trustprop-venv").symlink_to(sys.prefix)
            return 0, ""
        if self.in_shell:
            ran = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", script],
                env=os.environ | variables,
                cwd=variables["RUNNER_TEMP"],
                capture_output=True,
                text=True,
            )
            return ran.returncode, ran.stdout + ran.stderr
        with self.monkeypatch.context() as patch:
            patch.setattr("os.environ", os.environ | variables)
            patch.setattr("sys.argv", script.split()[-2:])
            try:
                main()
            except SystemExit as stop:
                return stop.code, self.capsys.readouterr().out
        return 0, self.capsys.readouterr().out

    def kept(self):
        """The folder in the latest cache."""
        (file := self.folder / "cache").write_bytes(self.github.caches[-1]["file"])
        folder = self.folder / f"kept-{self.runs}"
        assert unseal(file, folder, KEY)
        return folder


@pytest.fixture
def github(serve, clock):
    service, clock.time = serve(services.Repository(NAME, weeks.threads())), MONDAY - DAY
    service.hourly = (60, 1000)
    return service


@pytest.fixture
def runner(github, tmp_path, monkeypatch, capsys):
    if not shutil.which("gpg"):
        pytest.skip("needs gpg")
    return Runner(github, tmp_path, monkeypatch, capsys)


def test_a_first_run_a_quiet_week_a_busy_week_and_a_lost_cache(runner, github, serve):
    slack = serve(services.Slack())
    github.caches.append({"id": 1, "key": "pip-linux", "ref": "refs/heads/main"})
    inputs = {"post": "slack", "webhook": slack.address, "exclude": "@bruno, stranger"}

    first = runner(**inputs)
    assert (first.has_failed, len(slack.shown)) == (False, 1)
    assert "[#804]" in first.summary and "#804>" in slack.shown[0].text
    assert runner.kept().joinpath("store/trustprop.json").exists()
    assert not tarfile.is_tarfile(runner.folder / "cache")
    assert not unseal(runner.folder / "cache", runner.folder / "opened", KEY.upper())

    runner(**inputs)
    assert (len(slack.shown), len(github.asked) <= 7) == (1, True)
    runner(days=6, **inputs)
    assert "Nothing is new" in slack.shown[1].text

    github.threads |= {n: weeks.waiting_issue(n) for n in range(900, 940)}
    busy = runner(days=7, **inputs)
    assert "New: 30 issues" in slack.shown[2].text and "and 22 more" in slack.shown[2].text
    assert [each["id"] for each in github.caches] == [1, 104]
    assert "Of the 2 names to exclude, 1 matched nobody" in busy.log

    del github.caches[1]
    lost = runner(**inputs)
    assert (lost.has_failed, len(slack.shown)) == (False, 3)
    assert "next goes on Monday" in lost.log
    kept = b"".join(each.read_bytes() for each in runner.kept().rglob("*.json")).decode()
    said = "".join(each.log + each.summary for each in (first, busy, lost))
    said += "".join(each.text for each in slack.shown)
    assert [x for x in ("bruno", KEY, TOKEN, services.SECRET) if x in kept + said] == []


def test_an_exhausted_quota_delays_the_digest_and_loses_nothing(runner, github):
    github.hourly, github.smallest_pages = (60, 60), True
    first = runner(post="github", to=9)
    assert (first.has_failed, first.summary, github.shown) == (False, None, [])
    assert "::warning::Our part of the token's shared quota" in first.log
    assert (len(github.asked) < 30, github.refused, github.clock.slept) == (True, 0, [])
    github.hourly = (60, 0)
    assert not runner(post="github", to=9).has_failed
    github.hourly = (60, 90)
    runner(post="github", to=9)
    assert "[#804]" in github.shown[0].text


def test_a_500_while_posting_posts_once_and_keeps_the_store(runner, github, serve):
    discord = serve(services.Discord())
    discord.mishaps["POST"] = [Answer(b"", 500)]
    failed = runner(post="discord", webhook=discord.address)
    assert failed.has_failed and "::error::Discord answered 500" in failed.log
    assert not runner(days=0, post="discord", webhook=discord.address).has_failed
    assert (len(discord.shown), len(github.asked) <= 7) == (1, True)
    github.mishaps["POST"] = [Answer(b"", 500)]
    assert not runner(post="github", to=9).has_failed
    assert len(github.threads[9]["comment_data"]) == 1


def test_reviewers_are_requested_only_if_asked_and_only_once(runner, github):
    runner()
    github.caches[0]["file"] = b"damaged"
    assert "The cache is damaged" in runner().log
    assert {each.path for each in github.asked if each.method == "POST"} == {"/graphql"}
    assert "no collaborators" in runner(request_reviewers="true").log
    github.collaborators = {"ada", "bruno", "cleo", "dirk"}
    suggested = re.search(r"#804.*`(\w+)`\n", runner(request_reviewers="true").summary)[1]
    runner(request_reviewers="true")
    assert github.requested == [(804, suggested)]


def test_the_log_names_nobody(runner, github, write, monkeypatch):
    settings = write("work/trustprop.toml", 'team = ["ada"]\n[away]\ncleo = 2031-01-01\n')
    monkeypatch.chdir(settings.parent)
    ran = runner(post="github", to=9, mention="true", exclude="ada")
    assert "Posted in" in ran.log and "Not logged: 1 warning" in ran.log
    assert not re.search(r"\b(ada|bruno|cleo|dirk|Ewa)\b", ran.log)
    assert "[#9]" not in ran.summary


@pytest.mark.parametrize("installs", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_scripts_run_in_a_shell(runner, github, installs):
    runner.in_shell, runner.installs = True, installs
    ran = runner(post="github", to=9)
    assert (ran.has_failed, len(github.shown), len(github.caches)) == (False, 1, 1), ran.log


def test_actionlint_passes_on_the_manuals_workflows(tmp_path):
    """Here they use the Action from their own repository, so that its inputs are checked."""
    places = f"{ROOT / 'build/actionlint/bin'}{os.pathsep}{os.environ['PATH']}"
    if not (actionlint := shutil.which("actionlint", path=places)):
        pytest.skip("needs actionlint")
    manual = "\n".join(page.read_text("utf-8") for page in sorted(ROOT.glob("docs/*.md")))
    workflows = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    (folder := tmp_path / ".github/workflows").mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    for place, text in enumerate(workflows):
        (folder / f"{place}.yml").write_text(text.replace("OWNER/trustprop@COMMIT", "./"))
    ran = subprocess.run([actionlint], cwd=tmp_path, capture_output=True, text=True)
    assert (len(workflows) > 1, ran.returncode, ran.stdout) == (True, 0, "")
