"""Who can be asked to review or fix in one venue, and how much they have been asked already."""

from datetime import timedelta

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.intake.identity.accounts import identities
from trustprop.model.acts import MERGE
from trustprop.model.records import MERGING, TEAM
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first
from trustprop.ranking.pace import YEAR, paces
from trustprop.trust.code.work import REVIEWED, WROTE, plain_work

_LONG_BREAK = timedelta(days=90)  # reviewers often come back from a shorter one
_REGULAR = 2  # the weight of a year's reviews that makes an outsider a reviewer
_CORE = 0.8  # the part of all reviews that a team is presumed to do


def around(network: Network, venue: int, people: Ints) -> Ints:
    """Those of these people who still take part. Without dates, all of them."""
    found = paces(network, venue)
    is_around = pl.col("are_around") | (pl.col("last") > pl.col("last").max() - _LONG_BREAK)
    return np.intersect1d(people, found.filter(is_around)["author"]) if found.height else people


def team(network: Network, venue: int) -> Ints | None:
    """Who runs the venue, by its data or by the config. None where neither tells."""
    found, stated = team_in_data(network, venue), network.roster.team
    if found is None:
        return np.union1d(stated, _mergers(network, venue)) if len(stated) else None
    return np.union1d(found, stated)


def team_in_data(network: Network, venue: int) -> Ints | None:
    """Who may merge there: by their latest role, or since they have merged within a year. None
    where the data gives no roles."""

    def work_out() -> Ints | None:
        dataset = network.dataset
        posts = dataset.posts.filter(venue=venue).select("record", "author", "created")
        posts = posts.with_columns(dataset.recorded("role", posts["record"]))
        roles = posts.drop_nulls("role").sort("created", "record").unique("author", keep="last")
        if roles.is_empty():
            return None
        by_role = roles.filter(pl.col("role").is_in(TEAM))["author"]
        return np.union1d(by_role, _mergers(network, venue))

    return network.remembered(("team", venue), work_out)


def presumed_team(network: Network, venue: int) -> Ints:
    """For data without roles: who merged a change in the last year, and the fewest people who did
    most of that year's reviews."""
    work = plain_work(network).filter(venue=venue, did=REVIEWED)
    work = work.filter(pl.col("created") > pl.col("created").max() - YEAR)
    counts = work.group_by("author").len().sort("len", "author", descending=[True, False])
    is_core = pl.col("len").cum_sum() - pl.col("len") < _CORE * pl.sum("len")
    return np.union1d(counts.filter(is_core)["author"], _mergers(network, venue))


def merges(network: Network) -> pl.DataFrame:
    """Each merge that a platform or git records: the merger as `giver`, the change's author as
    `taker`, its `record`, and the `venue` and `time`."""

    def work_out() -> pl.DataFrame:
        dataset = network.dataset
        in_git = dataset.posts.filter("is_sign_off")
        in_git = in_git.filter(dataset.recorded("kind", in_git["record"]) == MERGING).select(
            giver="author", taker="asker", record="thread", venue="venue", time="created"
        )
        acts = dataset.acts_with_venues.filter(kind=MERGE)
        return pl.concat([in_git, acts.select(in_git.columns)])

    return network.remembered("merges", work_out)


def _mergers(network: Network, venue: int) -> Ints:
    """Who merged a change in the venue's last year."""
    end = network.dataset.posts.filter(venue=venue)["created"].max()
    lately = merges(network).filter(pl.col("time") > pl.lit(end) - YEAR, venue=venue)
    return lately["giver"].to_numpy()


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
    """Each `person` among the `reviewers` or the `assignees` of an open `thread`, and their `name`.
    Someone who has never taken part is NOBODY."""
    dataset = network.dataset
    posts = dataset.records.posts.drop("thread").with_row_index("thread")
    posts = posts.filter(pl.col("removed").is_null(), state="open")
    asked = posts.select("thread", account=column).explode("account").drop_nulls().collect()
    if asked.is_empty():
        return asked.select("thread", person=pl.lit(NOBODY), name="account").clear()
    asked = asked.join(identities(dataset.records).table.drop_nulls("name"), "account")
    return asked.select("thread", person=dataset.people.numbers(asked["person"]), name="name")


def busiest(work: pl.DataFrame, did: str) -> Ints:
    """The two people who did this most in the work's last year. A maintainer needs no help to
    think of them."""
    lately = work.filter(pl.col("created") > pl.col("created").max() - YEAR)
    done = lately.filter(did=did if did in lately["did"] else WROTE)
    return best_first(sums(done["author"], None, 0), 2)


def load_of(requests: pl.DataFrame, thread: int, people: int) -> Floats:
    """How many open threads other than this one each person has been asked to take."""
    others = requests.filter(pl.col("thread") != thread, pl.col("person") != NOBODY)
    return sums(others["person"], None, people)
