"""The threads that are still to be fetched. They outlast a run."""

from collections.abc import Callable, Iterable

from trustprop.base.errors import TrustpropError
from trustprop.base.notes import listed
from trustprop.base.progress import step
from trustprop.sources.fetching.folder import Folder
from trustprop.sources.fetching.waiting import LimitError

_FAILURES_IN_A_ROW = 3  # then the fault is the server's, and not a thread's

UNEXPECTED = (AttributeError, LookupError, TypeError, ValueError)
"""What a reply of the wrong shape raises."""


class IncompleteError(TrustpropError):
    """Some threads could not be fetched."""


class Backlog:
    """Numbers are text, as JSON's keys are. Each maps to the times that it has failed."""

    def __init__(self, folder: Folder, name: str) -> None:
        self._folder, self._name = folder, name
        self.numbers: dict[str, int] = folder.state.setdefault(f"{name} to fetch", {})

    def add(self, numbers: Iterable[str | int]) -> None:
        for number in numbers:
            self.numbers.setdefault(str(int(number)), 0)

    def work(self, fetch: Callable[[str], None]) -> None:
        """Newest first. A thread that fails holds up no other, and is tried again next time."""
        failed: list[str] = []
        streak, cause = 0, ""
        while waiting := self.numbers.keys() - set(failed):  # one thread can lead to another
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
                            raise self._error(failed, cause) from None
                    else:
                        del self.numbers[number]
                        streak = 0
                    advance(1)
                    self._folder.checkpoint()
        if failed:
            raise self._error(failed, cause)

    def _error(self, failed: list[str], cause: str) -> IncompleteError:
        return IncompleteError(
            f"Cannot fetch some {self._name} ({listed(failed)}). {cause} What was fetched is kept,"
            f" and the next run takes the remaining {len(self.numbers):,}."
        )


def described(error: Exception) -> str:
    if isinstance(error, TrustpropError):
        return str(error)
    return f"A reply is not laid out as expected ({error!r:.80})."
