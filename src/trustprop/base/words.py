"""Text to words, in any script."""

import html

import polars as pl

from trustprop.base.stop_words import STOP_WORDS

# On Discourse, an aside is a quotation or the preview of a link.
_BLOCKS = r"(?s)<!--.*?-->|<script.*?</script>|<style.*?</style>|<aside.*?</aside>"
_TAG = r"</?[a-zA-Z][^<>]*>"
_NOT_WORDS = (
    r"(?:https?://|www\.)[^\s<>]+",
    r"[a-zA-Z0-9._%+-]+@[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+",
    r"\\[a-zA-Z]+|&(?:amp|lt|gt|quot|nbsp|#39);",  # TeX, and entities that are not letters
)
_ENTITY = r"&(?:[a-zA-Z]+[0-9]*|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_WORD = rf"[\p{{L}}--{UNSPACED}][\p{{L}}\p{{M}}\p{{N}}--{UNSPACED}]+"
_LONGEST = 90  # bytes; a longer word is a hash or an encoded file

_OPENING = 600  # characters with their markup, which may start with a mention or a quotation
_THANKS = (
    r"(?i)\b(thanks?|thx|danke|merci|gracias|obrigad[oa]|grazie|спасибо|did the trick"
    r"|(that|it|this) (worked|works|helped|solved|fixed))\b|ありがとう|谢谢"
)
_RESERVATION = r"(?i)\b(but|however|still|unfortunately|in advance|anyway|aber|mais|pero)\b"


def without_markup(texts: pl.Series) -> pl.Series:
    plain = texts.fill_null("").str.replace_all(_BLOCKS, " ").str.replace_all(_TAG, " ")
    for pattern in _NOT_WORDS:  # separate patterns are faster than one alternation
        plain = plain.str.replace_all(pattern, " ")
    escaped = plain.str.contains(_ENTITY).arg_true()
    if len(escaped):
        plain = plain.scatter(escaped, [html.unescape(text) for text in plain.gather(escaped)])
    return plain


def to_words(texts: pl.Series) -> pl.Series:
    """Each text's words, in lower case and without markup or stop words.

    A word is a letter and then one or more letters or digits. Scripts that put no space between
    words give each overlapping pair of characters.
    """
    plain = without_markup(texts).str.to_lowercase()
    beyond_ascii = (plain.str.len_bytes() != plain.str.len_chars()).arg_true()
    unusual = plain.gather(beyond_ascii).str.normalize("NFKC")
    plain = plain.scatter(beyond_ascii, unusual)
    words = plain.str.extract_all(_WORD)
    if unusual.str.contains(UNSPACED).any():
        shifted = plain.str.replace_all(f"{UNSPACED}({UNSPACED}*)", " $1")
        for text in (plain, shifted):
            words = words.list.concat(text.str.extract_all(f"{UNSPACED}{{2}}"))
    word = pl.element()
    useful = words.list.filter(~word.is_in(STOP_WORDS) & (word.str.len_bytes() <= _LONGEST))
    return useful.cast(pl.List(pl.Categorical)).alias("words")


def gives_thanks(texts: pl.Series) -> pl.Series:
    """Whether a text opens by thanking for help that it has had, with no "but" close behind."""
    opening = texts.str.head(_OPENING)
    maybe = opening.str.contains(_THANKS).fill_null(False)
    own = without_markup(opening.filter(maybe)).str.strip_chars().str.head(_OPENING // 4)
    return maybe.scatter(
        maybe.arg_true(), own.str.contains(_THANKS) & ~own.str.contains(_RESERVATION)
    )
