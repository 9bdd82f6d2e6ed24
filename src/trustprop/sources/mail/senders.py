"""Who sent a message, even where an archive has masked `From` or a list has rewritten it.

`email.utils` cannot parse these headers, since a masked address is not a valid one.
"""

import re
from typing import NamedTuple

from trustprop.model.addresses import Address, as_address, first_address, without_addresses
from trustprop.model.marks import CLAIM, mark
from trustprop.sources.mail.messages import Headers, decoded

_FORMS = (
    re.compile(r"(?P<name>.*)<(?P<address>[^<>]*)>(?: ?\([^()]*\))?"),
    re.compile(r"(?P<name>[^(@|]+) (?P<address>[^\s(@]+(?:@| at )[^\s(@]+)"),
    re.compile(r"(?P<address>(?:[^(]|\(at?\))*?) ?(?:\((?!at?\)\S)(?P<name>.*)\))?"),
)
_ONE_OF_SEVERAL = re.compile(r'(?:"[^"]*"|\([^()]*\)|[^,])+')
_LONGEST = 500  # characters; real ones have under 200

# What is left of an address in a name: a domain, a dotted first half, or Mailman's "ada---".
_HOLDS_ADDRESS = re.compile(r"\w\.[a-z]{2,}\b|\w---$")

# "Ada via Bakers", with Mailman's translations and the forms of Sympa and Yahoo Groups.
_VIA = "via|über|a través de|através de|attraverso|par|përmes|przez|tra|през|через|דרך|通过"
_PHRASES = (
    re.compile(rf"(?P<sender>.*?)(?:^|[ (])(?:{_VIA}) \S.*"),
    re.compile(r".+(?:[ (][Oo]n [Bb]ehalf [Oo]f| aracılığıyla|을 통한) (?P<sender>.+)"),
    re.compile(r"(?P<sender>.+) - .+ 経由\"?"),
    re.compile(r"(?P<sender>.*@\S+) \[[\w-]+\]\"?"),
)
# ada=example.org@groups.io, ada=40example.org@dmarc.ietf.org and ada@example.org.invalid
_REWRITTEN = (
    re.compile(r"([^=@]+)=40([\w.-]+)@dmarc\..+"),
    re.compile(r"([^=@]+)=([\w-]+(?:\.[\w-]+)+)@.+"),
    re.compile(r"([^@]+)@(.+\..+)\.invalid"),
)
_ORIGINAL = ("X-Original-From", "Original-From", "X-Original-Sender")
_OF_THE_LIST = ("List-Post", "X-BeenThere", "Mailing-List", "X-Mailing-List", "X-Loop")

# Letters by which a shortened address is matched. Hashes of longer prefixes would give a full
# address away letter by letter.
_LETTERS_COMPARED = 3


class Mailbox(NamedTuple):
    """A parsed mailbox: `phrase` is the display name, and `written` the address as it appears."""

    phrase: str
    written: str
    address: Address | None


class Sender(NamedTuple):
    """A row of the accounts table. `person` is set only for a full, unmasked address."""

    account: str | None
    person: str | None
    name: str | None
    links: list[str]


def sender(headers: Headers, given: Mailbox) -> Sender:
    relayed = _true_sender(headers, given)
    phrase, written, address = relayed or given
    name = _shown_name(phrase, given.address.at if given.address else None)
    if not address:
        key = written or name or phrase
        return Sender(mark(key) if key else None, None, name, [])

    account, links = mark(address.text), [address.link]
    if address.is_shortened:  # many people share a shortened address, so add the name to the key
        account, links = mark(f"{address.text} {(name or '').casefold()}"), []
    if name and not address.is_scrambled:
        shortened = f"{address.local[:_LETTERS_COMPARED]}@{address.domain}"
        links.append(mark(f"shortened {shortened} {name}".lower()))

    # Claim the accounts made for this sender's other messages, where the address was unreadable.
    claims = {written}
    if name and (relayed or " " in name):  # a first name alone fits too many people
        claims.add(name)
    links += [CLAIM + key for key in sorted(map(mark, claims)) if key != account]
    is_in_full = not (address.is_shortened or address.is_scrambled)
    return Sender(account, account if is_in_full else None, name, links)


