"""A dump's XML, plain or in its .7z archive."""

import re
from functools import partial
from pathlib import Path

from trustprop.base.notes import note
from trustprop.base.progress import step
from trustprop.sources.collector import Collector
from trustprop.sources.files.opening import File
from trustprop.sources.reader import Reader
from trustprop.sources.stackexchange.dump_xml import ATTRIBUTES, Batch, DumpParser
from trustprop.sources.stackexchange.tables import host_of, read_dump_table

_SEVEN_ZIP = b"7z\xbc\xaf"


class StackExchange(Reader):
    @staticmethod
    def recognises(file: File) -> bool:
        return file.head.startswith(_SEVEN_ZIP) or bool(re.match(rb"<[?!a-zA-Z]", file.start))

    def read(self, file: File) -> None:
        if not file.head.startswith(_SEVEN_ZIP):
            self._read_xml(file)
            return
        from trustprop.sources.stackexchange.sevenzip import read_archive

        if not read_archive(file, self.parser_for):
            note(f"Skipped {file.name}, which has no Posts.xml, Users.xml or Votes.xml.")

    def parser_for(self, name: str, container: str, first_line: int = 1) -> DumpParser:
        def read(batch: Batch, into: Collector) -> None:
            read_dump_table(table := batch(), into, host_of(container))
            into.dropped.update(table.dropped)

        return DumpParser(name, lambda batch: self.into.meanwhile(partial(read, batch)), first_line)

    def _read_xml(self, file: File) -> None:
        parser = self.parser_for(file.name, file.container)
        with step(f"Reading {Path(file.name).name}", file.size) as advance:
            for chunk in file.chunks():
                parser.write(chunk)
                advance(len(chunk))
                if parser.kind and parser.kind not in ATTRIBUTES:
                    note(f"Skipped {file.name}, which holds no posts, users or votes.")
                    return
            parser.close()
