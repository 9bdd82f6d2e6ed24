"""A post's text as the store keeps it: the author's own words, with no markup or address."""

import html
import re

import polars as pl

from trustprop.model.addresses import PLAIN_ADDRESS
from trustprop.model.records import LONGEST_TEXT

# On Discourse, an aside is a quotation or the preview of a link.
_QUOTE_START = r"<(?:blockquote|aside)\b[^<>]*>|\[quote(?:=[^\]\n]*)?\]"
_QUOTE_END = r"</(?:blockquote|aside)>|\[/quote\]"
_DEEPEST_QUOTE = 5
# Only HTML's own tags count as markup, so that vector<int> and <C-x> stay.
_BLOCK_TAGS = "p|br|hr|div|pre|h[1-6]|[oud]l|li|d[td]|table|thead|tbody|tr|details|summary"
_INLINE_TAGS = "a|b|i|s|u|em|strong|code|kbd|tt|span|su[bp]|del|ins|strike|small|big|mark|font"
_EMPTY_TAGS = "img|td|th|svg|use|iframe|video|audio|source|picture|center"
# Patterns are kept apart, since one with some fixed text is found ten times as quickly.
_MARKUP = {
    r'(?s)<!--.*?-->|<script.*?</script>|<style.*?</style>|<div class="meta">.*?</div>': " ",
    r"(?is)-{3,} ?Original Message ?-{3,}.*": "",  # the rest of a reply by mail
    r"(?m)^[ \t]*(?:[-*] )?>.*": "",  # Markdown's quotations, fences and headings
    r"(?m)^[ \t]*```[\w+#`~-]*[ \t\r]*$": "",
    r"(?m)^[ \t]*~~~[\w+#`~-]*[ \t\r]*$": "",
    r"(?m)^[ \t]*###{0,4} ": "",
    rf"</?(?:{_BLOCK_TAGS})(?:\s[^<>]*|/)?>": "\n",
    rf"</?(?:{_INLINE_TAGS})(?:\s[^<>]*)?>": "",
    r"`|\[/?(?:code|url|img)(?:=[^\]\n]*)?\]": "",
    rf"</?(?:{_EMPTY_TAGS})(?:\s[^<>]*|/)?>|!\[[^\]\n]*\]\([^)\n]*\)": " ",
    r"\[([^\]\n]*)\]\((?:https?:|mailto:|[/#])[^)\n]*\)": "$1",  # a link keeps its label
    r"(^|\s)\*\*?([^\s*](?:[^*\n]*[^\s*])?)\*\*?(?-u:\B)": "$1$2",  # emphasis
    r"(^|\s)_([^\s_](?:[^_\n]*[^\s_])?)_(?-u:\b)": "$1$2",
}
_ENTITY = re.compile(r"&#?\w{1,8};")  # without the semicolon, &copy or &para may be code
_CODE = re.compile(r"(?ms)^[ \t]*```.*?```|`[^`\n]+`")
_ESCAPED = str.maketrans({"<": "&lt;", ">": "&gt;"})

_SPELT_ADDRESSES = (
    r"[\w.%+-]+ ?[\[(]at[\])] ?[\w-]+(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]+)+",
    r"[\w.%+-]+ at (?:[\w-]+ dot )+(?:com|org|net|edu)\b",
    r"[\w.%+-]+(?: @ |%40|\\@)(?:[\w-]+\.)+(?:com|org|net|edu)\b",
)
ADDRESS = "|".join([rf"(?:\w+')?{PLAIN_ADDRESS}", *_SPELT_ADDRESSES])
"""An e-mail address, as it is written or as people disguise it."""

_PLACEHOLDERS = {
    r"<https?://[^\s<>]+>|(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\"']": "[link]",
    ADDRESS: "[address]",
}
_SPACES = {r"[^\S\n ]": " ", "  +": " ", r"\n\s+": "\n", r" \n": "\n"}


def plain_text(bodies: pl.Series) -> pl.Series:
    """HTML or Markdown without its markup, quotations, links and e-mail addresses."""
    plain = _with_code_escaped(bodies.cast(pl.String)).str.replace_all(_QUOTE_START, "\x02")
    plain = plain.str.replace_all(_QUOTE_END, "\x03")
    if plain.str.contains("[\x02\x03]").any():  # a regex cannot match nested tags, so go inside out
        for pattern in [r"\x02[^\x02\x03]*\x03"] * _DEEPEST_QUOTE + [r"(?s)\x02(?:.*\x03)?|\x03"]:
            plain = plain.str.replace_all(pattern, "\n")
    plain = _replaced(plain, _MARKUP, signs=[*"<>`[*_", "~~~", "##", "---"])
    escaped = plain.str.contains(_ENTITY.pattern).arg_true()
    unescaped = (_ENTITY.sub(lambda m: html.unescape(m[0]), text) for text in plain.gather(escaped))
    plain = plain.scatter(escaped, list(unescaped))
    plain = _replaced(
        plain, _PLACEHOLDERS, signs=["@", "at]", "at)", "://", "www.", "%40", " dot "]
    )
    for pattern, replacement in _SPACES.items():
        plain = plain.str.replace_all(pattern, replacement)
    plain = plain.str.strip_chars().str.head(LONGEST_TEXT + 1)
    # Cut at a word boundary: erasure would not find a name that was cut in half.
    cut = (plain.str.len_chars() > LONGEST_TEXT).arg_true()
    return plain.scatter(cut, plain.gather(cut).str.replace(r"\s\S{0,99}$|.$", ""))


def _replaced(texts: pl.Series, patterns: dict[str, str], signs: list[str]) -> pl.Series:
    """Every match has one of the `signs`, which are far quicker to find than the patterns."""
    has_sign = pl.any_horizontal(texts.str.contains(sign, literal=True) for sign in signs)
    rows = pl.select(has_sign).to_series().arg_true()
    if rows.is_empty():
        return texts
    some = texts.gather(rows)
    for pattern, replacement in patterns.items():
        some = some.str.replace_all(pattern, replacement)
    return texts.scatter(rows, some)


def _with_code_escaped(bodies: pl.Series) -> pl.Series:
    """In Markdown's code, <div> is no tag and > starts no quotation. HTML has escaped them."""
    rows = (bodies.str.contains("(?s)`.*[<>].*`") & ~bodies.str.contains("</p>")).arg_true()
    escaped = [_CODE.sub(lambda m: m[0].translate(_ESCAPED), text) for text in bodies.gather(rows)]
    return bodies.clone().scatter(rows, escaped)
