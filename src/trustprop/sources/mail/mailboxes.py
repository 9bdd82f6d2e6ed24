"""A name and an address, as `From` and `Cc` give them.

`email.utils` is of no use here, since a masked address is not a valid one.
"""

import re
from typing import NamedTuple

from trustprop.model.addresses import Address, as_address, without_addresses
from trustprop.sources.mail.headers import decoded

_FORMS = (
    re.compile(r"(?P<name>.*)<(?P<address>[^<>]*)>(?: ?\([^()]*\))?"),
    re.compile(r"(?P<name>[^(@|]+) (?P<address>[^\s(@]+(?:@| at )[^\s(@]+)"),
    re.compile(r"(?P<address>(?:[^(]|\(at?\))*?) ?(?:\((?!at?\)\S)(?P<name>.*)\))?"),
)
_ONE_OF_SEVERAL = re.compile(r'(?:"[^"]*"|\([^()]*\)|[^,])+')
_LONGEST = 500  # characters; real ones have under 200

# What is left of an address in a name: a domain, a dotted first half, or Mailman's "ada---".
_HOLDS_ADDRESS = re.compile(r"\w\.[a-z]{2,}\b|\w---$")


class Mailbox(NamedTuple):
    """phrase: all that stands for a name. written: all that stands for an address."""

    phrase: str
    written: str
    address: Address | None


def mailbox(text: str) -> Mailbox:
    """From `Ada <ada@x.org>`, `Ada ada@x.org` or `ada at x.org (Ada)`, however it is masked."""
    text = text.strip()[:_LONGEST]
    parts = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    phrase, written = (parts["name"] or "", parts["address"]) if parts else ("", text)
    return Mailbox(phrase.strip(), written.lower(), as_address(written))


def mailboxes(encoded: str) -> list[Mailbox]:
    """Those in a header such as `Cc` that have an address."""
    found = (mailbox(decoded(each)) for each in _ONE_OF_SEVERAL.findall(encoded))
    return [each for each in found if each.address]


def shown_name(phrase: str, at: str | None = None) -> str | None:
    """Without quotation marks or any address."""
    name = re.sub(r"""[<>()"\\]|\S*[@|]\S*""", " ", without_addresses(phrase, at))
    name = " ".join(name.split())
    name = name[1:-1].strip() if name.startswith("'") and name.endswith("'") else name
    return None if _HOLDS_ADDRESS.search(name) else name or None
