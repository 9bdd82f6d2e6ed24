"""Starting Spark, or saying why it cannot start."""

import os
import re
import socket
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from trustprop.base.errors import InputError, TrustpropError, quoted

_CONNECT_TIMEOUT = 5  # seconds for a master to answer
_LONGEST_CAUSE = 300  # characters; Spark may put a whole query plan on the line
_MASTER = r"local(-cluster)?(\[.+\])?|yarn|(spark|k8s)://.+"
_QUIET = {
    "spark.app.name": "trustprop",
    "spark.log.level": "OFF",
    "spark.ui.enabled": "false",  # it would listen on every address
    "spark.ui.showConsoleProgress": "false",
}
_LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
_THREAD_VARIABLES = (
    "TRUSTPROP_THREADS",
    "POLARS_MAX_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


def is_spark_frame(source: Any) -> bool:
    return type(source).__module__.startswith("pyspark.sql") and hasattr(source, "sparkSession")


@contextmanager
def session_for(sources: Sequence[Any], given: Any, master: str | None) -> Iterator[Any]:
    """Yield the `given` session, a frame's or the running one. If there is none, start our own."""
    if not (find_spec("pyspark") and find_spec("pyarrow")):
        raise TrustpropError(
            "`engine=spark` needs the `spark` extra. Run: pip install 'pyspark[sql]>=4'"
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not .* pandas")  # we do not use pandas
        frames = [source.sparkSession for source in sources if is_spark_frame(source)]
        if session := given or next(iter(frames), None) or _running():
            if not hasattr(session, "range"):
                raise InputError(f"`spark` takes a SparkSession, not {type(session).__name__}.")
            if master and master != session.conf.get("spark.master", None):
                raise InputError("A Spark session is running already, so leave out `master=`.")
            with _threads_capped(session):
                yield session
            return
        settings, is_launched = _settings(master), not (_is_submitted() or _gateway())
        try:
            # Ctrl-C must wait for the start: Java that is left half started never ends.
            with ThreadPoolExecutor(1) as starter:
                session = starter.submit(_start, settings).result()
            with _threads_capped(session):
                yield session
        finally:
            _stop(is_launched)


def cause_of(error: Exception) -> str:
    """The one line of a Python or Java trace that says what went wrong."""
    lines = [line for line in str(error).splitlines() if line.strip()] or [repr(error)]
    if "Traceback (most recent call last):" in str(error):
        cause = next(line for line in reversed(lines) if not line[0].isspace())
    else:  # Py4J puts Java's own message on the second line, after a colon
        cause = lines[1 if len(lines) > 1 and lines[1].startswith(": ") else 0].lstrip(": ")
    return cause[:_LONGEST_CAUSE]


@contextmanager
def _threads_capped(session: Any) -> Iterator[None]:
    """Limit each task's threads to its Spark cores, unless `spark.executorEnv` sets a limit.

    A library reads its variable as it loads, so the variables must be set when Python starts.
    """
    context = getattr(session, "sparkContext", None)
    if context is None:  # Spark Connect has no context; its server sets the environment
        yield
        return
    before = context.environment
    cores = before.get(_THREAD_VARIABLES[0]) or context.getConf().get("spark.task.cpus", "1")
    context.environment = dict.fromkeys(_THREAD_VARIABLES, cores) | before
    try:
        yield
    finally:
        context.environment = before


def _running() -> Any:
    """The session that is running in any thread, or None."""
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    return SparkContext._active_spark_context and SparkSession.builder.getOrCreate()


def _gateway() -> Any:
    from pyspark import SparkContext

    return SparkContext._gateway


def _settings(master: str | None) -> dict[str, Any]:
    if master and not re.fullmatch(_MASTER, master):
        raise InputError(f"`master=` takes spark://HOST:PORT or local[N], not {quoted(master)}.")
    if _is_submitted():
        return {"spark.master": master} if master else {}
    master = master or "local[*]"
    return _QUIET | {"spark.master": master} | (_LOOPBACK if _is_on_this_machine(master) else {})


def _start(settings: dict[str, Any]) -> Any:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    if is_unset := "PYSPARK_PYTHON" not in os.environ and not _is_submitted():
        os.environ["PYSPARK_PYTHON"] = sys.executable
    try:
        return SparkSession.builder.config(map=settings).getOrCreate()
    except (Py4JError, PySparkException, OSError) as error:
        if isinstance(error, OSError) or "JAVA_GATEWAY_EXITED" in str(error):
            raise TrustpropError(
                "Spark could not start Java. Install Java 17 or 21, and put it on the PATH or"
                " set JAVA_HOME."
            ) from None
        raise TrustpropError(f"Spark could not start: {cause_of(error)}") from None
    finally:
        if is_unset:
            del os.environ["PYSPARK_PYTHON"]


def _stop(is_launched: bool) -> None:
    """Stop Spark, and Java if we launched it, so that no later session has our settings."""
    from py4j.protocol import Py4JError
    from pyspark import SparkContext

    with suppress(Py4JError, ConnectionError):  # Java has died, and the job has said so
        if context := SparkContext._active_spark_context:
            context.stop()
    if is_launched and (gateway := _gateway()):
        gateway.shutdown()
        gateway.proc.communicate()  # Java exits when its standard input closes
        SparkContext._gateway = SparkContext._jvm = None


def _is_submitted() -> bool:
    """Whether spark-submit started us, so that its settings apply. PySpark tests the same way."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def _is_on_this_machine(master: str) -> bool:
    """Whether the master is on loopback.

    Raises if a standalone master does not answer, which Spark would take a minute to report.
    """
    if not master.startswith("spark://"):
        return master.startswith("local")
    for address in master.removeprefix("spark://").split(","):
        try:
            place = urlsplit(f"//{address}")
            with socket.create_connection(
                (place.hostname, place.port or 0), _CONNECT_TIMEOUT
            ) as line:
                return line.getpeername()[0] == "127.0.0.1"
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
    raise TrustpropError(
        f"No Spark master answers at {quoted(master)} ({cause}). Give it as spark://HOST:PORT."
    )
