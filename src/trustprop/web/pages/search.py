"""The one box, which takes a subject, a person, a path, a thread or a whole question."""

import re
from contextlib import suppress

import polars as pl

import trustprop
from trustprop import Community
from trustprop.jobs.code_map import repositories
from trustprop.jobs.lookups import is_known_path, thread_facts
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.pages.ranking import most_trusted
from trustprop.web.view import View, address

_QUESTION_WORDS = 7  # a subject is shorter than this
_QUESTION_CHARACTERS = 100
_LINK = r"(?i)https?://\S+"
_PATH = r"[^\s:]*[\w*][/.][\w*][^\s:]*|\S+/"


def to_route(community: Community, text: str) -> dict[str, str] | None:
    """The fields of the page that routes, if this is a link, a change's files or a question."""
    if community.dataset.answers.is_empty():
        return None
    words = text.split()
    if re.fullmatch(rf"{_LINK}|#\d+", text):
        return {"thread": text}
    if all(re.fullmatch(_PATH, each) for each in words) and repositories(community):
        is_one_known = len(words) == 1 and ("/" not in text or _is_path(community, text))
        return None if is_one_known or not words else {"path": "\n".join(words)}
    is_long = len(words) >= _QUESTION_WORDS or len(text) > _QUESTION_CHARACTERS
    return {"text": text} if is_long or text.endswith(("?", "？")) else None


def destination(community: Community, text: str) -> str:
    """Where what was typed leads: to the one thing that it names, or else to a choice."""
    if not text:
        return address("")
    found = trustprop.search(community, text[:_QUESTION_CHARACTERS], top=0)
    is_exact = (found["id"] == text) | (found["name"].str.to_lowercase() == text.lower())
    people = found.filter(is_exact & (found["kind"] == "person"))["id"]
    meant = [*_other_meanings(community, text), *(address("person", id=each) for each in people)]
    has_subjects = bool(community.dataset.answers.height)
    # A name that is also part of others may be meant as a subject.
    if len(meant) == 1 and (people.is_empty() or found.height == 1 or not has_subjects):
        return meant[0]
    if found.is_empty() and not meant and has_subjects:
        return View(about=text).ranking_address()
    return address("search", text=text)


def _other_meanings(community: Community, text: str) -> list[str]:
    """The addresses of the path, topic and thread that have exactly this name."""
    found = [View(path=text).ranking_address()] if _is_path(community, text) else []
    with suppress(trustprop.InputError):
        topic = trustprop.topics(community, topic=text)["topic"][0]
        if not (found and topic.endswith("/")):  # a clone's top folders are its topics too
            found.append(View(topic).ranking_address())
    return found + ([address("route", thread=text)] if _thread(community, text) else [])


def _is_path(community: Community, text: str) -> bool:
    with suppress(trustprop.InputError):
        return bool(repositories(community)) and is_known_path(community, text)
    return False


def _thread(community: Community, text: str) -> str | None:
    """The title of the thread with this number."""
    with suppress(trustprop.InputError):
        if text.isdecimal() and community.dataset.answers.height:
            return thread_facts(community, text)["title"] or "It has no title."
    return None


def search_page(community: Community, view: View, text: str) -> Page:
    found, sections = trustprop.search(community, text, top=0), []
    if title := _thread(community, text):
        more = "Whom to ask", address("route", thread=text)
        sections.append(Section(f"Thread {text}", title, more=more))
    if text and _is_path(community, text):
        sections += _experts(community, View(path=text), f"Who knows the path {text}")
    is_topic = pl.col("kind") == "topic"
    if (topics := found.filter(is_topic).select(topic="id", size="detail")).height:
        sections.append(Section("Topics", table=Table("topics", topics, size=10)))
    if (people := found.filter(~is_topic).select(person="id", name="name", detail="detail")).height:
        sections.append(Section("People", table=Table("people", people, ("name", "detail"), 10)))
    if text and community.dataset.answers.height:
        sections += _experts(community, View(about=text), f"Who knows about “{text}”")
    lead = "" if sections else "No topic or person has that in their name."
    return Page(f"Search: {text}", lead, sections, has_box=not sections)


def _experts(community: Community, subject: View, title: str) -> list[Section]:
    experts = trustprop.run(most_trusted, community, subject).value.table
    if not experts or (matching := experts.rows.filter(pl.col("answers") > 0)).is_empty():
        return []
    table = Table("path" if subject.path else "experts", matching, ("name", "answers"), 3)
    return [Section(title, table=table, more=("See why", subject.ranking_address()))]
