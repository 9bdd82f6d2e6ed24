"""Groups that mostly vouch for each other, and get little from outside.

Start with everyone but the seeds. Remove whoever gets over a third of their support from people
already removed, and repeat (Morris 2000 calls what is left cohesive). That removes almost all of a
real community; a close-knit one needs further rounds with lower thresholds. A connected group that
is left is reported if it has few links from outside, and is dense or star-shaped inside.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.attention.scene import Alert, Scene
from trustprop.base.arrays import NOBODY, Flags, Floats, sums
from trustprop.model.acts import ACCEPTANCE, REPLY, THANKS, strengths
from trustprop.ranking.method import Query
from trustprop.trust.method import Vouched
from trustprop.trust.standing import established_in

_WITHIN_ANSWER = [REPLY, ACCEPTANCE, THANKS]  # an answer's own link already counts these
_MOST_FROM_OUTSIDE = (1 / 3, 1 / 5, 1 / 10, 1 / 30)  # each round's share of a person's support
# A group is isolated if its links from outside number at most 5 + 1/20 of those inside.
_FEW_FROM_OUTSIDE, _LITTLE_FROM_OUTSIDE = 5, 1 / 20
_MOST_TRUST = 1 / 3  # a group with more of all trust than this is not a ring
_LEAST_INSIDE = 9  # links, as in a star of ten accounts
_DENSE_LINKS, _DENSE_FOR_EACH = 20, 2  # a dense group's links: in all, and per account
# A star's hub has this many links for each link from outside. Answers need more, since an honest
# member may be the only one to answer a dozen people.
_STAR, _STAR_OF_ANSWERS = 3, 5
_MOST_ACCOUNTS = 1_000  # a larger group is a community of its own
_BYSTANDER = 1 / 4  # of the median member's links; an account with fewer is only a bystander


def rings(scene: Scene) -> Iterator[Alert]:
    """An alert per ring member, rings with most links first. A ring's id is its busiest member."""
    found = sorted(_groups(scene), key=lambda group: (-group.inside.height, group.members[0]))
    for members, inside, outside in found:
        since = inside["time"].dt.date().sort(nulls_last=True)[0]
        detail = _described(inside, len(members), outside)
        yield from (Alert(each, detail, since, None, members[0], inside.height) for each in members)


class _Group(NamedTuple):
    """Its links `inside`, and the number of links that it gets from `outside`."""

    members: list[int]
    inside: pl.DataFrame
    outside: int


def _groups(scene: Scene) -> Iterator[_Group]:
    from scipy.sparse.csgraph import connected_components

    links, size = _links(scene), scene.network.size
    if links.height < _LEAST_INSIDE:
        return
    support, (is_seed, trust) = _support(links, size), _standing(scene)
    is_left = ~is_seed & (sums(pl.concat([links["giver"], links["taker"]]), None, size) > 0)
    for most in _MOST_FROM_OUTSIDE:
        is_left = _cohesive(support, is_left, most)
        group = connected_components(support[is_left][:, is_left], directed=False)[1]
        group_of = np.full(size, -1)
        group_of[is_left] = group
        inside = links.filter(is_left[links["giver"]] & is_left[links["taker"]])
        inside = inside.with_columns(group=group_of[inside["giver"]])
        totals = sums(inside["group"], None, len(group))
        outside = sums(group, (support @ ~is_left)[is_left], len(group))
        is_isolated = (
            (outside <= _FEW_FROM_OUTSIDE + _LITTLE_FROM_OUTSIDE * totals)
            & (sums(group, None, len(group)) <= _MOST_ACCOUNTS)
            & (sums(group, trust[is_left], len(group)) <= _MOST_TRUST * trust.sum())
        )
        is_candidate = is_isolated & (totals >= _LEAST_INSIDE)
        for rows in inside.filter(is_candidate[inside["group"]]).partition_by("group"):
            members, got = _members(rows), int(outside[rows["group"][0]])
            is_dense = rows.height >= max(_DENSE_LINKS, _DENSE_FOR_EACH * len(members))
            if is_dense or _is_star(rows, got):
                yield _Group(members, rows, got)
        is_left[is_left] = ~is_isolated[group]
        if not is_left.any():
            return


