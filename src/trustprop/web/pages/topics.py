"""What is talked about, and who leads each topic?"""

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import counted
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.view import View


def topics_page(community: Community, view: View) -> Page:
    rows = trustprop.topics(community, words=6)
    lead = f"{counted(rows.height, 'topic')}, the busiest first. Open one to see who knows it."
    table = Table("topics", rows, ("topic", "posts", "words"), 50)
    lead = f"{lead} {_caveat(community)}".rstrip()
    return Page("Topics", lead, [Section("All topics", table=table)], view.stated(community))


def topics_section(community: Community, top: int) -> Section:
    rows = trustprop.overview(community, top=top).rename({"name": "leader"})
    rows = rows.with_columns(pl.col("warning").replace("", None))
    columns = ("topic", "posts", "leader", "warning")
    title = "The busiest topics, and who leads them"
    return Section(title, _caveat(community), Table("topics", rows, columns))


def _caveat(community: Community) -> str:
    caveat = "The data has no labels, so these topics are guessed from the words."
    return caveat if community.network.labels.are_discovered else ""
