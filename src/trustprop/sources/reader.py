"""What every platform's reader offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from trustprop.base.errors import InputError
from trustprop.sources.collector import Collector
from trustprop.sources.files.opening import File
from trustprop.sources.tables.table import Hints


@contextmanager
def faults_reported(name: str, layout: str) -> Iterator[None]:
    """Turn the errors raised by JSON of an unexpected shape into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not laid out as {layout} is ({error!r:.80}).") from None


class Reader(ABC):
    """Reads the files of one platform or format. It records events, and does no ranking.

    Each folder or archive gets its own reader, which is given every file there that it recognises.
    With `spans_folders`, a single reader gets everything under the path that the user gave.
    """

    spans_folders: ClassVar[bool] = False

    def __init__(self, given: Path, hints: Hints, into: Collector) -> None:
        self.given, self.hints, self.into = given, hints, into

    @staticmethod
    @abstractmethod
    def recognises(file: File) -> bool:
        """Whether this reader takes the file, judged by its first bytes."""

    @abstractmethod
    def read(self, file: File) -> None:
        """Add the file's rows to `into`, or keep them for `finish`."""

    def finish(self) -> None:  # noqa: B027 (most readers have nothing left to do)
        """Add the rows that depended on other files."""
