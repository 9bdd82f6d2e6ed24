"""The command line: a command for each job."""

import gc
import os

from trustprop.cli.commands import app

_OBJECTS_BETWEEN_COLLECTIONS = 300_000


def main() -> None:
    # Loading NumPy, Polars and Numba makes many objects and no garbage. Scanning them for
    # garbage, repeatedly and once more at exit, would take a fifth of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # No matrix here is large enough to repay threads that spin while they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="trustprop")
    finally:
        gc.freeze()
