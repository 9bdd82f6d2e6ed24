"""How good someone's answers are beside their rivals', whatever their number.

    reception = covariates + person + question + noise

is a mixed model with crossed random effects, as the 2012 paper has for raters. The question's
effect takes out how many people saw the thread, so a person's effect is their lead within threads.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.base.fitted import Fitted
from trustprop.base.progress import step
from trustprop.model.changes import Changes
from trustprop.model.venues import by_venue
from trustprop.ranking.fading import ages
from trustprop.ranking.network import Network, Stage, has_answers
from trustprop.trust.crossed import fit_crossed
from trustprop.trust.standing import own_credit, own_ledger

COLUMNS = ("quality", "quality_low", "quality_high")

_ACCEPTED = 0.5  # what an acceptance adds to the logarithm of the votes
_BY_ASKERS = 0.15  # of the replies: about a third in conversations, and few on a Q&A site
_MARGIN = NormalDist().inv_cdf(0.95)  # standard errors, for a 90% interval


@dataclass(frozen=True)
class Quality(Fitted):
    """rows: for each person, COLUMNS: the chance that their answer is received better than a
    typical rival's, with its 90% interval. Null for those who have not answered."""

    NAME = "quality"
    VERSION = 2

    rows: pl.DataFrame


def quality_of(network: Network) -> Quality:
    return QUALITY.of(network)


def _fit(network: Network) -> Quality:
    """Fit a model per venue, since venues vote differently. Use each person's main venue."""
    replies = own_ledger(network).answers.filter(~pl.col("is_contribution"))
    chances, most = np.full((network.size, len(COLUMNS)), np.nan), np.zeros(network.size)
    with step("Comparing answers with their rivals"):
        for venue, own in by_venue(replies).items():
            if _is_conversation(network, venue):
                continue
            if (found := _chances(network, own)) is not None:
                counts = sums(own["author"], None, network.size)
                chances[counts > most] = found[counts > most]
                most = np.maximum(most, counts)
    return Quality(pl.DataFrame(dict(zip(COLUMNS, chances.T, strict=True)), nan_to_null=True))


def _is_conversation(network: Network, venue: int) -> bool:
    """Where askers talk back, as in a repository or a chat, replies are turns and not rivals. Likes
    go to good news and jokes there, and a maintainer's "which version?" gets none."""
    replies = network.dataset.answers.filter(venue=venue, is_contribution=False)
    return bool((replies["author"] == replies["asker"]).sum() > _BY_ASKERS * replies.height)


def _chances(network: Network, replies: pl.DataFrame) -> Floats | None:
    """People × COLUMNS, or None if there is nothing to tell anyone apart by.

    Only threads with several answers count, and only those with some backing, which leaves out
    threads among puppets.
    """
    from scipy.special import ndtr

    is_real = own_credit(network)[replies["thread"]] > 0
    answers = replies.filter(is_real, pl.len().over("thread") > 1)
    reception = (
        _signed_log(answers["score"].to_numpy()) + _ACCEPTED * answers["accepted"].to_numpy()
    )
    if len(np.unique(reception)) < 2:
        return None
    questions = network.dataset.posts.select("score", "created", thread="record")
    asked = answers.select("thread").join(questions, "thread", "left", maintain_order="left")
    covariates = [
        _signed_log(asked["score"].fill_null(0).to_numpy()),
        np.log1p(ages(asked["created"])),
    ]
    author = answers["author"].to_numpy()
    _, thread = np.unique(answers["thread"].to_numpy(), return_inverse=True)
    fit = fit_crossed(reception, np.column_stack(covariates), author, thread, network.size)
    lead = fit.effects - np.mean(fit.effects[author])
    # Two answers each have their own noise, and the rival is any one of those who answer.
    spread = np.sqrt(2 * fit.residual_variance + fit.person_variance)
    return ndtr((lead[:, None] + _MARGIN * np.outer(fit.errors, (0, -1, 1))) / spread)


def _signed_log(scores: Floats) -> Floats:
    return np.sign(scores) * np.log1p(np.abs(scores))


def _updated(old: Network, new: Network, changes: Changes) -> Quality:
    """Carry the model over without refitting: people keep their quality; newcomers have none."""
    rows = quality_of(old).rows
    return Quality(rows.vstack(rows.clear(1))[changes.former_person])


QUALITY = Stage(Quality, _fit, needs=has_answers, update=_updated)
