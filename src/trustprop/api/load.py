"""From paths, frames or a store to a community."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from trustprop.api.common.community import Community
from trustprop.api.common.options import DataOptions, given, hints_from, names
from trustprop.base.errors import InputError
from trustprop.base.notes import note, warn
from trustprop.base.progress import step
from trustprop.data.identity.addresses import without_addresses
from trustprop.data.identity.erasure import erase, marked, without_names
from trustprop.data.identity.marks import Erased
from trustprop.data.merging import merge
from trustprop.data.past import UNDATED_VOTES, before, has_undated_votes
from trustprop.data.records import Records, spilled
from trustprop.data.settings import Settings
from trustprop.sources.groups import read_sources
from trustprop.sources.tables.dates import one_time
from trustprop.sources.tables.side_tables import read_attributes, read_names, read_shares
from trustprop.store.manifest import is_store
from trustprop.store.reading import Store

Source = Any
"""A path or frame, a list of them, a store's path, or a `Community`."""

_FIT_OPTIONS = ("topic_by", "documents", "min_posts", "seed")


def load(source: Source, **options: Unpack[DataOptions]) -> Community:
    """Read a community. A store that is asked for other settings is fitted again in memory."""
    chosen = given(options, DataOptions)
    sources = as_list(source)
    if len(sources) == 1 and isinstance(sources[0], Community):
        return adjusted(sources[0], chosen)
    if len(sources) == 1 and _is_store(sources[0]):
        return adjusted(open_store(Path(sources[0]).expanduser()), chosen)
    settings = first_settings(chosen)  # a mistyped option should not wait for a long read
    records = spilled(merged(read_raw(sources, chosen)))
    check_found(records, sources)
    community = adjusted(Community(records, settings, source_names(sources)), chosen)
    report_dropped(community)
    return community


def first_settings(options: Mapping[str, Any]) -> Settings:
    """All but who is excluded, which only the records can tell."""
    hints = hints_from(options)
    return _fit_settings(Settings(levels=hints.levels, unknown=hints.unknown), options)


def as_list(source: Source) -> list[Any]:
    return list(source) if isinstance(source, list | tuple) else [source]


def source_names(sources: list[Any]) -> list[str]:
    return [
        without_addresses(Path(s).absolute().name)
        if isinstance(s, str | os.PathLike)
        else "a frame"
        for s in sources
    ]


def read_raw(sources: list[Any], options: Mapping[str, Any]) -> list[Records]:
    check_raw(sources)
    return read_sources(sources, hints_from(options), is_store)


def merged(parts: list[Records]) -> Records:
    with step("Merging the sources"):
        return merge(parts)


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
    if _is_empty(records):
        raise nothing_found(sources)


def nothing_found(sources: list[Any]) -> InputError:
    return InputError(
        f"Found no posts or ratings in {', '.join(source_names(sources)) or 'nothing'}."
    )


def open_store(path: Path) -> Community:
    store = Store(path)
    return Community(*store.contents(), store)


def excluding(community: Community, erased: Erased, unwanted: Sequence[str] = ()) -> Community:
    """Without those `erased` before, under whatever name they come back, nor the `unwanted`."""
    records, settings = community.records, community.settings
    if not (erased := erased | settings.erased) and not unwanted:
        return community
    with step("Leaving people out"):
        erased = marked(records, erased, unwanted)
        sources = without_names(pl.Series(community.sources, dtype=pl.String), erased)
        return Community(
            erase(records, erased), replace(settings, erased=erased), sources.to_list()
        )


def report_dropped(community: Community) -> None:
    if dropped := community.dataset.dropped:
        note(f"Dropped rows: {'; '.join((f'{why} ({n:,})' for why, n in dropped.items()))}.")


def _is_empty(records: Records) -> bool:
    return not any(rows.select(pl.len()).collect().item() for rows in (records.posts, records.acts))


def is_built(source: Any) -> bool:
    return isinstance(source, Community) or _is_store(source)


def _is_store(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and is_store(Path(source).expanduser())


def _fit_settings(settings: Settings, options: Mapping[str, Any]) -> Settings:
    return replace(settings, **{name: options[name] for name in _FIT_OPTIONS if name in options})


def adjusted(community: Community, options: Mapping[str, Any]) -> Community:
    """The community under these options: itself, if they change nothing."""
    hints = hints_from(options)
    for name in ("levels", "unknown"):
        if name in options and getattr(hints, name) != getattr(community.settings, name):
            raise InputError(
                f"This store was read with another `{name}=`. To change it, build it again from"
                f" {', '.join(community.sources)}."
            )
    records, settings = community.records, _fit_settings(community.settings, options)
    for option, table, read in (
        ("shares", "shares", read_shares),
        ("people", "attributes", read_attributes),
    ):
        if option in options:
            rows = read(options[option], hints)
            rows = rows.filter(
                ~pl.col("person").is_in(settings.erased.among(rows["person"]).implode())
            )
            if not rows.equals(records.tables[table].collect()):
                records = records.replace(**{table: rows})
    unwanted, sources = names(options.get("exclude", ())), community.sources
    if "exclude_file" in options:
        unwanted += read_names(options["exclude_file"], hints)
    if unwanted and marked(records, settings.erased, unwanted) != settings.erased:
        fewer = excluding(Community(records, settings, sources), settings.erased, unwanted)
        records, settings, sources = fewer.records, fewer.settings, fewer.sources
    cut = community.as_of
    if "as_of" in options:
        records = before(records, cut := one_time(options["as_of"], "as_of"))
        if _is_empty(records):
            raise InputError(f"Nothing in the data is from before {cut}.")
        if has_undated_votes(records):
            warn(UNDATED_VOTES)
    if records is community.records and settings == community.settings:
        return community
    refitted = Community(records, settings, sources)
    refitted.opened, refitted.as_of = community.opened, cut
    return refitted
