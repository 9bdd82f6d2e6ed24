"""From paths, frames or a store to a community."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from trustprop.base.errors import InputError, quoted
from trustprop.base.notes import note
from trustprop.intake.pipeline import NOTHING, Choices, Contents, NothingFoundError, take_in
from trustprop.jobs.community import Community
from trustprop.jobs.options import DataOptions, Source, given, hints_from, names
from trustprop.model.addresses import without_addresses
from trustprop.model.config import Config
from trustprop.model.marks import Erased, typed_mark
from trustprop.model.records import Records, height
from trustprop.model.settings import Settings
from trustprop.sources.config import DEFAULT_FILE, read_config
from trustprop.sources.git.exports import hint_for, with_clones
from trustprop.sources.groups import grouped
from trustprop.sources.platforms import on_live_site
from trustprop.sources.reading import read_groups
from trustprop.sources.tables import side_tables
from trustprop.sources.tables.dates import one_time
from trustprop.sources.tables.table import Hints
from trustprop.store.fetched import erased_in_fetched
from trustprop.store.manifest import is_store
from trustprop.store.reading import Store

_FIT_OPTIONS = ("topic_by", "documents", "min_posts", "neutral", "seed")
_NOBODY = Erased()


def load(source: Source, **options: Unpack[DataOptions]) -> Community:
    """Read a community. A store that is asked for other settings is fitted again in memory."""
    return load_without(as_list(source), given(options, DataOptions))


def load_without(
    sources: list[Any], options: Mapping[str, Any], erased: Erased = _NOBODY
) -> Community:
    """As `load`, but also leave out the `erased`: those excluded from a store being replaced."""
    is_loaded = len(sources) == 1 and isinstance(sources[0], Community)
    config = None if is_loaded and "config" not in options else config_from(options)
    if len(sources) == 1 and is_built(source := sources[0]):
        old = source if isinstance(source, Community) else open_store(Path(source).expanduser())
        held = Contents(old.records, old.settings, old.sources)
        if not is_loaded and _with_config(config, old.settings) != old.settings:
            note(
                "The store was built with other bots or ignored labels, so it is fitted again in"
                " memory.",
                advice="To spare that, `update` it with `config=`.",
            )
        changed = taken_in(held, choices_from(options, config, held, erased), old=old)
        return (changed or old).with_config(config or old.config)
    held = before_reading(sources, options)
    hints = hints_from(options)
    found = read_groups(list(grouped(with_clones(sources, hints), is_store)), hints)
    try:
        community = taken_in(held, choices_from(options, config, held, erased), found)
    except NothingFoundError as error:
        raise InputError(f"{error}{hint_for(sources)}") from None
    assert community
    _check_something_kept(community)
    report_reading(community)
    return community.with_config(config or Config())


def config_from(options: Mapping[str, Any]) -> Config | None:
    if "config" in options:
        return read_config(Path(options["config"]).expanduser())
    return read_config(DEFAULT_FILE) if DEFAULT_FILE.is_file() else None


def _with_config(config: Config | None, settings: Settings) -> Settings:
    """The settings, with the config's part in them. Without a config, a store keeps what it has."""
    if config is None:
        return settings
    bots, labels = sorted(set(map(typed_mark, config.bots))), sorted(set(config.ignore_labels))
    return replace(settings, bots=bots, ignored_labels=labels)


def taken_in(
    held: Contents, choices: Choices, found: Iterable[Records] = (), old: Community | None = None
) -> Community | None:
    """The community from `take_in`, or None if unchanged. It keeps `old`'s store and `as_of`."""
    if not (result := take_in(held, choices, found)):
        return None
    now, cleaned = result
    community = Community(now.records, now.settings, now.sources)
    community.cache.put(cleaned)
    community.opened = old.opened if old else None
    community.as_of = choices.as_of or (old.as_of if old else None)
    return community


def before_reading(sources: list[Any], options: Mapping[str, Any]) -> Contents:
    """A community before its files and frames are read."""
    hints = hints_from(options)
    settings = Settings(levels=hints.levels, unknown=hints.unknown)
    return Contents(
        NOTHING, replace(settings, erased=erased_in_fetched(sources)), names_of(sources)
    )


