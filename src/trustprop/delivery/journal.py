"""When each place last got a digest, so that none comes twice. Places are known by a hash."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from trustprop.base.errors import StoreError
from trustprop.model.marks import mark

FOLDER = "digests"

_LEEWAY = timedelta(hours=12)  # a scheduled run does not start at the same time each day


def now() -> datetime:
    return datetime.fromtimestamp(time.time(), UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Entry:
    """A digest of the period from `start` to `end`, which was `sent`, and `is_sure` to be there."""

    sent: datetime
    start: datetime
    end: datetime
    is_sure: bool

    def next_due(self, period: timedelta) -> datetime:
        return self.sent + period - _LEEWAY

    def is_over(self, period: timedelta, end: datetime) -> bool:
        """Whether a period has passed; or the data, which now has this `end`, was that much behind
        when the digest was sent."""
        return now() >= self.next_due(period) or self.end + period - _LEEWAY <= end < self.sent


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path

    def last(self) -> Entry | None:
        try:
            *times, is_sure = json.loads(self._path.read_bytes())
            sent, start, end = map(datetime.fromisoformat, times)
        except FileNotFoundError:
            return None
        except (TypeError, ValueError):
            raise StoreError(f"{self._path} is damaged. Delete it, and run again.") from None
        return Entry(sent, start, end, is_sure)

    def record(self, entry: Entry | None) -> None:
        if entry is None:
            self._path.unlink(missing_ok=True)
            return
        scratch = self._path.with_suffix(".tmp")
        scratch.write_text(json.dumps([*vars(entry).values()], default=datetime.isoformat) + "\n")
        scratch.replace(self._path)


@contextmanager
def journal_of(place: str, community: str, store: Path | None) -> Iterator[Journal]:
    """The journal, locked. It lies in the store, or without one in the user's folder of state."""
    folder = (store or user_state_path("trustprop")) / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{mark(place if store else f'{place} {community}')}.json"
    try:
        lock = FileLock(path.with_suffix(".lock"), blocking=False).acquire()
    except Timeout:
        raise StoreError("Another process is posting this digest.") from None
    with lock:
        yield Journal(path)


def has_posted(store: Path) -> bool:
    return any((store / FOLDER).glob("*.json"))
