"""The steps. A public repository's log is public, so it gets no text or name from the data."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import trustprop
from trustprop.action.inputs import Inputs
from trustprop.action.sealing import seal, unseal
from trustprop.base.errors import LimitError, PartlyFetchedError, TrustpropError, worded
from trustprop.base.notes import Note, listening, note, quiet, warn
from trustprop.delivery.caches import delete_older_caches
from trustprop.delivery.journal import has_posted, now
from trustprop.jobs.reviews import request_reviewers

_MONDAY = 0


def main() -> None:
    with listening(_log):
        try:
            {"run": run, "prune": prune}[sys.argv[1]]()
        except TrustpropError as error:
            _command("error", str(error))
            sys.exit(1)


def run() -> None:
    """Bring the store up to date, and deliver the digest."""
    inputs = Inputs.of_runner()
    store = inputs.work / "store"
    with _kept(inputs):
        try:
            _sync(inputs, store)
        except LimitError as error:
            warn(f"{error} What was fetched is kept, and the digest waits until it is complete.")
            return
        finally:
            _erase(store, inputs.exclude)
        community = trustprop.load(store)
        _append("GITHUB_STEP_SUMMARY", trustprop.digest(community, days=inputs.days))
        if inputs.digest["post"] and _may_post(inputs, store):
            trustprop.digest(community, days=inputs.days, **inputs.digest)
        if inputs.requests_reviewers:
            request_reviewers(community, inputs.days)


def prune() -> None:
    delete_older_caches(os.environ["GITHUB_REPOSITORY"], os.environ["CACHE_KEY"])


@contextmanager
def _kept(inputs: Inputs) -> Iterator[None]:
    """Unpack the cache, and pack it again however the run ends."""
    file = inputs.work.with_suffix(".gpg")
    inputs.work.mkdir(exist_ok=True)
    if file.exists() and not unseal(file, inputs.work, inputs.key):
        warn("The cache is damaged or has another key, so everything is fetched again.")
    try:
        yield
    finally:
        seal(inputs.work, file, inputs.key)
        _append("GITHUB_OUTPUT", "sealed=true")


def _sync(inputs: Inputs, store: Path) -> None:
    try:
        with quiet():  # its notes can name people
            trustprop.sync(f"github:{inputs.repository}", store, private=True, no_wait=True)
    except PartlyFetchedError as error:
        warn(str(error))


def _erase(store: Path, people: list[str]) -> None:
    """Whoever is not there was erased before, or has not posted yet."""
    if not people or not store.exists():
        return
    with quiet():
        lookup, present = trustprop.load(store).lookup, []
        for each in people:
            with suppress(trustprop.NotFoundError):
                present.append(lookup.person(each, suggests=False))
        if present:
            trustprop.update(store, exclude=present)


def _may_post(inputs: Inputs, store: Path) -> bool:
    """Without its cache, a daily run cannot tell when the last digest went."""
    keeps_one = inputs.digest["post"].lower() == "github"
    if keeps_one or has_posted(store) or not inputs.is_scheduled or now().weekday() == _MONDAY:
        return True
    note("No earlier digest is known, so the next goes on Monday. A run by hand sends it now.")
    return False


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(f"{text}\n")


def _log(told: Note) -> None:
    _command("warning" if told.is_warning else "notice", told.text)


def _command(kind: str, message: str) -> None:
    """One workflow command, on one line, so that no text can start another."""
    text = worded(message, lambda name: f"the input {name}").replace("%", "%25")
    print(f"::{kind}::{' '.join(text.split())}", flush=True)
