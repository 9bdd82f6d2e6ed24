"""Which chat messages ask for something: an answer, help, a pointer or feedback.

The phrases are English. In another language, a question mark at a message's start or end decides.
"""

import polars as pl

_MENTION = r"\B@\S+( \p{Lu}\w+)?"
_QUOTED = r'"[^"\n]*"|“[^“”]*”|\([^()\n]*\)'
_SOMEONE = r"(any ?(one|body)|some ?(one|body)|any of you|folks|people here|y'?all)"
_VIEWS = (
    r"(feedback|thoughts|opinions?|comments|suggestions?|ideas|advice|input|pointers|tips|help"
    r"|recommendations?|references|critiques?|insights?)"
)
_WORDS = r"(?:[\w',-]+ )"

_WISH = (
    r"(love|like|appreciate|welcome|need|want|look(ing)? for|asking for|seeking|open to|hoping for"
    r"|forward to|happy|glad|keen|interested|curious|grateful)"
)
_START = r"(^|[.!,] |\n)"  # of a clause

# Each of these asks, with or without a question mark.
_APPEALS = (
    # For opinions.
    r"^/poll\b",
    rf"\b{_WISH} {_WORDS}{{0,3}}(feedback|your {_WORDS}?{_VIEWS}|(any|some) {_VIEWS})\b",
    rf"\b(look(ing)? for|asking for|seeking|(i|we) need) {_WORDS}{{0,2}}{_VIEWS}\b",
    rf"\b{_VIEWS} [^.!?\n]{{0,60}}\b(welcome|appreciated|would be (\w+ )?(useful|helpful|great))\b",
    rf"\b(love|like|interested|curious|keen) {_WORDS}?(hear|hearing|know)"
    r" (what|about|from|if|how|why|of|your?|any|people|others)\b",
    rf"\bif you (have|know of) (any )?{_VIEWS}\b",
    r"\blet (me|us) know (what you|your|any|if (you (have|know)|there|any))",
    # For what someone may know.
    rf"\b(curious|wonder|wondering|interested) {_WORDS}{{0,4}}"
    rf"({_SOMEONE}|what you|this community|others)\b",
    r"\b(i'm|i am|i was) (\w+ )?wondering (if|whether|what|how)",
    rf"\b(does|do|did|has|have|can|could|would|is) {_SOMEONE} (here |else |ever )?"
    r"(know|have|had|used?|tried|seen|help|explain|point|recommend|tell|share|got)\b",
    rf"{_START}any ?(one|body) (here |else )?(knows?|seen|tried|using|used|have|got)\b",
    rf"\bif {_SOMEONE} (here )?(has|have|knows?|can|could)\b",
    # For help.
    rf"{_START}(how (do|can|should|would) (i|we)|is there (a|an|any)|is it possible"
    r"|where (can|do) i|any ideas?)\b",
    r"\b((please|pls) help|help me (out|with|find|figure)|point me)\b",
    r"\bi('m stuck| am stuck| can't figure out)\b",
    r"\bi('m| am| keep) (getting|seeing|having) (an? |this |the following )?(\w+ )?(error|trouble)",
)

_SENTENCE = r"(?:[^.!?？\n]|\.\w)*[?？]"
_SELF_ANSWERED = rf"{_SENTENCE} (well|yes|yep|no|nope|i (\w+ )?(think|agree)|because|anyway)\b"
_TO_READERS = (
    rf"\b{_SOMEONE}|\bany \w+|\banywhere\?|\bwho (here|else)\b|\b(is|are) there\b"
    rf"|^\W*{_VIEWS}\b|{_VIEWS}\?|\bwhat('s| is| are) your\b|\byou (all|guys)\b"
    rf"|\b(what|how|which|why|where|when) {_WORDS}{{0,4}}(are|have) you\b"
    r"|\b(do|did|would|can|could) (\w+ of )?you\b|\b(how (do|can)|may|should|am) i\b"
)
_INTERROGATIVE = (
    r"(^|[,:;—\]-]|\b(but|and|so|wondering)\b)\W*(what|how|why|where|when|which|who"
    r"|may|is|are|was|were|do|does|did|has|have|can|could|should|would|will|shall|am)\b"
)
_MUSING = r"^\W*(maybe|perhaps|probably|or|like)\b|\b(how|what) about\b|\b(right|eh|no)\?"
_ENGLISH = r"\b(the|this|that|it|is|of|to|in|and|or|for|with|you|we|not|but)\b"
_AFTER = 60  # characters; a question with more after it is usually rhetorical
_SHORT = 300  # a longer message that opens with a question usually goes on to answer it


def asks(texts: pl.Series) -> pl.Series:
    text = texts.fill_null("").str.replace_all(_MENTION, ",").str.to_lowercase()
    text = text.str.replace_all("’", "'").str.replace_all(_QUOTED, " ")
    text = text.str.replace_all(r"[^\S\n]+", " ").str.replace_all(_SELF_ANSWERED, "")
    questions = text.str.extract_all(_SENTENCE).list
    is_to_readers = questions.eval(pl.element().str.contains(_TO_READERS)).list.any()
    is_last = text.str.tail(_AFTER).str.contains("[?？]") & _is_question(questions.last())
    is_first = (text.str.len_chars() <= _SHORT) & _is_question(questions.first())
    return text.str.contains("|".join(_APPEALS)) | is_to_readers | is_last | is_first


def _is_question(sentences: pl.Series) -> pl.Series:
    """Not a statement or a suggestion with a question mark, such as "Maybe try the other one?"."""
    is_foreign = ~sentences.str.contains(_ENGLISH) & (sentences.str.len_bytes() > 20)
    is_question = sentences.str.contains(_INTERROGATIVE) | is_foreign
    return (is_question & ~sentences.str.contains(_MUSING)).fill_null(False)
