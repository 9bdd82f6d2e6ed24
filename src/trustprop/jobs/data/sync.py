"""Fetch what is new, and build or update a store with it."""

from pathlib import Path
from typing import Annotated, Any, Unpack

from trustprop.base.errors import PartlyFetchedError
from trustprop.jobs.community import Community
from trustprop.jobs.data.build import build
from trustprop.jobs.data.fetch import Item, Mirror, NoWait, Private, Recheck, Site, fetch
from trustprop.jobs.data.info import info
from trustprop.jobs.data.update import update
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import DataOptions, Location
from trustprop.store.manifest import MANIFEST
from trustprop.store.writing import check_target


@job(hides=("as_of",), shown=lambda synced, given: [info(synced), f"Saved to {given['out']}."])
def sync(
    site: Site,
    out: Annotated[Location, Option("STORE", "The store to keep current. The first run makes it.")],
    *,
    folder: Annotated[
        Location | None, Option("FOLDER", "Where to keep what is fetched. Default STORE-fetched.")
    ] = None,
    item: Item = None,
    mirror: Mirror = None,
    private: Private = False,
    recheck: Recheck = False,
    no_wait: NoWait = False,
    **options: Unpack[DataOptions],
) -> Community:
    """`fetch` into a `folder`, and then `update` the store, or `build` it the first time.

    If only some threads fail, the store still gets all the others, and the error follows. After any
    other failure it stays as it is, since threads without their replies would seem to wait.
    """
    store = Path(out).expanduser()
    check_target(store)
    fetched = Path(folder or f"{store.resolve()}-fetched").expanduser()

    def take_in(paths: list[Path]) -> Community:
        if (store / MANIFEST).exists():
            return update(store, paths, **options)
        return build(paths, store, **options)

    how: dict[str, Any] = {"item": item, "mirror": mirror, "private": private, "recheck": recheck}
    try:
        paths = fetch(site, out=fetched, no_wait=no_wait, **how)
    except PartlyFetchedError as error:
        take_in([fetched])
        raise PartlyFetchedError(f"{error} The store has all the rest.") from None
    return take_in(paths)
