"""How is the community doing, and what needs doing?"""

from dataclasses import replace
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import counted, joined, quiet, spelt_date
from trustprop.jobs.lookups import has_threads, is_repository
from trustprop.web.blocks import Fact, Page, Section, Table
from trustprop.web.figures import chart
from trustprop.web.pages.alerts import alert_sections
from trustprop.web.pages.lists import most_trusted, worst
from trustprop.web.pages.topics import topics_section
from trustprop.web.pages.waiting import waiting_section
from trustprop.web.view import View, address

_ALERTS, _ROWS, _TOPICS = 3, 5, 10  # rows shown here of lists that have pages of their own
_PERIODS = 12
_HOURS_AS_DAYS = 48  # a longer wait is given in days


def home_page(community: Community, view: View) -> Page:
    counts = _counts(community)

    def glance(section: Section, size: int, words: str, page: str) -> Section:
        return replace(section.showing(size), more=(words, address(page, view.query)))

    sections = []
    if has_threads(community):
        sections.append(
            glance(waiting_section(community, view), _ROWS, "All that waits", "questions")
        )
    sections += [
        glance(each, _ALERTS, "All alerts", "alerts") for each in alert_sections(community)
    ]
    if counts["topics"] and counts["people"]:
        sections.append(glance(topics_section(community, _TOPICS), _TOPICS, "All topics", "topics"))
    if counts["people"] and (counts["ratings"] or not counts["topics"]):
        lists = [most_trusted(community, view), *worst(community, view)]
        sections += [glance(section, _ROWS, "Everyone", "rank") for section in lists]
    sections += activity_sections(community)
    if dropped := counts["dropped"]:
        table = Table("dropped", pl.DataFrame({"why": list(dropped), "rows": [*dropped.values()]}))
        note = "These were in the files, and count nowhere."
        sections.append(Section("Rows that were left out", note, table, is_folded=True))
    return Page(community.name, size_of(community), sections, view.stated(community), has_box=True)


def _counts(community: Community) -> dict[str, Any]:
    with quiet():  # its advice on updating the store is for whoever runs the server
        return trustprop.info(community)


def size_of(community: Community) -> str:
    counts = _counts(community)
    people = "1 person" if counts["people"] == 1 else f"{counts['people']:,} people"
    topic = "guessed topic" if community.network.labels.are_discovered else "topic"
    nouns = {"questions": "question", "answers": "answer", "ratings": "rating", "topics": topic}
    if is_repository(community):
        changes = community.dataset.posts.filter("is_change", ~pl.col("is_answer")).height
        counts |= {"changes": changes, "questions": counts["questions"] - changes}
        nouns = {"changes": "change", **nouns, "questions": "other thread", "answers": "response"}
    facts = (counted(counts[key], nouns[key]) for key in nouns if counts[key])
    return f"{joined([people, *facts])}."


def activity_sections(community: Community) -> list[Section]:
    """The latest period's figures beside those of the period before, and a chart of more."""
    if not community.is_dated:
        return []
    periods = trustprop.activity(community, periods=_PERIODS)
    now, *earlier = periods.head(2).to_dicts()
    nouns = "issues and changes" if is_repository(community) else "questions"
    days, before = (now["end"] - now["start"]).days, _figures(earlier[0], nouns) if earlier else {}
    facts = [
        Fact(value, label, f"{before[label]} before" if label in before else "")
        for label, value in _figures(now, nouns).items()
    ]
    note = f"Up to {spelt_date(now['end'])}, where the data ends"
    note += f", beside the {days} days before." if earlier else "."
    kinds = [kind for kind in ("questions", "answered", "merged", "ratings") if kind in now]
    whole = periods.head(-1) if periods.height < _PERIODS else periods  # the oldest is cut short
    points = whole.unpivot(kinds, index="end").select("end", "value", "variable")
    points = points.rename({"end": "End of the period", "value": f"In {days} days"})
    points = points.with_columns(pl.col("variable").replace("questions", nouns))
    figure = None
    if whole.height > 2:
        figure = chart(f"{points['variable'][0].capitalize()} over time", points)
    return [Section(f"The last {days} days", note, facts=facts, figure=figure)]


def _figures(period: dict[str, Any], nouns: str) -> dict[str, str]:
    """A thread that was closed without a reply counts neither as answered nor as ignored."""
    figures = {}
    if "waiting" in period:
        figures["waiting at the end"] = f"{period['waiting']:,}"
    if asked := period.get("questions"):
        figures[f"new {nouns}"] = f"{asked:,}"
        if due := period["answered"] + period["unanswered"]:
            label = "got an answer or were merged" if "merged" in period else "got an answer"
            figures[label] = f"{period['answered'] / due:.0%}"
    if "merged" in period:
        figures["changes merged"] = f"{period['merged']:,}"
    if (hours := period.get("hours_to_answer")) is not None:
        figures["typical wait for an answer"] = _wait(hours)
    if "answerers" in period:
        figures["people answered"] = f"{period['answerers']:,}"
    if given := period.get("ratings"):
        figures["ratings given"] = f"{given:,}"
        if period["negative"]:
            figures["of them negative"] = f"{period['negative'] / given:.0%}"
    return figures | {"newcomers": f"{period['newcomers']:,}"}


def _wait(hours: float) -> str:
    if not hours:
        return "same day"  # the data may have no time of day
    if hours < 1:
        return counted(round(60 * hours), "minute")
    if hours < _HOURS_AS_DAYS:
        return counted(round(hours), "hour")
    return counted(round(hours / 24), "day")
