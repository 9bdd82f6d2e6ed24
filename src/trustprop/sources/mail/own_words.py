"""The author's own words in a mail message."""

import html
import re
from email.message import Message

from trustprop.model.addresses import without_addresses
from trustprop.sources.files.decoding import leniently
from trustprop.sources.mail.quotations import without_quotations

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
# Notices that stand for a whole message or in the middle of one.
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


def own_words(message: Message, at: str | None) -> tuple[str, bool]:
    """Plain text without quotations, the signature or any address; and whether it quotes someone.

    at: the word that its archive writes for an @.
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
    text = re.sub(r"(?m)^>(?=From )", "", text.replace("\r\n", "\n"))  # as an mbox escapes it
    text, quotes = without_quotations(_END.split(text, maxsplit=1)[0])
    return without_addresses(_NOTICE.sub(" ", text), at).replace("<", " "), quotes


def _text(part: Message) -> str:
    payload = part.get_payload(decode=True)
    return leniently(payload if isinstance(payload, bytes) else b"", part.get_content_charset())