def _standing(scene: Scene) -> tuple[Flags, Floats]:
    """Who is a seed in this venue, and the trust that everyone has in it."""
    network, method = scene.network, Vouched().fit(scene.network)
    is_seed, trust = network.remembered(
        "seeds and trust", lambda: (method.seeds(Query()) > 0, np.maximum(method.score(Query()), 0))
    )
    if scene.dataset.venues.height < 2:
        return is_seed, trust
    chosen = established_in(network)
    elsewhere = np.setdiff1d(chosen["person"], scene.own(chosen)["person"])
    is_seed = is_seed & ~np.isin(np.arange(network.size), elsewhere)
    return is_seed, sums(scene.answers["author"], scene.answers["earned"], network.size)


def _is_star(inside: pl.DataFrame, outside: int) -> bool:
    ratio = _STAR_OF_ANSWERS if inside["is_answer"].any() else _STAR
    return bool(np.bincount(inside["taker"]).max() >= max(_LEAST_INSIDE, ratio * outside))


def _links(scene: Scene) -> pl.DataFrame:
    """`giver`, `taker`, `time`, and `is_answer`. An answer links asker and answerer both ways.

    An answer to a deleted account is a self-link, since a ring can delete its sock puppets.
    """
    acts = scene.own(scene.dataset.acts_with_venues).filter(~pl.col("kind").is_in(_WITHIN_ANSWER))
    acts = acts.filter(strengths(acts, scene.network.neutral) > 0)
    links = [acts.select("giver", "taker", "time", is_answer=False)]
    if scene.dataset.answer_count:
        asker = pl.when(pl.col("asker") == NOBODY).then("author").otherwise("asker")
        answers = scene.answers.filter(~pl.col("is_contribution"))
        # Where most people have answered unknown askers, as in some exports, that tells nothing.
        if 2 * answers.filter(asker=NOBODY)["author"].n_unique() > answers["author"].n_unique():
            answers = answers.filter(pl.col("asker") != NOBODY)
        links.append(answers.select(giver=asker, taker="author", time="created", is_answer=True))
    return pl.concat(links)


def _support(links: pl.DataFrame, size: int) -> sparse.csr_array:
    """The number of links, as a matrix of takers × givers."""
    back = links.filter("is_answer", pl.col("giver") != pl.col("taker"))
    ends = (np.r_[links["taker"], back["giver"]], np.r_[links["giver"], back["taker"]])
    return sparse.csr_array((np.ones(len(ends[0])), ends), (size, size))


def _cohesive(support: sparse.csr_array, is_left: Flags, most: float) -> Flags:
    """Who is left after repeatedly removing all with over `most` of their support from outside."""
    allowed = most * support.sum(axis=1)
    while (is_leaving := is_left & (support @ ~is_left > allowed)).any():
        is_left = is_left & ~is_leaving
    return is_left


def _members(rows: pl.DataFrame) -> list[int]:
    """The group's accounts without bystanders, those with the most links first."""
    counts = pl.concat([rows["giver"], rows["taker"]]).value_counts()
    counts = counts.filter(pl.col("count") >= _BYSTANDER * pl.col("count").median())
    return counts.sort("count", "giver", descending=[True, False])["giver"].to_list()


def _described(rows: pl.DataFrame, accounts: int, outside: int) -> str:
    kinds = rows["is_answer"]
    what = (
        "answers" if kinds.all() else "answers and endorsements" if kinds.any() else "endorsements"
    )
    if accounts == 1:
        found = (
            f"{rows.height:,} of this account's answers went to accounts that are now deleted, and"
            f" {outside:,} to others."
        )
    else:
        found = (
            f"These {accounts:,} accounts gave each other {rows.height:,} {what}, against"
            f" {outside:,} shared with everyone else."
        )
    return f"{found} Worth a look: friends, colleagues or a class can look the same."
