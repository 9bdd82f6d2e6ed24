"""Running git on a clone that may have come from anyone.

A clone's config can name programs for git to run, and servers to fetch from. So git never reads
history there. It works in an empty repository of our own, which borrows only the clone's objects.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from trustprop.base.errors import InputError, quoted

_LONGEST_LOOKUP = 20  # seconds; a config that includes a pipe would wait for ever
_CONFIG = "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {}\n"


class GitError(InputError):
    """git ended with an error."""


def git_folder(path: Path) -> Path | None:
    """Where this folder keeps its history, if it is a working copy or a bare clone."""
    inner = path / ".git"
    if inner.is_file() or (inner / "HEAD").is_file():
        return inner
    is_bare = (path / "HEAD").is_file() and (path / "objects").is_dir()
    return path if is_bare else None


@dataclass(frozen=True)
class Repository:
    """path: the clone, as the user gave it.
    head: the commit that is checked out.
    remote: the address of its `origin`, or "". It may hold a password.
    boundary: the oldest commits of a shallow clone, whose parents are missing.
    is_partial: whether the contents of files may be missing.
    """

    path: Path
    head: str
    remote: str
    boundary: frozenset[str]
    is_partial: bool
    scratch: Path
    objects: Path

    def git(self, *arguments: str, given: str = "") -> str:
        """What git prints. It applies the file `mailmap` in the scratch folder, if there is one."""
        mailmap = ("-c", f"mailmap.file={self.scratch / 'mailmap'}", "-c", "mailmap.blob=")
        return _git(
            self.path, self.scratch, *mailmap, *arguments, given=given, objects=self.objects
        )

    def has_ancestor(self, commit: str) -> bool:
        try:
            self.git("merge-base", "--is-ancestor", commit, self.head)
        except GitError:
            return False
        return True

    def files(self) -> list[str]:
        return self.git("ls-tree", "-r", "-z", "--name-only", self.head).split("\0")[:-1]

    def text_of(self, name: str) -> str | None:
        """A file at the top, from the working copy or else from the commit. None if the clone
        lacks it or its contents."""
        file = self.path / name
        if file.is_file() and not file.is_symlink():
            return file.read_text("utf-8-sig", "replace")
        try:
            return self.git("cat-file", "blob", f"{self.head}:{name}")
        except GitError:
            return None


@contextmanager
def opened(path: Path) -> Iterator[Repository]:
    own = (git_folder(path) or path).absolute()

    def looked_up(*arguments: str) -> str:
        """These commands read names and settings. They open no object, and start no program."""
        return _git(path, own, *arguments, timeout=_LONGEST_LOOKUP).rstrip("\n")

    hashing, common = looked_up("rev-parse", "--show-object-format", "--git-common-dir").split(
        "\n", 1
    )
    try:
        head = looked_up("rev-parse", "--verify", "--quiet", "HEAD")
    except GitError:
        raise GitError(f"{path} has no commits on the branch that is checked out.") from None
    remote = looked_up("config", "--default", "", "--get", "remote.origin.url")
    objects, shallow = Path(common, "objects"), Path(common, "shallow")
    boundary = frozenset(shallow.read_text("ascii", "replace").split() if shallow.is_file() else ())
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in ("refs", "info"):
            (scratch / name).mkdir()
        (scratch / "HEAD").write_text(f"{head}\n")
        (scratch / "config").write_text(_CONFIG.format(hashing))
        if boundary:
            (scratch / "shallow").write_text("".join(f"{each}\n" for each in sorted(boundary)))
        is_partial = any(objects.glob("pack/*.promisor"))
        yield Repository(path, head, remote, boundary, is_partial, scratch, objects)


def _git(
    clone: Path,
    folder: Path,
    *arguments: str,
    given: str = "",
    objects: Path | None = None,
    timeout: float | None = None,
) -> str:
    """Run git in `folder`, with no protocol allowed and none of the user's own settings."""
    environment = {name: text for name, text in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    environment |= {"GIT_ATTR_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
    if objects:
        environment["GIT_OBJECT_DIRECTORY"] = str(objects)
    command = ["git", "--no-pager", "--bare", f"--git-dir={folder}", *arguments]
    try:
        done = subprocess.run(
            command, input=given.encode(), capture_output=True, env=environment, timeout=timeout
        )
    except FileNotFoundError:
        raise InputError(f"{clone} is a git clone. To read it, install git.") from None
    except subprocess.TimeoutExpired:
        raise InputError(f"git does not get through the settings of {clone}.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GitError(f"git cannot read {clone}: {quoted(said)}.")
    return done.stdout.decode(errors="replace")
