"""How long to wait before a request: by our own pace, or as the server says."""

from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

from trustprop.base.errors import TrustpropError
from trustprop.base.notes import note
from trustprop.base.progress import step
from trustprop.sources.fetching import clock

Headers = Mapping[str, str]

LONGEST_WAIT = 3_900  # seconds; GitHub's limits last an hour
_WORTH_TELLING = 30  # seconds


class LimitError(TrustpropError):
    """The server asks for a longer wait than we are ready for."""


class Pace:
    """limits: for each window, in seconds, the most requests that may fall in it."""

    def __init__(self, limits: Mapping[int, int]) -> None:
        self._limits = limits
        self._sent: deque[float] = deque(maxlen=max(limits.values(), default=0))

    def keep(self) -> None:
        """Wait until one more request fits, and count it."""
        for window, most in self._limits.items():
            if len(self._sent) >= most and (wait := self._sent[-most] + window - clock.now()) > 0:
                clock.sleep(min(wait, window))
        self._sent.append(clock.now())


def server_time(headers: Headers) -> float:
    """When a reply was sent, by the server's clock, which may differ from ours."""
    return _date(headers.get("Date", "")) or clock.now()


def asked_wait(headers: Headers) -> float | None:
    """Seconds, by `Retry-After` or by the reset of a limit that is used up."""
    after, reset = headers.get("Retry-After", "").strip(), headers.get("X-RateLimit-Reset", "")
    if after.isdecimal():
        return float(after)
    if moment := _date(after):
        return max(moment - server_time(headers), 0) + 1
    if headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(float(reset) - server_time(headers), 0) + 1
    return None


def wait_for(host: str, seconds: float, longest: float) -> None:
    if seconds > longest:
        raise LimitError(f"{host} asks for a wait of {duration(seconds)}. Run again after that.")
    if seconds >= _WORTH_TELLING:
        note(f"{host} asks for a wait of {duration(seconds)}. After Ctrl-C, the next run goes on.")
    if seconds > 0:
        with step(f"Waiting for {host}"):
            clock.sleep(seconds)


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7_200 else f"{seconds / 3_600:,.0f} hours"


def _date(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
