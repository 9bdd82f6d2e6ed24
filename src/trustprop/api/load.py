"""From paths, frames or a store to a community."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from trustprop.api.common.community import Community
from trustprop.api.common.options import DataOptions, given, hints_from, names
from trustprop.base.errors import InputError, NotFoundError, StoreError
from trustprop.base.progress import log, step
from trustprop.data.identity.accounts import named, resolve
from trustprop.data.identity.addresses import first_address, stand_in, without_addresses
from trustprop.data.identity.erasure import erase, name_mark
from trustprop.data.past import UNDATED_VOTES, before, has_undated_votes
from trustprop.data.records import Records, spilled
from trustprop.data.settings import Settings
from trustprop.sources.groups import read_sources
from trustprop.sources.tables.dates import one_time
from trustprop.sources.tables.side_tables import read_attributes, read_names, read_shares
from trustprop.store.manifest import damaged, is_store
from trustprop.store.reading import Store
from trustprop.text.words import to_words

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
    records = spilled(read_raw(sources, chosen))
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


def read_raw(sources: list[Any], options: Mapping[str, Any]) -> Records:
    check_raw(sources)
    records = read_sources(sources, hints_from(options), to_words, is_store)
    check_found(records, sources)
    return records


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
        raise InputError(
            f"Found no posts or ratings in {', '.join(source_names(sources)) or 'nothing'}."
        )


def open_store(path: Path) -> Community:
    store = Store(path)
    try:
        saved = store.manifest["settings"]
        settings = Settings(
            **saved | {name: tuple(saved[name]) for name in ("exclude", "excluded_names")}
        )
        return Community(store.part("records", Records), settings, store.manifest["sources"], store)
    except (KeyError, TypeError) as error:
        raise damaged(path, repr(error)) from None


def still_excluding(community: Community, path: Path) -> Community:
    """Someone who asked to be erased from a store stays out when it is built again."""
    try:
        old = open_store(path).settings
    except StoreError:  # there is none, or it is too damaged to tell
        return community
    new = community.settings
    if set(old.exclude) <= set(new.exclude):
        return community
    log.info("The people whom this store excluded stay out. To bring them back, use a new folder.")
    settings = replace(
        new,
        exclude=tuple(sorted({*old.exclude, *new.exclude})),
        excluded_names=tuple(sorted({*old.excluded_names, *new.excluded_names})),
    )
    return Community(erase(community.records, old.exclude), settings, community.sources)


def report_dropped(community: Community) -> None:
    if dropped := community.dataset.dropped:
        log.info("Dropped rows: %s.", "; ".join(f"{why} ({n:,})" for why, n in dropped.items()))


def _is_empty(records: Records) -> bool:
    return not any(
        rows.select(pl.len()).collect().item() for rows in (records.posts, records.ratings)
    )


def is_built(source: Any) -> bool:
    return isinstance(source, Community) or _is_store(source)


def _is_store(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and is_store(Path(source).expanduser())


def _fit_settings(settings: Settings, options: Mapping[str, Any]) -> Settings:
    return replace(settings, **{name: options[name] for name in _FIT_OPTIONS if name in options})


def _excluding(settings: Settings, unwanted: list[str], records: Records) -> Settings:
    erased, marks = set(settings.exclude), set(settings.excluded_names)
    fresh = [n for n in unwanted if not {n, stand_in(first_address(n) or n)} & erased]
    ids = resolve([name for name in fresh if name_mark(name) not in marks], records)
    for name in (name for name in fresh if name_mark(name) in marks):
        with suppress(NotFoundError):  # erased already, unless someone else has the name now
            ids += resolve([name], records)
    if not ids:
        return settings
    marks.update(map(name_mark, named(pl.Series(ids), records)["name"]))
    return replace(
        settings, exclude=tuple(sorted({*erased, *ids})), excluded_names=tuple(sorted(marks))
    )


def adjusted(community: Community, options: Mapping[str, Any]) -> Community:
    """The community under these options: itself, if they change nothing."""
    hints = hints_from(options)
    for name in ("levels", "unknown"):
        if name in options and getattr(hints, name) != getattr(community.settings, name):
            raise InputError(
                f"This store was read with another --{name}. To change it, run: trustprop build"
                f" {' '.join(community.sources)} --{name} ... --out STORE"
            )
    records, settings = community.records, _fit_settings(community.settings, options)
    for option, table, read in (
        ("shares", "shares", read_shares),
        ("people", "attributes", read_attributes),
    ):
        if option in options:
            rows = read(options[option], hints).filter(
                ~pl.col("person").is_in(list(settings.exclude))
            )
            change: dict[str, Any] = {table: rows.lazy()}
            if not rows.equals(getattr(records, table).collect()):
                records = replace(records, **change)
    unwanted = names(options.get("exclude", ()))
    if "exclude_file" in options:
        unwanted += read_names(options["exclude_file"], hints)
    if unwanted:
        with step("Leaving people out"):
            settings = _excluding(settings, unwanted, records)
            if settings.exclude != community.settings.exclude:
                records = erase(records, settings.exclude)
    if "as_of" in options:
        records = before(records, cut := one_time(options["as_of"], "--as-of"))
        if _is_empty(records):
            raise InputError(f"Nothing in the data is from before {cut}.")
        if has_undated_votes(records):
            log.warning(UNDATED_VOTES)
    if records is community.records and settings == community.settings:
        return community
    refitted = Community(records, settings, community.sources)
    refitted.opened = community.opened
    return refitted
