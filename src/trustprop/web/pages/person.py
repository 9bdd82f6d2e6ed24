"""Who is this, what do they know, and why should I trust them?"""

from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import quiet, spelt_date
from trustprop.web.blocks import Fact, Field, Form, Page, Section, Table
from trustprop.web.figures import chart
from trustprop.web.pages.ranking import ranked
from trustprop.web.view import View, address
from trustprop.web.wording import spelt_number

_DATES = 8  # on the chart of their standing
_TOPICS = 3  # unless all are asked for, since each takes a ranking


def person_page(community: Community, view: View, person: str, has_all_topics: bool) -> Page:
    person, name = community.person(person)
    everyone = trustprop.run(ranked, community, view).value
    row = next(everyone.filter(person=person).iter_rows(named=True), None)
    # Name the method, since `explain` takes `from_` without one as asking for a prediction.
    options: dict[str, Any] = {"method": "vouched", **view.options}
    parts = trustprop.explain(community, person, top=0, **options)
    lately, parts = parts.filter(part="lately")["detail"], parts.filter(pl.col("part") != "lately")
    on = f"on {view.subject}" if view.subject else "overall"
    if not row:
        lead = f"No trust reaches them{f' {on}' if view.subject else ''}, so they have no score."
    elif row["score"] < 0:
        lead = "Trusted members' warnings outweigh their praise."
    else:
        score = spelt_number(row["score"])
        lead = f"Number {row['place']:,} of {everyone.height:,} {on}, with a score of {score}."
    sections = [Section("At a glance", facts=_facts(row))] if row else []
    if community.scale:
        rater = Field("from", "Who would deal with them?", kind="person")
        form = Form("pair", "Predict", [rater, Field("to", "", person, "hidden")])
        sections.append(Section(f"Could someone trust {name}?", form=form))
    if has_answers := community.dataset.answers.height:
        sections += _topics(community, view, person, has_all_topics)
    if parts.height:
        sections.append(_parts(parts, view, on))
    if has_answers:
        sections += _backers(community, view, person)
    if community.is_dated:
        sections.append(standing(community, person))
    switch = {
        f"On {view.subject}": "",
        "Overall": view.on().person_address(person),
        f"Everyone on {view.subject}": view.ranking_address(),
    }
    stated = view.stated(community)
    if view.active:
        stated = f"among those active now, {stated}" if stated else "among those active now"
    return Page(name, " ".join([*lately, lead]), sections, stated, switch if view.subject else {})


def standing(community: Community, person: str) -> Section:
    rows, title = trustprop.history(community, person, points=_DATES), "Their part of all trust"
    figure = chart(
        title, pl.DataFrame({"Date": rows["date"], title: rows["part"]}), in_percent=True
    )
    note = "On all subjects together, as it could have been worked out on each date."
    return Section("Their standing over time", note, figure=figure)


def _facts(row: dict[str, Any]) -> list[Fact]:
    facts = []
    if band := row.get("band"):
        facts.append(Fact(str(band), "standing"))
    if ratings := row.get("ratings"):
        mean = "" if row["mean_rating"] is None else f"mean {spelt_number(row['mean_rating'], 2)}"
        facts.append(Fact(f"{ratings:,}", "ratings received", mean))
    if (answers := row.get("answers")) is not None:
        accepted = f"{row['accepted']:,} accepted" if row["accepted"] else ""
        facts.append(Fact(f"{answers:,}", "answer" if answers == 1 else "answers", accepted))
    if (quality := row.get("quality")) is not None:
        span = f"likely {row['quality_low']:.0%} to {row['quality_high']:.0%}"
        facts.append(Fact(f"{quality:.0%}", "chance to outdo a rival's answer", span))
    if last := row.get("last_active"):
        presence = "Still around" if row["around"] else "Gone quiet"
        facts.append(Fact(presence, f"last posted {spelt_date(last)}"))
    return facts


def _topics(community: Community, view: View, person: str, has_all: bool) -> list[Section]:
    top = 0 if has_all else _TOPICS
    with quiet():
        rows = trustprop.profile(community, person, top=top, from_=view.viewer or None)
    if rows.is_empty():
        return []
    rows = community.network.with_hints(rows.select(pl.exclude("place"), their_place="place"))
    table, more = Table("topics", rows, ("topic", "answers", "their_place")), None
    if rows.height == top:
        more = "All their topics", address("person", view.query, id=person, topics="all")
    return [Section("What they know", "The topics that they answer most.", table, more=more)]


def _parts(parts: pl.DataFrame, view: View, on: str) -> Section:
    """What the score is made of: people, for ratings and the papers' methods; or else answers."""
    if parts["part"].is_in(["trust", "distrust"]).all() or view.method:
        rows = parts.with_columns(weight=pl.col("amount") / pl.col("amount").abs().sum())
        note = f"Their score {on} is made of these. The weightiest come first."
        is_warned = "distrust" in parts["part"]
        title = "Who praised them, and who warned" if is_warned else "Who stands behind their score"
        return Section(title, note, Table("parts", rows, ("name", "weight", "detail"), 10))
    note = f"These add up to their score {on}. "
    note += "The closest to it come first." if view.subject else "The weightiest come first."
    table = Table("parts", parts.rename({"detail": "answer"}), ("answer", "amount", "quote"), 5)
    return Section("Their best answers", note, table)


def _backers(community: Community, view: View, person: str) -> list[Section]:
    rows = trustprop.backers(community, person, from_=view.viewer or None)
    note = (
        "Those who accepted, thanked for or approved their work, on any subject. The most trusted"
        " come first."
    )
    table = Table("backers", rows.rename({"detail": "how"}), ("name", "how"), 5)
    return [Section("Who stands behind them", note, table)] if rows.height else []
