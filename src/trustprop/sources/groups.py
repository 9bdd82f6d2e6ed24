"""Sources to records: paths and frames are put in groups, and each group is read."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.model.records import Records, height
from trustprop.sources.files.opening import open_path
from trustprop.sources.grouping import groups
from trustprop.sources.networks.graphs import is_graph, read_graph
from trustprop.sources.networks.reader import Networks
from trustprop.sources.reader import Reader
from trustprop.sources.reading import Reading
from trustprop.sources.tables.layouts import FRAME_KINDS
from trustprop.sources.tables.parsing import table_from_bytes, table_from_frame
from trustprop.sources.tables.reader import Tables
from trustprop.sources.tables.table import Hints, Table

FRAME = "the frame"


@dataclass(frozen=True)
class Group:
    """Files that belong together, found at or under the path `given`.

    `named` holds those that the user listed by name, which are never skipped.
    """

    given: Path
    paths: list[Path]
    named: set[Path]


def read_sources(
    sources: Sequence[Any], hints: Hints, is_store: Callable[[Path], bool]
) -> list[Records]:
    """Records for each group of files, still to be merged."""
    return read_groups(list(grouped(sources, is_store)), hints)


def grouped(sources: Sequence[Any], is_store: Callable[[Path], bool]) -> Iterator[Any]:
    """Frames as they are, and paths as groups. A file that is given twice comes once."""
    seen: set[Path] = set()
    named = {Path(s).expanduser() for s in sources if isinstance(s, str | os.PathLike)}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            yield source
            continue
        for paths in groups(given := Path(source).expanduser(), named, is_store):
            if fresh := [path for path in paths if path.resolve() not in seen]:
                seen.update(path.resolve() for path in fresh)
                yield Group(given, fresh, named.intersection(fresh))


def read_groups(listed: Sequence[Any], hints: Hints) -> list[Records]:
    """The records of each group or frame, followed by those of the sources that span folders."""
    parts = []
    spanning: dict[Path, dict[type[Reader], Reader]] = {}
    for group in listed:
        if isinstance(group, Group):
            # A forum's files may be given one by one, or lie in many folders under one.
            home = group.given.parent if group.given.suffix.lower() == ".json" else group.given
            reading = Reading(home, hints, spanning.setdefault(home, {}))
            count = len(group.paths)
            with step(f"Reading {group.given.name}", count if count > 1 else None) as advance:
                for path in group.paths:
                    reading.read_path(path, path in group.named)
                    advance(1)
        elif is_graph(group):
            reading = Reading(Path(), hints)
            read_graph(group, hints, reading.source(Networks).into)
        else:
            reading = Reading(Path(), hints)
            with step(f"Reading {FRAME}"):
                reading.source(Tables).add(table_from_frame(FRAME, group, FRAME_KINDS, hints), "")
        with step("Gathering the rows"):
            records = reading.records()
        parts.append(records)
    for source in (source for some in spanning.values() for source in some.values()):
        with step(f"Reading {source.given.name}"):
            source.finish()
            parts.append(source.into.records())
    return [part for part in parts if part.dropped or any(map(height, part.tables.values()))]


def read_table(source: Any, kind: str, hints: Hints) -> Table:
    """The one table of this kind in a file or frame."""
    hints = replace(hints, columns=tuple(column for column in hints.columns if "=" in column))
    with step(f"Reading the {kind}"):
        if not isinstance(source, str | os.PathLike):
            return table_from_frame(f"the {kind} frame", source, [kind], hints)
        tables = [
            table_from_bytes(file.name, file.read(), [kind], hints)
            for file in open_path(Path(source).expanduser())
        ]
    if len(tables) != 1:
        raise InputError(f"{source} holds {len(tables)} files, where one table is expected.")
    return tables[0]
