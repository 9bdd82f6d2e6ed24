"""Starting Spark, or saying why it cannot start."""

import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from trustprop.data.errors import InputError, TrustpropError, quoted

_PATIENCE = 5  # seconds for a master to answer
_QUIET = {
    "spark.app.name": "trustprop",
    "spark.log.level": "OFF",
    "spark.ui.enabled": "false",  # it would listen on every address
    "spark.ui.showConsoleProgress": "false",
}
_LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


def is_spark_frame(source: Any) -> bool:
    return type(source).__module__.startswith("pyspark.sql") and hasattr(source, "sparkSession")


@contextmanager
def session_for(sources: Sequence[Any], given: Any, master: str | None) -> Iterator[Any]:
    """The `given` session, a frame's or the running one, as it is. Or else one of our own."""
    if not (find_spec("pyspark") and find_spec("pyarrow")):
        raise TrustpropError(
            "--engine spark needs the `spark` extra. Run: pip install 'pyspark[sql]>=4'"
        )
    from pyspark.sql import SparkSession

    running = [given, *(source.sparkSession for source in sources if is_spark_frame(source))]
    if session := next(filter(None, running), None) or SparkSession.getActiveSession():
        if not hasattr(session, "range"):
            raise InputError(f"`spark` takes a SparkSession, not {type(session).__name__}.")
        if master and master != session.conf.get("spark.master", None):
            raise InputError("A Spark session is running already, so leave out --master.")
        yield session
        return
    session = _start(master)
    try:
        yield session
    finally:
        session.stop()


def _start(master: str | None) -> Any:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    settings = {"spark.master": master} if master else {}
    if not _is_submitted():
        settings = _QUIET | {"spark.master": "local[*]"} | settings
        if _is_on_this_machine(settings["spark.master"]):
            settings |= _LOOPBACK
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        return SparkSession.builder.config(map=dict(settings)).getOrCreate()
    except (Py4JError, PySparkException, OSError) as error:
        if isinstance(error, OSError) or "JAVA_GATEWAY_EXITED" in str(error):
            raise TrustpropError(
                "Spark could not start Java. Install Java 17 or 21, and put it on the PATH or"
                " set JAVA_HOME."
            ) from None
        raise TrustpropError(f"Spark could not start: {cause_of(error)}") from None


def _is_submitted() -> bool:
    """Under spark-submit, whose settings stand. PySpark tells it by the same variable."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def _is_on_this_machine(master: str) -> bool:
    """A standalone master is called first, since Spark would take a minute to give it up."""
    if not master.startswith("spark://"):
        return master.startswith("local")
    for address in master.removeprefix("spark://").split(","):
        try:
            place = urlsplit(f"//{address}")
            with socket.create_connection((place.hostname, place.port or 0), _PATIENCE) as line:
                return line.getpeername()[0] == "127.0.0.1"
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
    raise TrustpropError(
        f"No Spark master answers at {quoted(master)} ({cause}). Give it as spark://HOST:PORT."
    )


def cause_of(error: Exception) -> str:
    """The one line of a Python or Java trace that says what went wrong."""
    lines = [line for line in str(error).splitlines() if line.strip()] or [repr(error)]
    if "Traceback (most recent call last):" in str(error):
        return next(line for line in reversed(lines) if not line[0].isspace())[:300]
    return lines[1 if len(lines) > 1 and lines[1].startswith(": ") else 0].lstrip(": ")[:300]
