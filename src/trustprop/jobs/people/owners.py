"""Who looks after each folder; also writes and checks CODEOWNERS."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Unpack

import polars as pl

from trustprop.base.errors import InputError, check_choice
from trustprop.base.notes import note
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import TOP, DataOptions, Location, Source
from trustprop.model.dataset import IS_WRITTEN
from trustprop.ranking.network import Network
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import open_path
from trustprop.trust.code.owners.checking import problems
from trustprop.trust.code.owners.folders import in_folders, shares, venues_with_paths
from trustprop.trust.code.owners.writing import written
from trustprop.trust.code.paths import note_missing_files, require_paths
from trustprop.trust.code.router import has_changes

CODEOWNERS = "codeowners"
_LARGEST_FILE = 3_000_000  # bytes, as on GitHub


@job(
    is_served=True,
    formats=(CODEOWNERS,),
    has_failed=lambda rows, given: "check" in given and rows.height > 0,
)
def owners(
    source: Source,
    *,
    depth: Annotated[int, Option("N", "How many folders deep to go. Default 2.", least=0)] = 2,
    top: Annotated[int, replace(TOP, help="People for each folder. 0 lists all. Default 3.")] = 3,
    check: Annotated[
        Location | None, Option("FILE", "List what is wrong with this CODEOWNERS file.")
    ] = None,
    format: str | None = None,
    **options: Unpack[DataOptions],
) -> Any:
    """For each folder's leading people: `path`, `person`, `name`, their `part` of its work, its
    `bus_factor`, when they were `last_active`, and their `changes` and `reviews` there.

    With the `format` codeowners, the result is the text of a CODEOWNERS file. With `check`, it is
    that file's faults: `problem`, `line`, `pattern`, `owner` and `detail`.
    """
    if format is not None:
        check_choice("format", format, [CODEOWNERS])
    if format and check is not None:
        raise InputError("Give `check=` or `format=codeowners`, not both.")
    text = None if check is None else _read(Path(check).expanduser())
    network = load(source, **options).network
    require_paths(network, "`owners`")
    if not has_changes(network.dataset):
        raise InputError("`owners` needs reviewed or merged changes, and this data has none.")
    note_missing_files(network)
    venues = venues_with_paths(network)
    if text is None and not format:
        return pl.concat(_listed(network, venue, depth, top, len(venues) > 1) for venue in venues)
    if len(venues) > 1:
        raise InputError("A CODEOWNERS file is for one repository. Give only its sources.")
    if text is None:
        return written(network, venues[0], depth)
    found = problems(network, venues[0], text, depth)
    if found.is_empty():
        note(f"{check} has no stale owner or dead pattern, and leaves out no busy folder.")
    return found


def _read(path: Path) -> str:
    if path.is_file() and path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"{path} is over 3 MB, so GitHub ignores it.")
    return "".join(decode(file.name, file.read(), None) for file in open_path(path))


def _listed(network: Network, venue: int, depth: int, top: int, is_named: bool) -> pl.DataFrame:
    dataset, rows = network.dataset, shares(network, in_folders(network, venue, depth))
    rows = rows.filter((pl.int_range(pl.len()).over("folder") < top) | (top == 0))
    active = dataset.posts.filter(IS_WRITTEN).group_by("author").agg(active=pl.max("created"))
    rows = rows.join(active, "author", "left", maintain_order="left")
    return rows.select(
        *([pl.lit(dataset.venues["venue"][venue]).alias("source")] * is_named),
        pl.col("folder").replace("", "/").alias("path"),
        *dataset.persons[rows["author"]],
        "part",
        "bus_factor",
        pl.coalesce("active", "last").dt.date().alias("last_active"),
        "changes",
        "reviews",
    )
