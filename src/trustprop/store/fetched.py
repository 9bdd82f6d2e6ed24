"""The folders of `fetch` that a store was made from. Whoever it erases leaves those too."""

import json
import os
from collections.abc import Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

from trustprop.base.errors import StoreError, TrustpropError
from trustprop.base.notes import counted, note, warn
from trustprop.model.marks import Erased, mark
from trustprop.sources.files.fingerprints import FETCH_STATE
from trustprop.sources.platforms import platform_named

FETCHED = "fetched.json"

_DEEPEST = 2  # folders between a source and a fetched folder in it


def erase_in_fetched(store: Path, sources: Sequence[Any], erased: Erased) -> None:
    """Remember the fetched folders among these sources, and erase in all that are remembered."""
    saved, home = _saved(store), mark(str(store.resolve()))
    known: dict[str, str] = saved.get("folders", {})
    given = {
        os.path.relpath(folder.resolve(), store.resolve()): _identity(folder)
        for folder in _fetched_folders(sources)
    }
    if saved.get("store", home) != home:  # its folders belong to the original
        if erased and not given:
            warn(
                "This store was copied or moved, so nobody is erased in the folders that it was"
                " fetched to. To clean one, give it to `update`."
            )
            return
        known = {}
    # A folder that was moved replaces its former place.
    moved = {
        place for place in known if not (store / place).is_dir() and known[place] in given.values()
    }
    folders = {place: known[place] for place in known.keys() - moved} | given
    if given and saved != (now := {"store": home, "folders": folders}):
        (scratch := store / f".{FETCHED}").write_text(json.dumps(now, sort_keys=True) + "\n")
        scratch.replace(store / FETCHED)
    for place, identity in sorted(folders.items()) if erased else ():
        _erase((store / place).resolve(), identity, erased)


def _saved(store: Path) -> dict[str, Any]:
    """A hash of where the `store` lay, and the paths from there to its `folders`, each with the
    identity of its community."""
    try:
        return dict(json.loads((store / FETCHED).read_bytes()))
    except FileNotFoundError:
        return {}
    except (TypeError, ValueError):
        raise StoreError(f"{store / FETCHED} is damaged. Delete it, and run again.") from None


def _fetched_folders(sources: Sequence[Any]) -> list[Path]:
    paths = [Path(each).expanduser() for each in sources if isinstance(each, str | os.PathLike)]
    patterns = ["*/" * depth + FETCH_STATE for depth in range(_DEEPEST + 1)]
    return [state.parent for path in paths for each in patterns for state in path.glob(each)]


def erased_in_fetched(sources: Sequence[Any]) -> Erased:
    """Whom the fetched folders among these sources keep out."""
    states = (_state(folder) for folder in _fetched_folders(sources))
    return reduce(or_, (Erased.of_document(each) for each in states if "erased" in each), Erased())


def _state(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / FETCH_STATE).read_bytes()))
    except (OSError, TypeError, ValueError):  # only `fetch` needs it, and will say so
        return {}


def _identity(folder: Path) -> str:
    """The community that a folder belongs to. The first word is its platform."""
    return str(_state(folder).get("identity", ""))


def _erase(path: Path, identity: str, erased: Erased) -> None:
    from trustprop.sources.fetching.folder import opened

    fetcher = platform_named(identity.partition(" ")[0]).fetcher
    if _identity(path) != identity or not (fetcher and fetcher.remove_people):
        warn(
            f"Nobody is erased in the fetched folder {path}, which is gone or damaged. If it was"
            " moved, give it to `update`."
        )
        return
    try:
        with opened(path, fetcher.remove_people) as folder:
            if changed := folder.erase(erased):
                note(f"Erased in {path} too: {counted(changed, 'thread')} changed.")
    except TrustpropError as error:
        raise StoreError(
            f"The store is saved, but its fetched folder is not cleaned. {error}"
        ) from None
