"""A squarified treemap (Bruls, Huizing and van Wijk, 2000), as SVG."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from trustprop.web.rendering import TEMPLATES

_DRAW: Any = TEMPLATES.get_template("figures.html").module
_WIDTH, _HEIGHT = 480, 400
_LETTER, _LINE, _MARGIN = 8.6, 17, 6  # the room that text needs


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Tile(NamedTuple):
    """`lines` are shown as far as they fit. `colour` is a class in the stylesheet."""

    size: float
    lines: Sequence[str]
    colour: str
    address: str


def treemap(tiles: Sequence[Tile], legend: dict[str, str]) -> str:
    """`legend` has the meaning of each colour."""
    tiles = sorted(tiles, key=lambda tile: -tile.size)
    boxes = squarified([tile.size for tile in tiles], Box(0, 0, _WIDTH, _HEIGHT))
    drawn = [(tile, box, _fitting(tile.lines, box)) for tile, box in zip(tiles, boxes, strict=True)]
    return _DRAW.treemap(_WIDTH, _HEIGHT, drawn, legend)


def squarified(sizes: Sequence[float], room: Box) -> list[Box]:
    """Boxes that fill the room, with areas in proportion to the sizes, which must descend.

    They are laid in strips along the shorter side. A strip grows while that makes it squarer.
    """
    areas, boxes = [size * room.width * room.height / sum(sizes) for size in sizes], []
    while areas:
        side, count = min(room.width, room.height), 1
        while count < len(areas) and _worst(areas[: count + 1], side) <= _worst(
            areas[:count], side
        ):
            count += 1
        strip, areas = areas[:count], areas[count:]
        depth, (x, y, width, height) = sum(strip) / side, room
        for place, area in enumerate(strip):
            start, length = sum(strip[:place]) / depth, area / depth
            is_wide = width >= height
            boxes.append(
                Box(x, y + start, depth, length) if is_wide else Box(x + start, y, length, depth)
            )
        room = (
            Box(x + depth, y, width - depth, height)
            if is_wide
            else Box(x, y + depth, width, height - depth)
        )
    return boxes


def _worst(strip: Sequence[float], side: float) -> float:
    """The largest ratio of a box's sides."""
    square = (sum(strip) / side) ** 2
    return max(max(square / area, area / square) for area in strip)


def _fitting(lines: Sequence[str], box: Box) -> list[str]:
    """The name may be cut short, and the other lines are whole or absent."""
    letters, room = int((box.width - _MARGIN) / _LETTER), int((box.height - _MARGIN) / _LINE)
    name, *others = lines
    if letters < min(len(name), 5):
        return []
    name = name if len(name) <= letters else name[: letters - 2] + "…"
    return [name, *(line for line in others if len(line) <= letters)][:room]
