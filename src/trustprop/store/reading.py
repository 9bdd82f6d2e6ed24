"""Opening a store."""

import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import polars as pl

from trustprop.base.errors import StoreError
from trustprop.base.fitted import Fitted, Saved
from trustprop.base.notes import counted, note
from trustprop.model.dataset import Cleaned
from trustprop.model.marks import Erased
from trustprop.model.on_disk import with_text, without_text
from trustprop.model.records import Records
from trustprop.model.settings import Settings
from trustprop.store import format2
from trustprop.store.manifest import POST_TEXTS, POSTS, checksum, damaged, read_manifest

_NUMBERED = ("persons", "topics", "posts", "ratings")
_ATTEMPTS = 20  # each fails only if a writer replaces the store at that very moment


class Store:
    """A store as it was when opened.

    Every table's file is opened up front, so it stays readable if a writer replaces the store.
    A table is checked and read only when it is used.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._reading = threading.Lock()
        self._checked: dict[str, pl.LazyFrame] = {}
        open_files = ExitStack()
        weakref.finalize(self, open_files.close)
        for _ in range(_ATTEMPTS):
            self.manifest = read_manifest(path)
            folder = path / self.manifest["folder"]
            try:
                self._files = {
                    name: open_files.enter_context((folder / Path(name).name).open("rb"))
                    for name in self.manifest["files"]
                }
                return
            except FileNotFoundError as error:
                if read_manifest(path)["folder"] == folder.name:
                    raise damaged(path, f"{Path(error.filename).name} is missing") from None
            except (OSError, KeyError, TypeError) as error:
                raise damaged(path, repr(error)) from None
        raise damaged(path, "it keeps changing")

    def is_replaced(self) -> bool:
        try:
            return read_manifest(self.path)["folder"] != self.manifest["folder"]
        except StoreError:
            return False

    def contents(self) -> tuple[Records, Settings, list[str]]:
        """The records, the settings, and the names of the sources."""
        with self._damage_reported():
            if self.manifest["version"] == 1:
                from trustprop.store import format1

                records, settings = format1.migrated(
                    self.saved("records"), self.manifest["settings"]
                )
            else:
                saved, version = self.saved("records"), self.manifest["versions"][Records.NAME]
                is_current = version >= Records.VERSION
                records = Records.load(saved) if is_current else format2.migrated(saved, version)
                settings = Settings(
                    **self.manifest["settings"], erased=Erased.of_document(self.manifest)
                )
            return records, settings, list(self.manifest["sources"])

    def find(self, kind: type[Fitted]) -> Saved | None:
        """The saved model of this kind, unless it is absent or out of date."""
        with self._damage_reported():
            # Format 1 recorded no versions, so each of its models counts as version 1.
            versions = self.manifest.get("versions") or dict.fromkeys(self.manifest["parts"], 1)
            return self.saved(kind.NAME) if versions.get(kind.NAME) == kind.VERSION else None

    def is_numbered_as(self, cleaned: Cleaned) -> bool:
        """Whether `cleaned` is numbered like the stored dataset, so the stored models suit it."""
        ours = self.saved(Cleaned.NAME).tables
        tables = (ours[name].collect() for name in _NUMBERED)
        return all(
            rows.equals(cleaned.tables[name].select(rows.columns).collect())
            for name, rows in zip(_NUMBERED, tables, strict=True)
        )

    def saved(self, model: str) -> Saved:
        return Saved(_Tables(self, model), self.manifest["parts"][model])

    def scan(self, name: str) -> pl.LazyFrame:
        with self._reading:
            if name not in self._checked:
                file = self._files.get(name)
                if file is None or checksum(file) != self.manifest["files"][name]:
                    raise damaged(self.path, f"{name} is not as it was written")
                self._checked[name] = pl.scan_parquet(file)  # Polars keeps a handle of its own
            return self._checked[name]

    @contextmanager
    def _damage_reported(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, AttributeError) as error:
            raise damaged(self.path, repr(error)) from None


def note_missing_evidence(records: Records) -> None:
    if count := records.threads_without_evidence():
        note(
            f"An earlier release stored {counted(count, 'thread')} without their text, state,"
            " assignees, paths and links.",
            advice="To add those, give `update` their sources again.",
        )


class _Tables(Mapping[str, pl.LazyFrame]):
    """One stored model's tables, each checked when it is first looked up."""

    def __init__(self, store: Store, model: str) -> None:
        self._store, self._model = store, model

    def __getitem__(self, table: str) -> pl.LazyFrame:
        store, name = self._store, f"{self._model}.{table}.parquet"
        if name == POSTS and POST_TEXTS in store.manifest["files"]:
            return with_text(without_text(store.scan(name)), lambda: store.scan(POST_TEXTS))
        return store.scan(name)

    def __iter__(self) -> Iterator[str]:
        names = (name.split(".") for name in self._store.manifest["files"] if name != POST_TEXTS)
        return (table for model, table, _ in names if model == self._model)

    def __len__(self) -> int:
        return sum(1 for _ in self)
