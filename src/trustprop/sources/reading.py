"""Sources to records: each file of a group goes to the reader of its platform."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.model.records import Records, height
from trustprop.sources.collector import Collector
from trustprop.sources.files import side_files
from trustprop.sources.files.opening import File, open_path
from trustprop.sources.git.reader import Clone
from trustprop.sources.groups import Group
from trustprop.sources.networks.graphs import is_graph, read_graph
from trustprop.sources.platforms import PLATFORMS, all_exports
from trustprop.sources.reader import Reader
from trustprop.sources.stackexchange.reader import StackExchange
from trustprop.sources.tables.header import UnknownColumnsError
from trustprop.sources.tables.layouts import FRAME_KINDS
from trustprop.sources.tables.parsing import table_from_frame
from trustprop.sources.tables.reader import Tables
from trustprop.sources.tables.table import Hints

FRAME = "the frame"
_WEB_PAGE = {rb"(?i)<!doctype html|<html": "a web page, perhaps from a download that failed."}

Kind = TypeVar("Kind", bound=Reader)


def read_groups(groups: Iterable[Any], hints: Hints) -> Iterator[Records]:
    """The records of each group or frame that has any, then those of readers that span folders."""
    for records in _read_each(groups, hints):
        if records.dropped or any(map(height, records.tables.values())):
            yield records


def _read_each(groups: Iterable[Any], hints: Hints) -> Iterator[Records]:
    spanning: dict[Path, dict[type[Reader], Reader]] = {}
    for group in groups:
        if isinstance(group, Group):
            # A forum's files may be given one by one, or lie in many folders under one.
            home = group.given.parent if group.given.suffix.lower() == ".json" else group.given
            reading = Reading(home, hints, spanning.setdefault(home, {}))
            reading.read_group(group)
        elif isinstance(group, Clone):
            reading = Reading(group.path, hints)
            with step(f"Reading the history of {group.path.absolute().name}"):
                group.read(reading.into)
        elif is_graph(group):
            reading = Reading(Path(), hints)
            read_graph(group, hints, reading.into)
        else:
            reading = Reading(Path(), hints)
            with step(f"Reading {FRAME}"):
                reading.reader(Tables).add(table_from_frame(FRAME, group, FRAME_KINDS, hints), "")
        with step("Gathering the rows"):
            records = reading.records()
        yield records
    for reader in (reader for readers in spanning.values() for reader in readers.values()):
        with step(f"Reading {reader.given.name}"):
            reader.finish()
            records = reader.into.records()
        yield records


class Reading:
    """Hands each file of one group to its reader.

    `spanning` holds the readers that span folders, which all groups under `given` share.
    """

    def __init__(
        self, given: Path, hints: Hints, spanning: dict[type[Reader], Reader] | None = None
    ) -> None:
        self.given, self.hints, self.into = given, hints, Collector()
        self._own: dict[type[Reader], Reader] = {}
        self._spanning = {} if spanning is None else spanning

    def reader(self, kind: type[Kind]) -> Kind:
        made = self._spanning if kind.spans_folders else self._own
        if kind not in made:
            into = Collector() if kind.spans_folders else self.into
            made[kind] = kind(self.given, self.hints, into)
        return cast(Kind, made[kind])

    def read_group(self, group: Group) -> None:
        count = len(group.paths)
        with step(f"Reading {group.given.name}", count if count > 1 else None) as advance:
            for path in group.paths:
                for file in open_path(path, path in group.named, all_exports()):
                    self._read(file)
                advance(1)

    def _read(self, file: File) -> None:
        if not (kind := reader_of(file, self.hints)):
            side_files.report_skipped(file)
            return
        try:
            self.reader(kind).read(file)
        except UnknownColumnsError as error:
            if not file.is_found or side_files.may_be_data(file, error.rows, self.hints):
                raise
            side_files.report_skipped(file)

    def records(self) -> Records:
        for reader in self._own.values():
            reader.finish()
        return self.into.records()


def reader_of(file: File, hints: Hints) -> type[Reader] | None:
    """The reader of this file, or None to skip it. A file given by name is never skipped."""
    if file.is_found and side_files.is_paperwork(file):
        return None
    start = file.start
    for refused in (_WEB_PAGE, *(platform.refused for platform in PLATFORMS)):
        for sign, what in refused.items():
            if re.match(sign, start):
                raise InputError(f"{file.name} is {what}")
    kind = _recognising(file)
    if kind is Tables and file.longer_head:
        kind = _recognising(replace(file, head=file.longer_head))
    is_vague = kind in (StackExchange, Tables)  # these accept any XML and any file, respectively
    return None if file.is_found and is_vague and side_files.is_side_file(file, hints) else kind


def _recognising(file: File) -> type[Reader]:
    return next(platform.reader for platform in PLATFORMS if platform.reader.recognises(file))
