"""The steps. A public repository's log is public, so it gets no text or name from the data."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import trustprop
from trustprop.action.inputs import Inputs
from trustprop.action.sealing import seal, unseal
from trustprop.base.errors import LimitError, PartlyFetchedError, TrustpropError, worded
from trustprop.base.notes import NamelessNote, Note, counted, listening, note, tell, warn
from trustprop.delivery.caches import delete_older_caches
from trustprop.delivery.journal import has_posted, now
from trustprop.jobs.reviews import request_reviewers

_MONDAY = 0


def main() -> None:
    with listening(_log):
        try:
            {"name": name, "run": run, "prune": prune}[sys.argv[1]]()
        except TrustpropError as error:
            _command("error", str(error))
            sys.exit(1)


def name() -> None:
    """Name the caches of this job, apart from those of any other."""
    job = f"{os.environ['GITHUB_WORKFLOW_REF']} {os.environ['GITHUB_JOB']}"
    _append("GITHUB_OUTPUT", f"caches=trustprop/{sha256(job.encode()).hexdigest()[:12]}/")


def run() -> None:
    """Bring the store up to date, and deliver the digest."""
    inputs = Inputs.of_runner()
    store = inputs.work / "store"
    with _kept(inputs), _only_nameless_notes():
        try:
            _sync(inputs, store)
        except LimitError as error:
            _warn(f"{error} What was fetched is kept, and the digest waits until it is complete.")
            return
        finally:
            _erase(store, inputs.exclude)
        community = trustprop.load(store)
        posted = None
        try:
            if inputs.digest["post"] and _may_post(inputs, store):
                posted = trustprop.digest(community, days=inputs.days, **inputs.digest)
        finally:
            is_markdown = posted and inputs.keeps_one_comment
            summary = posted if is_markdown else trustprop.digest(community, days=inputs.days)
            _append("GITHUB_STEP_SUMMARY", str(summary))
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


@contextmanager
def _only_nameless_notes() -> Iterator[None]:
    """Other warnings may name someone who is away or erased, so they are only counted."""
    withheld = set()

    def sort(told: Note) -> None:
        if isinstance(told, NamelessNote):
            _log(told)
        elif told.is_warning:
            withheld.add(told.text)

    with listening(sort):
        yield
    if withheld:
        note(
            f"Not logged: {counted(len(withheld), 'warning')} that may name people."
            " `sync` and `digest` show them on your own machine."
        )


def _sync(inputs: Inputs, store: Path) -> None:
    try:
        trustprop.sync(f"github:{inputs.repository}", store, private=True, no_wait=True)
    except PartlyFetchedError as error:
        _warn(str(error))


def _erase(store: Path, people: list[str]) -> None:
    if not people or not store.exists():
        return
    community, present, unknown = trustprop.load(store), [], 0
    for each in people:
        try:
            present.append(community.lookup.person(each, suggests=False))
        except trustprop.NotFoundError:
            unknown += not community.has_erased(each)
    if present:
        trustprop.update(store, exclude=present)
    if unknown:
        _warn(f"Of the {counted(len(people), 'name')} to exclude, {unknown} matched nobody so far.")


def _may_post(inputs: Inputs, store: Path) -> bool:
    """Without its cache, a daily run cannot tell when the last digest went."""
    is_known = inputs.keeps_one_comment or has_posted(store)
    if is_known or not inputs.is_scheduled or now().weekday() == _MONDAY:
        return True
    told = "No earlier digest is known, so the next goes on Monday. A run by hand sends it now."
    tell(NamelessNote(told))
    return False


def _warn(text: str) -> None:
    tell(NamelessNote(text, is_warning=True))


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(f"{text}\n")


def _log(told: Note) -> None:
    _command("warning" if told.is_warning else "notice", told.text)


def _command(kind: str, message: str) -> None:
    """One workflow command, on one line, so that no text can start another."""
    text = worded(message, lambda option: f"the input {option}")
    text = text.replace("TRUSTPROP_WEBHOOK", "the input webhook").replace("%", "%25")
    print(f"::{kind}::{' '.join(text.split())}", flush=True)
