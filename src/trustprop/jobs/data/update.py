"""Merge newer files into a store, or erase someone from it."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Unpack

from trustprop import __version__
from trustprop.base.errors import InputError, StoreError
from trustprop.base.notes import note
from trustprop.intake.pipeline import Contents, nothing_found
from trustprop.jobs import options as types
from trustprop.jobs.community import Community
from trustprop.jobs.data.build import WOULD_CUT
from trustprop.jobs.data.info import info
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import (
    as_list,
    choices_from,
    config_from,
    names_of,
    open_store,
    report_reading,
    taken_in,
)
from trustprop.jobs.options import Location, Sources
from trustprop.model.records import collected, height
from trustprop.sources.files.fingerprints import Fingerprints, unread
from trustprop.sources.git.exports import with_clones
from trustprop.sources.git.reader import Clone
from trustprop.sources.groups import grouped
from trustprop.sources.platforms import origins_with
from trustprop.sources.reading import read_groups
from trustprop.store.fetched import erase_in_fetched
from trustprop.store.format1 import with_category_ids, with_stable_ids
from trustprop.store.manifest import is_store
from trustprop.store.reading import note_missing_evidence
from trustprop.store.stages import quickly_updated
from trustprop.store.writing import locked, write_store


@job(hides=("as_of",), shown=lambda updated, given: [info(updated), f"Saved to {given['store']}."])
def update(
    store: Annotated[Location, Option("STORE", "The store to update.", is_positional=True)],
    source: Annotated[Sources, Option("[SOURCE...]", "The newer files.", is_positional=True)] = (),
    *,
    refit: Annotated[bool, Option("", "Fit every model again, as a build does.")] = False,
    **options: Unpack[types.DataOptions],
) -> Community:
    """Merge newer files into a store. The new rows count at once.

    Repeats are ignored, edits replace, and whoever was deleted or excluded stays out. Fitted models
    are kept until a tenth of the rows have changed. With `refit`, the result is a full build's.
    An option such as `exclude` needs no source.
    """
    path = Path(store).expanduser()
    if not is_store(path):
        raise StoreError(f"{path} is not a store. Give the store first, or make one with `build`.")
    chosen, sources = types.given(options, types.DataOptions), as_list(source)
    if "as_of" in chosen:
        raise InputError(WOULD_CUT)
    if not (sources or refit or chosen.keys() - {"threads"}):
        raise InputError("Give the newer files, or an option such as `exclude=`.")
    names, config = names_of(sources), config_from(chosen)
    chosen.pop("config", None)  # it has no bearing on how files are read
    with locked(path):  # lock before reading, or one of two concurrent updates would be lost
        old = open_store(path)
        choices = choices_from(chosen, config, Contents(old.records, old.settings, old.sources))
        recorded = {"levels": old.settings.levels, "unknown": old.settings.unknown}
        has_dump = bool(origins_with(lambda each: each.exports_whole_sites, old.records.origins))
        hints = replace(types.hints_from(recorded | chosen), has_dump=has_dump)
        # An option may change how a file is read, or what is kept of it.
        known = Fingerprints() if refit or chosen else old.cache.get(Fingerprints, Fingerprints)
        found = with_clones(sources, hints, old.records.clones.collect())
        clones = [each for each in found if isinstance(each, Clone)]
        files = list(grouped([each for each in found if not isinstance(each, Clone)], is_store))
        groups, fingerprints = unread(files, known, __version__) if files else ([], known)
        is_same = not files or (known.rest and fingerprints.rest == known.rest and not groups)
        is_asked = refit or chosen or choices.settings != old.settings
        if is_same and not is_asked and all(each.is_unchanged() for each in clones):
            note("No file has changed since the last update.")
            erase_in_fetched(path, sources, old.settings.erased)
            return old.with_config(config or old.config)
        newer = list(read_groups([*groups, *clones], hints))
        if sources and not any(height(rows) for each in newer for rows in each.tables.values()):
            raise nothing_found(names)
        records = old.records
        if newer:
            old.records = records.replace(posts=collected(records.posts))  # read them once
            records = with_category_ids(with_stable_ids(old.records, newer), newer)
        held = Contents(records, old.settings, list(dict.fromkeys(old.sources + names)))
        community = taken_in(held, choices, newer) or Community(records, old.settings, held.sources)
        report_reading(community, earlier=old)
        note_missing_evidence(community.records)
        assert old.opened
        kept = None if refit else quickly_updated(old.opened, old.network, community.network)
        fitted = chain(kept, [fingerprints]) if kept else community.fitted()
        write_store(path, fitted, community.sources, community.settings)
        erase_in_fetched(path, sources, community.settings.erased)
    return community.with_config(config or old.config)
