import gc
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import trustprop
from trustprop.cli import app

# Workers share the cores. tests/base/test_threads.py checks results on several threads.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("POLARS_MAX_THREADS", "1")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """One worker compiles the kernels in `cli` while the other tests the readers, which need none.
    Both then load them from Numba's cache. The longest files follow, so the workers end together.
    """
    first = ["cli", "sources", "spark", "web"]
    items.sort(key=lambda item: [*first, item.path.parent.name].index(item.path.parent.name))


def pytest_collection_finish():
    """Looking for garbage among the imported libraries would take a tenth of the time."""
    gc.freeze()
    gc.set_threshold(50_000)


def failed_if_skipped(report):
    """`.ci/run` forbids skips where it has the real data, so that no check is lost unnoticed."""
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("TRUSTPROP_NO_SKIPS"):
        _, _, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"TRUSTPROP_NO_SKIPS is set. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failed_if_skipped((yield))


@pytest.fixture(scope="session")
def shared():
    """Real data, which belongs to its publishers."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the real data in a folder named shared beside the project")
    return folder


@pytest.fixture(scope="session")
def beer(shared):
    return trustprop.load(shared / "data/communities/beer.stackexchange.com.7z")


@pytest.fixture(scope="session")
def generated():
    return trustprop.generate_community(2_000, topics=4, seed=1)


@pytest.fixture(scope="session")
def community(generated):
    return trustprop.load(generated.posts)


@pytest.fixture(scope="session")
def network():
    return trustprop.generate_ratings(2_500, seed=1)


@pytest.fixture(scope="session")
def rated(network):
    return trustprop.load(network.ratings, unknown=1, people=network.people)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def run():
    def run(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.stderr
        return result

    return run
