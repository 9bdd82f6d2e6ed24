"""Facts about a whole table, shared between the pieces in which it is read.

A whole column decides how its cells are read: one 25/12/2021 shows that the day comes first. So a
piece notes each fact that it found and each that it missed, and is read again if another piece
has found one of those.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

TOGETHER = "read together"
"""The fact that a table completes the rows of others, so one reader must have all its group."""


@dataclass
class Facts:
    found: set[Hashable] = field(default_factory=set)
    missed: set[Hashable] = field(default_factory=set)

    def anywhere(self, fact: Hashable, is_here: bool) -> bool:
        if is_here or fact in self.found:
            self.found.add(fact)
            return True
        self.missed.add(fact)
        return False
