"""The author's own words in a mail message."""

import html
import re
from email.message import Message

from trustprop.data.identity.addresses import without_addresses
from trustprop.sources.decoding import leniently

# Below any of these lines there is only a signature, a footer, an attachment or a copied message.
_END = re.compile(
    r"""^(
        An?[ ][\w -]{1,60}[ ]was[ ]scrubbed | --[ ]?$ | _{10,}$ | Sent[ ]from[ ]my[ ]
      | [ ]*-{2,}[ ]*(Original[ ]Message|Forwarded[ ]message|next[ ]part|BEGIN[ ]PGP[ ]SIGNATURE)
      | Begin[ ]forwarded[ ]message: | \*?From:\*?[ ].*\n\*?(Sent|Date):
    )""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(r"^[ \t]{0,8}(?:>|\| |\w{1,12}> ).*$", re.MULTILINE)
_ATTRIBUTION = re.compile(
    r"^(?:(?:On|Le|Op|Am|El) .{0,200}\n)?"
    r".{0,300}\b(?:wrote|writes|(?:schrieb|schreef).{0,150}|a écrit ?|escribió):[ \t]*$",
    re.MULTILINE,
)
_HTML_QUOTE = re.compile(
    r"""<blockquote|<div class=["']?(?:gmail_quote|gmail_signature)""", re.IGNORECASE
)


def own_words(message: Message) -> str:
    """Plain text without quotations, the signature or any address."""
    parts = [part for part in message.walk() if part.get_content_disposition() != "attachment"]
    by_type = {part.get_content_type(): part for part in reversed(parts)}
    if "text/plain" in by_type:
        text = _text(by_type["text/plain"])
    elif "text/html" in by_type:
        markup = _HTML_QUOTE.split(_text(by_type["text/html"]), maxsplit=1)[0]
        markup = re.sub(r"(?i)<(?:br|/p|/div)\b[^<>]*>", "\n", markup.rpartition("</head>")[2])
        text = html.unescape(re.sub(r"<[^<>]*>", " ", markup))
    else:
        return ""
    text = _END.split(text.replace("\r\n", "\n"), maxsplit=1)[0]
    text = _QUOTED.sub("", _ATTRIBUTION.sub("", text))
    return without_addresses(text).replace("<", " ")


def _text(part: Message) -> str:
    payload = part.get_payload(decode=True)
    return leniently(payload if isinstance(payload, bytes) else b"", part.get_content_charset())
