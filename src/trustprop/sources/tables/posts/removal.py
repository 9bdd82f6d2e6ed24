"""The marks by which a table says that a post is not public."""

import polars as pl

from trustprop.model.platform import PRIVATE, RESTRICTED, UNLISTED
from trustprop.model.records import DELETED, HIDDEN
from trustprop.sources.tables import values
from trustprop.sources.tables.table import Table

_ASIDES = ["whisper", "small_action"]
_ASIDE_NUMBERS = r"^[34](\.0)?$"  # Discourse's `post_type` for the same two


def removals(table: Table) -> pl.Series:
    """Why each row stays out, or null."""

    def marked(column: str) -> pl.Series:
        """By a flag, or by any time under a heading such as `deleted_at`."""
        if table.headings.get(column, "").endswith(("at", "date")):
            return values.present(table[column]).is_not_null()
        return values.flags(table, column)

    post_type = table["post_type"].str.to_lowercase()
    is_aside = marked("whisper") | post_type.is_in(_ASIDES)
    is_private = marked("private") | table["archetype"].str.contains(r"(?i)^private.?message$")
    if table.kind == "threads":
        is_aside |= post_type.str.contains(_ASIDE_NUMBERS)
        if "category_id" in table.headings:  # in Discourse, only a private message has none
            is_private |= values.present(table["category_id"]).is_null()
    reasons = {
        DELETED: marked("deleted") | marked("user_deleted"),
        PRIVATE: is_private,
        RESTRICTED: marked("read_restricted"),
        UNLISTED: ~marked("visible") | marked("topic_deleted"),
        "whisper or notice": is_aside,
        HIDDEN: marked("hidden"),
    }
    first = pl.coalesce(pl.when(holds).then(pl.lit(why)) for why, holds in reasons.items())
    return pl.select(first).to_series()
