"""Where a question belongs, if that is not known."""

from collections.abc import Mapping

import numpy as np

from trustprop.base.arrays import Floats
from trustprop.ranking.network import Network
from trustprop.trust.ledger import Ledger
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.routing.signals import counted_answers, resemblances
from trustprop.trust.standing import thread_index

_SHARPNESS = 4  # the power of a cosine, so that a few close threads outweigh many faint ones
_LEAST_PART = 0.1  # of the likeliest venue's, so that few venues are searched


def venue_parts(network: Network, books: Mapping[int, Ledger], questions: Questions) -> Floats:
    """Questions × the venues of `books`, with rows that sum to 1.

    A question belongs where it was asked. Failing that, it is shared among the venues that use its
    tags, by how far their answered threads resemble it; or if none does, by their number.
    """
    parts = 1.0 * ((questions.venue[:, None] == np.array(list(books))) | (len(books) == 1))
    if parts.any(axis=1).all():
        return parts
    dataset, unknown = network.dataset, np.flatnonzero(~parts.any(axis=1))
    answers = [counted_answers(book).unique("thread").sort("thread") for book in books.values()]
    asked, threads = questions[unknown], [own["thread"].to_numpy() for own in answers]
    alike = np.vstack(
        [
            np.column_stack([np.sum(cosines[own] ** _SHARPNESS, axis=0) for own in threads])
            for _, _, cosines in resemblances(thread_index(network), asked)
        ]
    )
    tags = [tag_rows(dataset, dataset.posts["topics"].gather(own["post"])) for own in answers]
    has_tags = np.column_stack([asked.tags @ own.sum(axis=0) > 0 for own in tags])
    has_tags |= ~has_tags.any(axis=1, keepdims=True)
    alike = alike * has_tags
    found = np.where(alike.any(axis=1, keepdims=True), alike, has_tags * list(map(len, threads)))
    found *= found >= _LEAST_PART * found.max(axis=1, keepdims=True)
    parts[unknown] = found / found.sum(axis=1, keepdims=True)
    return parts
