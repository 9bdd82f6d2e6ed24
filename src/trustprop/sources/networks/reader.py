"""Edge lists that say more of themselves than a plain table does."""

import re
from pathlib import Path

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.model.acts import as_acts
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import File
from trustprop.sources.networks import attributes, declared, matrix_market
from trustprop.sources.reader import Reader
from trustprop.sources.tables.parsing import dialect_of, table_from_text

# Formats that we do not read, whose lines could pass for those of an edge list.
_OTHER_FORMATS = {
    "Pajek": r"(?i)(%.*\n)*\*(vertices|network) ",
    "GML": r"((Creator|Version|#).*\n)*graph\s*\[",
    "DOT": r"(strict )?(di)?graph( [^\n{]*)?\s\{\s",
    "adjacency list": r"#.*\n# GMT ",
}


def other_format(text: str) -> str | None:
    return next((name for name, start in _OTHER_FORMATS.items() if re.match(start, text)), None)


class Networks(Reader):
    @staticmethod
    def recognises(file: File) -> bool:
        text = re.sub("\r\n?", "\n", file.start.decode("latin-1"))
        return bool(
            re.match(matrix_market.BANNER, text)
            or declared.Declaration.of(text) != declared.Declaration()
            or attributes.separator_of(text)
            or (other_format(text) and not file.is_found)
        )

    def read(self, file: File) -> None:
        name, hints = file.name, self.hints
        with step(f"Reading {Path(name).name}"):
            text = decode(name, file.read(), hints.encoding)
            if kind := other_format(text):
                raise InputError(
                    f"{name} is a network in the {kind} format, which trustprop does not read."
                    " Save its edges as a table with the columns source, target and weight."
                )
            if re.match(matrix_market.BANNER, text):
                ratings = matrix_market.ratings_in(name, text, hints)
            else:
                declaration = declared.Declaration.of(text)
                if declaration.is_bipartite:
                    raise declared.no_people(name, "its header says that it is bipartite")
                if separator := attributes.separator_of(text):
                    table = attributes.table_in(name, text, separator, hints)
                else:
                    dialect = dialect_of(name, text, ["ratings"], hints)
                    table = table_from_text(name, text, *dialect, hints)
                ratings = declaration.ratings_in(table)
                self.into.dropped.update(table.dropped)
            self.into.add("acts", as_acts(ratings))
