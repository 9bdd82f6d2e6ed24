"""Facts about a whole table."""

from trustprop.sources.tables.table import TOGETHER, Facts

__all__ = ["TOGETHER", "Facts"]
