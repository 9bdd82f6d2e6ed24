"""Writing a CODEOWNERS file."""

import re

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.base.notes import listed, note, warn
from trustprop.ranking.network import Network
from trustprop.trust.code.owners.folders import in_folders, shares
from trustprop.trust.code.owners.usernames import logins
from trustprop.trust.code.people import around, team

_MOST_OWNERS = 3
_LEAST_PART = 0.25  # of the leader's, for an owner
_LEAST_WORK = 2  # about two recent changes; less is no ground for a line or for ownership


def _may_own(network: Network, venue: int) -> Ints:
    """Who is still around and, as far as the data tells, may write to the repository."""
    people, insiders = around(network, venue, np.arange(network.size)), team(network, venue)
    people = np.setdiff1d(people, network.roster.never)
    return people if insiders is None else np.intersect1d(people, insiders)


def written(network: Network, venue: int, depth: int) -> str:
    """A line for the whole repository, and one for each folder whose owners differ from those of
    the folder above."""
    rows, usernames = shares(network, in_folders(network, venue, depth)), logins(network)
    part, is_top = pl.col("part"), pl.col("folder") == ""
    is_able = pl.col("author").is_in(_may_own(network, venue))
    # The repository needs some owner, even if all who did most of its work have left.
    is_last_resort = is_top & (part == part.filter(is_able & is_top).max())
    has_share = (part >= _LEAST_PART * part.max().over("folder")) & (
        part * pl.col("total") >= _LEAST_WORK
    )
    if (leader := rows.filter(is_top).head(1).filter(~is_able)).height:
        name = network.dataset.persons["name"][leader["author"][0]]
        warn(
            f"{name} has the largest part, but is left out: they are gone,"
            f" not on the team, or never to be suggested."
        )
    rows = rows.filter(is_able & (has_share | is_last_resort))
    rows = rows.group_by("folder", maintain_order=True).agg(pl.col("author").head(_MOST_OWNERS))
    names, unnamed = network.dataset.persons["name"], set()
    owners: dict[str, set[int]] = {}
    lines = ["# Proposed by trustprop, from who wrote and reviewed changes lately."]
    for folder, people in rows.rows():
        above = max((each for each in owners if folder.startswith(each)), default=None)
        owners[folder] = {*people}
        if above is not None and owners[above] == owners[folder]:
            continue
        pattern = _pattern_of(folder)
        if missing := [names[person] for person in people if person not in usernames]:
            unnamed.update(missing)
            who = re.sub(r"[@\s]+", " ", ", ".join(missing))
            lines.append(f"# {pattern.replace('@', '?')}: add the username of {who}")
        if known := [f"@{usernames[person]}" for person in people if person in usernames]:
            lines.append(" ".join([pattern, *known]))
    if unnamed:
        warn(
            f"The data gives no GitHub username for {listed(sorted(unnamed))}, so they are only in"
            " comments. Add the fetched repository as a source, or fill the names in."
        )
    if team(network, venue) is None:
        note("The data does not say who may write to the repository. GitHub needs that of owners.")
    return "".join(f"{line}\n" for line in lines)


def _pattern_of(folder: str) -> str:
    """GitHub has no escape for most special characters, so a wildcard stands for each."""
    escaped = re.sub(r"[\[\]\\*?#\x00-\x1f\x7f]|[^\S ]", "?", folder).replace(" ", r"\ ")
    return f"/{escaped}" if folder else "*"
