"""Rate limits: how long to wait before a request, by our own pace or as the server says."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

from trustprop.base.errors import LimitError
from trustprop.base.notes import note
from trustprop.base.progress import step

Headers = Mapping[str, str]

_LONGEST_WAIT = 3_900  # seconds; GitHub's limits last an hour
SHORT_WAIT = 120  # seconds; limits of a minute are worth waiting for in any case
_WORTH_A_NOTE = 30  # seconds
_LEFT_TO_OTHERS = 2 / 3  # of a shared quota


class Pace:
    """A rate limiter. `limits` maps a window's length in seconds to the most requests in it.

    is_shared: other programs draw on the same hourly quota, so most of it is left to them.
    """

    def __init__(self, host: str, limits: Mapping[int, int]) -> None:
        self.longest_wait: float = _LONGEST_WAIT
        self.is_shared = False
        self._host, self._limits = host, limits
        self._reserves: dict[tuple[str, str], int] = {}  # by method and time of reset
        self._sent: deque[float] = deque(maxlen=max(limits.values(), default=0))
        self._free_at: dict[str, float] = {}  # by HTTP method, since GraphQL has its own limit

    def keep(self, method: str) -> None:
        """Wait until one more request is allowed, and count it."""
        self.wait(self._free_at.get(method, 0) - time.time())
        self._free_at.pop(method, None)
        for window, most in self._limits.items():
            if len(self._sent) >= most and (wait := self._sent[-most] + window - time.time()) > 0:
                time.sleep(min(wait, window))
        self._sent.append(time.time())

    def heed(self, method: str, headers: Headers) -> None:
        """If a successful reply has used up the limit, delay the next request until its reset."""
        left, reset = headers.get("X-RateLimit-Remaining", ""), headers.get("X-RateLimit-Reset", "")
        reserve = 0
        if self.is_shared and left.isdecimal():
            reserve = self._reserves.setdefault((method, reset), int(int(left) * _LEFT_TO_OTHERS))
        if wait := asked_wait(headers, reserve):
            self._free_at[method] = time.time() + wait

    def wait(self, seconds: float) -> None:
        """Wait as the server has asked."""
        asked = f"{self._host} asks for a wait of {duration(seconds)}."
        if self.is_shared and seconds > SHORT_WAIT:
            asked = f"Our part of the token's shared quota is spent for {duration(seconds)}."
        if seconds > self.longest_wait:
            raise LimitError(f"{asked} Run again after that.")
        if seconds >= _WORTH_A_NOTE:
            note(f"{asked} After Ctrl-C, the next run goes on.")
        if seconds > 0:
            with step(f"Waiting for {self._host}"):
                time.sleep(seconds)


def server_time(headers: Headers) -> float:
    """When a reply was sent, by the server's clock, which may differ from ours."""
    return _date(headers.get("Date", "")) or time.time()


def asked_wait(headers: Headers, reserve: int = 0) -> float | None:
    """Seconds to wait, from `Retry-After`, or from the reset time of a limit that is used up but
    for the `reserve`."""
    left = headers.get("X-RateLimit-Remaining", "")
    after, reset = headers.get("Retry-After", "").strip(), headers.get("X-RateLimit-Reset", "")
    if after.isdecimal():
        return float(after)
    if moment := _date(after):
        return max(moment - server_time(headers), 0) + 1
    if left.isdecimal() and int(left) <= reserve and reset.isdecimal():
        return max(float(reset) - server_time(headers), 0) + 1
    return None


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7_200 else f"{seconds / 3_600:,.0f} hours"


def _date(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
