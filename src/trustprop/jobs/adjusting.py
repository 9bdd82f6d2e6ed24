"""A community under the options that change its records: people's own tables, erasure, a date."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from trustprop.base.errors import InputError, NotFoundError
from trustprop.base.notes import warn
from trustprop.base.progress import step
from trustprop.intake.identity.erasure import erase, is_erased, marked, without_names
from trustprop.intake.identity.lookup import Lookup
from trustprop.intake.past import UNDATED_VOTES, before, has_undated_votes
from trustprop.jobs.community import Community
from trustprop.jobs.options import hints_from, names
from trustprop.model.marks import Erased
from trustprop.model.records import SCHEMAS, Records
from trustprop.model.settings import Settings
from trustprop.sources.tables import side_tables
from trustprop.sources.tables.dates import one_time
from trustprop.sources.tables.table import Hints

_FIT_OPTIONS = ("topic_by", "documents", "min_posts", "neutral", "seed")


def with_fit_options(settings: Settings, options: Mapping[str, Any]) -> Settings:
    return replace(settings, **{name: options[name] for name in _FIT_OPTIONS if name in options})


def adjusted(
    community: Community, options: Mapping[str, Any], whole: Records | None = None
) -> Community:
    """The community under these options: itself, if they change nothing.

    Where its records are only an outline, `whole` has the posts.
    """
    hints = hints_from(options)
    for name in ("levels", "unknown"):
        if name in options and _as_read(hints)[name] != _as_read(community.settings)[name]:
            raise InputError(
                f"This store was read with another `{name}=`. To change it, build it again from"
                f" {', '.join(community.sources)}."
            )
    records, settings = community.records, with_fit_options(community.settings, options)
    unwanted = names(options.get("exclude", ()))
    if "exclude_file" in options:
        unwanted += side_tables.read_names(options["exclude_file"], hints)
    if "same_person" in options:
        pairs = side_tables.read_same_person(options["same_person"], hints)
        records, aliases_of_erased = _with_same_person(records, pairs, settings.erased)
        unwanted += aliases_of_erased
    if "topic_names" in options:
        given = side_tables.read_topic_names(options["topic_names"], hints)
        rows = pl.concat([records.topic_names.collect(), given]).unique("topic", keep="last")
        records = _with_table(records, "topic_names", rows.sort("topic"))
    for option, table, read in (
        ("shares", "shares", side_tables.read_shares),
        ("people", "attributes", side_tables.read_attributes),
    ):
        if option in options:
            rows = read(options[option], hints)
            rows = rows.with_columns(Lookup(records).persons(rows["person"])).sort(
                rows.columns[1], "person"
            )
            gone = [text for text in rows["person"].unique() if is_erased(text, settings.erased)]
            records = _with_table(records, table, rows.filter(~pl.col("person").is_in(gone)))
    changed = Community(records, settings, community.sources)
    words = chosen_words(options)
    if unwanted or words or records is not community.records:
        erased = marked(records, settings.erased | words, unwanted, whole)
        if erased != settings.erased or records is not community.records:
            changed = excluding(changed, erased, whole)
    cut = community.as_of
    if "as_of" in options:
        past = before(changed.records, cut := one_time(options["as_of"], "as_of"))
        if past.is_empty():
            raise InputError(f"Nothing in the data is from before {cut}.")
        if has_undated_votes(past):
            warn(UNDATED_VOTES)
        changed = Community(past, changed.settings, changed.sources)
    if changed.records is community.records and changed.settings == community.settings:
        return community
    changed.opened, changed.as_of = community.opened, cut
    return changed


def chosen_words(options: Mapping[str, Any]) -> Erased:
    return Erased.of_words(names(options.get("keep_word")), names(options.get("erase_word")))


def _as_read(source: Hints | Settings) -> dict[str, Any]:
    """Levels keep their capitals for display, but are read without regard to them."""
    levels = {name.lower(): value for name, value in source.levels.items()}
    return {"levels": levels, "unknown": source.unknown}


def excluding(community: Community, erased: Erased, whole: Records | None = None) -> Community:
    """Without those `erased`, under whatever name they come back."""
    records, settings = community.records, community.settings
    if not (erased := erased | settings.erased):
        return community
    with step("Leaving people out"):
        erased = marked(records, erased, whole=whole)
        sources = without_names(pl.Series(community.sources, dtype=pl.String), erased)
        return Community(
            erase(records, erased), replace(settings, erased=erased), sources.to_list()
        )


def _with_table(records: Records, table: str, rows: pl.DataFrame) -> Records:
    """The very same records if they have these rows already, so that nothing is fitted again."""
    is_same = rows.equals(records.tables[table].collect())
    return records if is_same else records.replace(**{table: rows})


def _with_same_person(
    records: Records, pairs: pl.DataFrame, erased: Erased
) -> tuple[Records, list[str]]:
    """The records with these pairs added, by account; and the people who turn out to be erased."""
    lookup = Lookup(records.replace(same_person=records.same_person.clear()))
    rows, aliases_of_erased = [], []
    for pair in pairs.rows():
        found = []
        for text in pair:
            try:
                found.append(lookup.person(text, by_any_name=True))
            except NotFoundError:
                if not is_erased(text, erased):
                    raise
        if len(found) == len(pair):
            rows.append([lookup.accounts([person])[0] for person in found])
        else:
            aliases_of_erased += found
    added = pl.DataFrame(rows, SCHEMAS["same_person"], orient="row")
    stated = pl.concat([records.same_person.collect(), added]).unique().sort("account", "alias")
    return _with_table(records, "same_person", stated), aliases_of_erased
