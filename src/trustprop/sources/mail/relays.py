"""The true sender of a message whose `From` a list has rewritten, as DMARC makes it do."""

import re

from trustprop.model.addresses import Address, as_address, first_address, without_addresses
from trustprop.sources.mail.headers import Headers
from trustprop.sources.mail.mailboxes import Mailbox, mailboxes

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


def true_sender(headers: Headers, given: Mailbox) -> Mailbox | None:
    """None if the message was not relayed. Its address is None if only a name is left."""
    found = next(filter(None, (form.fullmatch(given.phrase) for form in _PHRASES)), None)
    phrase = found["sender"] if found else given.phrase
    relay = given.address.text if given.address else ""
    for form in _REWRITTEN:
        if parts := form.fullmatch(relay):
            return Mailbox(phrase, relay, Address(f"{parts[1]}@{parts[2]}"))

    def others(*names: str) -> list[Mailbox]:
        """Last first, since Mailman adds the sender after those who were there."""
        every = [each for name in names for each in reversed(mailboxes(headers.encoded(name)))]
        return [each for each in every if not _is_lists(each, headers, relay)]

    if not found and (extended := _extended(given, others("Reply-To", "Cc", *_ORIGINAL))):
        return extended
    if not found and not _is_lists(given, headers):
        return None
    if originals := others(*_ORIGINAL):
        return originals[0]._replace(phrase=originals[0].phrase or phrase)
    if address := as_address(phrase.strip("\"'() ")):
        return Mailbox(phrase, address.text, address)
    if not found and _words(phrase) <= _words(f"{relay} {headers['List-Id']} mailing list"):
        return Mailbox("", "", None)  # an anonymous list gives only its own name
    recipients = {each.address for each in mailboxes(headers.encoded("To"))}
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


def _is_lists(box: Mailbox, headers: Headers, *known: str) -> bool:
    if not box.address:
        return False
    list_id = headers["List-Id"].lower().rpartition("<")[2].rstrip(">")
    stated = {*known, *(first_address(headers[name]) for name in _OF_THE_LIST)}
    return box.address.text in stated or box.address.text.replace("@", ".") == list_id


def _extended(given: Mailbox, others: list[Mailbox]) -> Mailbox | None:
    """For "via" in any other language: the one to whose name it and the list's name were added."""
    if not given.address:
        return None
    list_name, whole = _words(given.address.local), _words(given.phrase)
    for other in others:
        name = _words(other.phrase)
        if name and name < whole and list_name < whole - name:
            return other
    return None


def _is_called(box: Mailbox, name: set[str]) -> bool:
    """By its name; or else by its address, as with "ada" or "ada.quill" for Ada Quill."""
    if own := _words(without_addresses(box.phrase)):
        return own == name
    local = _words(box.address.local) if box.address else set()
    return bool(local) and local <= name


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
