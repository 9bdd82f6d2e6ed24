"""Sources to records: each file is recognised by its content and given to its reader."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from trustprop.data.errors import InputError
from trustprop.data.merging import merge
from trustprop.data.progress import log, step
from trustprop.data.records import Records
from trustprop.readers.collector import Collector, Tokeniser
from trustprop.readers.discourse import Forum, is_discourse
from trustprop.readers.dump_xml import ATTRIBUTES, UNUSED_TABLES, Batch, DumpParser
from trustprop.readers.files import File, open_path
from trustprop.readers.grouping import groups
from trustprop.readers.mailbox import is_mailbox, read_mailbox
from trustprop.readers.posts import read_posts
from trustprop.readers.ratings import read_ratings
from trustprop.readers.stackexchange import host_of, read_dump_table
from trustprop.readers.table import Hints, Table
from trustprop.readers.table_reader import table_from_bytes, table_from_frame
from trustprop.readers.text import decode
from trustprop.readers.typed_formats import json_documents

_KINDS = ("posts", "ratings", "users", "votes")
_PAPERWORK = ("readme", "license", "licence", "meta", "_success", "thumbs", "desktop")
_NOT_DATA = r"\.(md|pdf|png|jpe?g|gif|svg|html?|py|ipynb|r|sh|docx?|torrent|sqlite)$"


def read_sources(
    sources: Sequence[Any], hints: Hints, tokenise: Tokeniser, is_store: Callable[[Path], bool]
) -> Records:
    """Read paths and frames. A file that is given twice is read once."""
    seen: set[Path] = set()
    named = [Path(s).expanduser() for s in sources if isinstance(s, str | os.PathLike)]
    parts = []
    forums: dict[Path, Forum] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            reading = _Reading(hints, tokenise, Forum(""))
            reading.add_table(table_from_frame("the frame", source, _KINDS[:2], hints), "")
            parts.append(reading.records())
            continue
        given = Path(source).expanduser()
        # A forum's files may be given one by one, or lie in many folders under one.
        home = given.parent if given.suffix.lower() == ".json" else given
        forum = forums.setdefault(home, Forum(str(home)))
        for paths in groups(given, named, is_store):
            if fresh := [path for path in paths if path.resolve() not in seen]:
                seen.update(path.resolve() for path in fresh)
                reading = _Reading(hints, tokenise, forum)
                with step(
                    f"Reading {given.name}", len(fresh) if len(fresh) > 1 else None
                ) as advance:
                    for path in fresh:
                        reading.read_path(path, path in named)
                        advance(1)
                parts.append(reading.records())
    apart = {n: c for forum in forums.values() if not forum for n, c in forum.categories.items()}
    for forum in filter(None, forums.values()):
        with step("Reading the forum's posts"):
            forum.read(into := Collector(tokenise), apart)
        parts.append(into.records())
    with step("Merging the sources"):
        return merge(parts)


def read_table(source: Any, kind: str, hints: Hints) -> Table:
    """The one table of this kind in a file or frame."""
    hints = replace(hints, columns=tuple(column for column in hints.columns if "=" in column))
    if not isinstance(source, str | os.PathLike):
        return table_from_frame(f"the {kind} frame", source, [kind], hints)
    tables = [
        table_from_bytes(file.name, file.read(), [kind], hints)
        for file in open_path(Path(source).expanduser())
    ]
    if len(tables) != 1:
        raise InputError(f"{source} holds {len(tables)} files, where one table is expected.")
    return tables[0]


class _Reading:
    """One group of files on its way into a collector."""

    def __init__(self, hints: Hints, tokenise: Tokeniser, forum: Forum) -> None:
        self._forum = forum
        self._hints = hints
        self._into = Collector(tokenise)
        self._tables: list[tuple[Table, str]] = []

    def read_path(self, path: Path, is_chosen: bool) -> None:
        for file in open_path(path):
            self._read_file(file, is_chosen and file.name in (str(path), "standard input"))

    def add_table(self, table: Table, container: str) -> None:
        if table.kind == "ratings":
            read_ratings(table, self._into)
            self._into.dropped.update(table.dropped)
        else:
            self._tables.append((table, container))

    def records(self) -> Records:
        # Posts beside a table of users are a dump's. Alone, their authors' ids stay as typed.
        dumps = {container for table, container in self._tables if table.kind != "posts"} - {
            container
            for table, container in self._tables
            if table.kind == "posts" and table.headings["author"] != "owneruserid"
        }
        for table, container in self._tables:
            with step(f"Reading {Path(table.name).name}"):
                if container in dumps:
                    read_dump_table(table, self._into, host_of(container))
                elif table.kind == "posts":
                    read_posts(table, self._into)
                elif table.kind == "users":
                    names = table.rows.select(user="id", name="display_name")
                    self._into.add("users", names.drop_nulls())
                else:
                    self._into.dropped.add("vote that is not part of a dump", table.rows.height)
            self._into.dropped.update(table.dropped)
        return self._into.records()

    def _read_file(self, file: File, is_chosen: bool) -> None:
        start = file.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        if file.head.startswith(b"7z\xbc\xaf"):
            from trustprop.readers.sevenzip import read_archive

            if not read_archive(file, self._parser_for):
                log.info("Skipped %s, which has no Posts.xml, Users.xml or Votes.xml.", file.name)
        elif not is_chosen and file.stem[:1].isupper() and file.stem.lower() in UNUSED_TABLES:
            pass
        elif not is_chosen and (
            file.stem.lower() in _PAPERWORK or re.search(_NOT_DATA, file.name.lower())
        ):
            log.info("Skipped %s.", file.name)
        elif is_mailbox(start):
            read_mailbox(file, self._into)
        elif is_discourse(start):
            self._forum.add(
                file.name, json_documents(file.name, decode(file.name, file.read(), None))
            )
        elif re.match(rb"(?i)<!doctype html|<html", start):
            raise InputError(f"{file.name} is a web page, perhaps from a download that failed.")
        elif re.match(rb"<[?!a-zA-Z]", start):
            self._read_xml(file)
        else:
            with step(f"Reading {Path(file.name).name}"):
                table = table_from_bytes(file.name, file.read(), _KINDS, self._hints)
                self.add_table(table, file.container)

    def _read_xml(self, file: File) -> None:
        parser = self._parser_for(file.name, file.container)
        with step(f"Reading {Path(file.name).name}", file.size) as advance:
            for chunk in file.chunks():
                parser.write(chunk)
                advance(len(chunk))
                if parser.kind and parser.kind not in ATTRIBUTES:
                    log.info("Skipped %s, which holds no posts, users or votes.", file.name)
                    return
            parser.close()

    def _parser_for(self, name: str, container: str) -> DumpParser:
        def read(batch: Batch, into: Collector) -> None:
            read_dump_table(table := batch(), into, host_of(container))
            into.dropped.update(table.dropped)

        return DumpParser(name, lambda batch: self._into.meanwhile(partial(read, batch)))
