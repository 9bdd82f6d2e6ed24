"""Why someone suits a question, in a sentence. A post is cited only if it is about the question."""

from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Floats, Ints, runs, starts_of
from trustprop.ranking.network import Network
from trustprop.ranking.pace import PACES
from trustprop.trust.routing.answerers import Answerers
from trustprop.trust.routing.questions import Questions, tag_rows
from trustprop.trust.routing.router import Routed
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

    def __init__(self, network: Network, answerers: Answerers) -> None:
        self._dataset, self._index = network.dataset, thread_index(network)
        self._work = work = answerers.work
        self._thread, self._author, self._opening, self._is_work = (
            work[name].to_numpy() for name in ("thread", "author", "opening", "is_work")
        )
        self._place = self._index.places[self._thread]
        kinds = [work[name].to_numpy() for name in ("is_contribution", "is_review")]
        self._verb = np.select(kinds, [_CONTRIBUTED, _REVIEWED], _ANSWERED)
        self._gone = network.remembered("gone", lambda: _gone(network))
        self._cited: list[int | None] = []  # rows of the work
        self._reasons: list[str | None] = []  # each with {} for the cited thread's title
        self.unfamiliar = 0  # questions that no thread resembles

    def add(self, found: Routed, question: Questions, people: Ints) -> None:
        """`question` is a batch of one."""
        first, last = (np.searchsorted(self._author, people, side) for side in ("left", "right"))
        rows, edges = runs(first, last - first), starts_of(last - first)
        is_other = self._thread[rows] != question.thread[0]
        fits = self._closeness(found, question, rows) * (self._is_work[rows] & is_other)
        is_tagged = self._is_tagged(question, rows) & is_other
        self.unfamiliar += not found.is_familiar
        named, channels = set(question.named.indices), self._dataset.venues["topics_are_channels"]
        is_chat = channels[int(question.venue[0])] if question.venue[0] >= 0 else channels.all()
        alike = "in its channel" if is_chat else "with its tags"
        for person, theirs in zip(people, map(slice, edges, edges[1:]), strict=True):
            if not found.scores[person]:
                self._cited.append(None)
                self._reasons.append(None)
                continue
            fit, own = fits[theirs], rows[theirs]
            # Among equals, the latest.
            self._cited.append(int(own[-1 - fit[::-1].argmax()]) if fit.any() else None)
            sentences = [_NAMED] * (person in named)
            sentences += _record(fit > 0, is_tagged[theirs], self._verb[own], alike)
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

    def _is_tagged(self, question: Questions, work: Ints) -> Flags:
        """For these rows of the work, whether they share a tag with the question."""
        is_tagged = np.zeros(len(self._thread), bool)
        for tag in question.tags.indices:
            is_tagged[self._tagged.indices[slice(*self._tagged.indptr[tag : tag + 2])]] = True
        return is_tagged[work]

    @cached_property
    def _tagged(self) -> sparse.csc_array:
        """Work × tags."""
        topics = self._dataset.posts["topics"].gather(self._work["post"])
        return tag_rows(self._dataset, topics).tocsc()

    def _closeness(self, found: Routed, question: Questions, work: Ints) -> Floats:
        """For these rows of the work: in similar threads, the lesser of the two cosines; else 0."""
        closeness = np.zeros(len(work))
        cosines = found.cosines.take(self._place[work]) * question.known
        rows = np.flatnonzero(cosines >= _LEAST_COSINE)
        if not len(rows := rows[self._opening[work[rows]] >= 0]):
            return closeness
        weights = question.words.toarray()[0] * question.known
        parts, heaviest = weights**2, weights.argmax()
        openings = self._index.matrix[self._opening[work[rows]]]
        lesser = np.minimum(cosines[rows], openings @ weights)
        openings.data = np.sign(openings.data)
        has_enough = openings @ parts >= min(_LEAST_PART, _HEAVIEST_STEMS * parts[heaviest])
        has_enough &= openings @ (np.arange(len(weights)) == heaviest) > 0
        closeness[rows] = lesser * (has_enough & (lesser >= _LEAST_COSINE))
        return closeness


def _record(is_similar: Flags, is_tagged: Flags, verb: Ints, alike: str) -> list[str]:
    """A sentence on one person's similar threads, with {} for a title; or else on those that share
    a tag, which is too little to cite one; or else none."""
    verb = verb[is_similar if is_similar.any() else is_tagged]
    if not (count := len(verb)):
        return []
    did = _VERBS[verb[0]] if (verb == verb[0]).all() else "Worked on"
    is_answer = verb == _ANSWERED
    thread = "question" if is_answer.all() else "thread" if is_answer.any() else "pull request"
    if not is_similar.any():
        return [f"{did} {f'{count:,} {thread}s' if count > 1 else f'a {thread}'} {alike}."]
    if count == 1:
        return [f"{did} a similar {thread}: {{}}."]
    return [f"{did} {count:,} similar {thread}s, such as {{}}."]


def _gone(network: Network) -> set[int]:
    """Those who have posted, and are no longer around in any venue."""
    known = PACES.of(network).rows
    return set(known.filter(~pl.col("are_around").any().over("author"))["author"].to_list())
