"""Run the whole job on a generated community."""

from typing import Annotated, Any

import polars as pl

import trustprop
from trustprop.base.notes import quiet
from trustprop.jobs.job import Option, job


@job()
@quiet()  # notes would only distract
def demo(seed: Annotated[int, Option("N", "The random seed. Default 0.")] = 0) -> list[Any]:
    """Lines and tables to print."""
    generated = trustprop.generate_community(topics=5, seed=max(seed, 0))
    community = trustprop.load(generated.posts, seed=seed)
    counts = trustprop.info(community)
    planted = generated.experts.select("topic", "person", planted=pl.lit("yes"))
    leaders = trustprop.experts(community, top=3)
    leaders = leaders.join(planted, ["topic", "person"], "left", maintain_order="left")
    waiting = trustprop.route(community, unanswered=True).drop_nulls("name")
    waiting = waiting.unique("title", maintain_order=True).tail(3)
    return [
        "This community is generated. Its people and their posts are not real.",
        f"It has {counts['people']:,} people, {counts['questions']:,} questions and"
        f" {counts['answers']:,} answers.",
        "",
        "What they talk about:",
        *(
            f"  {topic}: {words}"
            for topic, _, words in trustprop.topics(community, words=8).iter_rows()
        ),
        "",
        "Whom to trust about it:",
        leaders,
        "",
        f"That finds {leaders['planted'].count()} of the {planted.height} planted experts.",
        "",
        "The latest questions that wait, and whom to ask:",
        *(f"  {title}  Ask {name}." for title, name in waiting.select("title", "name").rows()),
        "",
        "For real data, download a dump from https://archive.org/details/stackexchange and run:",
        "  trustprop experts beer.stackexchange.com.7z --topic brewing",
    ]
