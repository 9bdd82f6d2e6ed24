"""From paths, frames or a store to a community."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import note
from trustprop.base.progress import step
from trustprop.intake.merging.merge import merge
from trustprop.jobs.adjusting import adjusted, with_fit_options
from trustprop.jobs.community import Community
from trustprop.jobs.options import DataOptions, Source, given, hints_from
from trustprop.model.addresses import without_addresses
from trustprop.model.records import Records, height, spilled
from trustprop.model.settings import Settings
from trustprop.sources.groups import grouped
from trustprop.sources.platforms import origins_with
from trustprop.sources.reading import read_groups
from trustprop.store.manifest import is_store
from trustprop.store.reading import Store


def load(source: Source, **options: Unpack[DataOptions]) -> Community:
    """Read a community. A store that is asked for other settings is fitted again in memory."""
    chosen = given(options, DataOptions)
    sources = as_list(source)
    if len(sources) == 1 and isinstance(sources[0], Community):
        return adjusted(sources[0], chosen)
    if len(sources) == 1 and _is_store(sources[0]):
        return adjusted(open_store(Path(sources[0]).expanduser()), chosen)
    settings = first_settings(chosen)  # a mistyped option should not wait for a long read
    check_raw(sources)
    hints = hints_from(chosen)
    records = spilled(
        merged(list(read_groups(list(grouped(sources, is_store)), hints)), hints.absent)
    )
    check_found(records, sources)
    community = adjusted(Community(records, settings, source_names(sources)), chosen)
    _check_something_kept(community)
    report_reading(community)
    return community


def first_settings(options: Mapping[str, Any]) -> Settings:
    """All but who is excluded, which only the records can tell."""
    hints = hints_from(options)
    return with_fit_options(Settings(levels=hints.levels, unknown=hints.unknown), options)


def as_list(source: Source) -> list[Any]:
    return list(source) if isinstance(source, list | tuple) else [source]


def source_names(sources: list[Any]) -> list[str]:
    return [
        without_addresses(Path(s).absolute().name)
        if isinstance(s, str | os.PathLike)
        else "a frame"
        for s in sources
    ]


def merged(parts: list[Records], absent: str | None) -> Records:
    with step("Merging the sources"):
        return merge(parts, absent)


def check_raw(sources: list[Any]) -> None:
    for source in sources:
        if (
            isinstance(source, str | os.PathLike)
            and str(source) != "-"
            and not Path(source).expanduser().exists()
        ):
            raise InputError(f"{source}: No such file or folder.")
    for source in sources:
        if is_built(source):
            raise InputError(f"{source} is a store, so give it alone. `update` adds files to it.")


def check_found(records: Records, sources: list[Any]) -> None:
    if records.is_empty():
        raise nothing_found(sources)


def _check_something_kept(community: Community) -> None:
    """A forum's pages may come in any order, so a reply that awaits its first page is something."""
    dataset = community.dataset
    if dataset.posts.is_empty() and dataset.persons.is_empty():
        public = community.records.posts.filter(pl.col("removed").is_null())
        paged = origins_with(lambda each: each.exports_whole_threads, community.records.origins)
        if not height(public.filter(pl.col("origin").is_in(paged))):
            sources = ", ".join(community.sources)
            raise InputError(f"Every row of {sources} was dropped: {_counts(dataset.dropped)}.")


def nothing_found(sources: list[Any]) -> InputError:
    return InputError(
        f"Found no posts or ratings in {', '.join(source_names(sources)) or 'nothing'}."
    )


def open_store(path: Path) -> Community:
    store = Store(path)
    return Community(*store.contents(), store)


def report_reading(community: Community, earlier: Community | None = None) -> None:
    """What the user should know of a fresh read. The counts leave out those of an `earlier` one."""
    topics = community.dataset.topics["topic"]
    if 2 * topics.str.contains(r"^\d+$").sum() > len(topics):
        note(
            "The topics are numbers, since no file names them. Add the forum's site.json, or give"
            " `topic_names=` with a table of topic and name. `topics` shows each one's words."
        )
    merged, dropped = Counter(community.dataset.cleaned.merged), Counter(community.dataset.dropped)
    if earlier:
        merged -= Counter(earlier.dataset.cleaned.merged)
        dropped -= Counter(earlier.dataset.dropped)
    if merged:
        note(f"Merged accounts: {_counts(merged)}.")
    if dropped:
        note(f"Dropped rows: {_counts(dropped)}.")


def _counts(reasons: Mapping[str, int]) -> str:
    return "; ".join(f"{why} ({count:,})" for why, count in reasons.items())


def is_built(source: Any) -> bool:
    return isinstance(source, Community) or _is_store(source)


def _is_store(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and is_store(Path(source).expanduser())
