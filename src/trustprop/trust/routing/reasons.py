"""Why someone suits a question, in a sentence. A post is cited only if it is about the question."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.model.records import MERGING, REVIEW
from trustprop.ranking.network import Network
from trustprop.ranking.pace import paces
from trustprop.trust.ledger import Ledger
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.routing.router import Routed
from trustprop.trust.routing.signals import counted_work
from trustprop.trust.standing import thread_index

_LEAST_COSINE = 0.2  # of the question with a similar thread, and with that thread's opening post
# One word can give a short question a high cosine. So the opening must also hold its heaviest stem,
# and this part of its squared weights, or else this many times as much as that stem has.
_LEAST_PART, _HEAVIEST_STEMS = 0.6, 1.5

_VERBS = ("Reviewed", "Answered", "Contributed")
_REVIEWED, _ANSWERED, _CONTRIBUTED = range(3)
_NAMED = "The question mentions their name."
_ACTIVE = "Active here, though nothing of theirs is close to the question."
_UNFAMILIAR = "Nothing here resembles the question; they are listed for their activity."
_GONE = "Was active here once, and nothing of theirs is close to the question."


class Closest:
    """Collects each listed person's closest answer to each question, and then writes reasons."""

    def __init__(self, network: Network, book: Ledger) -> None:
        self._dataset = dataset = network.dataset
        self._index = thread_index(network)
        posts = dataset.posts.select("thread", "is_answer").with_row_index("opening")
        openings = posts.filter(is_answer=False).drop("is_answer")
        work = counted_work(book).join(openings, "thread", "left")
        self._work = work = work.sort("author", "created", "record")
        self._thread, self._author, self._is_work = (
            work[name].to_numpy() for name in ("thread", "author", "is_work")
        )
        self._opening = work["opening"].cast(pl.Int64).fill_null(-1).to_numpy()
        self._tags = tag_rows(dataset, dataset.posts["topics"].gather(work["post"]))
        is_review = (
            dataset.recorded("kind", work["record"]).is_in([REVIEW, MERGING]).fill_null(False)
        )
        self._verb = np.select(
            [work["is_contribution"].to_numpy(), is_review.to_numpy()],
            [_CONTRIBUTED, _REVIEWED],
            _ANSWERED,
        )
        self._gone = network.remembered("gone", lambda: _gone(network))
        self._cited: list[int | None] = []  # rows of the work
        self._reasons: list[str | None] = []  # each with {} for the cited thread's title
        self.unfamiliar = 0  # questions that no thread resembles

    def add(self, found: Routed, question: Questions, people: Ints) -> None:
        """`question` is a batch of one."""
        closeness = self._closeness(found, question, people)
        is_other = self._thread != question.thread[0]
        is_tagged = ((self._tags @ question.tags.toarray()[0]) > 0) & is_other
        self.unfamiliar += not found.is_familiar
        named, channels = set(question.named.indices), self._dataset.venues["topics_are_channels"]
        is_chat = channels[int(question.venue[0])] if question.venue[0] >= 0 else channels.all()
        alike = "in its channel" if is_chat else "with its tags"
        starts, ends = (np.searchsorted(self._author, people, side) for side in ("left", "right"))
        for person, theirs in zip(people, map(slice, starts, ends), strict=True):
            if not found.scores[person]:
                self._cited.append(None)
                self._reasons.append(None)
                continue
            fit = closeness[theirs] * (self._is_work & is_other)[theirs]
            # Among equals, the latest.
            self._cited.append(int(theirs.stop - 1 - fit[::-1].argmax()) if fit.any() else None)
            sentences = [_NAMED] * (person in named)
            sentences += _record(fit > 0, is_tagged[theirs], self._verb[theirs], alike)
            otherwise = _GONE if person in self._gone else _ACTIVE
            otherwise = otherwise if found.is_familiar else _UNFAMILIAR
            self._reasons.append(" ".join(sentences) or otherwise)

    def rows(self) -> pl.DataFrame:
        """For each person added: the `reason`, the `record` that it cites, and whether any of their
        work `is_close` to the question."""
        cited = self._work.select("record", "thread")[pl.Series(self._cited, dtype=pl.UInt32)]
        titles = self._dataset.recorded("title", cited["thread"])
        reasons = [
            reason and reason.format(f"“{title}”" if title else "the one linked")
            for reason, title in zip(self._reasons, titles, strict=True)
        ]
        rows = cited.select("record", reason=pl.Series(reasons, dtype=pl.String))
        return rows.with_columns(is_close=~pl.col("reason").is_in([_ACTIVE, _GONE, _UNFAMILIAR]))

    def _closeness(self, found: Routed, question: Questions, people: Ints) -> Floats:
        """For these people's work in similar threads, the lesser of the two cosines; or else 0."""
        stems, weights = question.words.indices, question.words.data * question.known
        closeness, cosines = (
            np.zeros(len(self._thread)),
            found.cosines[self._thread] * question.known,
        )
        rows = np.flatnonzero((cosines >= _LEAST_COSINE) & (self._opening >= 0))
        if len(rows := rows[np.isin(self._author[rows], people)]):
            openings = self._index.matrix[self._opening[rows]][:, stems]
            lesser, parts = np.minimum(cosines[rows], openings @ weights), weights**2
            has_enough = openings.sign() @ parts >= min(_LEAST_PART, _HEAVIEST_STEMS * parts.max())
            has_enough &= openings[:, [weights.argmax()]].toarray()[:, 0] > 0
            closeness[rows] = lesser * (has_enough & (lesser >= _LEAST_COSINE))
        return closeness


def _record(is_similar: Flags, is_tagged: Flags, verb: Ints, alike: str) -> list[str]:
    """A sentence on one person's similar threads, with {} for a title; or else on those that share
    a tag, which is too little to cite one; or else none."""
    verb = verb[is_similar if is_similar.any() else is_tagged]
    if not (count := len(verb)):
        return []
    first, *others = np.unique(verb)
    did = "Worked on" if others else _VERBS[first]
    is_answer = verb == _ANSWERED
    thread = "question" if is_answer.all() else "thread" if is_answer.any() else "pull request"
    if not is_similar.any():
        return [f"{did} {f'{count:,} {thread}s' if count > 1 else f'a {thread}'} {alike}."]
    if count == 1:
        return [f"{did} a similar {thread}: {{}}."]
    return [f"{did} {count:,} similar {thread}s, such as {{}}."]


def _gone(network: Network) -> set[int]:
    """Those who have posted, and are no longer around in any venue."""
    known = pl.concat(paces(network, venue) for venue in range(network.dataset.venues.height))
    return set(known["author"]) - set(known.filter("are_around")["author"])
