"""The author's own words in a message. Quotations are found by their shape, in any language."""

import html
import re
from email.message import Message
from itertools import takewhile

from trustprop.model.addresses import without_addresses
from trustprop.sources.files.decoding import leniently

# Below any of these lines there is only a signature, a footer or an attachment.
_END = re.compile(
    r"""^(?:
        An?[ ][\w -]{1,60}[ ]was[ ]scrubbed | --[ ]?$ | _{10,}$ | Sent[ ]from[ ]my[ ]
      | [ ]*-{2,}[ ]*(?:next[ ]part|BEGIN[ ]PGP[ ]SIGNATURE) | -=-=-=-=-=-
      # Mailman's "next part" in any language, above a notice that ends in dots or in a link.
      | -{5,}[ ][^\n-]{1,40}[ ]-{5,}\n(?:.{1,200}\.\.\.[ ]?$|(?:.{1,200}\n){0,7}.*/attachments/)
    )""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
# Notices about removed parts, which may replace a whole message or appear inside one.
_NOTICE = re.compile(
    r"""^(?:.{1,200}\.\.\.[ ]?\n)?(?:[^\n:]{1,20}:.{0,200}\n){0,5}
        [^\n:]{1,20}:\s{0,3}<?https?://\S{1,200}/attachments/\d{8}/.*
      | \[\[alternative[ ][\w ]{1,40}[ ]deleted\]\] | \[Non-text[ ]portions[ ][\w ]{1,60}\]
      | \[(?:image|cid):[^\]\n]{0,200}\]""",
    re.MULTILINE | re.VERBOSE,
)
_HTML_QUOTE = re.compile(
    r"""<blockquote|<div class=["']?(?:gmail_quote|gmail_signature)""", re.IGNORECASE
)

_QUOTED = re.compile(r"[ \t]{0,8}(?:>|\| |\w{1,12}> )")

# "On Monday, Ada wrote:"
_WROTE = re.compile(
    r"\b(?:wrote|writes|a écrit|escribió|ha scritto|escreveu|napisał\(a\)|pisze|пишет"
    r"|написал\(а\)|(?:schrieb|schreef|skrev)\b.{0,150})\s?:$|(?:写道|寫道)[:：]$"
)
_DATE = re.compile(
    r"\d{1,4}[./-]\d\d?[./-]\d{2,4}|(?:19|20)\d\d\D.{0,30}\d[:.]\d\d|\b\d\d?\D{1,20}(?:19|20)\d\d\b"
)
_LONGEST_ATTRIBUTION = 300  # characters

# "-----Original Message-----", and the copied headers below it.
_RULE = re.compile(r"\s*-{2,}\s*[^\W\d][^-]{1,50}-{2,}\s*")
_COPY = re.compile(r"(?i)\s*(?:-{2,} *(?:Original|Forwarded) message|Begin forwarded message:)")
_FIELD = re.compile(r"\s{0,8}\*?([^\W\d][\w -]{0,20}?)\s?[:：](?!//)")
_FROM = re.compile(
    r"(?i)from|von|de|da|van|fra|från|od|от|от кого|від|από|kimden|lähettäjä|feladó|de la"
    r"|发件人|寄件者|差出人|보낸 ?사람|מאת|من"
)
_SENT = re.compile(r"(?i)sent|date|gesendet|datum|envoyé|enviado(?: el)?|fecha|inviato|verzonden")
_LEAST_FIELDS = 3  # a sender, a date and a subject
_MOST_FIELDS = 12  # lines, with long lists of recipients


