"""Reading `trustprop.toml`. Every mistake is reported with its line."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, NoReturn, Self

from trustprop.base.errors import InputError, not_found, quoted
from trustprop.model.config import ALERT_KINDS, Absence, Config, Dismissal, Named
from trustprop.sources.files.decoding import decode

DEFAULT_FILE = Path("trustprop.toml")

_LARGEST_FILE = 1_000_000  # bytes
_LARGEST_CAP = 1_000_000
_HOW_TO_WRITE = ' Write text in straight quotes, as in "ada", and a date as 2027-03-31.'
_SETTINGS = [each.name for each in fields(Config)]


def read_config(path: Path) -> Config:
    if not path.is_file():
        raise InputError(f"{path}: No such file.")
    if path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"{path} is over 1 MB, which is too large for a file of settings.")
    text = decode(str(path), path.read_bytes(), None)
    lines = text.split("\n")
    try:
        given = _Value(tomllib.loads(text), "The file", path, lines).table(_SETTINGS)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = found[0] if (found := re.search(r"\d+", place)) else text.strip().count("\n") + 1
        hint = _HOW_TO_WRITE if cause == "Invalid value" else ""
        raise InputError(f"{path}, line {line}: This is not valid TOML. {cause}.{hint}") from None

    def listed(name: str) -> list[_Value]:
        return given[name].items() if name in given else []

    def by_person(name: str) -> dict[Named, _Value]:
        entries = given[name].table() if name in given else {}
        for key in entries.keys() & _SETTINGS:
            entries[key].refuse(f"must come above [{name}], or it is taken for a person")
        return {Named(key, value.where): value for key, value in entries.items()}

    return Config(
        team=[each.person() for each in listed("team")],
        never_suggest=[each.person() for each in listed("never_suggest")],
        away={who: [*map(_absence, value.items())] for who, value in by_person("away").items()},
        cap=given["cap"].count() if "cap" in given else None,
        caps={person: value.count() for person, value in by_person("caps").items()},
        chat_ids={person: value.text() for person, value in by_person("chat_ids").items()},
        bots=[each.text() for each in listed("bots")],
        ignore_labels=[each.text().lower() for each in listed("ignore_labels")],
        dismissed=[_dismissal(each) for each in listed("dismissed")],
    )


@dataclass(frozen=True)
class _Value:
    """A value in the file, with the `name` that messages give it, and the index of its `line`."""

    value: Any
    name: str
    path: Path
    lines: list[str]
    line: int = 0

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line + 1}"

    def refuse(self, fault: str) -> NoReturn:
        raise InputError(f"{self.where}: {self.name} {fault}.")

    def _line_with(self, pattern: str, start: int) -> int:
        """tomllib keeps no positions, so this finds the first line from `start` that matches."""
        later = range(start, len(self.lines))
        return next((n for n in later if re.match(f"[^#]*?{pattern}", self.lines[n])), self.line)

    def table(self, keys: Collection[str] | None = None) -> dict[str, Self]:
        if not isinstance(self.value, dict):
            self.refuse("must be a table of name = value")
        entries = {}
        for key, value in self.value.items():
            pattern = rf"""(?:^|[\[{{,.])\s*["']?{re.escape(key)}["']?\s*[=\].]"""
            line = self._line_with(pattern, self.line)
            entries[key] = entry = replace(self, value=value, name=quoted(key), line=line)
            if keys is not None and key not in keys:
                if key in _SETTINGS:
                    entry.refuse("must come above every heading in brackets")
                fault = not_found("setting", key, keys)
                raise InputError(f"{entry.where}: {fault} The settings here: {', '.join(keys)}.")
        return entries

    def items(self) -> list[Self]:
        """A list's items. A single value stands for a list of one."""
        items: list[Self] = []
        line = self.line
        for value in self.value if isinstance(self.value, list) else [self.value]:
            if isinstance(value, dict):  # each starts with a heading or a brace of its own
                is_all_on_one = self.lines[self.line].count("{") > 1
                line = line if is_all_on_one else self._line_with(r"(\[\[|\{)", line + bool(items))
            else:
                line = self._line_with(rf"(?<![\w-]){re.escape(str(value))}(?![\w-])", line)
            items.append(replace(self, value=value, line=line))
        return items

    def text(self) -> str:
        if type(self.value) not in (str, int):
            self.refuse("takes text in quotes")
        return str(self.value).strip()

    def person(self) -> Named:
        return Named(self.text(), self.where)

    def count(self) -> int:
        if type(self.value) is not int or not 0 <= self.value <= _LARGEST_CAP:
            self.refuse(f"needs a whole number from 0 to {_LARGEST_CAP:,}, without quotes")
        return self.value

    def day(self) -> date:
        try:
            return datetime.fromisoformat(str(self.value)).date()
        except ValueError:
            self.refuse(f"needs a date such as 2027-03-31; not {quoted(self.value)}")


def _absence(value: _Value) -> Absence:
    if not isinstance(value.value, dict):
        return Absence(date.min, value.day())
    if not value.value.keys() & {"from", "until"}:
        value.refuse('needs a date. Put a name with a dot in quotes, as in "ada.l"')
    if "until" not in (ends := value.table(("from", "until"))):
        value.refuse("needs the last day of the absence, as until")
    absence = Absence(ends["from"].day() if "from" in ends else date.min, ends["until"].day())
    if absence.last < absence.first:
        value.refuse("has an absence that ends before it starts")
    return absence


def _dismissal(value: _Value) -> Dismissal:
    given = value.table(Dismissal._fields)
    if "kind" not in given or (kind := given["kind"].text().lower()) not in ALERT_KINDS:
        given.get("kind", value).refuse(f"needs a kind of alert: {', '.join(ALERT_KINDS)}")
    return Dismissal(
        kind,
        given["person"].person() if "person" in given else None,
        given["topic"].text().lower() if "topic" in given else None,
        given["until"].day() if "until" in given else date.max,
    )
