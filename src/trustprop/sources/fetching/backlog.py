"""The threads that are still to be fetched."""

from collections.abc import Callable, Iterable

from trustprop.base.errors import TrustpropError
from trustprop.base.notes import listed
from trustprop.base.progress import step
from trustprop.sources.fetching.folder import UNEXPECTED, Folder, described
from trustprop.sources.fetching.waiting import LimitError

_FAILURES_IN_A_ROW = 3  # then the fault is the server's, and not a thread's

__all__ = ["UNEXPECTED", "Backlog", "described"]


class Backlog:
    """The threads that are still to be fetched, kept in the folder's state between runs.

    `numbers` maps a thread's number, as text since it is a JSON key, to its count of failures.
    """

    def __init__(self, folder: Folder, name: str) -> None:
        self._folder, self._name = folder, name
        self.numbers: dict[str, int] = folder.state.setdefault(f"{name} to fetch", {})

    def add(self, numbers: Iterable[str | int]) -> None:
        for number in numbers:
            self.numbers.setdefault(str(int(number)), 0)

    def work(self, fetch: Callable[[str], None]) -> None:
        """Fetch each, newest first. One that fails holds up no other, and stays for next time."""
        failed: list[str] = []
        streak, cause = 0, ""
        # Fetching one thread can add another.
        while streak < _FAILURES_IN_A_ROW and (waiting := self.numbers.keys() - set(failed)):
            with step(f"Fetching {len(waiting):,} {self._name}", len(waiting)) as advance:
                for number in sorted(waiting, key=lambda n: (self.numbers[n], -int(n))):
                    try:
                        fetch(number)
                    except LimitError:
                        raise
                    except (TrustpropError, *UNEXPECTED) as error:
                        self.numbers[number] += 1
                        failed.append(number)
                        cause, streak = described(error), streak + 1
                        if streak == _FAILURES_IN_A_ROW:
                            break
                    else:
                        del self.numbers[number]
                        streak = 0
                    advance(1)
                    self._folder.checkpoint()
        if failed:
            self._folder.failures.append(
                f"Cannot fetch some {self._name} ({listed(failed)}). {cause} What was fetched is"
                f" kept, and the next run takes the remaining {len(self.numbers):,}."
            )
