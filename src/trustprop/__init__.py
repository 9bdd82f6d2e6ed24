"""Whom should I trust, about what, and why?

Each job takes a path, a frame, a list of them, a store, or the `Community` that `load` returns.
`__init__.pyi` lists the public names. Each is imported on first use, so that `trustprop --help`
does not wait for Polars, and `limit_threads` can act before Polars starts its threads.
"""

import ast
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from trustprop import jobs
from trustprop.base import threads

__version__ = "0.3.0.dev0"


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return sorted(_listed() | jobs.catalogue(jobs))
    if not (module := _listed().get(name) or jobs.catalogue(jobs).get(name)):
        raise AttributeError(f"module 'trustprop' has no attribute {name!r}")
    if module not in sys.modules:
        threads.limit_threads()
    return getattr(import_module(module), name)


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]


@cache
def _listed() -> dict[str, str]:
    """The module of each name in the stub."""
    lines = ast.parse(Path(__file__).with_suffix(".pyi").read_text("utf-8")).body
    imports = (line for line in lines if isinstance(line, ast.ImportFrom))
    return {each.name: str(line.module) for line in imports for each in line.names}
