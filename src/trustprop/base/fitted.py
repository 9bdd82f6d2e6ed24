"""What a store keeps of a fitted model, and the cache that loads or fits each one once."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self, TypeVar

import polars as pl


@dataclass(frozen=True)
class Saved:
    """Tables and plain JSON values. A store checks a table when it is first looked up."""

    tables: Mapping[str, pl.LazyFrame] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)


class Fitted(Protocol):
    """A model that a store can save. Increase VERSION to make stores refit their older copies.
    A model that must follow another exactly adds that one's VERSION to its own.

    A dataclass that inherits from this is saved field by field: frames as tables, and the rest as
    JSON. A field of type `pl.LazyFrame` stays on disk until it is used.
    """

    NAME: ClassVar[str]
    VERSION: ClassVar[int]

    def save(self) -> Saved:
        tables, values = {}, {}
        for name in type(self).__annotations__:
            if isinstance(value := getattr(self, name), pl.DataFrame | pl.LazyFrame):
                tables[name] = value.lazy()
            else:
                values[name] = value
        return Saved(tables, values)

    @classmethod
    def load(cls, saved: Saved) -> Self:
        tables = {
            name: saved.tables[name].collect().rechunk()
            if kind is pl.DataFrame
            else saved.tables[name]
            for name, kind in cls.__annotations__.items()
            if kind in (pl.DataFrame, pl.LazyFrame)
        }
        return cls(**tables, **saved.values)


Value = TypeVar("Value")
Kind = TypeVar("Kind", bound=Fitted)


class ModelCache:
    """A cache of the values computed from one community. Each is computed once, even when several
    threads ask for it at the same time."""

    def __init__(
        self,
        find: Callable[[type[Fitted]], Saved | None] = lambda kind: None,
        ready: Iterable[Fitted] = (),
    ) -> None:
        """`find` looks a model up in a store. `ready` holds models that were fitted elsewhere."""
        self._find = find
        self._values: dict[Hashable, Any] = {type(model): model for model in ready}
        self._locks: dict[Hashable, threading.Lock] = {}

    def remembered(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        """The value cached in memory under `key`. The first call computes it with `work_out`."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._values:
                self._values[key] = work_out()
            return self._values[key]

    def get(self, kind: type[Kind], fit: Callable[[], Kind]) -> Kind:
        """The store's model of this kind, or else a newly fitted one."""
        return self.remembered(
            kind, lambda: kind.load(saved) if (saved := self._find(kind)) else fit()
        )

    def put(self, model: Fitted) -> None:
        self._values[type(model)] = model
