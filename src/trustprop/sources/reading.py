"""The table of sources, and the reading of one group of files into records."""

import re
from pathlib import Path
from typing import TypeVar, cast

from trustprop.base.errors import InputError
from trustprop.base.notes import note
from trustprop.data.records import Records
from trustprop.sources.collector import Collector
from trustprop.sources.discourse.reader import Discourse
from trustprop.sources.files import File, open_path
from trustprop.sources.mail.reader import Mail
from trustprop.sources.source import Source
from trustprop.sources.stackexchange.dump_xml import UNUSED_TABLES
from trustprop.sources.stackexchange.reader import StackExchange
from trustprop.sources.tables.reader import Tables
from trustprop.sources.tables.table import Hints

Kind = TypeVar("Kind", bound=Source)

SOURCES: list[type[Source]] = [
    Mail,
    Discourse,
    StackExchange,
    Tables,
]
"""The first that recognises a file reads it. `Tables` takes any, so it comes last."""

_PAPERWORK = ("readme", "license", "licence", "meta", "_success", "thumbs", "desktop")
_NOT_DATA = r"\.(md|pdf|png|jpe?g|gif|svg|html?|py|ipynb|r|sh|docx?|torrent|sqlite)$"


def source_of(file: File, path: Path, is_named: bool) -> type[Source] | None:
    """The source that reads this file, or None to skip it. One given by name is never skipped."""
    is_found = not (is_named and file.name in (str(path), "standard input"))
    if is_found and not file.head.startswith(b"7z"):
        if _is_unused_table(file):
            return None
        if file.stem.lower() in _PAPERWORK or re.search(_NOT_DATA, file.name.lower()):
            return None
    if re.match(rb"(?i)<!doctype html|<html", file.start):
        raise InputError(f"{file.name} is a web page, perhaps from a download that failed.")
    return next(source for source in SOURCES if source.recognises(file))


def _is_unused_table(file: File) -> bool:
    return file.stem[:1].isupper() and file.stem.lower() in UNUSED_TABLES


class Reading:
    """Hands each file of one group to its source.

    `spanning` holds the sources that span folders, which all groups under `given` share.
    """

    def __init__(
        self, given: Path, hints: Hints, spanning: dict[type[Source], Source] | None = None
    ) -> None:
        self.hints = hints
        self._given, self._into = given, Collector()
        self._own: dict[type[Source], Source] = {}
        self._spanning = {} if spanning is None else spanning

    def source(self, kind: type[Kind]) -> Kind:
        made = self._spanning if kind.spans_folders else self._own
        if kind not in made:
            into = Collector() if kind.spans_folders else self._into
            made[kind] = kind(self._given, self.hints, into)
        return cast(Kind, made[kind])

    def read_path(self, path: Path, is_named: bool) -> None:
        for file in open_path(path):
            if kind := source_of(file, path, is_named):
                self.source(kind).read(file)
            elif not _is_unused_table(file):
                note(f"Skipped {file.name}.")

    def records(self) -> Records:
        for source in self._own.values():
            source.finish()
        return self._into.records()
