"""The main pages as one file, with no script and no request."""

from importlib.resources import files

import trustprop
from trustprop import Community
from trustprop.web.blocks import Page
from trustprop.web.members.bands import members_table, require_ratings
from trustprop.web.members.pages import page_html
from trustprop.web.pages.community import community_page
from trustprop.web.pages.evaluation import report_sections, tasks_for
from trustprop.web.pages.ranking import ranking_page
from trustprop.web.redaction import redacted
from trustprop.web.rendering import TEMPLATES

_TOPICS = 5  # the busiest; more would make the file too long to read


def report_html(community: Community, *, members: bool = False) -> str:
    """It shows no one person's rating of another, since the file is meant to be sent on.

    With `members`, it holds only the table that the members' server shows.
    """
    if members:
        require_ratings(community)
        rows = members_table(community).to_dicts()
        return page_html("report", rows=rows, style=_style("style.css", "members.css"))
    parts = [community_page(community)]
    if trustprop.info(community)["topics"]:
        for topic in trustprop.topics(community, top=_TOPICS)["topic"]:
            parts.append(ranking_page(community, topic))
    if community.scale:
        parts = redacted(parts, community)
    if "experts" in tasks_for(community):
        try:
            found = trustprop.evaluate("experts", community)
            parts.append(
                Page("Which method works here?", " ".join(found.summary), report_sections(found))
            )
        except trustprop.InputError as error:
            parts.append(Page("Which method works here?", str(error)))
    return TEMPLATES.get_template("report.html").render(pages=parts, style=_style("style.css"))


def _style(*names: str) -> str:
    return "".join((files("trustprop.web") / "static" / name).read_text("utf-8") for name in names)
