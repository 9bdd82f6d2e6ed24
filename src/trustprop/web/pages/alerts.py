"""What needs attention?"""

import polars as pl

import trustprop
from trustprop import Community
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.view import View

_KINDS = {
    "turned-bad": (
        "Members who have turned",
        "They had a good record, but their latest ratings from trusted members are bad. Newest"
        " first.",
        ("name", "since", "detail"),
    ),
    "at-risk": (
        "What rests on one or two people",
        "If these people left, over half of the work would go with them.",
        ("topic", "detail"),
    ),
    "gone-quiet": (
        "Experts who have gone quiet",
        "They have stopped posting, or all but stopped. A word from you may bring them back.",
        ("name", "topic", "detail"),
    ),
    "rising": (
        "Newcomers to invite",
        "They arrived in the last half year, and their work is valued.",
        ("name", "topic", "detail"),
    ),
    "promote": (
        "People who could take on more",
        "They are outside the team, and have a sustained record of merged changes and reviews.",
        ("name", "topic", "detail"),
    ),
    "ring": (
        "Groups that keep to themselves",
        "They mostly vouch for each other, as friends or fake accounts do. That gains them little"
        " trust here.",
        ("name", "group", "since", "detail"),
    ),
}


def alerts_page(community: Community, view: View) -> Page:
    sections = alert_sections(community)
    lead = "These are things to look at, not verdicts. Each list starts with the most pressing."
    if not sections:
        lead = (
            "Nothing stands out: no thin topic, silent expert, rising newcomer, closed group or"
            " turn."
        )
    return Page("What needs attention", lead, sections, view.stated(community))


def alert_sections(community: Community) -> list[Section]:
    found = community.network.with_hints(trustprop.run(trustprop.alerts, community, top=0).value)
    sections = []
    for kind, (title, note, columns) in _KINDS.items():
        if (rows := found.filter(kind=kind)).height:
            added = _once_per_group if kind == "ring" else None
            sections.append(Section(title, note, Table(kind, rows, columns, 10, added)))
    return sections


def _once_per_group(shown: pl.DataFrame) -> pl.DataFrame:
    """A group's accounts share one sentence, so show it only for the first on the page."""
    return shown.with_columns(pl.when(pl.col("group").is_first_distinct()).then("detail"))
