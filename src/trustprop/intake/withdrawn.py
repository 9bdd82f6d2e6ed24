"""Channels and repositories that are no longer public.

Only a hash of each is kept, so that older files cannot bring it back.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import permutations

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import counted, listed, note, warn
from trustprop.intake.merging.containers import KEEP, REMOVE
from trustprop.model.platform import GIVEN_ON_PURPOSE, place_mark
from trustprop.model.records import SCHEMAS, Records, stacked
from trustprop.sources.platforms import words_of

WITHDRAWN = "post in a channel or repository that is no longer public"
PLACE = ["origin", "site"]
_IS_CHANNEL = pl.col("is_general").is_not_null()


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
    is_newer = (listed_at > pl.col("seen")) | (listed_at == GIVEN_ON_PURPOSE)
    is_kept = pl.col("is_listed_since") & (absent == KEEP)
    table = (
        marks.join(listings, "mark", "left")
        .group_by("mark")
        .agg(
            seen=pl.max_horizontal("seen", earlier).max(),
            listed=listed_at.max(),
            is_listed_since=pl.max("listed_by") > pl.max("source"),
        )
        .filter(~(is_newer | is_kept).fill_null(False))
        .select(*SCHEMAS["withdrawn"])
        .sort("mark")
    )
    return table, places.join(table, "mark", "semi").select(PLACE)


def with_workspaces_joined(categories: pl.DataFrame) -> pl.DataFrame:
    """Lists that share most of their channels get one name for their workspace.

    An older store has no names of workspaces, and may hold several. So its list takes the name of
    a similar one, but never joins two others.
    """
    names: dict[str, str] = {}
    unnamed = None
    for one, other in permutations(_channel_lists(categories), 2):
        if not other.workspace or not one.is_like(other):
            continue
        if one.workspace:
            both = [names.setdefault(name, name) for name in (one.workspace, other.workspace)]
            names = {old: min(both) if new in both else new for old, new in names.items()}
        else:
            unnamed = other.workspace
    workspace = pl.col("workspace").fill_null(pl.when(_IS_CHANNEL).then(pl.lit(unnamed, pl.String)))
    return categories.with_columns(workspace.replace(names) if names else workspace)


@dataclass(frozen=True)
class _ChannelList:
    """One copy of a workspace's public channels: their `names` by id."""

    source: int
    origin: str
    workspace: str | None
    seen: datetime
    names: dict[str, str]
    general: set[str]

    def is_like(self, other: "_ChannelList") -> bool:
        """Whether at least half of the shorter list is shared. One channel in common proves
        nothing, since two workspaces can share it."""
        shared = self.names.keys() & other.names.keys()
        return 2 * len(shared) >= min(len(self.names), len(other.names))


def _channel_lists(categories: pl.DataFrame) -> list[_ChannelList]:
    channels = categories.filter(_IS_CHANNEL).with_columns(pl.col("seen").fill_null(datetime.min))
    lists = channels.group_by(key := ["source", "origin", "workspace", "seen"]).agg(
        "site", "name", general=pl.col("site").filter("is_general")
    )
    return [
        _ChannelList(source, origin, workspace, seen, dict(zip(ids, names, strict=True)), set(main))
        for source, origin, workspace, seen, ids, names, main in lists.sort(key).rows()
    ]


def _no_longer_listed(
    sources: Sequence[Records], categories: pl.DataFrame, known: set[str], absent: str | None
) -> pl.DataFrame:
    """Rows of `withdrawn` for the channels that a newer list lacks.

    One such channel was made private or deleted. Several may also mean an export of some channels.
    """
    rows: dict[str, tuple[datetime, int]] = {}
    doubtful: set[str] = set()
    lists = _channel_lists(categories) if absent != KEEP else []
    for old, new, missing in _shortened(lists, known):
        words = words_of(old.origin, sources[old.source].origins)
        is_newer = (new.seen, new.source) > (old.seen, old.source)
        if not is_newer and new.source <= old.source:
            continue
        is_clear = is_newer and len(missing) == 1 and new.source >= old.source
        if not is_clear and absent != REMOVE:
            seems_older = not is_newer and new.seen > datetime.min
            if seems_older and not missing & _used_before(sources[old.source], new.seen):
                doubtful |= missing  # the list may be from before they were made
                continue
            raise InputError(
                f"One export lacks {counted(len(missing), words.category)} that another has:"
                f" {listed(sorted(old.names[site] for site in missing))}. If they were made private"
                " or deleted, give `absent=remove`. If it is an export of only some"
                f" {words.category}s, give `absent=keep`."
            )
        marks = (place_mark(old.origin, site) for site in missing)
        rows |= dict.fromkeys(marks, (max(new.seen, old.seen), new.source))
    if rows:
        warn(
            f"Removed {counted(len(rows), words.category)} that {words.listing} no longer lists as"
            " public. If it was only left out, give an export that has it, with `absent=keep`."
        )
    if doubtful:
        note(
            f"Kept {counted(len(doubtful), words.category)} that the later files lack, since those"
            " may be older. If it was made private or deleted, give `absent=remove`."
        )
    schema = {**SCHEMAS["withdrawn"], "source": pl.Int32}
    return pl.DataFrame([(key, *rest) for key, rest in rows.items()], schema, orient="row")


def _shortened(
    lists: list[_ChannelList], withdrawn: set[str]
) -> Iterator[tuple[_ChannelList, _ChannelList, set[str]]]:
    """Two lists of one workspace, and the channels that only the first has, if there are any."""
    for new in lists:
        elsewhere = {site for other in lists if not other.is_like(new) for site in other.names}
        for old in filter(new.is_like, lists):
            ids = old.names.keys() - new.names.keys() - elsewhere
            missing = {site for site in ids if place_mark(old.origin, site) not in withdrawn}
            # The general channel is always public, so a list without it is incomplete.
            if missing and not old.general & missing:
                yield old, new, missing


def _used_before(source: Records, time: datetime) -> set[str]:
    earlier = source.posts.filter(pl.col("created") < time)
    return set(earlier.select("site").unique().collect().to_series())
