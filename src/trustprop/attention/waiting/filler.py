"""Replies that answer nothing: "+1", "same here", "any news?" and pasted praise. In English."""

import polars as pl

from trustprop.base.stop_words import STOP_WORDS
from trustprop.model.acts import APPROVAL
from trustprop.ranking.network import Network
from trustprop.trust.code.people import team

_LONGEST = 40  # different words; a longer reply has something to add
_PASTED, _PASTED_WORDS = 3, 5  # threads, and words. "Looks good" is said often, and is no paste

# A reply that has one of these words, and otherwise only neutral and stop words, is hollow.
# Signs are passed over, so "1" stands for "+1".
_COURTESY_TEXT = """
    1 plus same too ditto bump bumping ping up following subscribed subscribing watching cc
    thanks thank thx great nice interesting interested awesome cool curious wondering love hope
    hopefully lol haha
"""
_COURTESY = _COURTESY_TEXT.split()
_NEUTRAL_TEXT = """
    i a s m t d good feature soon question point idea issue problem bug error update updates news
    progress
"""
_NEUTRAL = _NEUTRAL_TEXT.split()

_TROUBLE = r"(issue|problem|bug|error|question|behaviou?r|crash|thing)s?"
_ME_TOO = "|".join(
    [
        r"^\W*(\+1|me too|ditto)\b",
        rf"^\W*(same|bump)(\W*$|[.,!]| (here|for me|with|on|in|to|this|{_TROUBLE})\b)",
        rf"\b(have|having|get|getting|got|see|seeing|facing|hit|hitting|encounter\w*|experienc\w+"
        rf"|(run|ran|running) into) (the |exact |exactly |a )*(same|similar|this) {_TROUBLE}\b",
        r"\b(also|still) (having|getting|seeing|facing|hitting|experiencing|affected|happen\w*)\b",
        r"\b(having|getting|seeing|facing|hit|hitting|encountered|happen\w+ (to|for)) (this|me)"
        r" (too|as well)\b",
        rf"\b(still an? {_TROUBLE}|{_TROUBLE} (still exists|persists)|same here)\b",
        r"\bany (updates?|news|progress|luck|eta|solutions?|workarounds?|fix)\b[^.!\n]*\?",
        r"\bwhen (will|can|could) (this|it) (land|be (merged|fixed|released))|^\W*please merge\b",
        r"\b(did|have|has) (you|anyone) (ever )?(find|found|figured?|solved?|resolved?|managed?)\b",
        r"\b(great|good|nice|interesting) question\b.*\b(hope|curious|wonder|like to know)",
    ]
)
_HELP = (
    r"\b(try|check|because|caused|solve[ds]|fixe[ds]|helped|works|worked|turns out|turned out"
    r"|you (can|could|should|need)|(my|the|a) (fix|workaround|solution) (is|was)"
    r"|duplicate|downgrad\w+|revert\w*)\b|\[link\]|#\d"
)


def filler_in(network: Network) -> pl.Series:
    """The `record` of each such reply. Of the team's replies, only a hollow one is filler."""
    rows = network.remembered("filler", lambda: _suspects(network))
    for venue in rows["venue"].unique():
        if (insiders := team(network, venue)) is not None:
            is_official = (pl.col("venue") == venue) & pl.col("author").is_in(insiders)
            rows = rows.filter(pl.col("is_hollow") | ~is_official)
    return rows["record"]


def _suspects(network: Network) -> pl.DataFrame:
    dataset = network.dataset
    approvals = dataset.acts.filter(kind=APPROVAL).select(thread="record", author="giver")
    replies = dataset.posts.filter(
        "is_answer", ~pl.col("accepted"), ~pl.col("is_contribution"), pl.col("length") <= _LONGEST
    )
    replies = replies.select("record", "thread", "author", "venue", "length")
    replies = replies.join(approvals, approvals.columns, "anti")
    texts = dataset.records.posts.select("text").with_row_index("record").drop_nulls()
    text = pl.col("text").str.to_lowercase()
    judged = texts.filter(pl.col("record").is_in(replies["record"].implode())).select(
        "record",
        is_hollow=_is_hollow(text),
        is_me_too=text.str.contains(f"(?s){_ME_TOO}") & ~text.str.contains(_HELP),
        hash=text.hash(),
    )
    replies = replies.join(judged.collect(), "record")
    is_pasted = pl.col("record").is_in(_pasted(network, replies).implode())
    return replies.filter(pl.col("is_hollow") | pl.col("is_me_too") | is_pasted)


def _is_hollow(text: pl.Expr) -> pl.Expr:
    """An empty text is not hollow: it was a picture, a log or a bare verdict."""
    plain = text.str.replace_all(r"@[\w-]+", " ")
    idle = [word for word in (*STOP_WORDS, *_COURTESY, *_NEUTRAL) if word.isalnum()]
    is_idle = plain.str.contains(rf"^\W*(?:(?:{'|'.join(idle)})(?:\W+|$))*$")
    is_polite = plain.str.contains(rf"(?:^|\W)(?:{'|'.join(_COURTESY)})(?:\W|$)")
    is_verdict = text.str.contains(r"\bnot?\b")  # as in "Thanks, but this is not a bug"
    return (text != "") & is_idle & ~is_verdict & (is_polite | ~text.str.contains(r"\w"))


def _pasted(network: Network, replies: pl.DataFrame) -> pl.Series:
    """Replies that one person put in several threads, and that share no word with the question."""
    copies = replies.filter(pl.col("length") >= _PASTED_WORDS)
    copies = copies.filter(pl.col("thread").n_unique().over("author", "hash") >= _PASTED)
    own, asked = (
        network.dataset.recorded("words", copies[post]).cast(pl.List(pl.String))
        for post in ("record", "thread")
    )
    return copies["record"].filter(own.list.set_intersection(asked).list.len() == 0)