def own_words(message: Message, at: str | None) -> tuple[str, bool]:
    """Plain text without quotations, the signature or any address; and whether it quotes someone.

    at: the word that the message's archive writes in place of @.
    """
    parts = [part for part in message.walk() if part.get_content_disposition() != "attachment"]
    by_type = {part.get_content_type(): part for part in reversed(parts)}
    if "text/plain" in by_type:
        text = _text(by_type["text/plain"])
    elif "text/html" in by_type:
        markup = _HTML_QUOTE.split(_text(by_type["text/html"]), maxsplit=1)[0]
        markup = re.sub(r"(?i)<(?:br|/p|/div)\b[^<>]*>", "\n", markup.rpartition("</head>")[2])
        text = html.unescape(re.sub(r"<[^<>]*>", " ", markup))
    else:
        return "", False
    text = re.sub(r"(?m)^>(?=From )", "", text.replace("\r\n", "\n"))  # undo mbox's escaping
    text, quotes = _without_quotations(_END.split(text, maxsplit=1)[0])
    return without_addresses(_NOTICE.sub(" ", text), at), quotes


def _text(part: Message) -> str:
    payload = part.get_payload(decode=True)
    return leniently(payload if isinstance(payload, bytes) else b"", part.get_content_charset())


def _without_quotations(text: str) -> tuple[str, bool]:
    """The unquoted lines, and whether a quotation has an attribution such as "Ada wrote:"."""
    lines = text.split("\n")
    own: list[str] = []
    names_author, number = False, 0
    while number < len(lines):
        line = lines[number]
        if _QUOTED.match(line):
            names_author |= _drop_attribution(own)
            own.append(">")
        elif length := _copied_headers(lines, number):
            names_author, number = True, number + length
            below = next((each for each in lines[number : number + _MOST_FIELDS] if each), "")
            if not _QUOTED.match(below):
                break  # nothing marks where the copied message ends
            continue
        else:
            own.append(line)
            if len(line) <= _LONGEST_ATTRIBUTION and _WROTE.search(line.rstrip()):
                names_author |= _drop_attribution(own)
        number += 1
    return "\n".join(line for line in own if line != ">"), names_author


def _drop_attribution(own: list[str]) -> bool:
    """Remove the last line if it introduces a quotation, or the last two if it was wrapped."""
    while own and not own[-1].strip():
        own.pop()
    last = own[-1].rstrip() if own else ""
    if not last.endswith((":", "：")) or len(last) > _LONGEST_ATTRIBUTION:
        return False
    above = own[-2][:_LONGEST_ATTRIBUTION].rstrip() if len(own) > 1 else ""
    is_dated = bool(_DATE.search(last))
    is_wrapped = not is_dated and bool(_DATE.search(above)) and not above.endswith((".", "?", "!"))
    is_bare_verb = " " not in last and bool(_WROTE.match(last)) and above not in ("", ">")
    if is_bare_verb or (is_wrapped and (_WROTE.search(last) or _has_address(f"{above} {last}"))):
        del own[-2:]
    elif _WROTE.search(last) or _has_address(last) or (is_dated and re.search(r"\d:\d\d", last)):
        del own[-1]
    else:
        return False
    return True


def _copied_headers(lines: list[str], start: int) -> int:
    """The number of lines from here that are the headers of a copied message, or 0."""
    first = _FIELD.match(lines[start])
    is_from = bool(first and _FROM.fullmatch(first[1]))
    is_stated = bool(_COPY.match(lines[start]))
    if not (is_from or is_stated or _RULE.fullmatch(lines[start][:_LONGEST_ATTRIBUTION])):
        return 0
    below = lines[start + 1 : start + _MOST_FIELDS]
    blank = len(list(takewhile(lambda line: not line.strip(), below)))
    block = list(takewhile(lambda line: line.strip() and not _QUOTED.match(line), below[blank:]))
    fields = [field[1] for line in block if (field := _FIELD.match(line))]
    text = " ".join([lines[start], *block])[: _MOST_FIELDS * _LONGEST_ATTRIBUTION]
    if is_from:
        has_enough = len(fields) + 1 >= _LEAST_FIELDS and (_DATE.search(text) or _has_address(text))
        is_copy = has_enough or any(map(_SENT.fullmatch, fields))
    else:
        has_sender = any(map(_FROM.fullmatch, fields)) or _has_address(text)
        is_copy = is_stated or (len(fields) >= _LEAST_FIELDS and has_sender)
    return 1 + blank + len(block) if is_copy else 0


def _has_address(text: str) -> bool:
    return without_addresses(text) != text
