"""A subject that the user types in their own words."""

from difflib import get_close_matches
from functools import lru_cache
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats
from trustprop.base.errors import InputError, quoted
from trustprop.base.fitted import ModelCache
from trustprop.base.notes import listed, note, warn
from trustprop.index.search import Hits, idf_of, postings, search
from trustprop.index.terms import Term, parse
from trustprop.ranking.network import Network
from trustprop.ranking.subject import Match, Subject
from trustprop.trust.standing import own_credit, thread_index

_UNMATCHED = 0.3  # the weight of a related thread without the typed words; it is seldom about them
_MENTIONED = 0.4  # the least match with all the words, which is more than half of them can give
_SUREST = 1.25  # the strength at which a post is as close as can be
_SUBJECTS_KEPT = 8


class Text(Subject):
    def checked(self, network: Network) -> Self:
        if not network.dataset.answer_count:
            raise InputError("`about=` needs posts with answers, and this data has none.")
        text = str(self.name).encode(errors="replace").decode().strip()
        if not text:
            raise InputError("`about=` is empty.")
        subject = type(self)(text)
        subject._tell_what_is_ignored(network)
        tags = network.dataset.topics["topic"].to_list()
        if near := get_close_matches("-".join(text.lower().split()), tags, 1, 0.8):
            note(
                f"There is also a topic {quoted(near[0])}.",
                advice="To rank by that label, give `topic=`.",
            )
        return subject

    def is_known(self, network: Network) -> bool:
        return bool(self._found(network))

    def match(self, network: Network, credit: Floats | None = None) -> Match:
        """The weights are gentle, since whoever mentions a subject may know it. The closeness is
        sharp, since it decides what is cited."""
        posts, coverage, strength = self._hits(network, credit)
        weights, closeness = np.zeros((2, network.dataset.posts.height))
        weights[posts] = coverage**2 * (_MENTIONED + (1 - _MENTIONED) * strength.clip(max=1))
        closeness[posts] = coverage**2 * (strength / _SUREST).clip(max=1)
        return Match(weights, related=_UNMATCHED, sharper=closeness)

    def answers(self, network: Network) -> pl.DataFrame:
        """Those that have all the typed words, in their own text or in the opening post."""
        posts, coverage, _ = self._hits(network)
        return network.dataset.posts.drop("topics")[posts[coverage == 1]].filter("is_answer")

    def terms(self, network: Network) -> dict[Term, float]:
        found = self._found(network).items()
        return {term: idf_of(network.dataset, rows, own_credit(network)) for term, rows in found}

    def _hits(self, network: Network, credit: Floats | None = None) -> Hits:
        def hits(credit: Floats) -> Hits:
            return search(network.dataset, [*self._found(network).values()], credit)

        if credit is None or credit is own_credit(network):
            return _cache(network, self.name).remembered("hits", lambda: hits(own_credit(network)))
        return hits(credit)

    def _parsed(self, network: Network) -> tuple[list[Term], list[str]]:
        return _cache(network, self.name).remembered("terms", lambda: parse(self.name))

    def _found(self, network: Network) -> dict[Term, pl.DataFrame]:
        """The postings of each term that has any. A phrase that has none gives way to its words."""

        def look_up(terms: list[Term]) -> dict[Term, pl.DataFrame]:
            found = {}
            for term in terms:
                if (rows := postings(network.dataset, thread_index(network), term)).height:
                    found[term] = rows
                elif not term.stem and len(words := Term.words_of(term.typed)) > 1:
                    found |= look_up(words)
            return found

        cache = _cache(network, self.name)
        return cache.remembered("postings", lambda: look_up(self._parsed(network)[0]))

    def _tell_what_is_ignored(self, network: Network) -> None:
        terms, common = self._parsed(network)
        found, text = self._found(network), quoted(self.name)
        hint = "To look for one, put it in double quotes."
        if not terms:
            warn(
                f"{text} has no word to look for, so nobody is listed. Signs and very common words"
                f" are passed over. {hint}"
            )
            return
        spelt = [term.typed for term in terms if not term.stem]
        if spelt and not network.remembered("has text", lambda: _has_text(network)):
            warn(
                f"The posts' text is missing, so only titles are searched for {listed(spelt)}. An"
                " older store gets the text when it is updated from its sources."
            )
        if not found:
            warn(f"No answered thread is about {text}, so nobody is listed.")
            return
        if common:
            note(f"These words are very common, so they are left out: {listed(common)}. {hint}")
        missing = [term.typed for term in terms if term not in found]
        split = [each for each in missing if found.keys() & set(Term.words_of(each))]
        for phrase in split:
            warn(f"No answered thread has {quoted(phrase)} as typed, so its words count apart.")
        if unknown := [each for each in missing if each not in split]:
            warn(f"No answered thread has these words, so they are left out: {listed(unknown)}.")
        threads = [
            network.dataset.posts["thread"].gather(rows["post"]).unique() for rows in found.values()
        ]
        if np.bincount(pl.concat(threads)).max() < len(found):
            warn(f"No answered thread has all the words of {text}, so each counts alone.")


def _cache(network: Network, text: str) -> ModelCache:
    """For what follows from one typed text. Only the latest few texts keep theirs."""
    latest = network.remembered(
        "typed subjects", lambda: lru_cache(_SUBJECTS_KEPT)(lambda text: ModelCache())
    )
    return latest(text)


def _has_text(network: Network) -> bool:
    texts = network.dataset.records.posts.select("text").drop_nulls()
    return not texts.head(1).collect().is_empty()
