"""The Action's inputs, which `action.yml` passes in the environment."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from trustprop.base.errors import InputError, quoted

_SHORTEST_KEY = 16


@dataclass(frozen=True)
class Inputs:
    """work: a folder for the store. digest: the options of `digest` that say where it goes."""

    repository: str
    work: Path
    is_scheduled: bool
    days: int
    digest: dict[str, Any]
    requests_reviewers: bool
    exclude: list[str] = field(repr=False)
    key: str = field(repr=False)

    @property
    def keeps_one_comment(self) -> bool:
        return str(self.digest["post"]).lower() == "github"

    @classmethod
    def of_runner(cls) -> Self:
        if len(_given("key")) < _SHORTEST_KEY:
            raise InputError(
                f"Give the input key a secret of {_SHORTEST_KEY} or more random characters. It"
                " encrypts the cache, which pull requests from forks can read."
            )
        if not _given("days").isdecimal():
            raise InputError(f"The input days takes a number; not {quoted(_given('days'))}.")
        digest: dict[str, Any] = {name: _given(name) or None for name in ("post", "to")}
        return cls(
            os.environ["GITHUB_REPOSITORY"],
            Path(os.environ["RUNNER_TEMP"], "trustprop"),
            os.environ.get("GITHUB_EVENT_NAME") == "schedule",
            int(_given("days")),
            digest | {name: _flag(name) for name in ("mention", "private", "again")},
            _flag("request-reviewers"),
            re.findall(r"[^\s,;@]+", _given("exclude")),
            _given("key"),
        )


def _given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _flag(name: str) -> bool:
    if (value := _given(name).lower()) not in ("", "true", "false"):
        raise InputError(f"The input {name} takes true or false; not {quoted(value)}.")
    return value == "true"
