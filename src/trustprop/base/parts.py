"""Where a fitted part comes from: a store, or the fit itself."""

from collections.abc import Callable
from typing import Protocol, TypeVar

Part = TypeVar("Part")


class Shelf(Protocol):
    def __call__(self, name: str, kind: type[Part], fit: Callable[[], Part]) -> Part:
        """The part of this name and kind. `fit` makes it, if it is not at hand."""


def fit_afresh(name: str, kind: type[Part], fit: Callable[[], Part]) -> Part:
    return fit()
