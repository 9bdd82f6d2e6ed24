"""Who should answer: each of the open questions, or one that is pasted in?"""

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import LeftOutNote, SeedsNote, counted
from trustprop.web.blocks import Field, Form, Page, Section, Table
from trustprop.web.view import View
from trustprop.web.wording import in_page_words

_SPANS = {"": "any live thread", "14": "14 days", "30": "30 days", "90": "90 days", "365": "a year"}
_CAPS = {"": "as usual"} | {str(count): counted(count, "thread") for count in (1, 2, 3, 5, 10)}
_LISTED = 100  # people for one question; after these, hardly anyone has a chance


def open_page(community: Community, view: View, days: int | None, per_person: int | None) -> Page:
    section = open_section(community, days, per_person)
    span = str(days or "")
    spans = _SPANS if span in _SPANS else _SPANS | {span: f"{days} days"}
    fields = [
        Field("days", "With a post in the last", span, choices=spans),
        Field("per_person", "At most, for one person", str(per_person or ""), choices=_CAPS),
        Field("as_of", "", view.as_of, "hidden"),
    ]
    waiting = counted(section.table.rows.height if section.table else 0, "thread")
    lead = f"{waiting} waited for a reply or a review when the data ended."
    choice = Section("Which threads", form=Form("questions", "Show", fields))
    return Page("Open questions", lead, [choice, section], view.stated(community))


def open_section(
    community: Community, days: int | None = None, per_person: int | None = None
) -> Section:
    result = trustprop.run(
        trustprop.route, community, unanswered=True, days=days, per_person=per_person
    )
    title = pl.col("title").fill_null(pl.format("An untitled {}", "kind"))
    rows = result.value.with_columns(title)
    dead = [each.text for each in result.notes if isinstance(each, LeftOutNote)]
    note = " ".join(["The longest wait comes first.", *map(in_page_words, dead)])
    is_telling = {"kind": rows["kind"].n_unique() > 1, "channel": rows["channel"].count() > 0}
    telling = (name for name in is_telling if is_telling[name])
    columns = ("title", *telling, "asker", "since", "name", "reason")
    return Section(
        "What waits, and whom to ask", note, Table("open", rows, columns, empty="Nothing waits.")
    )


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
