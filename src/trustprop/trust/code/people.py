"""Who can be asked to review or fix in one venue, and how much they have been asked already."""

from datetime import timedelta

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.intake.identity.accounts import identities, persons_of
from trustprop.model.acts import MERGE
from trustprop.model.records import MERGING, TEAM
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first
from trustprop.ranking.pace import LONGEST_SILENCE, YEAR, paces
from trustprop.trust.code.work import REVIEWED, WROTE

_LONG_BREAK = timedelta(days=90)  # reviewers often come back from a shorter one
_REGULAR = 2  # the weight of a year's reviews that makes an outsider a reviewer


def around(network: Network, venue: int, people: Ints) -> Ints:
    """Those of these people who still take part. Without dates, all of them.

    Where the data has no conversation, a maintainer who only merges may seem to have stopped.
    """
    found = paces(network, venue)
    grace = (
        LONGEST_SILENCE if is_wordless(network.dataset.posts.filter(venue=venue)) else _LONG_BREAK
    )
    is_around = pl.col("are_around") | (pl.col("last") > pl.col("last").max() - grace)
    return np.intersect1d(people, found.filter(is_around)["author"]) if found.height else people


def is_wordless(posts: pl.DataFrame) -> bool:
    """Whether these posts are all changes and sign-offs, as those of a clone are."""
    is_on_record = ~pl.col("is_answer") | pl.col("is_contribution") | pl.col("is_sign_off")
    return posts.select((pl.col("is_change") & is_on_record).all()).item()


def team(network: Network, venue: int) -> Ints | None:
    """Who runs the venue, by its data or by the config. None where neither tells."""
    found, stated = team_in_data(network, venue), network.roster.team
    if found is None:
        return stated if len(stated) else None
    return np.union1d(found, stated)


def team_in_data(network: Network, venue: int) -> Ints | None:
    """Who may merge there: by their latest role, or since they have merged within a year. None
    where the data gives no roles."""

    def work_out() -> Ints | None:
        dataset = network.dataset
        posts = dataset.posts.filter(venue=venue).select("record", "author", "created")
        posts = posts.with_columns(dataset.recorded(n, posts["record"]) for n in ("role", "kind"))
        roles = posts.drop_nulls("role").sort("created", "record").unique("author", keep="last")
        if roles.is_empty():
            return None
        merges = dataset.acts_with_venues.filter(kind=MERGE, venue=venue)
        mergers = pl.concat(
            [
                posts.filter(kind=MERGING).select("author", "created"),
                merges.select(author="giver", created="time"),
            ]
        )
        mergers = mergers.filter(pl.col("created") > pl.lit(posts["created"].max()) - YEAR)
        return np.union1d(roles.filter(pl.col("role").is_in(TEAM))["author"], mergers["author"])

    return network.remembered(("team", venue), work_out)


def reviewers(network: Network, work: pl.DataFrame) -> Ints:
    """Who has written or reviewed changes in this work's venue. Where roles are known, anyone can
    comment on a change, so only the team and regular reviewers count, if there are any."""
    people = np.unique(work.filter(pl.col("did").is_in([WROTE, REVIEWED]))["author"])
    venue = work["venue"][0]
    people = around(network, venue, people)
    if (insiders := team(network, venue)) is None:
        return people
    lately = work.filter(pl.col("created") > pl.col("created").max() - YEAR, did=REVIEWED)
    is_regular = sums(lately["author"], lately["weight"], network.size)[people] >= _REGULAR
    able = people[is_regular | np.isin(people, insiders)]
    return able if len(able) else people


def fixers(network: Network, work: pl.DataFrame) -> Ints:
    """Who has had a change merged in this work's venue."""
    return around(network, work["venue"][0], np.unique(work.filter(did=WROTE)["author"]))


def open_requests(network: Network, column: str) -> pl.DataFrame:
    """Each `person` among the `reviewers` or the `assignees` of an open `thread`."""
    dataset = network.dataset
    posts = dataset.records.posts.drop("thread").with_row_index("thread")
    posts = posts.filter(pl.col("removed").is_null(), state="open")
    asked = posts.select("thread", account=column).explode("account").drop_nulls().collect()
    if asked.is_empty():
        return asked.select("thread", person=pl.lit(NOBODY)).clear()
    ids = asked.select(persons_of(pl.col("account"), identities(dataset.records).table))
    asked = asked.select("thread", person=dataset.people.numbers(ids.to_series()))
    return asked.filter(pl.col("person") != NOBODY)


def busiest(work: pl.DataFrame, did: str) -> Ints:
    """The two people who did this most in the work's last year. A maintainer needs no help to
    think of them."""
    lately = work.filter(pl.col("created") > pl.col("created").max() - YEAR)
    done = lately.filter(did=did if did in lately["did"] else WROTE)
    return best_first(sums(done["author"], None, 0), 2)


def load_of(requests: pl.DataFrame, thread: int, people: int) -> Floats:
    """How many open threads other than this one each person has been asked to take."""
    return sums(requests.filter(pl.col("thread") != thread)["person"], None, people)
