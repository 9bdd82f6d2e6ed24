"""The account that sent a message, with what links it to the same person's other accounts."""

from typing import NamedTuple

from trustprop.model.addresses import Address, stand_in
from trustprop.model.marks import CLAIM
from trustprop.sources.mail.headers import Headers
from trustprop.sources.mail.mailboxes import Mailbox, shown_name
from trustprop.sources.mail.relays import true_sender

# Of a shortened address. Hashes of longer beginnings would give a full one away letter by letter.
_LETTERS_COMPARED = 3


class Sender(NamedTuple):
    """A row of the accounts table. Only an address in full is sure of its `person`."""

    account: str | None
    person: str | None
    name: str | None
    links: list[str]


def sender(headers: Headers, given: Mailbox) -> Sender:
    relayed = true_sender(headers, given)
    phrase, written, address = relayed or given
    name = shown_name(phrase, given.address.at if given.address else None)
    if not address:
        key = written or name or phrase
        return Sender(stand_in(key) if key else None, None, name, [])

    account, links = stand_in(address.text), [address.link]
    if address.is_shortened:  # many people share one, so the name is part of the account
        account, links = stand_in(f"{address.text} {(name or '').casefold()}"), []
    if name and not address.is_scrambled:
        links.append(_shortened_link(address, name))

    # The accounts under which their other messages are, where less could be made out.
    claims = {written}
    if name and (relayed or " " in name):  # a first name alone fits too many people
        claims.add(name)
    links += [CLAIM + key for key in sorted(map(stand_in, claims)) if key != account]
    is_in_full = not (address.is_shortened or address.is_scrambled)
    return Sender(account, account if is_in_full else None, name, links)


def _shortened_link(address: Address, name: str) -> str:
    return stand_in(
        f"shortened {address.local[:_LETTERS_COMPARED]}@{address.domain} {name}".lower()
    )
