"""The jobs. In each folder here, the file NAME.py declares the job NAME.

A job is found by its file alone, so a command imports only what it runs. The first line of the
file says what the job is for. Files whose names begin with `_` hold helpers for jobs.
"""

from pathlib import Path
from types import ModuleType


def job_files(package: ModuleType) -> dict[str, Path]:
    """The file of each job in the package's folders, by the name of its module."""
    files = (file for root in package.__path__ for file in sorted(Path(root).glob("*/[a-z]*.py")))
    return {f"{package.__name__}.{file.parent.name}.{file.stem}": file for file in files}


def catalogue(package: ModuleType) -> dict[str, str]:
    """The module of each job, by the job's name."""
    return {file.stem: module for module, file in job_files(package).items()}
