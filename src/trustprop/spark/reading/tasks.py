"""Reading and tokenising: a task for each piece of a file."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from trustprop.base.errors import InputError
from trustprop.base.notes import note
from trustprop.model.records import Records
from trustprop.sources.git.exports import with_clones
from trustprop.sources.groups import Group, grouped
from trustprop.sources.reading import FRAME, Reading, read_groups
from trustprop.sources.tables.layouts import FRAME_KINDS
from trustprop.sources.tables.parsing import frame_header
from trustprop.sources.tables.table import TOGETHER, Facts, Hints
from trustprop.spark.cluster import Cluster, Outcome
from trustprop.spark.reading.batches import Batch
from trustprop.spark.reading.origins import with_origins
from trustprop.spark.reading.pieces import ParquetRows, Piece, WholeFiles, cut, cut_parquet
from trustprop.spark.session import is_spark_frame
from trustprop.store.manifest import is_store

_UNTYPED = ("void", "array<void>")
_LARGE_FILE = 4  # in pieces; an undivided file that is larger gets a note, since all tasks wait


@dataclass(frozen=True)
class _Task:
    """One piece to read. `known` has the facts that the source's other pieces have found."""

    number: int
    source: int
    piece: Piece
    known: frozenset[Any] = frozenset()

    @property
    def table(self) -> tuple[int, str]:
        piece = self.piece
        return self.source, piece.name if isinstance(piece, ParquetRows) else str(piece.path)


def read_sources(cluster: Cluster, sources: Sequence[Any], hints: Hints) -> list[Batch]:
    """Read all sources into batches, which are returned in the order of their rows."""
    absolute = [
        Path(s).expanduser().absolute() if isinstance(s, str | os.PathLike) else s for s in sources
    ]
    listed = dict(enumerate(grouped(with_clones(absolute, hints), is_store)))
    pieces = _cut_files(cluster, {n: g for n, g in listed.items() if isinstance(g, Group)}, hints)
    spanning = [n for n, some in pieces.items() if any(map(_spans_folders, some))]
    batches = _read_spanning(cluster, {n: listed[n] for n in spanning}, len(listed), hints)
    for source, frame in listed.items():
        if is_spark_frame(frame):
            pieces[source] = _cut_frame(cluster, source, _usable(frame, hints))
        elif not isinstance(frame, Group):  # a frame is in the driver's memory, and git runs there
            records = next(read_groups([frame], hints), Records.of())
            batches.append(
                Batch.saved(cluster.space, f"frame {source}", source, records, cluster.sizes)
            )
    apart = [(n, piece) for n, some in pieces.items() if n not in spanning for piece in some]
    tasks = [_Task(number, *each) for number, each in enumerate(apart)]
    read = _read_pieces(cluster, tasks, listed, hints)
    for _, of_table in groupby(read, lambda each: each[0].table):
        batches += with_origins(cluster, [batch for _, batch in of_table])
    return sorted(batches, key=lambda batch: batch.source)


def _cut_files(cluster: Cluster, groups: dict[int, Group], hints: Hints) -> dict[int, list[Piece]]:
    files = [(n, path, path in group.named) for n, group in groups.items() for path in group.paths]
    size = cluster.sizes.piece
    found = cluster.each("Dividing the files", files, lambda f: cut(f[1], f[2], hints, size))
    pieces: dict[int, list[Piece]] = defaultdict(list)
    for (source, path, _), some in zip(files, found, strict=True):
        pieces[source] += some
        if isinstance(some[0], WholeFiles) and path.stat().st_size > _LARGE_FILE * size:
            note(f"One task reads all of {path.name}. Plain XML, CSV or Parquet is divided.")
    return pieces


