"""Who is this, what do they know, and why should I trust them?"""

from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import counted, quiet, spelt_date
from trustprop.jobs.code_map import repositories
from trustprop.jobs.lookups import has_threads, is_repository, ratings_received, turn_of
from trustprop.web.blocks import Fact, Field, Form, Page, Section, Table
from trustprop.web.figures import chart
from trustprop.web.pages.lists import has_low_mean, ranked, trusts_nobody
from trustprop.web.view import View, address
from trustprop.web.wording import spelt_number

_DATES = 8  # on the chart of their standing
_TOPICS = 3  # unless all are asked for, since each takes a ranking
_LATEST = 10  # ratings
_RECORD = (
    *("source", "merged", "closed", "open", "reviews", "answered_threads", "questions"),
    *("first_seen", "last_seen"),
)


def person_page(community: Community, view: View, person: str, has_all_topics: bool) -> Page:
    person, name = community.person(person)
    everyone = trustprop.run(ranked, community, view).value
    row = next(everyone.filter(person=person).iter_rows(named=True), None)
    # Name the method, since `explain` takes `from_` without one as asking for a prediction.
    options: dict[str, Any] = {"method": "vouched", **view.options}
    parts = trustprop.run(trustprop.explain, community, person, top=0, **options).value
    lately, parts = parts.filter(part="lately")["detail"], parts.filter(pl.col("part") != "lately")
    on = f"on {view.subject}" if view.subject else "overall"
    received = ratings_received(community, person) if community.scale else None
    lead = [*_bad_news(community, person, received, parts, lately.to_list())]
    lead.append(_place(community, view, person, row, everyone, on))
    sections = [Section("At a glance", facts=_facts(community, row, view))] if row else []
    if received is not None:
        sections += _ratings(received)
        rater = Field("from", "Who would deal with them?", kind="person")
        form = Form("pair", "Predict", [rater, Field("to", "", person, "hidden")])
        sections.append(Section(f"Could someone trust {name}?", form=form))
    facts = trustprop.run(trustprop.vet, community, person).value
    sections += _record(community, view, facts)
    sections += _folders(community, view, person)
    if has_answers := community.dataset.answer_count:
        sections += _topics(community, view, person, has_all_topics)
    if parts.height:
        sections.append(_parts(community, parts, view, on))
    if has_answers:
        sections += _backers(community, view, person)
    if community.is_dated:
        sections += standing(community, person)
    switch = {
        f"On {view.subject}": "",
        "Overall": view.on().person_address(person),
        f"Everyone on {view.subject}": view.ranking_address(),
    }
    stated = view.stated(community)
    if view.active:
        stated = f"among those active now, {stated}" if stated else "among those active now"
    return Page(name, " ".join(lead), sections, stated, switch if view.subject else {})


def standing(community: Community, person: str) -> list[Section]:
    rows, title = trustprop.history(community, person, points=_DATES), "Their part of all trust"
    figure = chart(
        title, pl.DataFrame({"Date": rows["date"], title: rows["part"]}), in_percent=True
    )
    note = "On all subjects together, as it could have been worked out on each date."
    return (
        [Section("Their standing over time", note, figure=figure)]
        if rows["part"].abs().sum()
        else []
    )


def _bad_news(
    community: Community,
    person: str,
    received: pl.DataFrame | None,
    parts: pl.DataFrame,
    lately: list[str],
) -> list[str]:
    """What someone who is about to deal with them must hear first."""
    if received is None:
        return []
    if turn := turn_of(community, person):
        return [f"Their ratings have turned bad. {turn}"]
    means = received.select(ratings=pl.len(), mean_rating=pl.mean("rating"))
    if community.scale and means.select(has_low_mean(community)).item():
        (count, mean), (low, high) = means.row(0), map(spelt_number, community.scale)
        return [
            f"They are among the worst rated: their {count:,} ratings have a mean of"
            f" {spelt_number(mean)}, on a scale from {low} to {high}."
        ]
    latest = received.head(_LATEST) if received["date"].count() else received
    if lately or (bad := latest.filter("is_bad")).height * 2 < max(latest.height, 1):
        return lately
    which = "latest " * (latest.height < received.height)
    word = "low" if community.network.neutral else "negative"
    told = f"Of their {which}{counted(latest.height, 'rating')}, {bad.height:,}"
    told += f" {'is' if bad.height == 1 else 'are'} {word}."
    if not bad["person"].is_in(parts["person"].implode()).any():
        told += " None of those counts here, since trusted members do not back the raters."
    return [told]


def _place(
    community: Community,
    view: View,
    person: str,
    row: dict[str, Any] | None,
    everyone: pl.DataFrame,
    on: str,
) -> str:
    if view.viewer and community.person(view.viewer)[0] == person:
        return "This is their own view. It starts from them, so it does not rank them."
    if view.viewer and not row and (said := trusts_nobody(community, view)):
        return said
    if not row:
        return f"No trust reaches them{f' {on}' if view.subject else ''}, so they have no score."
    if row["score"] < 0:
        return "Trusted members' warnings outweigh their praise."
    place = f"{row['place']:,} of {everyone.height:,} {on}"
    if row.get("band") == "rated low":
        return f"The rest of their record keeps them at number {place}, but take care."
    return f"Number {place}, with a score of {spelt_number(row['score'])}."


