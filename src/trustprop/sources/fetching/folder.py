"""The folder into which one forum or repository is fetched, with the state of the work."""

import json
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from trustprop.base.errors import InputError, LimitError, PartlyFetchedError, TrustpropError
from trustprop.base.notes import NamelessNote, listed, note, tell
from trustprop.base.progress import step
from trustprop.model.marks import Erased
from trustprop.sources.fetching.client import TemporaryError
from trustprop.sources.fetching.erasing import Removal, erase_in
from trustprop.sources.files.fingerprints import FETCH_STATE as STATE
from trustprop.sources.files.opening import is_hidden

Fields = dict[str, Any]

UNEXPECTED = (AttributeError, LookupError, TypeError, ValueError)
"""What a reply of the wrong shape raises."""

_LOCK, _SCRATCH = ".trustprop-fetch.lock", ".trustprop-fetch.tmp"
_VERSION = 1
_SAVE_EVERY = 10  # seconds; the most work that a killed process loses
_FAILURES_IN_A_ROW = 3  # after this many, assume that the server is at fault, not one thread
_SECRET_FIELD = re.compile(r"e_?mail|token", re.IGNORECASE)


class Folder:
    """A fetch's files and `state`. The state is never ahead, so a stopped run only repeats work."""

    def __init__(self, path: Path, remove: Removal) -> None:
        self.path, self._remove = path, remove
        self.state: Fields = self.read(STATE) or {}
        self.failures: list[str] = []
        self._changed: set[str] = set()
        self._saved_at = time.time()
        if self.state and self.state.get("version") != _VERSION:
            raise InputError(f"Another version of trustprop wrote {path}. Fetch to a new folder.")
        self._erased = Erased.of_document(self.state) if "erased" in self.state else Erased()

    def claim(self, identity: str, name: str) -> None:
        """Tie the folder to one community, whose `identity` stays the same if it is renamed."""
        if self.state.get("identity", identity) != identity:
            raise InputError(
                f"{self.path} belongs to {self.state['name']}. Give each forum or repository a"
                " folder of its own."
            )
        self.state |= {"version": _VERSION, "identity": identity, "name": name}
        self.save()

    def begin_recheck(self, is_asked: bool) -> bool:
        """Whether a new recheck starts now. An interrupted recheck is resumed, not restarted."""
        if starts := is_asked and not self.state.get("rechecking"):
            self.state["rechecking"] = True
        return starts

    def finish(self, noun: str, requests: int) -> None:
        """Report the threads that failed, or else how many changed."""
        if self.failures:
            kind = PartlyFetchedError if self.has_tried_all() else TrustpropError
            raise kind(" ".join(self.failures))
        changed = sum("/" in name for name in self._changed)  # threads are in subfolders
        note(f"New or changed {noun}: {changed:,}. Requests: {requests:,}.")

    def has_tried_all(self) -> bool:
        backlogs = [each for key, each in self.state.items() if key.endswith(" to fetch")]
        return all(failures for backlog in backlogs for failures in backlog.values())

    @contextmanager
    def going_on_without(self, what: str) -> Iterator[None]:
        """Record a failure of the block for the end of the run, so that the rest is fetched."""
        try:
            yield
        except TemporaryError as error:
            self.failures.append(f"Cannot list all {what}. {error}")

    def numbers(self, kind: str) -> set[str]:
        """The numbers of the threads in the subfolder `kind`."""
        return {file.stem for file in (self.path / kind).glob("*.json") if file.stem.isdecimal()}

    def read(self, name: str) -> Fields | None:
        try:
            return dict(json.loads((self.path / name).read_bytes()))
        except FileNotFoundError:
            return None
        except (TypeError, ValueError):
            remedy = "Fetch to a new folder" if name == STATE else "Delete it, and run again"
            raise InputError(f"{self.path / name} is damaged. {remedy}.") from None

    def write(self, name: str, document: Fields) -> None:
        """Save a document without its e-mail or token fields and without erased people, unless
        the file would not change."""
        document = _without_secrets(document)
        if self._erased and "/" in name:
            host = urlsplit(f"//{self.state['identity'].split()[1]}").hostname or ""
            self._erased = erase_in(document, self._erased, host, self._remove)
        if document != self.read(name):
            self._replace(name, json.dumps(document, indent=1))
            self._changed.add(name)

    def erase(self, erased: Erased) -> int:
        """Take these people out of every thread, and keep them out. Returns how many changed."""
        before, self._erased = self._erased, self._erased | erased
        if self._erased == before and not self.state.get("is erasing"):
            return 0
        self.state["is erasing"] = True
        self.save()
        names = sorted(f"{each.parent.name}/{each.name}" for each in self.path.glob("*/*.json"))
        with step("Erasing in the fetched folder", len(names)) as advance:
            for name in names:
                self.write(name, self.read(name) or {})
                advance(1)
        del self.state["is erasing"]
        return len(self._changed)

    def checkpoint(self) -> None:
        if time.time() - self._saved_at > _SAVE_EVERY:
            self.save()

    def save(self) -> None:
        if self._erased:
            self.state |= self._erased.as_document()
        if self.state and self.state != self.read(STATE):
            self._replace(STATE, json.dumps(self.state))
        self._saved_at = time.time()

    def _replace(self, name: str, text: str) -> None:
        scratch, target = self.path / _SCRATCH, self.path / name
        target.parent.mkdir(exist_ok=True)
        try:
            with scratch.open("wb") as file:
                file.write(f"{text}\n".encode())
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


