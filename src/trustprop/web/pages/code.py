"""Which part of the code rests on whom?"""

from collections.abc import Mapping
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import counted
from trustprop.jobs.code_map import home_of, parts_of, repositories
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.treemap import Tile, treemap
from trustprop.web.view import View, address

_TILES = 60  # any more would be too small to see
_COLOURS = {"one": "rests on one person", "two": "on two", "several": "on three or more"}


def code_page(community: Community, view: View, path: str, source: str) -> Page:
    venues = repositories(community)
    if not venues:
        raise trustprop.InputError("The map needs the files of changes, and this data has none.")
    if (source := source or home_of(community, path)) not in venues:
        raise trustprop.NotFoundError("There is no such repository here.")

    def at(place: str, name: str = source) -> str:
        return address("code", view.query, path=place, source=name if len(venues) > 1 else "")

    found = trustprop.run(parts_of, community, venues[source], path)
    (path, rows), gaps = found.value, [each.fact for each in found.notes]
    rows = rows.join(trustprop.around(community), "person", "left", maintain_order="left")
    own = rows.filter(path=path)
    inside = _by_risk(rows.filter(pl.col("path") != path), path)
    inside = inside.with_columns(address=pl.Series(map(at, inside["path"]), dtype=pl.String))
    when = " in the last year" if community.is_dated else ""
    alerts = _alerts(community, [path, *inside["path"]])
    sections = [_map(inside, when, alerts)] if inside.height else []
    if below := [f"{place}: {detail}" for place, detail in alerts.items() if place != path]:
        note = "Alerts count only the last year, so they can show a risk that the colours do not."
        sections.append(Section("What rested on one or two people lately", note, points=below))
    lead = []
    if own.height:
        # `route` cannot be told which repository is meant.
        review = address("route", path=path or "/") if len(venues) == 1 else None
        sections.append(_people(path, own, review))
        known = ", among those whose files are known" * bool(gaps)
        lead.append(_of_place(path, own.row(0, named=True), when + known))
    if path in alerts:
        lead.append(f"Lately it has rested on few people: {alerts[path]}")
    lead += _most_at_risk(inside, is_complete=not gaps)
    steps = ["", *(path[: end + 1] for end, letter in enumerate(path[:-1]) if letter == "/")]
    switch = {each or source or "Top": at(each) for each in steps if path} | {path: ""}
    if not path:
        switch = {name: "" if name == source else at("", name) for name in venues}
    title = path or "Map of the code"
    return Page(title, " ".join(lead), sections, view.stated(community), switch, warnings=gaps)


def _by_risk(rows: pl.DataFrame, above: str) -> pl.DataFrame:
    """Each part with its leader, folders before files. Of those with recent changes, first come
    the ones that rest on the fewest people, and then those that would lose the most work."""
    leaders = rows.unique("path", keep="first", maintain_order=True).rename({"part": "share"})
    is_file, recent = ~pl.col("path").str.ends_with("/"), pl.col("recent")
    leaders = leaders.sort(recent == 0, is_file, "bus_factor", -recent * pl.col("share"), "path")
    return leaders.with_columns(place_name=pl.col("path").str.strip_prefix(above))


def _map(parts: pl.DataFrame, when: str, alerts: Mapping[str, str]) -> Section:
    def tile(row: Mapping[str, Any]) -> Tile:
        colour = list(_COLOURS)[min(row["bus_factor"], len(_COLOURS)) - 1]
        lines = (
            row["place_name"],
            counted(row["recent"], "change"),
            f"bus factor {row['bus_factor']}",
            *["has an alert"] * (row["path"] in alerts),
        )
        return Tile(row["recent"], lines, colour, row["address"])

    changed = parts.filter(pl.col("recent") > 0).sort(
        "recent", descending=True, maintain_order=True
    )
    tiles = [tile(row) for row in changed.head(_TILES).rows(named=True)]
    note = (
        f"Size shows the changes{when}, and colour the bus factor: how few people did half of the"
        " work, with older work counting less."
    )
    if changed.height > _TILES:
        note += f" The picture has the {_TILES} that changed most."
    note += " The table starts with what is most at risk. Open a part to see inside it."
    columns = ("place_name", "recent", "bus_factor", "most_work")
    table = Table("parts", parts.with_columns(most_work="name"), columns, 10)
    figure = treemap(tiles, _COLOURS) if tiles else None
    return Section("What is in it", note, table, figure, is_side_by_side=True)


def _of_place(path: str, leader: Mapping[str, Any], when: str) -> str:
    changes, factor = counted(leader["recent"], "change"), leader["bus_factor"]
    return f"{path or 'The repository'} had {changes}{when}. Its bus factor is {factor}."


def _people(path: str, rows: pl.DataFrame, review: str | None) -> Section:
    rows = rows.rename({"part": "share", "reviews": "reviews_there"})
    table = Table("people", rows, ("name", "share", "changes", "reviews_there", "around"), 5)
    note = "Who wrote and reviewed its changes. Work from a year ago counts half."
    more = ("Who should review a change here?", review) if review else None
    return Section(f"The people of {path or 'the repository'}", note, table, more=more)


def _alerts(community: Community, places: list[str]) -> dict[str, str]:
    """By place. A bus factor counts every passing author, so it can be high where one person
    reviews everything."""
    if not community.is_dated or community.dataset.venues.height > 1:
        return {}
    found = trustprop.run(trustprop.alerts, community, "at-risk", top=0).value
    details = dict(found.select(pl.col("topic").fill_null(""), "detail").rows())
    return {place: details[place] for place in places if place in details}


def _most_at_risk(parts: pl.DataFrame, is_complete: bool) -> list[str]:
    """The folder, or failing that the file. Only complete data can show that there is none."""
    changed = parts.filter(pl.col("recent") > 0)
    thin = changed.filter(pl.col("bus_factor") < len(_COLOURS))
    if thin.is_empty():
        return ["Each part that changed rests on three or more people."] * (
            is_complete and not changed.is_empty()
        )
    first = thin.row(0, named=True)
    kind = "folder" if first["path"].endswith("/") else "file"
    gone = "" if first["around"] else ", and has gone quiet"
    return [
        f"The {kind} most at risk is {first['path']}, with {counted(first['recent'], 'change')}:"
        f" {first['name']} did {first['share']:.0%} of the work there{gone}."
    ]
