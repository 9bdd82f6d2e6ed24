"""Who should answer: each of the open questions, or one that is pasted in?"""

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import SeedsNote, counted, quiet
from trustprop.web.blocks import Field, Form, Page, Section, Table
from trustprop.web.view import View

DAYS, PER_PERSON = 14, 3
_SPANS = {"14": "14 days", "30": "30 days", "90": "90 days", "365": "a year"}
_CAPS = {str(count): counted(count, "question") for count in (1, 2, 3, 5, 10)}
_LISTED = 100  # people for one question; after these, hardly anyone has a chance


def open_page(community: Community, view: View, days: int, per_person: int) -> Page:
    section = open_section(community, days, per_person)
    spans = _SPANS if str(days) in _SPANS else _SPANS | {str(days): f"{days} days"}
    fields = [
        Field("days", "Asked in the last", str(days), choices=spans),
        Field("per_person", "At most, for one person", str(per_person), choices=_CAPS),
        Field("as_of", "", view.as_of, "hidden"),
    ]
    waiting = counted(section.table.rows.height if section.table else 0, "question")
    lead = f"{waiting} of the last {days:,} days had no answer when the data ended."
    choice = Section("Which questions", form=Form("questions", "Show", fields))
    return Page("Open questions", lead, [choice, section], view.stated(community))


def open_section(community: Community, days: int = DAYS, per_person: int = PER_PERSON) -> Section:
    with quiet():
        rows = trustprop.route(community, unanswered=True, days=days, per_person=per_person)
    nobody = "Everyone who suits it has enough questions already, or has gone quiet."
    rows = rows.with_columns(
        pl.col("title").fill_null(pl.format("Question {}", "question")),
        pl.col("reason").fill_null(nobody),
    )
    note = (
        f"Nobody is named more than {counted(per_person, 'time')}, and those who have gone quiet"
        " are left out."
    )
    empty = f"Every question of the last {days:,} days has an answer, or is closed."
    table = Table("open", rows, ("title", "asked", "name", "reason"), empty=empty)
    return Section("Whom to ping", note, table)


def route_page(community: Community, view: View, text: str, tags: str, asker: str) -> Page:
    fields = [
        Field("text", "The question", text, "area"),
        Field("tags", "Tags, with commas (optional)", tags),
        Field("asker", "Who asks (optional)", asker, "person"),
    ]
    form = Form("route", "Find people", fields, is_posted=True)
    if not text.strip():
        lead = "Paste a question, and see who is likeliest to answer it."
        return Page("Who should answer?", lead, [Section("Your question", form=form)])
    warnings = []
    with form.kept_on_error():
        try:
            known = community.person(asker)[0] if asker else None
        except trustprop.NotFoundError as error:
            known, warnings = None, [f"{error} They are taken for a new member."]
        result = trustprop.run(
            trustprop.route, community, text, tags=tags or None, asker=known, top=_LISTED
        )
    warnings += [note.text for note in result.notes if not isinstance(note, SeedsNote)]
    rows = result.value.drop("question").rename({"score": "fit"})
    lead = "There is nobody to suggest."
    if rows.height:
        lead = f"Ask {rows['name'][0]}. {rows['reason'][0]}"
    note = (
        "First come those who are likeliest to answer, by how active they are now and what they"
        " answered before. A post is cited only if it is close to the question."
    )
    table = Table("people", rows, ("name", "fit", "last_active", "reason", "quote"), 10)
    sections = [Section("Whom to ask", note, table), Section("Your question", form=form)]
    return Page("Who should answer?", lead, sections, warnings=warnings)
