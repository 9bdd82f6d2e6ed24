"""Clones of an invented project, made with git itself."""

import os
import subprocess
from datetime import datetime, timedelta


def who(name):
    return name if "<" in name else f"{name.title()} <{name}@example.org>"


class Clone:
    """Each commit is a day after the one before, unless it is given a `day`."""

    def __init__(self, path):
        self.path, self.day = path, 0
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, by="ada", committer=None):
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
        for role, person in (("AUTHOR", by), ("COMMITTER", committer or by)):
            name, address = who(person)[:-1].split(" <")
            facts = {"NAME": name, "EMAIL": address, "DATE": self.time}
            environment |= {f"GIT_{role}_{key}": value for key, value in facts.items()}
        command = ["git", "-C", self.path, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    @property
    def time(self):
        return f"{datetime(2024, 1, 1) + timedelta(days=self.day):%Y-%m-%dT%H:%M:%SZ}"

    def commit(self, by, *paths, message=None, day=None, committer=None, texts=None):
        self.day = self.day + 1 if day is None else day
        for name in [*paths, *(texts or ())]:
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("a") as stream:
                stream.write(texts[name] if name not in paths else f"{name} {self.day}\n" * 5)
        self.git("add", "-A")
        message = message or f"Mend the spokes, step {self.day}"
        self.git("commit", "-q", "--allow-empty", "-m", message, by=by, committer=committer)
        return self.git("rev-parse", "HEAD")

    def merged(self, merger, message, *commits):
        """Make these commits, each (author, path), on a branch, and merge that."""
        self.git("checkout", "-q", "-B", "side")
        for commit in commits:
            self.commit(*commit)
        self.git("checkout", "-q", "main")
        self.git("merge", "-q", "--no-ff", "-m", message, "side", by=merger)
        return self.git("rev-parse", "HEAD")

    def copy(self, target, *options):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "-q", *options, self.path.as_uri(), target)
        return target
