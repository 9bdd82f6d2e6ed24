"""Rows as Stack Exchange writes them, `<row A="1" B="2" />`, read all at once.

No value holds a quotation mark, so splitting at quotation marks gives names and values in turn.
That is several times faster than the XML parser, which remains the fallback for any other form.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.sources.files.decoding import line_breaks

_BEFORE_VALUE = re.compile(r"([ \t\r\n]*/>[ \t\r\n]*<row)? (\w+)=", re.ASCII)
_AFTER_LAST = re.compile(r"[ \t\r\n]*/>[ \t\r\n]*")
_USUAL = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&apos;": "'", "\t": " "}
_USUAL |= {"&#xA;": "\n", "&#xD;": "\r"}
# An & that starts none of the usual references.
_UNUSUAL = re.compile(rb"&(?!lt;|gt;|#xA;|quot;|amp;|#xD;|apos;)(?:#(\d{1,7}|x[\da-fA-F]{1,6});)?")


@dataclass(frozen=True)
class PlainRows:
    """values: every attribute's value, as it is written.
    name, row: each value's attribute, as an index into `names`, and its row.
    lines: the number of line breaks before each row, followed by their total.
    """

    values: pl.Series
    names: list[str]
    name: Ints
    row: Ints
    lines: Ints
    references: dict[str, str]

    @classmethod
    def of(cls, xml: bytes) -> Self | None:
        """Parse `xml`, or return None unless it is only complete rows in the plain form."""
        try:
            pieces = pl.Series(["/>" + xml.decode()]).str.split('"').explode()
        except UnicodeDecodeError:
            return None
        values, between = pieces.gather_every(2, 1), pieces[:-1].gather_every(2)
        spellings = between.unique()
        found = [match for text in spellings if (match := _BEFORE_VALUE.fullmatch(text))]
        references = _references(xml)
        if (
            not 0 < len(found) == len(spellings)
            or len(values) != len(between)
            or not _AFTER_LAST.fullmatch(pieces[-1])
            or references is None
            or values.str.contains("[<\r\n]").any()
        ):
            return None
        spelling = between.cast(pl.Enum(spellings)).to_physical().to_numpy()
        names, name = np.unique([match[2] for match in found], return_inverse=True)
        starts_row = np.array([bool(match[1]) for match in found])[spelling]
        name, row = name[spelling], np.cumsum(starts_row) - 1
        if (np.diff(np.sort(row * len(names) + name)) == 0).any():
            return None
        breaks = np.array([line_breaks(text.encode()) for text in spellings])[spelling[starts_row]]
        lines = np.cumsum(np.r_[breaks, line_breaks(pieces[-1].encode())])
        return cls(values, names.tolist(), name, row, lines, references)

    def columns(self, attributes: Iterable[str]) -> pl.DataFrame:
        """A frame with a column for each attribute, null where a row lacks it."""
        columns = []
        for attribute in attributes:
            places = np.full(len(self.lines) - 1, -1)
            if attribute in self.names:
                own = np.flatnonzero(self.name == self.names.index(attribute))
                places[self.row[own]] = own
            written = self.values.gather(pl.Series(places).replace(-1, None))
            columns.append(written.str.replace_many(self.references).alias(attribute))
        return pl.DataFrame(columns)


def _references(xml: bytes) -> dict[str, str] | None:
    """The character for each XML reference, such as &amp;. None if any reference is invalid."""
    references = dict(_USUAL)
    for number in map(bytes.decode, set(_UNUSUAL.findall(xml))):
        code = int(number[1:], 16) if number.startswith("x") else int(number or 0)
        # The characters that XML 1.0 allows.
        if not (code in (9, 10, 13) or 32 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF):
            return None
        references[f"&#{number};"] = chr(code)
    return references