class Backlog:
    """The threads that are still to be fetched, kept in the folder's state between runs.

    `numbers` maps a thread's number, as text since it is a JSON key, to its count of failures.
    """

    def __init__(self, folder: Folder, name: str) -> None:
        self._folder, self._name = folder, name
        self.numbers: dict[str, int] = folder.state.setdefault(f"{name} to fetch", {})

    def add(self, numbers: Iterable[str | int]) -> None:
        for number in numbers:
            self.numbers.setdefault(str(int(number)), 0)

    def work(self, fetch: Callable[[str], None]) -> None:
        """Fetch the threads, newest first. A failed one is skipped, and kept for the next run.

        One that has failed before only gets a warning, or it would fail every run for good.
        """
        failed: list[str] = []
        streak, cause = 0, ""
        # Fetching one thread can add another.
        while streak < _FAILURES_IN_A_ROW and (waiting := self.numbers.keys() - set(failed)):
            with step(f"Fetching {len(waiting):,} {self._name}", len(waiting)) as advance:
                for number in sorted(waiting, key=lambda n: (self.numbers[n], -int(n))):
                    try:
                        fetch(number)
                    except LimitError:
                        raise
                    except (TrustpropError, *UNEXPECTED) as error:
                        self.numbers[number] += 1
                        failed.append(number)
                        cause, streak = described(error), streak + 1
                        if streak == _FAILURES_IN_A_ROW:
                            break
                    else:
                        del self.numbers[number]
                        streak = 0
                    advance(1)
                    self._folder.checkpoint()
        message = (
            f"Cannot fetch some {self._name} ({listed(failed)}). {cause} What was fetched is"
            f" kept, and the next run takes the remaining {len(self.numbers):,}."
        )
        is_known = all(self.numbers[number] > 1 for number in failed) and all(self.numbers.values())
        if failed and is_known:
            tell(NamelessNote(message, is_warning=True))
        elif failed:
            self._folder.failures.append(message)


@contextmanager
def opened(path: Path, remove: Removal) -> Iterator[Folder]:
    """The folder, locked. Its state is saved however the work ends."""
    is_new = not path.exists()
    is_free = is_new or (path.is_dir() and all(is_hidden(file.name) for file in path.iterdir()))
    if not is_free and not (path / STATE).exists():
        raise InputError(
            f"{path} holds other data, and no {STATE}. Give `out=` a new or empty folder."
        )
    path.mkdir(parents=True, exist_ok=True)
    with locked(path / _LOCK, path):
        folder = Folder(path, remove)
        try:
            yield folder
        except TrustpropError:
            raise
        except UNEXPECTED as error:
            raise TrustpropError(described(error)) from error
        finally:
            if folder.has_tried_all():
                folder.state.pop("rechecking", None)
            folder.save()
            if is_new and not folder.state:  # leave no folder behind after a mistyped name
                with suppress(OSError):
                    (path / _LOCK).unlink()
                    path.rmdir()


def locked(lock: Path, target: Path) -> AbstractContextManager[object]:
    """Take the lock or raise. The operating system frees it if the process dies."""
    try:
        return FileLock(lock, blocking=False).acquire()
    except Timeout:
        raise TrustpropError(
            f"Another process is fetching {target}. Try again when it ends."
        ) from None


def described(error: Exception) -> str:
    if isinstance(error, TrustpropError):
        return str(error)
    return f"A reply is not laid out as expected ({error!r:.80})."


def only(fields: Fields, names: tuple[str, ...]) -> Fields:
    return {name: fields[name] for name in names if name in fields}


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_secrets(v) for k, v in value.items() if not _SECRET_FIELD.search(k)}
    return [_without_secrets(each) for each in value] if isinstance(value, list) else value
