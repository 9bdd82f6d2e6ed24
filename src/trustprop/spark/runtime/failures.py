"""Spark's failures, in a line."""


def cause_of(error: Exception) -> str:
    """The one line of a Python or Java trace that says what went wrong."""
    lines = [line for line in str(error).splitlines() if line.strip()] or [repr(error)]
    if "Traceback (most recent call last):" in str(error):
        return next(line for line in reversed(lines) if not line[0].isspace())[:300]
    return lines[1 if len(lines) > 1 and lines[1].startswith(": ") else 0].lstrip(": ")[:300]
