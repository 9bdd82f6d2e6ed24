"""Which part of the code rests on whom?"""

from collections.abc import Mapping
from typing import Any

import polars as pl

import trustprop
from trustprop import Community
from trustprop.base.notes import counted
from trustprop.jobs.code_map import parts_of, repositories
from trustprop.web.blocks import Page, Section, Table
from trustprop.web.treemap import Tile, treemap
from trustprop.web.view import View, address

_TILES = 60  # any more would be too small to see
_COLOURS = {"one": "rests on one person", "two": "on two", "several": "on three or more"}


def code_page(community: Community, view: View, path: str, source: str) -> Page:
    venues = repositories(community)
    if not venues:
        raise trustprop.InputError("The map needs the files of changes, and this data has none.")
    if (source := source or next(iter(venues))) not in venues:
        raise trustprop.NotFoundError("There is no such repository here.")

    def at(place: str, name: str = source) -> str:
        return address("code", view.query, path=place, source=name if len(venues) > 1 else "")

    path, rows = parts_of(community, venues[source], path)
    rows = rows.join(trustprop.around(community), "person", "left", maintain_order="left")
    own = rows.filter(path=path)
    inside = _by_risk(rows.filter(pl.col("path") != path), path)
    inside = inside.with_columns(address=pl.Series(map(at, inside["path"]), dtype=pl.String))
    when = " in the last year" if community.is_dated else ""
    sections = [_map(inside, when)] if inside.height else []
    sections += _alerts(community, [path, *inside["path"]])
    if own.height:
        columns = ("name", "share", "changes", "reviews", "around")
        table = Table("people", own.rename({"part": "share"}), columns, 5)
        more = "Who should review a change here?", address("route", path=path or "/")
        note = (
            "Who wrote and reviewed its changes, as far as their files are known. Work from a year"
            " ago counts half."
        )
        sections.append(
            Section(f"The people of {path or 'the repository'}", note, table, more=more)
        )
    lead = _of_place(path, own.row(0, named=True), when) if own.height else ""
    lead += _most_at_risk(inside, when)
    steps = ["", *(path[: end + 1] for end, letter in enumerate(path[:-1]) if letter == "/")]
    switch = {each or source or "Top": at(each) for each in steps if path} | {path: ""}
    if not path:
        switch = {name: "" if name == source else at("", name) for name in venues}
    title = path or "Map of the code"
    return Page(title, lead, sections, view.stated(community), switch)


def _by_risk(rows: pl.DataFrame, above: str) -> pl.DataFrame:
    """Each part with its leader, folders before files. Of those with recent changes, first come
    the ones that rest on the fewest people, and then those that would lose the most work."""
    leaders = rows.unique("path", keep="first", maintain_order=True).rename({"part": "share"})
    is_file, recent = ~pl.col("path").str.ends_with("/"), pl.col("recent")
    leaders = leaders.sort(recent == 0, is_file, "bus_factor", -recent * pl.col("share"), "path")
    return leaders.with_columns(place_name=pl.col("path").str.strip_prefix(above))


def _map(parts: pl.DataFrame, when: str) -> Section:
    def tile(row: Mapping[str, Any]) -> Tile:
        colour = list(_COLOURS)[min(row["bus_factor"], len(_COLOURS)) - 1]
        lines = (
            row["place_name"],
            counted(row["recent"], "change"),
            f"bus factor {row['bus_factor']}",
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
    return f"{path or 'The repository'} had {changes}{when}, and has a bus factor of {factor}."


def _alerts(community: Community, places: list[str]) -> list[Section]:
    """The bus factor counts every author ever, so it can be high where one person reviews all."""
    if not community.is_dated:
        return []
    found = trustprop.run(trustprop.alerts, community, "at-risk", top=0).value
    rows = found.filter(pl.col("topic").fill_null("").is_in(places))
    note = "These alerts count only the last year, so they can show a risk that the map does not."
    table = Table("at-risk", rows, ("topic", "detail"), 5)
    return [Section("What rested on one or two people lately", note, table)] if rows.height else []


def _most_at_risk(parts: pl.DataFrame, when: str) -> str:
    first = next(parts.filter(pl.col("recent") > 0).iter_rows(named=True), None)
    if not first:
        return ""
    kind = "folder" if first["path"].endswith("/") else "file"
    if first["bus_factor"] >= len(_COLOURS):
        return f" No {kind} in it that changed{when} has one under three."
    gone = "" if first["around"] else ", and has gone quiet"
    return (
        f" The {kind} most at risk is {first['path']}, with {counted(first['recent'], 'change')}:"
        f" {first['name']} did {first['share']:.0%} of the work there{gone}."
    )
