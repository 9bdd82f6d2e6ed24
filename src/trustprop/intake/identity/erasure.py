"""Erasing people from the records, by account and for good."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import polars as pl

from trustprop.base.errors import NotFoundError
from trustprop.base.notes import listed, note
from trustprop.intake.identity.lookup import Lookup
from trustprop.intake.identity.subjects import subjects_among
from trustprop.model.addresses import address_keys
from trustprop.model.clearing import lists_without_names, without_names, words_without_names
from trustprop.model.marks import (
    CLAIM,
    MENTIONED,
    Erased,
    login_account,
    mark,
    name_marks,
    typed_mark,
)
from trustprop.model.on_disk import with_text, without_text
from trustprop.model.records import (
    ASSIGNED,
    ERASED,
    SCHEMAS,
    Dropped,
    Records,
    accounts_in_use,
    assigned_accounts,
    blanked,
    collected,
)
from trustprop.sources.platforms import on_live_site, on_mailing_list

# A reply by mail repeats the subject that its thread's first sender wrote, so that is marked too.
_SUBJECT = "subject:" + pl.col("title").str.to_lowercase()
_IS_REPLY_BY_MAIL = on_mailing_list() & pl.col("references").is_not_null()
STARTS_MAIL_THREAD = on_mailing_list() & pl.col("references").is_null()


def marked(
    records: Records, erased: Erased, unwanted: Sequence[str] = (), whole: Records | None = None
) -> Erased:
    """Extend `erased` with the `unwanted` people, and every account and name that the records now
    tie to any of them. Where the records are only an outline, `whole` has the posts."""
    if not erased and not unwanted:
        return erased
    records = _without_settled_links(records, erased)
    lookup, accounts = Lookup(records), records.accounts.collect()
    persons = set(lookup.owners(_marked_accounts(records, erased)))
    persons.update(lookup.owners(_later_authors(records)))
    persons.update(unless_erased(unwanted, lookup, erased))
    keys_of_theirs = lookup.accounts(sorted(persons))
    theirs = accounts.filter(pl.col("account").is_in(keys_of_theirs.implode()))
    ids = {*persons, *keys_of_theirs, *theirs["person"], *_bare(theirs["links"].explode())}
    # A clone's list of vouches knows them by username alone.
    listed_users = set(records.vouches.select("user").collect().to_series())
    logins = theirs["login"].drop_nulls().str.to_lowercase()
    ids.update(login_account(login) for login in logins if login in listed_users)
    ids.update(CLAIM + key for key in _offered(accounts) if key in ids)
    is_theirs = pl.col("account").is_in(keys_of_theirs.implode()) | (pl.col("removed") == ERASED)
    ids.update(
        records.posts.filter(STARTS_MAIL_THREAD, is_theirs).select(_SUBJECT).collect().to_series()
    )
    texts = whole.replace(categories=records.categories) if whole else records
    names = _new_names(_bearers(keys_of_theirs, theirs), erased, texts)
    return erased | Erased(frozenset(mark(text) for text in ids if text is not None), names)


def _bearers(keys: pl.Series, accounts: pl.DataFrame) -> dict[str, set[str]]:
    """The mark of each name of these accounts, with the accounts that bear it."""
    # In a table with no names, the id is all that others can have called them.
    unnamed = set(keys) - set(accounts.drop_nulls("name")["account"])
    spoken = [(key, key) for key in unnamed if ":" not in key and not key.isdigit()]
    for key, person, *names in accounts.select("account", "person", "name", "handle").rows():
        spoken += [(key, name) for name in [*names, None if (person or "").isdigit() else person]]
    lists = zip((key for key, _ in spoken), name_marks(name for _, name in spoken), strict=True)
    bearers = defaultdict(set)
    for key, marks in [*lists, *accounts.select("account", "name_marks").drop_nulls().rows()]:
        for each in marks:
            bearers[each].add(key)
    return bearers


def _new_names(bearers: dict[str, set[str]], erased: Erased, records: Records) -> frozenset[str]:
    """The name marks that `erased` lacks. Whether a name is a subject is decided only once."""
    new = {
        name: keys for name, keys in bearers.items() if not {name, name + MENTIONED} & erased.names
    }
    if subjects := subjects_among(new, records) if new else {}:
        note(
            f"Kept {listed(sorted(subjects.values()))} in others' posts and in labels, except after"
            " an @, since it is also a subject here. To erase it, give `erase_word=`."
        )
    return frozenset(name + MENTIONED if name in subjects else name for name in new)


def _later_authors(records: Records) -> pl.Series:
    """The accounts under which erased posts have reappeared, as after a rename in a table.

    Mail is skipped, and so are forums, whose staff can give a post to someone else.
    """
    is_again = (pl.col("removed") == ERASED) & ~on_live_site(records.origins)
    posts = records.posts.filter(is_again, ~on_mailing_list())
    return posts.select("account").drop_nulls().collect().to_series()


def _bare(links: pl.Series) -> pl.Series:
    return links.str.strip_prefix(CLAIM)


def _offered(accounts: pl.DataFrame) -> pl.Series:
    """The links of identified accounts, and all claims."""
    links = accounts.select("person", "links").explode("links").drop_nulls("links")
    is_offered = pl.col("person").is_not_null() | pl.col("links").str.starts_with(CLAIM)
    return _bare(links.filter(is_offered)["links"])


def _without_settled_links(records: Records, erased: Erased) -> Records:
    """Drop the links whose erased owner is known, which `marked` records by marking them as claims.
    Otherwise they would erase a namesake, or another address with the same mask."""
    accounts = records.accounts.collect()
    settled = erased.among(CLAIM + _offered(accounts))
    if settled.is_empty():
        return records

    def without(keys: pl.Series) -> pl.Expr:
        return pl.col("links").list.filter(~pl.element().is_in(keys.implode()))

    if_unsure = pl.when(pl.col("person").is_null()).then(without(settled))
    links = if_unsure.otherwise(without(pl.concat([settled, _bare(settled)])))
    return records.replace(accounts=accounts.with_columns(links))


def unless_erased(texts: Sequence[str], lookup: Lookup, erased: Erased) -> list[str]:
    """The people with these ids or names. One already erased is skipped; a stranger is an error."""
    found = []
    for text in texts:
        try:
            found.append(lookup.person(text, by_any_name=True))
        except NotFoundError:
            if not is_erased(text, erased):
                raise
    return found


def is_erased(text: str, erased: Erased) -> bool:
    """Whether this is an id, an address or a name of someone erased."""
    if not erased:
        return False
    keys = [text, *address_keys(text)]
    name = typed_mark(text)
    return bool({name, name + MENTIONED} & erased.names) or any(
        mark(key) in erased.ids for key in keys
    )


def _marked_accounts(records: Records, erased: Erased) -> pl.Series:
    """The accounts whose id, person or link is marked, also under a former name of their origin."""
    if not erased:
        return pl.Series(dtype=pl.String)
    accounts = records.accounts.collect()
    keys = pl.concat([accounts["account"], accounts_in_use(records)]).unique().to_frame()
    account = pl.col("account")
    known_as = [
        keys.with_columns(id=account),
        accounts.select("account", id="person"),
        accounts.select("account", id="links")
        .explode("id")
        .with_columns(pl.col("id").str.strip_prefix(CLAIM)),
    ]
    renames = records.origins.select("origin", "formerly").explode("formerly").drop_nulls()
    for origin, former in renames.collect().rows():
        own = keys.filter(account.str.starts_with(f"{origin}:"))
        known_as.append(own.with_columns(id=former + account.str.strip_prefix(origin)))
    rows = pl.concat(known_as)
    return rows.filter(pl.col("id").is_in(erased.among(rows["id"]).implode()))["account"]


def erase(records: Records, erased: Erased, is_text_clear: bool = False) -> Records:
    """Records without these people's accounts, text, acts and names. Answers to them stay.

    `erased` comes from `marked`, so it holds every one of their accounts. Clearing the posts'
    text is slow, so it is skipped if it `is_text_clear` of these names already.
    """
    if not erased:
        return records
    dropped = Dropped(records.dropped)

    def is_theirs(rows: pl.DataFrame, *columns: str) -> pl.Expr:
        ids = erased.among(pl.concat([rows[column] for column in columns])).implode()
        return pl.any_horizontal(pl.col(columns).is_in(ids)).fill_null(False)

    def others(table: str, *columns: str) -> pl.DataFrame:
        rows = collected(records.tables[table])
        return rows.filter(~is_theirs(rows, *columns))

    posts, acts = collected(without_text(records.posts)), collected(records.acts)
    replies = posts.filter(_IS_REPLY_BY_MAIL).select(_SUBJECT).to_series()
    echoes = _IS_REPLY_BY_MAIL & _SUBJECT.is_in(erased.among(replies).implode()).fill_null(False)
    removed = pl.when(is_theirs(posts, "account")).then(pl.lit(ERASED)).otherwise("removed")
    posts = blanked(posts.with_columns(title=pl.when(~echoes).then("title"), removed=removed))
    attributes, topics = others("attributes", "person"), records.topic_names.collect()
    categories = records.categories.collect()
    files, renames = records.files.collect(), records.renames.collect()
    assigned = erased.among(assigned_accounts(posts.lazy()).collect().to_series())
    posts = posts.with_columns(
        without_names(posts["title"], erased),
        words_without_names(posts["words"], erased),
        *(lists_without_names(posts[name], erased) for name in ("tags", "paths")),
        pl.col(ASSIGNED).list.filter(~pl.element().is_in(assigned.implode())),
    )
    texts = records if is_text_clear else with_clear_text(records, erased)
    return records.replace(
        posts=with_text(posts.lazy(), lambda: texts.posts),
        categories=categories.with_columns(without_names(categories["name"], erased)),
        files=files.with_columns(without_names(files["path"], erased)),
        renames=renames.with_columns(without_names(renames[end], erased) for end in ("old", "new")),
        acts=dropped.keep(
            acts, ~is_theirs(acts, "giver", "taker"), "rating of or by an excluded person"
        ),
        vouches=_vouches_without(records.vouches.collect(), erased),
        accounts=others("accounts", "account"),
        shares=others("shares", "person"),
        attributes=attributes.with_columns(without_names(attributes["value"], erased)),
        topic_names=topics.with_columns(without_names(topics["name"], erased)),
        same_person=others("same_person", *SCHEMAS["same_person"]),
    ).counting(dropped)


def _vouches_without(rows: pl.DataFrame, erased: Erased) -> pl.DataFrame:
    users = pl.concat([rows["giver"], rows["user"]]).drop_nulls().unique()
    theirs = [user for user in users if mark(login_account(user)) in erased.ids]
    is_theirs = pl.any_horizontal(pl.col("giver", "user").is_in(theirs)).fill_null(False)
    return rows.with_columns(without_names(rows["reason"], erased)).filter(~is_theirs)


def with_clear_text(records: Records, erased: Erased) -> Records:
    """Remove erased names from the text lazily, so that a query that reads no text pays nothing."""
    if not erased:
        return records
    clear = partial(without_names, erased=erased)
    text = pl.col("text").map_batches(clear, pl.String, is_elementwise=True)
    return records.replace(posts=records.posts.with_columns(text))
