"""The main pages as one file, with no script and no request."""

from dataclasses import replace
from importlib.resources import files

import polars as pl

import trustprop
from trustprop import Community
from trustprop.web.blocks import Page
from trustprop.web.pages.community import community_page
from trustprop.web.pages.evaluation import report_sections, tasks_for
from trustprop.web.pages.ranking import ranking_page
from trustprop.web.rendering import TEMPLATES

_TOPICS = 5  # the busiest; more would make the file too long to read
_LEAST_FOR_A_MEAN = 5  # ratings; a mean of fewer would give them away


def report_html(community: Community) -> str:
    """It shows no one person's rating of another, since the file is meant to be sent on."""
    parts = [community_page(community)]
    if trustprop.info(community)["topics"]:
        for topic in trustprop.topics(community, top=_TOPICS)["topic"]:
            page = ranking_page(community, topic)
            parts.append(replace(page, sections=page.sections[: 1 if community.scale else None]))
    if "experts" in tasks_for(community):
        try:
            found = trustprop.evaluate("experts", community)
            parts.append(
                Page("Which method works here?", " ".join(found.summary), report_sections(found))
            )
        except trustprop.InputError as error:
            parts.append(Page("Which method works here?", str(error)))
    style = (files("trustprop.web") / "static/style.css").read_text("utf-8")
    return TEMPLATES.get_template("report.html").render(
        pages=[_discreet(page) for page in parts], style=style
    )


def _discreet(page: Page) -> Page:
    """The page without the means of too few ratings."""
    mean = pl.when(pl.col("ratings") >= _LEAST_FOR_A_MEAN).then("mean_rating")
    sections = [
        replace(each, table=each.table.with_columns(mean))
        if each.table is not None and "mean_rating" in each.table
        else each
        for each in page.sections
    ]
    return replace(page, sections=sections)
