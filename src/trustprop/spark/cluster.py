"""Functions of Polars frames, run as Spark's DataFrame jobs.

Rows cross Spark in packets of Arrow, so the JVM routes them without decoding each one. A task
leaves its tables in the workspace and returns only a small summary. It may be run again at any
time, and then gives the same result.
"""

import io
import logging
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import polars as pl

from trustprop.base.errors import TrustpropError
from trustprop.base.notes import Note, listening, tell
from trustprop.base.progress import step
from trustprop.spark.session import cause_of
from trustprop.spark.shards import SHARD, Sizes
from trustprop.spark.workspace import Workspace

Item = TypeVar("Item")
Value = TypeVar("Value")
Tables = Mapping[str, pl.DataFrame]

_MOST_TASKS = 2_000  # each costs the scheduler time, so further items share tasks
_SPARE = 4  # Spark's partitions for each shard, so that hashing seldom gives one task two shards
_OUTCOMES = "number long, outcome binary"
_PACKETS = "shard long, item long, name string, rows binary"


@dataclass(frozen=True)
class Outcome:
    """What a task returned, or the user's error that it met; and its notes."""

    value: Any
    notes: list[Note]


class Cluster:
    """Runs functions as Spark tasks. It cannot be sent to a task, but `space` and `sizes` can."""

    def __init__(self, session: Any, space: Workspace, sizes: Sizes) -> None:
        self._session, self.space, self.sizes = session, space, sizes
        self._noted: set[Note] = set()

    def alone(self, title: str, job: Callable[[], Value]) -> Value:
        """Run work that cannot be divided as a single task."""
        return self.each(title, [None], lambda _: job())[0]

    def each(self, title: str, items: Sequence[Item], job: Callable[[Item], Value]) -> list[Value]:
        return list(map(self.accept, self.attempt(title, items, job)))

    def attempt(
        self, title: str, items: Sequence[Item], job: Callable[[Item], Any]
    ) -> list[Outcome]:
        """As `each`, but return the raw outcomes, so that the caller chooses which to `accept`."""

        def run(batches: Iterable[Any]) -> Iterator[Any]:
            for number in _numbers(batches):
                yield from _outcome(number, partial(job, items[number])).to_batches()

        return self._collect(title, lambda: self._range(len(items)).mapInArrow(run, _OUTCOMES))

    def regroup(
        self,
        title: str,
        items: Sequence[Item],
        send: Callable[[Item], Tables],
        shards: int,
        receive: Callable[[int, Tables], Value],
    ) -> list[Value]:
        """A shuffle. Each item sends the same tables, with a SHARD column. Each shard then receives
        its rows of them all, in the order of the items."""

        def pack(batches: Iterable[Any]) -> Iterator[Any]:
            for number in _numbers(batches):
                for name, rows in send(items[number]).items():
                    yield from _packets(number, name, rows, range(0 if number else shards))

        def unpack(packets: Any) -> Any:
            shard = packets["shard"][0].as_py()
            return _outcome(shard, lambda: receive(shard, _tables(packets)))

        def job() -> Any:
            packets = self._range(len(items)).mapInArrow(pack, _PACKETS)
            spread = packets.repartition(_SPARE * shards, "shard")
            return spread.groupBy("shard").applyInArrow(unpack, _OUTCOMES)

        return list(map(self.accept, self._collect(title, job)))

    def accept(self, outcome: Outcome) -> Any:
        for note in outcome.notes:
            if note not in self._noted:
                self._noted.add(note)
                tell(note)
        if isinstance(outcome.value, TrustpropError):
            raise outcome.value
        return outcome.value

    def run(self, title: str, action: Callable[[], Value]) -> Value:
        """Run a Spark action, and report any failure in one line."""
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        logging.root.addFilter(_is_not_py4js)
        try:
            with step(title):
                return action()
        except (Py4JError, PySparkException, ConnectionError) as error:
            raise TrustpropError(
                f"Spark failed at “{title}”: {cause_of(error).rstrip('.')}. Any store there is"
                " unchanged."
            ) from error
        finally:
            logging.root.removeFilter(_is_not_py4js)

    def _range(self, count: int) -> Any:
        return self._session.range(0, count, 1, max(min(count, _MOST_TASKS), 1))

    def _collect(self, title: str, job: Callable[[], Any]) -> list[Outcome]:
        rows = self.run(title, lambda: job().collect())
        return [pickle.loads(outcome) for _, outcome in sorted(rows)]


def _is_not_py4js(record: logging.LogRecord) -> bool:
    """Filter out Py4J's logs, which have a trace of each error that it raises, and of Ctrl-C."""
    return "py4j" not in record.pathname


def _numbers(batches: Iterable[Any]) -> Iterator[int]:
    for batch in batches:
        yield from batch["id"].to_pylist()


def _outcome(number: int, job: Callable[[], Any]) -> Any:
    import pyarrow

    notes: list[Note] = []
    try:
        with listening(notes.append):
            value = job()
    except TrustpropError as error:  # trying again would not help
        value = error
    return pyarrow.table({"number": [number], "outcome": [pickle.dumps(Outcome(value, notes))]})


def _packets(item: int, name: str, rows: pl.DataFrame, always: Iterable[int]) -> Iterator[Any]:
    """A packet for each shard. Shards in `always` get one even with no rows, for the schema."""
    import pyarrow

    divided = rows.partition_by(SHARD, include_key=False, as_dict=True)
    for (shard,), some in (
        {(shard,): rows.clear().drop(SHARD) for shard in always} | divided
    ).items():
        some.write_ipc_stream(packed := io.BytesIO(), compression="lz4")
        packet = {"shard": [shard], "item": [item], "name": [name], "rows": [packed.getvalue()]}
        yield pyarrow.record_batch(packet)


def _tables(packets: Any) -> Tables:
    found: dict[str, list[pl.DataFrame]] = {}
    for place in sorted(range(len(packets)), key=packets["item"].to_pylist().__getitem__):
        rows = pl.read_ipc_stream(packets["rows"][place].as_py())
        found.setdefault(packets["name"][place].as_py(), []).append(rows)
    return {name: pl.concat(some, rechunk=True) for name, some in found.items()}
