"""The topics that someone answers, with their place in each."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.base.notes import quiet
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import METHOD, Someone, Source, TrustOptions
from trustprop.jobs.request import Request
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import place_of
from trustprop.ranking.subject import Topic
from trustprop.trust.methods import MethodChoice


@job()
def profile(
    source: Source,
    person: Someone,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    top: Annotated[int, Option("N", "How many topics. 0 lists all. Default 10.", least=0)] = 10,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """The topics that someone answers most: `topic`, `answers`, their `score` and their `place`."""
    request = Request(source, options, method, on_topic=True)
    network, number = request.network, request.community.find(person)
    network.labels.note_guesses()
    posts, names = network.dataset.posts, network.labels.topics["topic"]
    theirs = ((posts["author"] == number) & posts["is_answer"]).arg_true().cast(pl.Int32)
    labels = network.labels.posts.filter(pl.col("post").is_in(theirs.implode()))
    counts = labels.group_by("topic").len().sort("len", "topic", descending=[True, False]).collect()
    topics = [Topic(names[topic]) for topic in counts["topic"][: top or None]]
    with quiet():
        rows = [
            (topic.name, _answers(network, topic, number), scores[number], place_of(scores, number))
            for scores, topic in zip(request.scores_by_subject(topics), topics, strict=True)
        ]
    schema = {"topic": str, "answers": int, "score": float, "place": int}
    return pl.DataFrame(rows, schema, orient="row")


def _answers(network: Network, topic: Topic, person: int) -> int:
    """As `experts` counts them."""
    return topic.answers(network).filter(author=person).height