def mailbox(text: str) -> Mailbox:
    """Parse `Ada <ada@x.org>`, `Ada ada@x.org` or `ada at x.org (Ada)`, however it is masked."""
    text = text.strip()[:_LONGEST]
    parts = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    phrase, written = (parts["name"] or "", parts["address"]) if parts else ("", text)
    return Mailbox(phrase.strip(), written.lower(), as_address(written))


def _mailboxes(encoded: str) -> list[Mailbox]:
    """The mailboxes in a header such as `Cc`, except those with no address."""
    found = (mailbox(decoded(each)) for each in _ONE_OF_SEVERAL.findall(encoded))
    return [each for each in found if each.address]


def _shown_name(phrase: str, at: str | None) -> str | None:
    """The display name without quotation marks or addresses, or None."""
    name = re.sub(r"""[<>()"\\]|\S*[@|]\S*""", " ", without_addresses(phrase, at))
    name = " ".join(name.split())
    name = name[1:-1].strip() if name.startswith("'") and name.endswith("'") else name
    return None if _HOLDS_ADDRESS.search(name) else name or None


def _true_sender(headers: Headers, given: Mailbox) -> Mailbox | None:
    """The sender behind a `From` that a list rewrote for DMARC, or None if it did not.

    The address is None if only a name is left.
    """
    found = next(filter(None, (form.fullmatch(given.phrase) for form in _PHRASES)), None)
    phrase = found["sender"] if found else given.phrase
    relay = given.address.text if given.address else ""
    for form in _REWRITTEN:
        if parts := form.fullmatch(relay):
            return Mailbox(phrase, relay, Address(f"{parts[1]}@{parts[2]}"))

    def others(*names: str) -> list[Mailbox]:
        """Mailboxes other than the list's, last first, since Mailman appends the sender."""
        every = [each for name in names for each in reversed(_mailboxes(headers.encoded(name)))]
        return [each for each in every if not _is_the_list(each, headers, relay)]

    if not found and (named := _sender_in_name(given, others("Reply-To", "Cc", *_ORIGINAL))):
        return named
    if not found and not _is_the_list(given, headers):
        return None
    if originals := others(*_ORIGINAL):
        return originals[0]._replace(phrase=originals[0].phrase or phrase)
    if address := as_address(phrase.strip("\"'() ")):
        return Mailbox(phrase, address.text, address)
    if not found and _words(phrase) <= _words(f"{relay} {headers['List-Id']} mailing list"):
        return Mailbox("", "", None)  # an anonymous list gives only its own name
    recipients = {each.address for each in _mailboxes(headers.encoded("To"))}
    name = _words(phrase)
    candidates = [
        *(each for each in others("Reply-To", "Cc") if _is_called(each, name)),
        *(
            each
            for each in others("Reply-To")
            if each.address not in recipients and (not each.phrase or name & _words(each.phrase))
        ),
    ]
    return candidates[0]._replace(phrase=phrase) if candidates else Mailbox(phrase, "", None)


def _is_the_list(box: Mailbox, headers: Headers, *known: str) -> bool:
    if not box.address:
        return False
    list_id = headers["List-Id"].lower().rpartition("<")[2].rstrip(">")
    stated = {*known, *(first_address(headers[name]) for name in _OF_THE_LIST)}
    return box.address.text in stated or box.address.text.replace("@", ".") == list_id


def _sender_in_name(given: Mailbox, others: list[Mailbox]) -> Mailbox | None:
    """Whoever of `others` is named in `From` beside the list. This covers "via" in any language."""
    if not given.address:
        return None
    list_name, whole = _words(given.address.local), _words(given.phrase)
    for other in others:
        name = _words(other.phrase)
        if name and name < whole and list_name < whole - name:
            return other
    return None


def _is_called(box: Mailbox, name: set[str]) -> bool:
    """Whether the mailbox has this name or, if unnamed, an address like "ada" or "ada.quill"."""
    if own := _words(without_addresses(box.phrase)):
        return own == name
    local = _words(box.address.local) if box.address else set()
    return bool(local) and local <= name


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
