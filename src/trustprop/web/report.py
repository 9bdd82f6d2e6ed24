"""The report: one HTML file to send on, with no script and nothing to load."""

from dataclasses import replace
from importlib.resources import files
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.areas import is_area
from trustprop.jobs.lookups import has_threads, is_repository
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.members.bands import BANDS, LEAST_RATERS, bands, members_table
from trustprop.web.pages.alerts import alert_sections
from trustprop.web.pages.evaluation import TITLE, judged, tasks_for
from trustprop.web.pages.home import activity_sections, size_of
from trustprop.web.pages.lists import most_distrusted, most_trusted
from trustprop.web.pages.topics import topics_section
from trustprop.web.pages.waiting import waiting_section
from trustprop.web.rendering import render
from trustprop.web.view import View
from trustprop.web.wording import in_page_words

# More would make the file too long to read.
_TOPICS, _TOPICS_IN_FULL, _LEADERS, _ALERTS, _WAITING = 15, 5, 3, 5, 10
_LEAST_TO_JUDGE = 200  # ratings; prediction errors on fewer could reveal single ratings

# An allowlist, so that a column that a page gains later stays out of a redacted report.
_SAFE_COLUMNS = (
    *("topic", "distinctive", "posts", "warning", "person", "name", "leader"),
    *("answers", "accepted", "last_active", "around", "quality", "quality_low", "quality_high"),
)
_FROM_POSTS = ("open", "at-risk", "gone-quiet", "rising", "promote")  # these say nothing of ratings
_NOTE = (
    "To keep ratings confidential, there are no scores or means, and nobody is named"
    f" on the ratings of fewer than {LEAST_RATERS} people."
)


def report_html(community: Community, *, members: bool = False, name: str | None = None) -> str:
    """The report's HTML. It reveals nobody's rating of another, since it is meant to be sent on.

    With `members`, it holds only the table that the members' server shows.
    """
    if members:
        rows = members_table(community).to_dicts()
        return render(
            "members/report.html", rows=rows, name=name, style=_style("style.css", "members.css")
        )
    week = [*_waiting(community), *activity_sections(community)]
    pages = [Page(name or community.name, size_of(community), week)]
    if alerts := [section.showing(_ALERTS) for section in alert_sections(community)]:
        pages.append(Page("What needs attention", "", alerts))
    if community.dataset.persons.height:
        pages.append(Page("The leaders", "", _leaders(community)))
    if not community.are_ratings_public:
        pages = _redacted(pages, community)
    if not is_repository(community):
        pages += _evaluation(community)
    return render("report.html", pages=pages, view=View(), style=_style("style.css"))


def _waiting(community: Community) -> list[Section]:
    if not has_threads(community):
        return []
    section = waiting_section(community, View()).showing(_WAITING)
    return [section] if section.table and section.table.rows.height else []


def _leaders(community: Community) -> list[Section]:
    sections = [most_trusted(community, View()), *most_distrusted(community, View())]
    if community.network.labels.topics.height:
        topics = _areas(community)
        sections.append(topics)
        for topic in topics.table.rows["topic"].head(_TOPICS_IN_FULL) if topics.table else ():
            experts = most_trusted(community, View(topic)).showing(_LEADERS)
            sections.append(replace(experts, title=f"Who knows {topic}", note=""))
    return sections


def _areas(community: Community) -> Section:
    """The busiest topics; in a repository, without labels such as "duplicate"."""
    is_tracker = is_repository(community)
    section = topics_section(community, (2 if is_tracker else 1) * _TOPICS)
    if not (is_tracker and section.table):
        return section
    rows = section.table.rows.filter(is_area(pl.col("topic"))).head(_TOPICS)
    return replace(section, table=replace(section.table, rows=rows))


def _evaluation(community: Community) -> list[Page]:
    options: dict[str, Any] = {}
    if "experts" in tasks_for(community):
        task = "experts"
    elif community.dataset.ratings.height >= _LEAST_TO_JUDGE:
        task, split = "ratings", "time" if community.ratings.is_dated else "random"
        options = {"split": split, "model": ["learned", "global", "mean"], "folds": 1}
    else:
        return []
    try:
        return [judged(task, trustprop.evaluate(task, community, **options), community.scale)]
    except trustprop.InputError as error:
        return [Page(TITLE, in_page_words(error.fact))]


def _redacted(pages: list[Page], community: Community) -> list[Page]:
    """The pages without anything from which a rating could be worked out.

    A mean gives its ratings away at either end of the scale, and narrows them down anywhere else.
    Hiding only those means would point them out. An exact score is an equation in the ratings.
    So no number that comes from the ratings' values is kept, and a band is shown instead.
    """
    banded, dataset = bands(community).select("person", "band"), community.dataset
    answerers = dataset.persons["person"].gather(dataset.answers["author"].unique())
    may_be_named = pl.col("person").is_in(pl.concat([banded["person"], answerers]).implode())

    def section(whole: Section) -> Section:
        if not (table := whole.table) or table.key in _FROM_POSTS:
            return whole
        if table.key == "ring":  # their names would tell who rated whom well
            found = f"Found: {table.rows['group'].n_unique():,}. The explorer names them."
            return Section(whole.title, f"{whole.note} {found}")
        rows = table.rows.select(name for name in table.rows.columns if name in _SAFE_COLUMNS)
        if "leader" in rows:
            leader = pl.when(may_be_named).then(pl.col("person", "leader"))
            return replace(whole, table=replace(table, rows=rows.with_columns(leader)))
        rows = rows.with_columns(reason=_reason(table))
        rows = rows.filter(may_be_named).join(banded, "person", "left", maintain_order="left")
        rows = rows.with_columns(pl.when(pl.col("band").is_not_null()).then("reason"))
        columns = ("name", "band", "answers", "quality", "around", "reason", "best")
        kept = replace(table, rows=rows.cast({"band": pl.String}), columns=columns)
        terms = {band: meaning for band, meaning in BANDS.items() if band in kept.rows["band"]}
        return Section(whole.title, f"{whole.note} {_NOTE}", kept, terms=terms)

    return [replace(page, sections=[section(each) for each in page.sections]) for page in pages]


def _reason(table: Table) -> pl.Series:
    """Why each person is listed. A turn is dated by month, as the day would identify a rating."""
    if table.key == "turned-bad":
        return table.rows["since"].dt.strftime("Turned in %B %Y.")
    return table.rows.select(pl.format("Rated by {} members.", "ratings")).to_series()


def _style(*names: str) -> str:
    return "".join((files("trustprop.web") / "static" / name).read_text("utf-8") for name in names)