def choices_from(
    options: Mapping[str, Any], config: Config | None, held: Contents, erased: Erased = _NOBODY
) -> Choices:
    """Check the options and read their tables, so that a typo is found before a long read."""
    hints, settings = hints_from(options), _with_config(config, held.settings)
    for name in ("levels", "unknown"):
        if name in options and _as_read(hints)[name] != _as_read(settings)[name]:
            raise InputError(
                f"This store was read with another `{name}=`. To change it, build it again from"
                f" {', '.join(held.sources)}."
            )
    if erased | settings.erased != settings.erased:
        note("Anyone whom this store excluded stays out. To start afresh, use a new folder.")
    words = Erased.of_words(names(options.get("keep_word")), names(options.get("erase_word")))
    fit = {name: options[name] for name in _FIT_OPTIONS if name in options}
    settings = replace(settings, **fit, erased=settings.erased | erased | words)
    for word in filter(settings.erased.insists_on, names(options.get("keep_word"))):
        raise InputError(
            f"`keep_word=` cannot undo `erase_word=` for {quoted(word)}. Build in a new folder."
        )
    exclude = names(options.get("exclude"))
    if "exclude_file" in options:
        exclude += side_tables.read_names(options["exclude_file"], hints)
    tables = {
        table: read(options[option], hints)
        for option, table, read in (
            ("same_person", "same_person", side_tables.read_same_person),
            ("topic_names", "topic_names", side_tables.read_topic_names),
            ("shares", "shares", side_tables.read_shares),
            ("people", "attributes", side_tables.read_attributes),
        )
        if option in options
    }
    as_of = one_time(options["as_of"], "as_of") if "as_of" in options else None
    return Choices(settings, hints.absent, exclude, tables, as_of)


def _as_read(given: Hints | Settings) -> dict[str, Any]:
    """The options that affect reading. Levels are lower-cased, as case only affects display."""
    levels = {name.lower(): value for name, value in given.levels.items()}
    return {"levels": levels, "unknown": given.unknown}


def as_list(source: Source) -> list[Any]:
    return list(source) if isinstance(source, list | tuple) else [source]


def names_of(sources: list[Any]) -> list[str]:
    """What to call these files and frames. Each must exist, and must not be a store."""
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    for path in paths:
        if str(path) != "-" and not Path(path).expanduser().exists():
            raise InputError(f"{path}: No such file or folder.")
    for source in filter(is_built, sources):
        raise InputError(f"{source} is a store, so give it alone. `update` adds files to it.")
    return [
        without_addresses(Path(s).absolute().name)
        if isinstance(s, str | os.PathLike)
        else "a frame"
        for s in sources
    ]


def is_built(source: Any) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    return is_store(Path(source).expanduser()) if is_path else isinstance(source, Community)


def open_store(path: Path) -> Community:
    store = Store(path)
    return Community(*store.contents(), store)


def _check_something_kept(community: Community) -> None:
    """Raise if every row was dropped. A reply whose thread's first page may yet come counts as
    kept, since a forum's pages can arrive in any order."""
    dataset, records = community.dataset, community.records
    if dataset.posts.is_empty() and dataset.persons.is_empty():
        waiting = records.posts.filter(pl.col("removed").is_null(), on_live_site(records.origins))
        if not height(waiting):
            sources = ", ".join(community.sources)
            raise InputError(f"Every row of {sources} was dropped: {_counts(dataset.dropped)}.")


def report_reading(community: Community, earlier: Community | None = None) -> None:
    """Note numeric topics, merged accounts and dropped rows, minus the counts of `earlier`."""
    topics = community.dataset.topics["topic"]
    if 2 * topics.str.contains(r"^\d+$").sum() > len(topics):
        note(
            "The topics are numbers, since no file names them.",
            advice="Add the forum's site.json, or give `topic_names=` with"
            " a table of topic and name. `topics` shows each one's words.",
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