def _facts(community: Community, row: dict[str, Any], view: View) -> list[Fact]:
    facts = []
    if band := row.get("band"):
        facts.append(Fact(str(band), "standing"))
    if ratings := row.get("ratings"):
        mean = "" if row["mean_rating"] is None else f"mean {spelt_number(row['mean_rating'])}"
        facts.append(Fact(f"{ratings:,}", "ratings received", mean))
    if (answers := row.get("answers")) is not None:
        noun = "answer" if answers == 1 else "answers"
        beside = f"{row['accepted']:,} accepted" if row["accepted"] else ""
        if is_repository(community):
            noun, beside = "replies, reviews and merged changes", ""
        facts.append(Fact(f"{answers:,}", f"{noun} on this" if view.subject else noun, beside))
    if (quality := row.get("quality")) is not None:
        span = f"likely {row['quality_low']:.0%} to {row['quality_high']:.0%}"
        facts.append(Fact(f"{quality:.0%}", "chance to outdo a rival's answer", span))
    if last := row.get("last_active"):
        presence = "Still around" if row["around"] else "Gone quiet"
        facts.append(Fact(presence, f"last posted {spelt_date(last)}"))
    return facts


def _ratings(received: pl.DataFrame) -> list[Section]:
    table = Table(
        "ratings", received.rename({"name": "rater"}), ("rater", "rating", "level", "date"), 5
    )
    note = "The latest come first." if received["date"].count() else ""
    return [Section("The ratings that they received", note, table)] if received.height else []


def _record(community: Community, view: View, facts: dict[str, Any]) -> list[Section]:
    """As `vet` has it. A count that is 0 in every source is left out."""
    if not facts["sources"]:
        return []
    rows = pl.DataFrame(facts["sources"]).rename({"answers": "answered_threads"})
    zeros = [
        name for name, kind in rows.schema.items() if kind.is_integer() and not rows[name].sum()
    ]
    rows = rows.drop(*zeros, *["source"] * (community.dataset.venues.height < 2))
    note = "They are on the team. " * facts["is_on_team"]
    note += "On any subject. A thread counts once, and their own never as reviewed or answered."
    more = None
    if has_threads(community):
        more = "What waits for them", address("questions", as_of=view.as_of, person=facts["person"])
    table = Table("record", rows, _RECORD)
    return [Section("Their record", note, table, points=facts["backing"], more=more)]


def _folders(community: Community, view: View, person: str) -> list[Section]:
    if not repositories(community):
        return []
    rows = trustprop.run(trustprop.owners, community, top=0).value
    rows = rows.filter(pl.col("path") != "/", person=person).rename(
        {"part": "share", "reviews": "reviews_there"}
    )
    rows = rows.sort(
        pl.col("changes") + pl.col("reviews_there"), descending=True, maintain_order=True
    )
    links = [
        address("code", as_of=view.as_of, path=row["path"], source=row.get("source"))
        for row in rows.rows(named=True)
    ]
    rows = rows.with_columns(place_name="path", address=pl.Series(links, dtype=pl.String))
    table = Table("folders", rows, ("place_name", "source", "changes", "reviews_there", "share"), 5)
    return (
        [Section("Where they work", "The folders that they touched most.", table)] if links else []
    )


def _topics(community: Community, view: View, person: str, has_all: bool) -> list[Section]:
    """Their places are those in the lists that the topics link to."""
    top, method = 0 if has_all else _TOPICS, view.method if view.topic else ""
    options = View(active=view.active, method=method, viewer=view.viewer).options
    with quiet():
        rows = trustprop.profile(community, person, top=top, **options)
    if rows.is_empty():
        return []
    rows = community.network.with_hints(rows.select(pl.exclude("place"), their_place="place"))
    table, more = Table("topics", rows, ("topic", "answers", "their_place")), None
    if rows.height == top:
        more = "All their topics", address("person", view.query, id=person, topics="all")
    note = "The topics that they answer most."
    if view.method and not view.topic:
        note += " Their places are by the default method."
    return [Section("What they know", note, table, more=more)]


def _parts(community: Community, parts: pl.DataFrame, view: View, on: str) -> Section:
    """What the score is made of: people, for ratings and the papers' methods; or else answers."""
    if parts["part"].is_in(["trust", "distrust"]).all() or view.method:
        rows = parts.with_columns(weight=pl.col("amount") / pl.col("amount").abs().sum())
        note = f"Their score {on} is made of these. The weightiest come first."
        is_warned = "distrust" in parts["part"]
        title = "Who praised them, and who warned" if is_warned else "Who stands behind their score"
        return Section(title, note, Table("parts", rows, ("name", "weight", "detail"), 10))
    note = f"These add up to their score {on}. "
    note += "The closest to it come first." if view.subject else "The weightiest come first."
    rows, asked = parts.rename({"detail": "answer"}), view.topic or view.about
    table = Table("parts", rows, ("answer", "amount", "quote"), 5, asked=asked)
    return Section(
        "Their best work" if repositories(community) else "Their best answers", note, table
    )


def _backers(community: Community, view: View, person: str) -> list[Section]:
    with quiet():
        rows = trustprop.backers(community, person, from_=view.viewer or None)
    note = (
        "Those who accepted, thanked for or approved their work, on any subject. The most trusted"
        " come first."
    )
    table = Table("backers", rows.rename({"detail": "how"}), ("name", "how"), 5)
    return [Section("Who stands behind them", note, table)] if rows.height else []
