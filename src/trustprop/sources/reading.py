"""The table of sources, and the reading of one group of files into records."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast

from trustprop.model.records import Records
from trustprop.sources.collector import Collector
from trustprop.sources.discourse.reader import Discourse
from trustprop.sources.files.opening import File, open_path
from trustprop.sources.files.refusals import check_readable
from trustprop.sources.files.side_files import (
    is_paperwork,
    is_side_file,
    may_be_data,
    report_skipped,
)
from trustprop.sources.github.reader import GitHub
from trustprop.sources.mail.reader import Mail
from trustprop.sources.networks.reader import Networks
from trustprop.sources.reader import Reader
from trustprop.sources.slack.reader import Slack
from trustprop.sources.stackexchange.reader import StackExchange
from trustprop.sources.tables.header import UnknownColumnsError
from trustprop.sources.tables.reader import Tables
from trustprop.sources.tables.table import Hints

Kind = TypeVar("Kind", bound=Reader)

SOURCES: list[type[Reader]] = [
    Mail,
    Slack,
    Discourse,
    GitHub,
    StackExchange,
    Networks,
    Tables,
]
"""The first that recognises a file reads it. `Tables` takes any, so it comes last."""


def source_of(file: File, hints: Hints) -> type[Reader] | None:
    """The source that reads this file, or None to skip it. One given by name is never skipped."""
    if file.is_found and is_paperwork(file):
        return None
    check_readable(file)
    source = _recognising(file)
    if source is Tables and file.longer_head:
        source = _recognising(replace(file, head=file.longer_head))
    is_vague = source in (StackExchange, Tables)  # they take any XML, and any file at all
    return None if file.is_found and is_vague and is_side_file(file, hints) else source


def _recognising(file: File) -> type[Reader]:
    return next(source for source in SOURCES if source.recognises(file))


class Reading:
    """Hands each file of one group to its source.

    `spanning` holds the sources that span folders, which all groups under `given` share.
    """

    def __init__(
        self, given: Path, hints: Hints, spanning: dict[type[Reader], Reader] | None = None
    ) -> None:
        self.hints = hints
        self._given, self._into = given, Collector()
        self._own: dict[type[Reader], Reader] = {}
        self._spanning = {} if spanning is None else spanning

    def source(self, kind: type[Kind]) -> Kind:
        made = self._spanning if kind.spans_folders else self._own
        if kind not in made:
            into = Collector() if kind.spans_folders else self._into
            made[kind] = kind(self._given, self.hints, into)
        return cast(Kind, made[kind])

    def read_path(self, path: Path, is_named: bool) -> None:
        for file in open_path(path, is_named):
            if not (kind := source_of(file, self.hints)):
                report_skipped(file)
                continue
            try:
                self.source(kind).read(file)
            except UnknownColumnsError as error:
                if not file.is_found or may_be_data(file, error.rows, self.hints):
                    raise
                report_skipped(file)

    def records(self) -> Records:
        for source in self._own.values():
            source.finish()
        return self._into.records()
