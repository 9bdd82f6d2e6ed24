"""The search box, which takes a subject, a person or a whole question."""

from contextlib import suppress

import polars as pl

import trustprop
from trustprop import Community
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.pages.ranking import most_trusted
from trustprop.web.view import View, address

_QUESTION_WORDS = 7  # a subject is shorter than this
_QUESTION_CHARACTERS = 100


def is_question(text: str) -> bool:
    is_long = len(text.split()) >= _QUESTION_WORDS or len(text) > _QUESTION_CHARACTERS
    return is_long or text.endswith(("?", "？"))


def destination(community: Community, text: str) -> str:
    """The address for what was typed: a topic of that name, an unambiguous person, or a search."""
    if not (text := text[:_QUESTION_CHARACTERS]):
        return address("")
    with suppress(trustprop.InputError):
        return View(trustprop.topics(community, topic=text)["topic"][0]).ranking_address()
    found = trustprop.search(community, text, top=2)
    has_subjects = bool(community.dataset.answers.height)
    if found.is_empty() and has_subjects:
        return View(about=text).ranking_address()
    is_exact = (found["id"] == text) | (found["name"].str.to_lowercase() == text.lower())
    if is_exact.sum() == 1 and is_exact[0] and (found.height == 1 or not has_subjects):
        return address("person", id=found["id"][0])
    return address("search", text=text)


def search_page(community: Community, view: View, text: str) -> Page:
    found, sections = trustprop.search(community, text, top=0), []
    is_topic = pl.col("kind") == "topic"
    if (topics := found.filter(is_topic).select(topic="id", size="detail")).height:
        sections.append(Section("Topics", table=Table("topics", topics, size=10)))
    if (people := found.filter(~is_topic).select(person="id", name="name", detail="detail")).height:
        sections.append(Section("People", table=Table("people", people, ("name", "detail"), 10)))
    if text and community.dataset.answers.height:
        subject = View(about=text)
        experts = trustprop.run(most_trusted, community, subject).value.table
        if experts and (matching := experts.rows.filter(pl.col("answers") > 0)).height:
            table = Table("experts", matching, ("name", "answers"), 3)
            more = "See why", subject.ranking_address()
            sections.append(Section(f"Who knows about “{text}”", table=table, more=more))
    lead = "" if sections else "No topic or person has that in their name."
    return Page(f"Search: {text}", lead, sections, has_box=not sections)
