"""The usernames under which a CODEOWNERS file names people."""

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.intake.identity.accounts import identities
from trustprop.model.marks import IN_GIT
from trustprop.ranking.network import Network

_LOGIN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,38}$"


def logins(network: Network) -> dict[int, str]:
    """Each person's username: GitHub's own, or a table's id, or the one in an address."""
    records, people = network.dataset.records, network.dataset.people
    accounts = records.accounts.select("account", "login").collect()
    known = accounts.join(identities(records).table, "account").drop_nulls("login")
    # An address can claim any username, so it gives none that GitHub's own data shows.
    is_claim = pl.col("account").str.starts_with(IN_GIT)
    taken = pl.col("login").str.to_lowercase().filter(~is_claim).implode()
    known = known.filter(~is_claim | ~pl.col("login").str.to_lowercase().is_in(taken))
    ids = people.table.select("person", login="person").filter(
        ~pl.col("person").str.contains(r"^\d+$"), records.origins.collect().is_empty()
    )
    rows = pl.concat([ids, known.sort(~is_claim, "login").select("person", "login")])
    rows = rows.filter(pl.col("login").str.contains(_LOGIN))
    found = dict(zip(people.numbers(rows["person"]).tolist(), rows["login"], strict=True))
    return {person: login for person, login in found.items() if person != NOBODY}
