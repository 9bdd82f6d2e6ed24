"""Tables of posts or ratings, and a dump's tables where they were saved as CSV."""

from pathlib import Path

from trustprop.base.progress import step
from trustprop.sources.collector import Collector
from trustprop.sources.files.opening import File
from trustprop.sources.reader import Reader
from trustprop.sources.stackexchange.tables import host_of, read_dump_table
from trustprop.sources.tables import values
from trustprop.sources.tables.layouts import kinds_for
from trustprop.sources.tables.parsing import table_from_bytes
from trustprop.sources.tables.posts.apart import joined
from trustprop.sources.tables.posts.rows import read_posts
from trustprop.sources.tables.posts.threads import read_categories, read_threads
from trustprop.sources.tables.ratings import read_ratings
from trustprop.sources.tables.table import Hints, Table

_OF_POSTS = ("posts", "only questions", "only answers")


class Tables(Reader):
    def __init__(self, given: Path, hints: Hints, into: Collector) -> None:
        super().__init__(given, hints, into)
        self._waiting: dict[str, list[Table]] = {}

    @staticmethod
    def recognises(file: File) -> bool:
        return True

    def read(self, file: File) -> None:
        kinds = kinds_for(file.name)
        with step(f"Reading {Path(file.name).name}"):
            self.add(table_from_bytes(file.name, file.read(), kinds, self.hints), file.container)

    def add(self, table: Table, container: str) -> None:
        """Read ratings now. Other tables wait for `finish`, which knows if they form a dump."""
        if table.kind == "ratings":
            read_ratings(table, self.into)
            self.into.dropped.update(table.dropped)
        else:
            if table.kind == "users":
                is_address = table["id"].str.contains(values.ADDRESS).fill_null(False)
                table = table.keep(~is_address, "user whose id is an e-mail address")
            self._waiting.setdefault(container, []).append(table)

    def finish(self) -> None:
        for container, waiting in self._waiting.items():
            tables = joined(waiting, self.hints)
            is_dump = self._is_dump(container, tables)
            for table in tables:
                with step(f"Reading {Path(table.name).name}"):
                    self._read(table, host_of(container) if is_dump else None)
                self.into.dropped.update(table.dropped)

    def _read(self, table: Table, host: str | None) -> None:
        if table.kind == "threads":
            read_threads(table, self.into)
        elif table.kind == "categories":
            read_categories(table, self.into)
        elif host:
            read_dump_table(table, self.into, host)
        elif table.kind in _OF_POSTS:
            read_posts(table, self.into)
        elif table.kind == "users":
            names = table.rows.select(account="id", name=values.names(table, "display_name"))
            self.into.add("accounts", names.drop_nulls())
        else:
            self.into.dropped.add("vote that is not part of a dump", table.rows.height)

    def _is_dump(self, container: str, tables: list[Table]) -> bool:
        """Whether these are a Stack Exchange dump's tables, whose user ids are local to a site.

        That needs authors under `OwnerUserId`, and either users or votes, or a dump in the store.
        """
        authors = [table.headings["author"] for table in tables if "author" in table.headings]
        others = [table for table in tables if table.kind in ("users", "votes")]
        has_others = self.hints.anywhere((container, "others"), bool(others))
        has_own_ids = self.hints.anywhere(
            (container, "own ids"), bool({*authors} - {"owneruserid"})
        )
        return (has_others or self.hints.has_dump) and not has_own_ids
