"""Which posts to cite for a score, and what to quote from them."""

import polars as pl

from trustprop.index.passages import closest_passages
from trustprop.model.dataset import Dataset
from trustprop.model.records import CONTRIBUTION
from trustprop.ranking.network import Network
from trustprop.ranking.subject import CLOSE, EVERYTHING, Subject
from trustprop.trust.relevance import vocabulary

_VOCABULARY_PART = 0.15  # a word of the subject's vocabulary, beside a word that names it


def cited(parts: pl.DataFrame, top: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `top` parts of one score to show, and the rest. With a `top` of 0, all are shown.

    The closest to the subject come first, and then the largest. A post that is only related is no
    evidence, so it is cited only for someone who has nothing closer.
    """
    is_close = pl.col("closeness") >= CLOSE
    ties = [name for name in ("record", "giver") if name in parts]
    parts = parts.sort("closeness", pl.col("amount").abs(), *ties, descending=True)
    count = min(top, parts.filter(is_close).height or top) or parts.height
    return parts.head(count), parts.slice(count)


def quotes(network: Network, subject: Subject, records: pl.Series) -> pl.Series:
    """The passage of each post that is closest to the subject. Null where there is no text."""
    if not records.count():
        return pl.Series("quote", [None] * len(records), pl.String)
    texts = own_words(network.dataset, records)
    if subject is EVERYTHING:
        return closest_passages(texts, [{}] * len(texts))
    terms = subject.terms(network)
    heaviest = max(terms.values(), default=1) or 1
    weights = {stem: _VOCABULARY_PART * each for stem, each in vocabulary(network, subject).items()}
    weights |= {term.stem: 1 + each / heaviest for term, each in terms.items() if term.stem}
    spelt = {term: 1 + each / heaviest for term, each in terms.items() if not term.stem}
    return closest_passages(texts, [weights] * len(texts), spelt)


def own_words(dataset: Dataset, records: pl.Series) -> pl.Series:
    """Each post's text. A merged change has that with which its author opened the pull request."""
    rows = records.to_frame("record").with_columns(dataset.recorded("kind", records))
    rows = rows.join(dataset.posts["record", "thread"], "record", "left", maintain_order="left")
    written = rows.select(pl.when(kind=CONTRIBUTION).then("thread").otherwise("record")).to_series()
    return dataset.recorded("text", written)
