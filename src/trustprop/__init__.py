"""Whom should I trust, about what, and why?

Each job takes a path, a frame, a list of them, a store, or the `Community` that `load` returns.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trustprop.jobs.public import *  # noqa: F403

__version__ = "0.3.0.dev0"

_PUBLIC = "trustprop.jobs.public"
# What must work before the libraries load, since they fix their threads as they do.
_LIGHT = {
    "limit_threads": "trustprop.base.threads",
    "TrustpropError": "trustprop.base.errors",
    "worded": "trustprop.base.errors",
}


def __getattr__(name: str) -> Any:
    """Load the library on first use, so that `trustprop --help` does not wait for Polars."""
    if not name.startswith("__") or name == "__all__":
        if name in _LIGHT:
            return getattr(import_module(_LIGHT[name]), name)
        if _PUBLIC not in sys.modules:
            __getattr__("limit_threads")()
        public = import_module(_PUBLIC)
        if name == "__all__" or name in public.__all__:
            return getattr(public, name)
    raise AttributeError(f"module 'trustprop' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
