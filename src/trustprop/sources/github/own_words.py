"""An author's own words in GitHub's Markdown: no templates, quotations or logs."""

import polars as pl

_OUTPUT = r"(?im)^([ \t]*(?:```|~~~))[`~]*[ \t]*(?:logs?|te?xt|plain\w*|console|output|none)[ \t]*$"
# Group 1 is the code of a block that names its language. A block that names none is pasted output.
_FENCED = r"(?ms)^[ \t]*(?:```+|~~~+)[ \t]*(?:[a-zA-Z][^`\n]*\n(.*?)|[^`\n]*\n.*?)(?:```+|^~~~+|\z)"
_LEVEL = r"(?:TRACE|DEBUG|INFO|START|WARN(?:ING)?|ERROR|FATAL)"
_NOT_THEIRS = (
    r"(?s)<!--.*?(?:-->|\z)",
    r"(?is)<details.*?</details>|<blockquote.*?</blockquote>",
    r"(?ms)^On [^\n]*\d[^\n]*\n?[^\n]*wrote:[ \t]*$.*",  # the rest of a reply by mail
    r"(?is)-{3,} ?Original Message ?-{3,}.*",
    r"(?m)^[ \t]*(?:[-*] )?>.*",
    rf"(?m)^[ \t]*(?:\[ ?{_LEVEL} ?\]|{_LEVEL}[: ]|\[?\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d).*",
    r'(?m)^[ \t]*(?:File ".*", line \d|at \S+ ?\(.*:\d+\)|#\d+ +0x|\S+:\d+: in ).*',  # stack frames
    r"(?im)^[a-z-]+-by: .*",  # Signed-off-by
)
_NOT_WORDS = (
    r"!\[[^\]\n]*\]",  # a picture's file name
    r"(?:^|[^\w.%+-])@[\w-]+(?:/[\w-]+)?",
    r"\b[0-9a-f]{7,64}\b",  # commits
    r"\B:[a-z0-9_+-]+:\B",  # emoji
)
# What a form or template puts in an opening post: headings, check lists and "No response".
_TEMPLATE = r"(?m)^[ \t]*(?:#{1,6} .*|\*\*[^*\n]+\*\*:?|[-*] \[[ xX]\] .*|_No response_)[ \t]*$"


def own_text(body: pl.Expr, is_opening: pl.Expr) -> pl.Expr:
    """The author's own text. Code is kept in replies; in opening posts it is boilerplate setup."""
    text = body.str.replace_all("\r\n?", "\n").str.replace_all(_OUTPUT, "$1")
    opening = text.str.replace_all(_FENCED, " ").str.replace_all(_TEMPLATE, "")
    text = pl.when(is_opening).then(opening).otherwise(text.str.replace_all(_FENCED, "$1"))
    return _without(_NOT_THEIRS, text)


def own_words(text: pl.Expr) -> pl.Expr:
    """The text to tokenise: `own_text` without image names, mentions, commit hashes or emoji."""
    return _without(_NOT_WORDS, text)


def _without(patterns: tuple[str, ...], text: pl.Expr) -> pl.Expr:
    for pattern in patterns:
        text = text.str.replace_all(pattern, " ")
    return text
