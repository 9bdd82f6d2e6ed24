"""A clone's history as records: all of it, or only what a store has not read yet."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from trustprop.base.notes import counted, note, spelt_date, warn
from trustprop.model.addresses import without_addresses
from trustprop.model.marks import mark
from trustprop.model.paths import without_addresses_in
from trustprop.model.platform import Platform
from trustprop.model.records import SCHEMAS
from trustprop.sources.collector import Collector
from trustprop.sources.files.opening import File
from trustprop.sources.git import GIT
from trustprop.sources.git.commits import posts_and_accounts, with_files
from trustprop.sources.git.landing import with_landings
from trustprop.sources.git.log import changed_files, read_log
from trustprop.sources.git.people import trailers
from trustprop.sources.git.repository import Repository, opened
from trustprop.sources.reader import Reader
from trustprop.sources.vouch_lists import PLACES, add_list

_MAILMAP, _ATTRIBUTES, _IGNORED = ".mailmap", ".gitattributes", ".git-blame-ignore-revs"
_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(?::\d+/|[:/])([\w./-]+?)(?:\.git)?/?", re.ASCII
)
_FORGES = ("github.com", "gitlab.com", "codeberg.org")  # whose links to commits have one form
_NONE_READ = pl.DataFrame(schema=SCHEMAS["clones"])


@dataclass(frozen=True)
class Clone:
    """A source that is read as history. `known` is the table `clones` of the store to update."""

    path: Path
    known: pl.DataFrame | None = None

    def is_unchanged(self) -> bool:
        with opened(self.path) as repository:
            return _Reading(repository, self.known).after == repository.head

    def read(self, into: Collector) -> None:
        with opened(self.path) as repository:
            _Reading(repository, self.known).read(into)


class _Reading:
    """after: the commit up to which the store has this history, if only the rest need be read."""

    def __init__(self, repository: Repository, known: pl.DataFrame | None) -> None:
        self._repository = repository
        self._texts = {name: repository.text_of(name) for name in (_MAILMAP, _ATTRIBUTES, _IGNORED)}
        remote = _REMOTE.fullmatch(repository.remote.strip())
        self._host, self._project = (remote[1].lower(), remote[2].lower()) if remote else ("", "")
        # The place identifies a clone whose history has been replaced altogether.
        self._place = mark(self._host + self._project or str(repository.path.resolve()))
        # If one of these changes, the commits that were read before would now read differently.
        self._rules = mark(ascii([self._texts, sorted(repository.boundary)]))
        earlier = (_NONE_READ if known is None else known).rows(named=True)
        ancestors = [each for each in earlier if repository.has_ancestor(each["head"])]
        in_store = [*ancestors, *(each for each in earlier if each["place"] == self._place)]
        self._origin: str | None = in_store[0]["origin"] if in_store else None
        can_go_on = ancestors and ancestors[0]["rules"] == self._rules
        self.after: str | None = ancestors[0]["head"] if can_go_on else None

    def read(self, into: Collector) -> None:
        repository = self._repository
        (repository.scratch / "mailmap").write_text(self._texts[_MAILMAP] or "", "utf-8")
        # git takes longest over the files, so the messages are read meanwhile.
        with ThreadPoolExecutor(1) as pool:
            listing = pool.submit(changed_files, repository, self.after)
            log = read_log(repository, self.after)
            commits = with_landings(log)
            credited = trailers(repository, commits)
            posts, accounts = posts_and_accounts(commits, credited, self._project)
            files, current = listing.result(), pl.Series(repository.files(), dtype=pl.String)
        origin = self._origin or f"{GIT}-{self._first_commit(log)[:12]}"
        generated = self._marked_generated(pl.concat([files["path"], current]).unique())
        posts = with_files(
            posts, files, generated, self._texts[_IGNORED] or "", repository.boundary
        )
        into.add("posts", posts.with_columns(origin=pl.lit(origin), site=pl.lit(self._name)))
        # A few new commits say less of someone's usual name than the store does.
        into.add("accounts", accounts.drop("seen") if self.after else accounts)

        renames = commits.join(files.drop_nulls("old"), "commit", maintain_order="left_right")
        renames = renames.select("old", new="path", time="landed")
        present = pl.DataFrame(
            {"path": current, "is_generated": current.is_in(generated.implode())}
        )
        for table, rows in (("renames", renames), ("files", present)):
            rows = rows.with_columns(without_addresses_in(pl.col(pl.String)), origin=pl.lit(origin))
            into.add(table, rows)
        prefix = f"https://{self._host}/{self._project}/" if self._host in _FORGES else None
        into.add("origins", [{"origin": origin, "platform": GIT, "prefix": prefix}])
        state = {"origin": origin, "site": self._name, "head": repository.head}
        state |= {"place": self._place, "rules": self._rules}
        into.add("clones", [state | {"is_whole": not (self.after or repository.boundary)}])
        self._add_vouches(current, into)
        self._tell(log, current)

    def _add_vouches(self, current: pl.Series, into: Collector) -> None:
        """Without a list, it adds an empty one, which replaces any that the store has."""
        texts = [self._repository.text_of(name) for name in PLACES if name in current]
        if None in texts:
            note(f"{self._repository.path} lacks the contents of VOUCHED.td, so that is not read.")
        else:
            add_list(self._name, "\n".join(filter(None, texts)), into)

    @property
    def _name(self) -> str:
        path = self._repository.path.resolve()
        folder = path.parent.name if path.name == ".git" else path.name.removesuffix(".git")
        return self._project or without_addresses(folder).strip() or GIT

    def _first_commit(self, log: pl.DataFrame) -> str:
        """The root of the first parents, which stays the same when another history is merged."""
        parents = dict(zip(log["commit"], log["parents"].list.first(), strict=True))
        commit = self._repository.head
        while parent := parents.get(commit):
            commit = parent
        return commit

    def _marked_generated(self, paths: pl.Series) -> pl.Series:
        """The paths that `.gitattributes` marks as generated or vendored."""
        repository, attributes = self._repository, self._texts[_ATTRIBUTES] or ""
        if "linguist-" not in attributes:
            return paths.clear()
        (repository.scratch / "info/attributes").write_text(attributes, "utf-8")
        told = repository.git(
            *("check-attr", "-z", "--stdin", "linguist-generated", "linguist-vendored"),
            given="\0".join([*paths, ""]),
        ).split("\0")
        pairs = zip(told[:-1:3], told[2::3], strict=True)
        return pl.Series([path for path, said in pairs if said in ("set", "true")], dtype=pl.String)

    def _tell(self, log: pl.DataFrame, current: pl.Series) -> None:
        path = self._repository.path
        if self.after:
            note(f"Read {counted(log.height, 'new commit')} from {path}.")
        elif self._repository.boundary:
            start = log.select(pl.min("committed")).item()
            since = f", from {spelt_date(start)} on" if start else ""
            warn(
                f"{path} is a shallow clone. It has only {counted(log.height, 'commit')}{since},"
                " and cannot tell what the oldest changed. For all of the history, run git fetch"
                " --unshallow, or check out with fetch-depth: 0."
            )
        if undated := log["committed"].null_count():
            warn(f"{path} has {counted(undated, 'commit')} with an impossible date, left undated.")
        for name, text in self._texts.items():
            if text is None and name in current:
                note(f"{path} lacks the contents of {name}, so that file is not applied.")


class Packs(Reader):
    """Recognises a clone inside an archive or another folder, where it is not read."""

    @staticmethod
    def recognises(file: File) -> bool:
        return file.head.startswith(b"PACK\0\0\0")

    def read(self, file: File) -> None:
        note(f"Skipped {file.name}. To read that git clone, give its own folder, unpacked.")


def _project_in(prefix: str) -> str:
    return prefix.split("/", 3)[3].rstrip("/")


PLATFORM = Platform(GIT, Packs, community_name=_project_in)
