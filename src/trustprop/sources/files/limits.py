"""The limits on input. Each is well above what real communities need."""

from trustprop.base.errors import InputError

MEGABYTE = 1 << 20

FIELD = 16 * MEGABYTE
"""Bytes in one row or field. Stack Exchange allows 30,000 characters in a post."""

MESSAGE = 64 * MEGABYTE
"""Bytes in one mail message with its attachments, or in one line of JSON."""

NESTING = 3
"""Archives within archives."""

XML_DEPTH = 8
"""Elements within elements. A dump has two."""

EXPANSION = 200
"""The largest unpacked-to-packed ratio, above `FREE_EXPANSION`. Real dumps have 5 to 15."""

FREE_EXPANSION = 64 * MEGABYTE
"""Bytes to which any archive may unpack, since a small one can compress unusually well."""

COLUMNS = 2_000
"""Columns in a table. Real exports have a few dozen."""

SHEET_CELLS = 20_000_000
"""Rows × columns of a worksheet, which is read as a full rectangle."""

ATTRIBUTES = 200
"""Columns in `people=`."""

TAGS = 100
"""Tags on one post. Stack Exchange allows five."""


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION, EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to over {EXPANSION} times its size, which no real export does."
            " If you trust it, unpack it yourself."
        )
