"""The only pipeline from the readers' records to a dataset. `take_in` lists the steps.

`build`, `update` and a query with options all call it. Spark runs the same steps, but merges and
cleans in shards, with `Plan` and `run_cleaning`, and calls `settled` in between.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import counted, note, warn
from trustprop.base.progress import step
from trustprop.intake.cleaning.steps import clean
from trustprop.intake.identity.erasure import (
    erase,
    is_erased,
    marked,
    unless_erased,
    with_clear_text,
)
from trustprop.intake.identity.lookup import Lookup
from trustprop.intake.merging.merge import merge
from trustprop.intake.past import UNDATED_VOTES, before, has_undated_votes
from trustprop.intake.withdrawn import WITHDRAWN
from trustprop.model.clearing import without_names
from trustprop.model.dataset import Cleaned
from trustprop.model.marks import Erased
from trustprop.model.on_disk import spilled
from trustprop.model.records import LARGE_TABLES, SCHEMAS, Dropped, Records, height
from trustprop.model.settings import Settings

NOTHING = Records.of()
"""The records of a community before its first source is read."""


@dataclass(frozen=True)
class Contents:
    """What a community holds. `sources` are the names of its files."""

    records: Records
    settings: Settings
    sources: Sequence[str]


@dataclass(frozen=True)
class Choices:
    """What the user asks for.

    settings: the new settings. Their `erased` need not list every account and name yet.
    absent: what to do with posts that newer files lack.
    exclude: further people to erase, as typed.
    tables: the user's own tables (see `OWN_TABLES`), with people as the user typed them.
    """

    settings: Settings
    absent: str | None
    exclude: Sequence[str]
    tables: Mapping[str, pl.DataFrame]
    as_of: datetime | None


def take_in(
    held: Contents, choices: Choices, found: Iterable[Records] = ()
) -> tuple[Contents, Cleaned] | None:
    """Merge `found` into `held`, apply the choices, and clean. None if nothing changes."""
    # The text that is held has no erased name. Clearing only the new text spares `settled` a
    # search of all of it, unless the user changes what is erased.
    if choices.settings.erased == held.settings.erased:
        found = (with_clear_text(each, held.settings.erased) for each in found)
    # Merge the copies of each row, and keep only what is public.
    now = _merged(held, list(found), choices.absent)
    # Join identities, and erase.
    now = settled(now, choices, has_new_rows=now is not held)
    if choices.as_of:
        now = replace(now, records=_until(now.records, choices.as_of))
    if now == held:
        return None
    # Clean: join answers to askers, and number the people and topics.
    return now, clean(now.records, now.settings).cleaned


def settled(
    held: Contents, choices: Choices, has_new_rows: bool, whole: Records | None = None
) -> Contents:
    """Add the user's own tables, and remove the people who are erased.

    Every erasure starts here, and is applied again whenever there are new rows, since people come
    back in later files. Where the records are only an outline, `whole` has the posts.
    """
    erased = choices.settings.erased
    records, aliases = _with_own_tables(held.records, choices.tables, erased)
    if unwanted := [*choices.exclude, *aliases]:
        erased = marked(records, erased, unwanted, whole)
    has_new_rows |= records is not held.records
    if not erased or (erased == held.settings.erased and not has_new_rows):
        return Contents(records, choices.settings, held.sources)
    with step("Leaving people out"):
        erased = marked(records, erased, whole=whole)  # their marks may lead to further accounts
        names = without_names(pl.Series(held.sources, dtype=pl.String), erased).to_list()
        records = erase(records, erased, is_text_clear=erased == held.settings.erased)
        return Contents(records, replace(choices.settings, erased=erased), names)


class NothingFoundError(InputError):
    """Sources without a post or a rating."""


def nothing_found(sources: Sequence[str]) -> InputError:
    return NothingFoundError(f"Found no posts or ratings in {', '.join(sources) or 'nothing'}.")


def _merged(held: Contents, found: list[Records], absent: str | None) -> Contents:
    if held.records is NOTHING:
        records = merge(found, absent)
        if records.is_empty():
            raise nothing_found(held.sources)
        found.clear()  # before spilling, which is meant to free their memory
        return replace(held, records=spilled(records))
    if not found:
        return held
    records = merge([held.records, *found], absent)
    return replace(held, records=records.counting(_dropped_in_all(held.records, found, records)))


def _dropped_in_all(held: Records, newer: list[Records], merged: Records) -> dict[str, int]:
    """Combine the counts of dropped rows. Repeats do not count; a row dropped twice counts once.

    What a reader drops leaves no record. So where the files and the store mostly overlap, the
    larger of their counts is used; otherwise the two are added.
    """

    def rows(*some: Records) -> int:
        return sum(height(each.tables[name]) for each in some for name in LARGE_TABLES)

    earlier, fresh = Counter(held.dropped), Dropped.sum(each.dropped for each in newer)
    in_merging = Counter(merged.dropped) - earlier - fresh
    fresh.add(WITHDRAWN, in_merging.pop(WITHDRAWN, 0))
    if repeats := in_merging.total():
        note(f"{counted(repeats, 'row')} came again. The newest copy of each stands.")
    return earlier | fresh if 2 * repeats > min(rows(held), rows(*newer)) else earlier + fresh


def _with_own_tables(
    records: Records, tables: Mapping[str, pl.DataFrame], erased: Erased
) -> tuple[Records, list[str]]:
    """The records with these tables, and the people who are stated to be someone erased."""
    aliases: list[str] = []
    for name, rows in tables.items():
        former = records.tables[name].collect()
        if name == "same_person":
            pairs, aliases = _as_accounts(records, rows, erased)
            rows = pl.concat([former, pairs]).unique().sort("account", "alias")
        elif name == "topic_names":
            rows = pl.concat([former, rows]).unique("topic", keep="last").sort("topic")
        else:
            rows = rows.with_columns(Lookup(records).persons(rows["person"]))
            gone = [text for text in rows["person"].unique() if is_erased(text, erased)]
            rows = rows.filter(~pl.col("person").is_in(gone)).sort(rows.columns[1], "person")
        if not rows.equals(former):  # unchanged records can keep their fitted models
            records = records.replace(**{name: rows})
    return records, aliases


def _as_accounts(
    records: Records, pairs: pl.DataFrame, erased: Erased
) -> tuple[pl.DataFrame, list[str]]:
    """Rows of `same_person` for these pairs of names, and the people paired with someone erased."""
    lookup = Lookup(records.replace(same_person=records.same_person.clear()))
    rows, aliases = [], []
    for pair in pairs.rows():
        found = unless_erased(pair, lookup, erased)
        if len(found) == len(pair):
            rows.append([lookup.accounts([person])[0] for person in found])
        else:
            aliases += found
    return pl.DataFrame(rows, SCHEMAS["same_person"], orient="row"), aliases


def _until(records: Records, cut: datetime) -> Records:
    past = before(records, cut)
    if past.is_empty():
        raise InputError(f"Nothing in the data is from before {cut}.")
    if has_undated_votes(past):
        warn(UNDATED_VOTES)
    # Files and vouches are known only as they are now, and an update must read the later commits.
    return past.replace(
        clones=past.clones.with_columns(head=pl.lit(""), rules=pl.lit("")),
        files=past.files.clear(),
        vouches=past.vouches.clear(),
        renames=past.renames.filter(pl.col("time") < cut),
    )
