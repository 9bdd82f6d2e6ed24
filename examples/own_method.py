"""Rank by methods of your own, and judge them beside the built-in ones."""

import polars as pl

import trustprop


def accepted_answers(tables):
    """Each accepted answer counts as far as it is on the subject."""
    return tables.answers.filter("accepted").group_by("author").agg(pl.sum("weight"))


def three_steps(transition, seeds):
    """The trust that arrives within three steps of the seeds, halved at each step."""
    arriving, total = seeds, 0
    for _ in range(3):
        arriving = 0.5 * (transition.T @ arriving)
        total = total + arriving
    return total


community = trustprop.load(trustprop.generate_community().posts)
print(trustprop.experts(community, about="dough", method=accepted_answers, top=5))

# The 2020 paper's recipe makes a propagation method topic-sensitive.
method = trustprop.topic_sensitive(three_steps, coverage_power=2)
print(trustprop.experts(community, "bread", method=method, top=5))

# Its last step is to find the coverage power by experiment.
candidates = {f"q={q}": trustprop.topic_sensitive(three_steps, coverage_power=q) for q in (1, 9)}
candidates["accepted answers"] = accepted_answers
report = trustprop.evaluate("reputation", community, topic="bread", methods=candidates)
print(report["correlation"])
