"""The one box, which takes a subject, a person, a path, a thread or a whole question."""

import re
from contextlib import suppress

import polars as pl

import trustprop
from trustprop import Community
from trustprop.jobs.code_map import repositories
from trustprop.jobs.lookups import is_known_path, thread_facts
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.pages.lists import most_trusted
from trustprop.web.view import View, address

_QUESTION_WORDS = 7  # a subject is shorter than this
_QUESTION_CHARACTERS = 100
_LINK = r"(?i)https?://\S+"
_NUMBERED = r"(?i)(?:.*\b(?:pr|request|issue|change|thread|review|answer|fix) #?|#)(\d+)\??"


def to_route(community: Community, text: str) -> dict[str, str] | None:
    """The fields of the page that routes, if this is a thread, a change's files or a question."""
    if not community.dataset.answer_count or not text:
        return None
    words = text.replace(",", " ").split()
    is_long = len(words) >= _QUESTION_WORDS or len(text) > _QUESTION_CHARACTERS
    if re.fullmatch(_LINK, text):
        return {"thread": text}
    found = None if is_long else re.fullmatch(_NUMBERED, text)
    if found and (text.startswith("#") or _thread(community, found[1])):
        return {"thread": found[1]}
    if _are_files_of_change(community, words):
        return {"path": "\n".join(words)}
    return {"text": text} if is_long or text.endswith(("?", "？")) else None


def _are_files_of_change(community: Community, words: list[str]) -> bool:
    """Each is a known path, or a new file in a known folder. One known path alone is a subject,
    and bare words such as "doc test" may be one too."""
    if not any(sign in word for word in words for sign in "/."):
        return False
    if len(words) == 1 and _is_path(community, words[0]):
        return False
    folders = (word.rpartition("/")[0] for word in words)
    return all(
        _is_path(community, word) or (folder and _is_path(community, folder))
        for word, folder in zip(words, folders, strict=True)
    )


def destination(community: Community, text: str) -> str:
    """Where what was typed leads: to the one thing that it names, or else to a choice."""
    if not text:
        return address("")
    found = trustprop.search(community, text[:_QUESTION_CHARACTERS], top=0)
    is_exact = (found["id"] == text) | (found["name"].str.to_lowercase() == text.lower())
    people = found.filter(is_exact & (found["kind"] == "person"))["id"]
    meant = [*_other_meanings(community, text), *(address("person", id=each) for each in people)]
    has_subjects = bool(community.dataset.answer_count)
    # A name that is also part of others may be meant as a subject.
    if len(meant) == 1 and (people.is_empty() or found.height == 1 or not has_subjects):
        return meant[0]
    if found.is_empty() and not meant and has_subjects and not text.isdecimal():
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
        if text.isdecimal() and community.dataset.answer_count:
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
    if text and community.dataset.answer_count:
        sections += _experts(community, View(about=text), f"Who knows about “{text}”")
    lead = "" if sections else "No topic or person has that in their name."
    if not sections and text.isdecimal() and community.dataset.answer_count:
        lead = "No thread, topic or person has that number."
    return Page(f"Search: {text}", lead, sections, has_box=not sections)


def _experts(community: Community, subject: View, title: str) -> list[Section]:
    experts = trustprop.run(most_trusted, community, subject).value.table
    if not experts or (matching := experts.rows.filter(pl.col("answers") > 0)).is_empty():
        return []
    table = Table("path" if subject.path else "experts", matching, ("name", "answers"), 3)
    return [Section(title, table=table, more=("See why", subject.ranking_address()))]
