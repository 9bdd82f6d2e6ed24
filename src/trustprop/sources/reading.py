"""One group of files on its way to records. Each file is recognised by its content."""

import re
from functools import partial
from pathlib import Path

from trustprop.base.errors import InputError
from trustprop.base.progress import log, step
from trustprop.data.records import Records
from trustprop.sources.collector import Collector, Tokeniser
from trustprop.sources.decoding import decode
from trustprop.sources.discourse.reader import Forum, is_discourse
from trustprop.sources.files import File, open_path
from trustprop.sources.mail.reader import is_mailbox, read_mailbox
from trustprop.sources.stackexchange.dump_xml import ATTRIBUTES, UNUSED_TABLES, Batch, DumpParser
from trustprop.sources.stackexchange.tables import host_of, read_dump_table
from trustprop.sources.tables.parsing import table_from_bytes
from trustprop.sources.tables.posts import read_posts
from trustprop.sources.tables.ratings import read_ratings
from trustprop.sources.tables.table import Hints, Table
from trustprop.sources.tables.typed_formats import json_documents

KINDS = ("posts", "ratings", "users", "votes")
_PAPERWORK = ("readme", "license", "licence", "meta", "_success", "thumbs", "desktop")
_NOT_DATA = r"\.(md|pdf|png|jpe?g|gif|svg|html?|py|ipynb|r|sh|docx?|torrent|sqlite)$"


def format_of(file: File, path: Path, is_named: bool) -> str:
    """What a file at or inside `path` is. One that the user named is never passed over."""
    start = file.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if file.head.startswith(b"7z\xbc\xaf"):
        return "7z"
    if not (is_named and file.name in (str(path), "standard input")):
        if file.stem[:1].isupper() and file.stem.lower() in UNUSED_TABLES:
            return "unused"
        if file.stem.lower() in _PAPERWORK or re.search(_NOT_DATA, file.name.lower()):
            return "paperwork"
    if is_mailbox(start):
        return "mail"
    if is_discourse(start):
        return "forum"
    if re.match(rb"(?i)<!doctype html|<html", start):
        raise InputError(f"{file.name} is a web page, perhaps from a download that failed.")
    return "xml" if re.match(rb"<[?!a-zA-Z]", start) else "table"


class Reading:
    def __init__(self, hints: Hints, tokenise: Tokeniser, forum: Forum) -> None:
        self.hints = hints
        self._forum = forum
        self._into = Collector(tokenise)
        self._tables: list[tuple[Table, str]] = []

    def read_path(self, path: Path, is_named: bool) -> None:
        for file in open_path(path):
            match format_of(file, path, is_named):
                case "7z":
                    self._read_archive(file)
                case "paperwork":
                    log.info("Skipped %s.", file.name)
                case "mail":
                    read_mailbox(file, self._into)
                case "forum":
                    text = decode(file.name, file.read(), None)
                    self._forum.add(file.name, json_documents(file.name, text))
                case "xml":
                    self._read_xml(file)
                case "table":
                    with step(f"Reading {Path(file.name).name}"):
                        table = table_from_bytes(file.name, file.read(), KINDS, self.hints)
                        self.add_table(table, file.container)

    def add_table(self, table: Table, container: str) -> None:
        if table.kind == "ratings":
            read_ratings(table, self._into)
            self._into.dropped.update(table.dropped)
        else:
            self._tables.append((table, container))

    def parser_for(self, name: str, container: str, first_line: int = 1) -> DumpParser:
        def read(batch: Batch, into: Collector) -> None:
            read_dump_table(table := batch(), into, host_of(container))
            into.dropped.update(table.dropped)

        return DumpParser(
            name, lambda batch: self._into.meanwhile(partial(read, batch)), first_line
        )

    def records(self) -> Records:
        for table, container in self._tables:
            with step(f"Reading {Path(table.name).name}"):
                if self._is_dump(container):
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

    def _is_dump(self, container: str) -> bool:
        """Posts beside a table of users are a dump's. Alone, their authors' ids stay as typed."""
        tables = [table for table, theirs in self._tables if theirs == container]
        authors = [table.headings["author"] for table in tables if table.kind == "posts"]
        has_others = self.hints.anywhere((container, "others"), len(authors) < len(tables))
        has_own_ids = self.hints.anywhere(
            (container, "own ids"), bool({*authors} - {"owneruserid"})
        )
        return has_others and not has_own_ids

    def _read_archive(self, file: File) -> None:
        from trustprop.sources.stackexchange.sevenzip import read_archive

        if not read_archive(file, self.parser_for):
            log.info("Skipped %s, which has no Posts.xml, Users.xml or Votes.xml.", file.name)

    def _read_xml(self, file: File) -> None:
        parser = self.parser_for(file.name, file.container)
        with step(f"Reading {Path(file.name).name}", file.size) as advance:
            for chunk in file.chunks():
                parser.write(chunk)
                advance(len(chunk))
                if parser.kind and parser.kind not in ATTRIBUTES:
                    log.info("Skipped %s, which holds no posts, users or votes.", file.name)
                    return
            parser.close()
