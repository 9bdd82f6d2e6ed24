"""The folder into which one forum or repository is fetched, with the state of the work."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from trustprop.base.errors import InputError, TrustpropError
from trustprop.sources.fetching import clock
from trustprop.sources.files.fingerprints import FETCH_STATE as STATE
from trustprop.sources.files.opening import is_hidden

Fields = dict[str, Any]

_LOCK, _SCRATCH = ".trustprop-fetch.lock", ".trustprop-fetch.tmp"
_VERSION = 1
_SAVE_EVERY = 10  # seconds; the most work that a killed process loses
_SECRET_FIELD = re.compile(r"e_?mail|token", re.IGNORECASE)


class Folder:
    """`state` may lag behind the files but is never ahead, so a stopped run only repeats work."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.state: Fields = self.read(STATE) or {}
        self.changed: set[str] = set()
        self._saved_at = clock.now()
        if self.state and self.state.get("version") != _VERSION:
            raise InputError(f"Another version of trustprop wrote {path}. Fetch to a new folder.")

    def claim(self, identity: str, name: str) -> None:
        """Make it the folder of one community. `identity` outlasts a change of `name`."""
        if self.state.get("identity", identity) != identity:
            raise InputError(
                f"{self.path} belongs to {self.state['name']}. Give each forum or repository a"
                " folder of its own."
            )
        self.state |= {"version": _VERSION, "identity": identity, "name": name}
        self.save()

    def numbers(self, kind: str) -> set[str]:
        """Of the threads in the subfolder `kind`."""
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
        """Without fields for e-mail addresses or tokens. An equal file is left untouched."""
        if (document := _without_secrets(document)) != self.read(name):
            self._replace(name, json.dumps(document, indent=1))
            self.changed.add(name)

    def checkpoint(self) -> None:
        if clock.now() - self._saved_at > _SAVE_EVERY:
            self.save()

    def save(self) -> None:
        if self.state and self.state != self.read(STATE):
            self._replace(STATE, json.dumps(self.state))
        self._saved_at = clock.now()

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


@contextmanager
def opened(path: Path) -> Iterator[Folder]:
    """The folder, locked. Its state is saved however the work ends."""
    is_new = not path.exists()
    is_free = is_new or (path.is_dir() and all(is_hidden(file.name) for file in path.iterdir()))
    if not is_free and not (path / STATE).exists():
        raise InputError(
            f"{path} holds other data, and no {STATE}. Give `out=` a new or empty folder."
        )
    path.mkdir(parents=True, exist_ok=True)
    with locked(path / _LOCK, path):
        folder = Folder(path)
        try:
            yield folder
        finally:
            folder.save()
            if is_new and not folder.state:  # a mistyped name leaves nothing
                with suppress(OSError):
                    (path / _LOCK).unlink()
                    path.rmdir()


def locked(lock: Path, target: Path) -> AbstractContextManager[object]:
    """The system frees the lock when a process dies."""
    try:
        return FileLock(lock, blocking=False).acquire()
    except Timeout:
        raise TrustpropError(
            f"Another process is fetching {target}. Try again when it ends."
        ) from None


def only(fields: Fields, names: tuple[str, ...]) -> Fields:
    return {name: fields[name] for name in names if name in fields}


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_secrets(v) for k, v in value.items() if not _SECRET_FIELD.search(k)}
    return [_without_secrets(each) for each in value] if isinstance(value, list) else value
