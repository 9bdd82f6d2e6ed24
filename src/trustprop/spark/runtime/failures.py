"""Spark's failures, in a line."""

_LONGEST_CAUSE = 300  # characters; Spark may put a whole query plan on the line


def cause_of(error: Exception) -> str:
    """The one line of a Python or Java trace that says what went wrong."""
    lines = [line for line in str(error).splitlines() if line.strip()] or [repr(error)]
    if "Traceback (most recent call last):" in str(error):
        cause = next(line for line in reversed(lines) if not line[0].isspace())
    else:  # Py4J puts Java's own message on the second line, after a colon
        cause = lines[1 if len(lines) > 1 and lines[1].startswith(": ") else 0].lstrip(": ")
    return cause[:_LONGEST_CAUSE]
