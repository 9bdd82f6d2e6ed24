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

from trustprop.attention.period import OVERALL, Times
from trustprop.base.errors import StoreError
from trustprop.model.marks import mark

FOLDER = "digests"

LEEWAY = 1 / 14  # of a period, since a scheduled run does not always start at the same time


def now() -> datetime:
    return datetime.fromtimestamp(time.time(), UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Entry:
    """A digest of the time from `starts` to `ends`, which was `sent`, and `is_sure` to be there.

    due: when it was due, if it went a little early. The next period counts from then.
    """

    sent: datetime
    due: datetime
    starts: Times
    ends: Times
    is_sure: bool

    def is_over(self, period: timedelta, end: datetime) -> bool:
        """Whether a period has passed; or the data, which now has this `end`, was that much behind
        when the digest was sent."""
        least = period * (1 - LEEWAY)
        return now() >= self.due + least or self.ends[OVERALL] + least <= end < self.sent


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path

    def last(self) -> Entry | None:
        try:
            saved = json.loads(self._path.read_bytes())
            sent, due = (datetime.fromisoformat(saved[name]) for name in ("sent", "due"))
            starts, ends = (
                {origin: datetime.fromisoformat(time) for origin, time in saved[name].items()}
                for name in ("starts", "ends")
            )
            return Entry(sent, due, starts, ends, saved["is_sure"])
        except FileNotFoundError:
            return None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise StoreError(f"{self._path} is damaged. Delete it, and run again.") from None

    def record(self, entry: Entry | None) -> None:
        if entry is None:
            self._path.unlink(missing_ok=True)
            return
        scratch = self._path.with_suffix(".tmp")
        scratch.write_text(json.dumps(vars(entry), default=datetime.isoformat) + "\n")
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
