"""Why someone suits a change or an issue, in sentences whose counts can be checked."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.base.notes import counted
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first
from trustprop.ranking.pace import YEAR
from trustprop.trust.code.people import busiest
from trustprop.trust.code.router import REVIEW
from trustprop.trust.code.suggestions import Suggested
from trustprop.trust.code.work import FIXED, REVIEWED, WROTE, plain_work
from trustprop.trust.routing.questions import Questions
from trustprop.trust.standing import path_index, thread_index

_LAST = 20  # changes to a folder
_MOST_FOLDERS = 3
_STAND_INS = 4  # who are considered
_LEAST_COSINE = 0.2  # at which a change is called similar


class Reasons:
    """Collects a reason for each listed person and question. It counts every review and merged
    change once, whatever weight the ledger gives it."""

    def __init__(self, network: Network, purpose: str, offers_others: bool) -> None:
        self._offers_others = offers_others
        self._network, self._dataset = network, network.dataset
        self._main = REVIEWED if purpose == REVIEW else FIXED
        self._kinds = (REVIEWED, WROTE) if purpose == REVIEW else (WROTE,)
        self._work = work = plain_work(network)
        self._lately = work.filter(pl.col("created") > pl.col("created").max().over("venue") - YEAR)
        openings = self._dataset.posts.with_row_index("post").filter(~pl.col("is_answer"))
        self._changes = openings.filter("is_change").select("thread", "post", opened="created")
        self._words = thread_index(network).matrix[self._changes["post"].to_numpy()]
        self._rows: list[tuple[str | None, int | None]] = []  # a reason, and the post that it cites
        self.unfamiliar = 0

    def add(self, found: Suggested, question: Questions, people: Ints) -> None:
        """`question` is a batch of one."""
        others = pl.col("thread") != question.thread[0]
        work = self._work.filter(others, pl.col("did").is_in(self._kinds), venue=found.venue)
        places = list(self._places(question.paths[0].to_list(), found.venue, others))
        cosines = self._changes.with_columns(cosine=self._words @ question.words.toarray()[0])
        similar = work.join(
            cosines.filter(pl.col("cosine") * question.known[0] >= _LEAST_COSINE), "thread"
        )
        self.unfamiliar += not places and similar.is_empty()

        def evidence_of(person: int) -> tuple[str, int] | None:
            in_place = self._in_places(work.filter(author=person), places)
            return in_place or self._alike(similar.filter(author=person))

        for person in people:
            if not found.scores[person]:
                self._rows.append((None, None))
                continue
            evidence = evidence_of(person)
            sentences = ["The text mentions their name."] * (person in question.named.indices)
            sentences += [evidence[0] if evidence else self._otherwise(person, found.venue)]
            if load := int(found.load[person]):
                noun = "other open review request" if self._main == REVIEWED else "other open issue"
                sentences.append(f"Has {counted(load, noun)}.")
            # If the first choice has work that is close, so must whoever stands in for them.
            rest = (
                self._instead(found, person) if self._offers_others and person == people[0] else []
            )
            if fit := [each for each in rest if not evidence or evidence_of(each)][:1]:
                sentences.append(f"To spare them, ask {self._dataset.persons['name'][fit[0]]}.")
            self._rows.append((" ".join(sentences), evidence[1] if evidence else None))

    def rows(self) -> pl.DataFrame:
        """As `Closest.rows`."""
        rows = pl.DataFrame(self._rows, {"reason": pl.String, "record": pl.UInt32}, orient="row")
        return rows.select("record", "reason", is_close=pl.col("record").is_not_null())

    def _places(
        self, paths: list[str], venue: int, others: pl.Expr
    ) -> Iterator[tuple[str, pl.Series]]:
        """Places to speak of, the most telling first, each with its changes, the latest first."""
        cells = path_index(self._network).cells.filter(others, venue=venue)
        for place in _telling(paths):
            path = pl.col("path")
            inside = cells.filter(
                path.str.starts_with(place) if place[-1] == "/" else path == place
            )
            changes = self._changes.join(inside, "thread", "semi")
            if changes.height:
                yield (
                    place,
                    changes.sort("opened", "thread", descending=True, nulls_last=True)["thread"],
                )

    def _in_places(
        self, theirs: pl.DataFrame, places: list[tuple[str, pl.Series]]
    ) -> tuple[str, int] | None:
        """A sentence on their work in the first place that has any, and their latest post there."""
        for place, threads in places:
            for among in (threads.head(_LAST), threads):
                if (done := theirs.filter(pl.col("thread").is_in(among.implode()))).height:
                    counts = Counter(done["did"])
                    parts = [f"{did} {counts[did]:,}" for did in self._kinds if counts[did]]
                    last = "last " * (len(among) < len(threads))
                    of = f"{' and '.join(parts)} of the {last}{len(among):,} changes"
                    of = of if len(among) > 1 else f"{done['did'][0]} the only change"
                    time = done["created"].drop_nulls().last()
                    when = f" in {time:%B %Y}" if isinstance(time, datetime) else ""
                    when = f", most recently{when}" if when and len(among) > 1 else when
                    return f"{of.capitalize()} to {place}{when}.", done["record"][-1]
        return None

    def _alike(self, theirs: pl.DataFrame) -> tuple[str, int] | None:
        if theirs.is_empty():
            return None
        best = theirs.sort("cosine", "record").row(-1, named=True)
        [title] = self._dataset.recorded("title", np.array([best["thread"]]))
        count, did = theirs.filter(did=best["did"]).height, best["did"].capitalize()
        some = "a similar change:" if count == 1 else f"{count:,} similar changes, such as"
        return f"{did} {some} {f'“{title}”' if title else 'the one linked'}.", best["record"]

    def _otherwise(self, person: int, venue: int) -> str:
        counts = Counter(self._lately.filter(author=person, venue=venue)["did"])
        parts = [f"{did} {counted(counts[did], 'change')}" for did in self._kinds if counts[did]]
        lately = (
            f"{' and '.join(parts).capitalize()} in the last year" if parts else "Has worked here"
        )
        return f"{lately}, though nothing of theirs is close to this."

    def _instead(self, found: Suggested, first: int) -> list[int]:
        """If the first choice is among the busiest: the next best, with the other busy one last."""
        obvious = busiest(self._lately.filter(venue=found.venue), self._main)
        ranked = best_first(found.scores, _STAND_INS + 1)[1:].tolist() if first in obvious else []
        return sorted((each for each in ranked if each != first), key=obvious.__contains__)


def _telling(paths: list[str]) -> list[str]:
    """A lone file; the folder that holds them all; those that hold most; and those above."""
    if not paths:
        return []
    folders = Counter(map(posixpath.dirname, paths))
    places = [posixpath.commonpath(folders), *dict(folders.most_common(_MOST_FOLDERS))]
    above = places[1]
    while above := posixpath.dirname(above):
        places.append(above)
    files = (
        paths if len(paths) == 1 else [each for each in paths if "/" not in each][:_MOST_FOLDERS]
    )
    named = [f"{place}/" for place in dict.fromkeys(places) if place]
    return [*files, *named] if len(paths) == 1 else [*named, *files]
