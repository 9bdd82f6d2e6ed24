"""What waits, whose turn is it, and whom should I ask?"""

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import LeftOutNote, counted, spelt_date
from trustprop.jobs.lookups import has_threads, last_day
from trustprop.web.blocks import Field, Form, Page, Section, Table
from trustprop.web.view import View, address
from trustprop.web.wording import THREAD_KINDS

_SPANS = {"": "usual time", "14": "14 days", "30": "30 days", "90": "90 days", "365": "a year"}
_CAPS = {"": "as usual"} | {str(count): counted(count, "thread") for count in (1, 2, 3, 5, 10)}


def waiting_page(
    community: Community, view: View, days: int | None, per_person: int | None, person: str
) -> Page:
    if not has_threads(community):
        raise trustprop.NotFoundError(
            "Nothing can wait here, since the data has no threads with replies."
        )
    span, cap = str(days or ""), str(per_person or "")
    fields = [
        Field("person", "For this person", person, "person"),
        Field("days", "With a post in the last", span, choices={span: f"{days} days"} | _SPANS),
        Field("per_person", "At most, for one person", cap, choices={cap: cap} | _CAPS),
        Field("as_of", "", view.as_of, "hidden"),
    ]
    form = Form("questions", "Show", fields)
    with form.kept_on_error():
        found = community.person(person) if person else None
        section = waiting_section(community, view, days, per_person, found)
    assert section.table
    count, end = section.table.rows.height, last_day(community)
    lead = f"{counted(count, 'thread') if count else 'Nothing'} waited"
    lead += f" for {found[1]}" if found else " for a reply or a review"
    lead += f" on {spelt_date(end)}, where the data ends." if end else "."
    lead += " Bookmark this page to keep their list." if found else ""
    title = f"What waits for {found[1]}" if found else "What waits"
    everyone = address("questions", view.query, days=days, per_person=per_person)
    switch = {"Everyone's": everyone, f"For {found[1]}": ""} if found else {}
    sections = [Section("Which threads", form=form), section]
    return Page(title, lead, sections, view.stated(community), switch)


def waiting_section(
    community: Community,
    view: View,
    days: int | None = None,
    per_person: int | None = None,
    person: tuple[str, str] | None = None,
) -> Section:
    """With a `person`'s id and name, only where it is their turn, or they are suggested."""
    result = trustprop.run(
        trustprop.route, community, unanswered=True, days=days, per_person=per_person
    )
    rows = _described(result.value, community)
    if person:
        is_requested = pl.format(", {}, ", "requested").str.contains(
            f", {person[1]}, ", literal=True
        )
        rows = rows.filter(
            (pl.col("person") == person[0]) | (pl.col("reviewer") == person[1]) | is_requested
        )
    dead = [each.fact for each in result.notes if isinstance(each, LeftOutNote) and not person]
    note = " ".join(
        [
            "The longest wait comes first. Threads are shared out, so that nobody gets too many.",
            *dead,
        ]
    )
    columns = ("number", "title", "kind", "channel", "asker", "age", "turn", "ask", "reason")
    table = Table("open", rows, columns, empty="Nothing waits.")
    return Section("What waits, and whom to ask", note, table)


def _described(rows: pl.DataFrame, community: Community) -> pl.DataFrame:
    link, kind = pl.col("question_link"), pl.col("kind").replace(THREAD_KINDS)
    # A forum's link has the topic's number. A chat's messages have none.
    number = pl.coalesce(
        link.str.extract(r"/(\d+)(?:/1)?$"), pl.when(link.is_null()).then("question")
    )
    turn = pl.coalesce(
        pl.format("{}, who reviewed it", "reviewer"),
        pl.format("{}, asked", "requested"),
        pl.col("waiting_for").replace({"review": "any reviewer", "reply": "anyone"}),
    )
    is_passed_on = (pl.col("reviewer") != pl.col("name")) & pl.col("requested").is_null()
    passed_on = pl.when(is_passed_on).then(
        pl.format("It does not go back to {}, who has no room or is not available.", "reviewer")
    )
    threads = rows.select(pl.coalesce(link, "question")).to_series()
    return rows.with_columns(
        pl.col("title").fill_null(pl.format("An untitled {}", kind)),
        kind=kind,
        number=number.str.extract(r"^(\d+)$"),
        address=pl.Series([address("route", thread=each) for each in threads], dtype=pl.String),
        age=(pl.lit(last_day(community), pl.Date) - pl.col("since")).dt.total_days(),
        turn=turn,
        ask=pl.col("name").fill_null("nobody yet"),
        reason=pl.concat_str("reason", passed_on, separator=" ", ignore_nulls=True),
    )
