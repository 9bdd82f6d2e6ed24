"""The time, and waiting. Tests replace these two functions."""

import time


def now() -> float:
    return time.time()


def sleep(seconds: float) -> None:
    time.sleep(seconds)
