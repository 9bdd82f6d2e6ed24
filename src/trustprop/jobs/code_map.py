"""What lies in one folder of a repository, how much each part changes, and who looks after it."""

import polars as pl

from trustprop.attention.scene import Scene
from trustprop.base.errors import not_found
from trustprop.jobs.community import Community
from trustprop.trust.code.owners.folders import in_files, in_folders, shares, venues_with_paths
from trustprop.trust.code.paths import note_missing_files, typed_paths
from trustprop.trust.code.router import has_changes
from trustprop.trust.code.work import WROTE, plain_work
from trustprop.trust.standing import path_index

_DAYS = 365


def repositories(community: Community) -> dict[str, int]:
    """The venues whose changes list their files, by name."""
    network, names = community.network, community.dataset.venues["venue"]

    def work_out() -> dict[str, int]:
        venues = venues_with_paths(network) if has_changes(network.dataset) else []
        return {names[venue] or "": venue for venue in venues}

    return network.remembered("repositories", work_out)


def home_of(community: Community, path: str) -> str:
    """The repository with the most changes under this path."""
    cells, [typed] = path_index(community.network).cells, typed_paths(path or "/")[:1]
    counts = dict(
        cells.filter(pl.col("path").str.starts_with(typed)).group_by("venue").len().rows()
    )
    venues = repositories(community)
    return max(venues, key=lambda name: counts.get(venues[name], 0))


def parts_of(community: Community, venue: int, path: str) -> tuple[str, pl.DataFrame]:
    """The path as the map has it, and `owners`' rows for it and for each folder and file in it.

    A folder ends in a slash, and the top is "". `recent` is the number of changes that were merged
    there in the last _DAYS, or ever if there are no dates.
    """
    network, [typed] = community.network, typed_paths(path or "/")[:1]
    note_missing_files(network)
    depth, place = typed.count("/") + bool(typed), pl.col("folder")
    places = pl.concat([in_folders(network, venue, depth + 1), in_files(network, venue)])
    known = places["folder"].unique().sort()
    if not (found := [each for each in (f"{typed}/", typed) if each in known]):
        raise not_found("file or folder", typed, known)
    path = found[0]
    is_inside = place.str.starts_with(path) & place.str.strip_prefix(path).str.contains("^[^/]+/?$")
    places = places.filter((place == path) | (is_inside & (path[-1:] in ("", "/"))))
    scene = Scene(network, venue=venue)
    merged = plain_work(network).filter(did=WROTE)
    merged = merged.filter(pl.col("created") > scene.start(_DAYS)) if scene.end else merged
    recent = places.join(merged, "thread", "semi").group_by("folder").len("recent")
    rows = shares(network, places).join(recent, "folder", "left", maintain_order="left")
    return path, rows.select(
        place.alias("path"),
        *community.dataset.persons[rows["author"]],
        *("part", "bus_factor", "changes", "reviews"),
        pl.col("recent").fill_null(0).cast(pl.Int64),
    )
