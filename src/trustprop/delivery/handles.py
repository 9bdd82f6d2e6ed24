"""By what a service knows the people whom a digest may notify."""

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.base.errors import InputError, quoted
from trustprop.delivery.place import Place
from trustprop.delivery.webhooks import Webhook
from trustprop.intake.identity.accounts import identities
from trustprop.ranking.network import Network

_USERNAME = r"^\w[\w.-]*$"


def handles_in(network: Network, place: Place | None) -> dict[int, str]:
    """By number, for all who are not away or never to be suggested. A name is never enough, since
    someone else may have it there. Without a place, any username in the data serves."""
    if isinstance(place, Webhook):
        own = _of_accounts(network, place.accounts, pl.col("account").str.extract(r":(\w+)$"))
        handles = own | _stated(network, place)
    else:
        handles = usernames(network, place.accounts if place else "")
    return {each: handles[each] for each in handles if network.roster.is_available[each]}


def usernames(network: Network, prefix: str | None) -> dict[int, str]:
    """Each person's username, from their account that starts with `prefix`."""
    return _of_accounts(network, prefix, pl.col("handle"))


def _of_accounts(network: Network, prefix: str | None, handle: pl.Expr) -> dict[int, str]:
    if prefix is None:
        return {}
    records = network.dataset.records
    accounts = records.accounts.filter(pl.col("account").str.starts_with(prefix))
    named = accounts.select("account", "seen", handle=handle).collect()
    known = named.join(identities(records).table, "account").sort("seen", "handle")
    # A username that was given up and taken again belongs to its latest bearer.
    known = known.filter(pl.col("handle").str.contains(_USERNAME)).unique(
        "handle", keep="last", maintain_order=True
    )
    numbers = network.dataset.people.numbers(known["person"]).tolist()
    return {n: each for n, each in zip(numbers, known["handle"], strict=True) if n != NOBODY}


def _stated(network: Network, place: Webhook) -> dict[int, str]:
    stated: dict[int, str] = {}
    for person, chat_id in network.roster.config.chat_ids.items():
        if not place.is_id(chat_id):
            raise InputError(f"{person.where}: {quoted(chat_id)} is no user's id in {place.name}.")
        stated |= dict.fromkeys(network.roster.numbers(person), chat_id)
    return stated
