"""Whether the posts that are cited for a typed subject are on it, judged by the erased tags."""

from collections.abc import Sequence

import polars as pl

from trustprop.base.progress import step
from trustprop.evaluation.trials import Asker, untagged
from trustprop.ranking.method import Method
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first
from trustprop.trust.answers import ByAnswers
from trustprop.trust.citing import cited
from trustprop.trust.text import Text

_LEAST_THREADS = 6
_LEADERS, _REASONS = 3, 2
_MOST_TAGS = 1_000  # more are sampled evenly, from the busiest to the smallest


def cited_precision(
    whole: Network, topics: Sequence[str], ask: Asker, method: Method
) -> pl.DataFrame | None:
    """One row, over the `topics` or else all tags with six answered threads. None if none has."""
    tags = _answered_threads(whole)
    tags = tags.filter(pl.col("topic").is_in(topics)) if topics else tags
    if tags.is_empty():
        return None
    tags, bare = tags.gather_every(1 + (tags.height - 1) // _MOST_TAGS), untagged(whole)
    method = method.fit(bare)
    assert isinstance(method, ByAnswers)
    shown: list[bool] = []
    listed: list[bool] = []
    with step("Checking the cited posts", tags.height) as advance:
        for name, threads in tags.iter_rows():
            query = ask(Text(name), bare)
            answers = method.earned(query).with_columns(is_on=pl.col("thread").is_in(threads))
            for person in best_first(method.score(query), _LEADERS):
                theirs = answers.filter(author=person)
                shown.extend(cited(theirs, _REASONS)[0]["is_on"])
                listed.extend(cited(theirs, 0)[0]["is_on"].head(_REASONS))
            advance(1)
    if not shown:
        return None
    row = {"cited_precision": sum(shown) / len(shown), "with_related": sum(listed) / len(listed)}
    return pl.DataFrame([row | {"tags": tags.height, "reasons": len(shown)}])


def _answered_threads(network: Network) -> pl.DataFrame:
    """Each `topic` that has enough of them, with the list of each `thread`."""
    dataset = network.dataset
    answers = dataset.answers.select("thread", "topics").explode("topics").drop_nulls().unique()
    tags = answers.group_by("topics").agg("thread").sort("topics")
    tags = tags.filter(pl.col("thread").list.len() >= _LEAST_THREADS)
    return tags.select(dataset.topics["topic"].gather(tags["topics"]), "thread")
