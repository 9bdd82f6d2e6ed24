"""Who should answer this question, review this change, or fix this issue?"""

from typing import Any, NamedTuple

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import SeedsNote, joined
from trustprop.jobs.code_map import repositories
from trustprop.jobs.lookups import has_threads, is_only_commits, thread_facts
from trustprop.web.blocks import Field, Form, Page, Section, Table
from trustprop.web.view import View, address
from trustprop.web.wording import THREAD_KINDS, in_page_words

_LISTED = 100  # people for one question; after these, hardly anyone has a chance
_SHOWN, _PATHS_NAMED = 10, 3
_LONGEST_SUBJECT = 100  # characters
_NOTES = {
    "answer": "First come those who are likeliest to answer, by how active they are now and what"
    " they answered before.",
    "review": "First come those who are likeliest to review it, by what they reviewed and changed"
    " lately, above all in the same folders.",
    "fix": "First come those who are likeliest to fix it, by what they changed and fixed lately.",
}


class Asked(NamedTuple):
    """What was typed, or else a `thread` of the data. `purpose` is a key of _NOTES, or blank."""

    text: str = ""
    path: str = ""
    tags: str = ""
    asker: str = ""
    thread: str = ""
    purpose: str = ""


def route_page(community: Community, view: View, asked: Asked) -> Page:
    has_code = bool(repositories(community))
    form = _form(community, asked._replace(thread=""))
    own = Section("Your change or question" if has_code else "Your question", form=form)
    if not (asked.text.strip() or asked.path.strip() or asked.thread):
        lead = "Paste a question, and see who is likeliest to answer it."
        if has_code:
            number = "a pull request's number, " * has_threads(community)
            lead = f"Give {number}the files that a change touches, or describe a problem."
        return Page(
            "Who should review or answer?" if has_code else "Who should answer?", lead, [own]
        )
    with _form(community, asked).kept_on_error():
        thread = thread_facts(community, asked.thread) if asked.thread else None
        is_change = thread["is_change"] and has_code if thread else bool(asked.path.strip())
        usual = "review" if is_change else "fix" if is_only_commits(community) else "answer"
        purpose = asked.purpose.lower() or usual
        options, warnings = _options(community, asked)
        result = trustprop.run(
            trustprop.route, community, for_=asked.purpose or None, top=_LISTED, **options
        )
    warnings += [in_page_words(n.fact) for n in result.notes if not isinstance(n, SeedsNote)]
    rows = result.value.drop("question").rename({"score": "fit"})
    rows = rows.join(trustprop.around(community), "person", "left", maintain_order="left")
    if asked.path.strip() and len(repositories(community)) > 1:
        warnings.append("There are several repositories here, and the files decide which is meant.")
    words = (thread["title"] or "") if thread else asked.text
    table = Table(
        "people", rows, ("name", "fit", "last_active", "reason", "quote"), _SHOWN, asked=words
    )
    more = None
    if purpose == "answer" and 0 < len(words) <= _LONGEST_SUBJECT:
        more = (
            "Who knows most about these words, around or not",
            View(about=words).ranking_address(),
        )
    note = f"{_NOTES[purpose]} A post is cited only if it is close."
    sections = [Section("Whom to ask", note, table, more=more), own]
    switch = {}
    if thread:
        sections.insert(0, _thread(thread))
        if has_code and thread["thread_kind"] == "issue":
            switch = {
                f"To {each} it": ""
                if each == purpose
                else address("route", {"thread": asked.thread, "for": each})
                for each in ("answer", "fix")
            }
    title = f"Who should {purpose} {_what(asked, thread)}?"
    return Page(title, _lead(rows, purpose), sections, switch=switch, warnings=warnings)


def _what(asked: Asked, thread: dict[str, Any] | None) -> str:
    if thread:
        return f"“{thread['title']}”" if thread["title"] else "it"
    paths = [line.strip() for line in asked.path.splitlines() if line.strip()]
    if len(paths) > _PATHS_NAMED:
        return f"a change to {len(paths):,} files"
    return f"a change to {joined(paths)}" if paths else "it"


def _form(community: Community, asked: Asked) -> Form:
    fields = [Field("text", "The question", asked.text, "area")]
    if repositories(community):
        thread = Field("thread", "A pull request's or issue's number, or its link", asked.thread)
        fields = [
            *[thread] * has_threads(community),
            Field("path", "The files that a change touches, one to a line", asked.path, "area"),
            Field("text", "The question, or the change's title", asked.text, "area"),
        ]
    fields.append(Field("tags", "Tags, with commas (optional)", asked.tags))
    fields.append(Field("asker", "Who asks (optional)", asked.asker, "person"))
    return Form("route", "Find people", fields, is_posted=True)


def _options(community: Community, asked: Asked) -> tuple[dict[str, Any], list[str]]:
    """The arguments for `route`, and any warning about them."""
    if asked.thread:
        is_more = (asked.text + asked.path + asked.tags + asked.asker).strip()
        warnings = ["The thread decides, so the other fields are ignored."] if is_more else []
        return {"thread": asked.thread}, warnings
    typed = {"text": asked.text, "path": asked.path, "tags": asked.tags}
    options = {name: value for name, value in typed.items() if value.strip()}
    try:
        return options | ({"asker": community.person(asked.asker)[0]} if asked.asker else {}), []
    except trustprop.NotFoundError as error:
        return options, [f"{error.fact} They are taken for a new member."]


def _thread(facts: dict[str, Any]) -> Section:
    kind = THREAD_KINDS.get(facts["thread_kind"], facts["thread_kind"] or "thread")
    note = f"This {kind} is by {facts['name']}." if facts["name"] else ""
    note += f" It is {facts['state']} already." if facts["state"] in ("closed", "merged") else ""
    if facts["state"] == "open":
        note += " “What waits” may name someone else, since it shares all threads out."
    is_linked = (facts["link"] or "").startswith("https://")
    return Section("The thread", note, more=("Open it", facts["link"]) if is_linked else None)


def _lead(rows: pl.DataFrame, purpose: str) -> str:
    """Only someone who is around, and whose reason cites a post, is named as the one to ask."""
    if rows.is_empty():
        return "There is nobody to suggest."
    suited = rows.head(_SHOWN).filter("around").drop_nulls("link")
    if suited.is_empty():
        did = "answered" if purpose == "answer" else "worked on"
        return (
            f"Nobody who is likely to respond has {did} anything close to this. The list goes"
            " mostly by who is active."
        )
    first, close = rows.row(0, named=True), suited.row(0, named=True)
    lead = f"Ask {close['name']}. {close['reason']}"
    if not first["link"]:
        lead += f" {first['name']} is likelier to respond, but has nothing as close."
    return lead
