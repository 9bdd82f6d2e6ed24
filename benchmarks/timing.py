"""Timing two rivals in turn, and whole processes with their peak memory."""

import math
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

TRUSTPROP = (sys.executable, "-m", "trustprop")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    result: object


def _resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def call(function):
    """Time a call. Its memory is the most that this process grew by meanwhile."""
    before, done = _resident(), threading.Event()
    peak = [before]

    def watch():
        while not done.wait(0.02):
            peak.append(_resident())

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        result = function()
        seconds = time.perf_counter() - start
    finally:
        done.set()
        watcher.join()
    # A rival in another process reports on itself.
    return (
        result
        if isinstance(result, Run)
        else Run(seconds, max(*peak, _resident()) - before, result)
    )


def process(*command):
    """Run a command under GNU time, whose child does not inherit this process's memory."""
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Run(seconds, int(done.stderr.split()[-1]) / 1024, done.stdout)


def trustprop(*arguments):
    return process(*TRUSTPROP, *arguments)


def race(title, peer, ours, theirs, agree, rounds=5):
    """Print the median of their time over ours. Each side warms up first; ours may compile.

    `agree(our result, their result)` raises if the answers differ, and returns a note.
    """
    first = call(ours).seconds if rounds > 1 else math.nan  # a race of one round comes warmed
    if rounds > 1:
        call(theirs)
    pairs = [(call(ours), call(theirs)) for _ in range(rounds)]
    ratios = [other.seconds / own.seconds for own, other in pairs]
    note = agree(pairs[0][0].result, pairs[0][1].result)
    sides = [
        f"{median(run.seconds for run in runs):.3g} s, {max(run.megabytes for run in runs):,.0f} MB"
        for runs in zip(*pairs, strict=True)
    ]
    spread = f"{median(ratios):.3g}× ({min(ratios):.3g} to {max(ratios):.3g})"
    print(
        f"| {title} | {peer} | {spread} | {' | '.join(sides)} | {first:.3g} s | {note} |",
        flush=True,
    )


def beside(title, job, other, rounds=7):
    """Print the medians of a job's time, and of that over the other's. They run in turn."""
    pairs = [(job(), other()) for _ in range(rounds)]
    seconds, theirs = (median(run.seconds for run in runs) for runs in zip(*pairs, strict=True))
    ratio = median(own.seconds / run.seconds for own, run in pairs)
    memory = max(own.megabytes for own, _ in pairs)
    print(f"| {title} | {seconds:.2f} s, {memory:,.0f} MB | {ratio:.2f}× {theirs:.2f} s |")
