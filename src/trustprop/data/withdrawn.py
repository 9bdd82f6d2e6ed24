"""Channels and repositories that are no longer public.

They leave nothing behind but a hash, by which older files are kept from bringing them back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import permutations

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import counted, listed, warn
from trustprop.data.containers import KEEP, REMOVE
from trustprop.data.identity.marks import mark
from trustprop.data.records import FAR_FUTURE, SCHEMAS, Records, stacked

WITHDRAWN = "post in a channel or repository that is no longer public"
PLACE = ["origin", "site"]

CHOSEN = FAR_FUTURE
"""As the `seen` of a category: it is private, and the user has given it all the same."""


def place_mark(origin: str, site: str) -> str:
    return mark(f"{origin} {site}")


def withdrawn_places(
    sources: Sequence[Records], categories: pl.DataFrame, absent: str | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The table `withdrawn`, and the PLACE of each of its rows that these sources hold.

    `categories` has every source's rows. A place is public again once a newer list says so.
    """
    marks = stacked(sources, "withdrawn")
    open_rows = categories.filter(~pl.col("is_restricted"))
    marks = pl.concat([marks, _no_longer_listed(sources, open_rows, set(marks["mark"]), absent)])
    if marks.is_empty():
        return marks.drop("source"), categories.select(PLACE).clear()
    used = pl.concat(source.posts.select(PLACE) for source in sources).unique().collect()
    places = pl.concat([used, categories.select(PLACE)]).drop_nulls().unique()
    places = places.with_columns(
        mark=pl.Series([place_mark(*place) for place in places.rows()], dtype=pl.String)
    )
    listings = open_rows.join(places, PLACE).select("mark", listed="seen", listed_by="source")
    listed_at = pl.col("listed")
    # A list that was given before a place was withdrawn is older, whatever its times say.
    earlier = pl.when(pl.col("listed_by") < pl.col("source")).then(listed_at)
    table = (
        marks.join(listings, "mark", "left")
        .group_by("mark")
        .agg(seen=pl.max_horizontal("seen", earlier).max(), listed=listed_at.max())
        .filter(~((listed_at > pl.col("seen")) | (listed_at == CHOSEN)).fill_null(False))
        .select(*SCHEMAS["withdrawn"])
        .sort("mark")
    )
    return table, places.join(table, "mark", "semi").select(PLACE)


def with_workspaces_joined(categories: pl.DataFrame) -> pl.DataFrame:
    """Lists that share most of their channels get one name for their workspace."""
    names: dict[str, str] = {}
    for one, other in permutations(_lists(categories), 2):
        if one.is_like(other):
            both = [names.setdefault(each.workspace, each.workspace) for each in (one, other)]
            names = {old: min(both) if new in both else new for old, new in names.items()}
    return categories.with_columns(pl.col("workspace").replace(names)) if names else categories


@dataclass(frozen=True)
class _List:
    """One copy of a workspace's list of public channels."""

    source: int
    origin: str
    workspace: str
    seen: datetime
    names: dict[str, str]
    general: set[str]

    def is_like(self, other: "_List") -> bool:
        """One channel in common proves nothing, since two workspaces can share it."""
        shared = self.names.keys() & other.names.keys()
        return 2 * len(shared) >= min(len(self.names), len(other.names))


def _lists(categories: pl.DataFrame) -> list[_List]:
    channels = categories.filter(pl.col("workspace") != "").with_columns(
        pl.col("seen").fill_null(datetime.min)
    )
    lists = channels.group_by(key := ["source", "origin", "workspace", "seen"]).agg(
        "site", "name", general=pl.col("site").filter("is_general")
    )
    return [
        _List(source, origin, workspace, seen, dict(zip(sites, names, strict=True)), set(general))
        for source, origin, workspace, seen, sites, names, general in lists.sort(key).rows()
    ]


def _no_longer_listed(
    sources: Sequence[Records], categories: pl.DataFrame, known: set[str], absent: str | None
) -> pl.DataFrame:
    """Rows of `withdrawn` for the channels that a newer list lacks.

    One such channel was made private or deleted. Several may also mean an export of some channels.
    """
    rows: dict[str, tuple[datetime, int]] = {}
    for old, new in permutations(_lists(categories), 2):
        missing = {
            site: name
            for site, name in old.names.items()
            if site not in new.names and place_mark(old.origin, site) not in known
        }
        # The general channel is always public, so a list without it is only a part.
        if absent == KEEP or not missing or old.general & missing.keys() or not old.is_like(new):
            continue
        is_newer = (new.seen, new.source) > (old.seen, old.source)
        if not is_newer:  # it may be of an earlier period, and yet made later
            used = _used_before(sources[old.source], new.seen) if new.source > old.source else ()
            missing = {site: name for site, name in missing.items() if site in used}
        if not missing:
            continue
        which = counted(len(missing), "channel")
        if absent != REMOVE and (len(missing) > 1 or not is_newer or new.source < old.source):
            raise InputError(
                f"One export lacks {which} that another has: {listed(sorted(missing.values()))}."
                " If they were made private or deleted, give `absent=remove`. If it is an export"
                " of only some channels, give `absent=keep`."
            )
        fresh = {place_mark(old.origin, site) for site in missing} - rows.keys()
        if fresh:
            warn(
                f"Removed {which} that channels.json no longer lists as public. For an export of"
                " only some channels, give `absent=keep`."
            )
        rows |= dict.fromkeys(fresh, (max(new.seen, old.seen), new.source))
    schema = {**SCHEMAS["withdrawn"], "source": pl.Int32}
    return pl.DataFrame([(key, *rest) for key, rest in rows.items()], schema, orient="row")


def _used_before(source: Records, time: datetime) -> set[str]:
    earlier = source.posts.filter(pl.col("created") < time)
    return set(earlier.select("site").unique().collect().to_series())
