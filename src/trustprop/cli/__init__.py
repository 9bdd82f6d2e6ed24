"""The command line: a thin front on the public API."""

import gc

from trustprop.cli.commands import app


def main() -> None:
    # Loading NumPy, Polars and Numba makes many objects and no garbage. Python would search them
    # again and again, and once more at exit, for a fifth of a short command's time.
    gc.set_threshold(100_000)
    try:
        app(prog_name="trustprop")
    finally:
        gc.freeze()
