"""Tables of posts or ratings, and a dump's tables where they were saved as CSV."""

from pathlib import Path

from trustprop.base.progress import step
from trustprop.sources.collector import Collector
from trustprop.sources.files import File
from trustprop.sources.source import Source
from trustprop.sources.stackexchange.tables import host_of, read_dump_table
from trustprop.sources.tables.parsing import table_from_bytes
from trustprop.sources.tables.posts import read_posts
from trustprop.sources.tables.ratings import read_ratings
from trustprop.sources.tables.table import Hints, Table

KINDS = ("posts", "ratings", "users", "votes")


class Tables(Source):
    def __init__(self, given: Path, hints: Hints, into: Collector) -> None:
        super().__init__(given, hints, into)
        self._waiting: list[tuple[Table, str]] = []

    @staticmethod
    def recognises(file: File) -> bool:
        return True

    def read(self, file: File) -> None:
        with step(f"Reading {Path(file.name).name}"):
            self.add(table_from_bytes(file.name, file.read(), KINDS, self.hints), file.container)

    def add(self, table: Table, container: str) -> None:
        """Read ratings now. Other tables wait for `finish`, which knows if they form a dump."""
        if table.kind == "ratings":
            read_ratings(table, self.into)
            self.into.dropped.update(table.dropped)
        else:
            self._waiting.append((table, container))

    def finish(self) -> None:
        for table, container in self._waiting:
            with step(f"Reading {Path(table.name).name}"):
                if self._is_dump(container):
                    read_dump_table(table, self.into, host_of(container))
                elif table.kind == "posts":
                    read_posts(table, self.into)
                elif table.kind == "users":
                    names = table.rows.select(account="id", name="display_name")
                    self.into.add("accounts", names.drop_nulls())
                else:
                    self.into.dropped.add("vote that is not part of a dump", table.rows.height)
            self.into.dropped.update(table.dropped)

    def _is_dump(self, container: str) -> bool:
        """Posts beside a table of users are a dump's. Alone, their authors' ids stay as typed."""
        tables = [table for table, theirs in self._waiting if theirs == container]
        authors = [table.headings["author"] for table in tables if table.kind == "posts"]
        has_others = self.hints.anywhere((container, "others"), len(authors) < len(tables))
        has_own_ids = self.hints.anywhere(
            (container, "own ids"), bool({*authors} - {"owneruserid"})
        )
        return has_others and not has_own_ids