def _usable(frame: Any, hints: Hints) -> Any:
    """Only the columns that are read. Parquet cannot hold an untyped null, so that becomes text."""
    header, positions = frame_header(FRAME, frame.columns, FRAME_KINDS, hints)
    used = sorted(positions.values()) if header.is_written else range(len(frame.columns))
    plain = frame.toDF(*(f"c{place}" for place in range(len(frame.columns))))
    kinds = [
        kind.replace("void", "string") if kind in _UNTYPED else None for _, kind in frame.dtypes
    ]
    columns = (plain[n].cast(kinds[n]) if kinds[n] else plain[n] for n in used)
    return plain.select(*columns).toDF(*(frame.columns[place] for place in used))


def _cut_frame(cluster: Cluster, source: int, frame: Any) -> list[Piece]:
    folder, size = cluster.space.folder / f"frame {source}", cluster.sizes.piece
    cluster.run(f"Reading {FRAME}", lambda: frame.write.parquet(f"file://{folder}"))

    def divide() -> list[Piece]:
        pieces: list[Piece] = []
        before = 0
        for path in sorted(folder.glob("*.parquet"), key=_in_written_order):
            some = cut_parquet(path, FRAME, size, before)
            pieces, before = pieces + some, before + sum(piece.count for piece in some)
        return pieces

    return cluster.alone(f"Dividing {FRAME}", divide)


def _in_written_order(path: Path) -> tuple[int, str]:
    return len(path.name), path.name


def _spans_folders(piece: Piece) -> bool:
    return isinstance(piece, WholeFiles) and piece.spans_folders


def _read_spanning(
    cluster: Cluster, groups: dict[int, Group], after: int, hints: Hints
) -> list[Batch]:
    """Read in one task, since one file can move or hide a post that is in another folder."""
    space, sizes = cluster.space, cluster.sizes

    def read() -> list[Batch]:
        return [
            Batch.saved(space, f"spanning {source}", source, records, sizes)
            for source, records in enumerate(read_groups(groups.values(), hints), after)
        ]

    return cluster.alone("Reading the forum", read) if groups else []


def _read_pieces(
    cluster: Cluster, tasks: list[_Task], listed: dict[int, Any], hints: Hints
) -> list[tuple[_Task, Batch]]:
    """Read every piece, and again if it missed a fact that another piece found (see `Facts`).

    Errors are raised only at the end, since a missed fact may be their cause.
    """
    space, sizes = cluster.space, cluster.sizes

    def read(task: _Task) -> tuple[Facts, Batch | InputError]:
        facts = Facts(set(task.known))
        reading = Reading(task.piece.path, replace(hints, facts=facts))
        try:
            task.piece.read(reading)
            records = reading.records()
        except InputError as error:
            return facts, error
        name = f"{task.number}-{len(task.known)}"
        return facts, Batch.saved(space, name, task.source, records, sizes)

    outcomes: dict[int, Outcome] = {}
    found: dict[int, set[Any]] = defaultdict(set)
    waiting = tasks
    while waiting:
        for task, outcome in zip(waiting, cluster.attempt("Reading", waiting, read), strict=True):
            outcomes[task.number] = outcome
            found[task.source] |= _facts(outcome).found
        whole = _whole_groups(tasks, {n: listed[n] for n in found if TOGETHER in found[n]})
        tasks = [task for task in tasks if task.source not in whole]
        waiting = [
            replace(task, known=frozenset(found[task.source]))
            for task in tasks
            if _facts(outcomes[task.number]).missed & found[task.source]
        ]
        waiting += whole.values()
        tasks = sorted([*tasks, *whole.values()], key=lambda task: task.source)
    return [(task, _accepted(cluster, outcomes[task.number])) for task in tasks]


def _whole_groups(tasks: list[_Task], groups: dict[int, Group]) -> dict[int, _Task]:
    """One task for each of these groups that is still in pieces."""
    after = max(task.number for task in tasks) + 1
    return {
        task.source: _Task(after + task.source, task.source, WholeFiles(groups[task.source]))
        for task in tasks
        if task.source in groups and task.piece != WholeFiles(groups[task.source])
    }


def _facts(outcome: Outcome) -> Facts:
    return outcome.value[0]


def _accepted(cluster: Cluster, outcome: Outcome) -> Batch:
    return cluster.accept(replace(outcome, value=outcome.value[1]))
