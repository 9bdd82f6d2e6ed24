import threading
from http.server import ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from fetching.servers import Clock, Handler
from urllib3.util import retry

from trustprop.delivery import journal
from trustprop.sources.discourse.fetch import forum
from trustprop.sources.fetching import folder, waiting


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Waiting takes no time, and the tester's own tokens are not used."""
    fake = Clock()
    for module in (waiting, folder, forum, journal, retry):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=fake.now, sleep=fake.sleep))
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in (
        "GITHUB_TOKEN",
        "GITHUB_ACTIONS",
        "GITHUB_API_URL",
        "DISCOURSE_API_KEY",
        "DISCOURSE_API_USERNAME",
    ):
        monkeypatch.delenv(name, raising=False)
    return fake


@pytest.fixture
def serve(clock):
    servers = []

    def serve(service):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.service, service.clock = service, clock
        service.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        servers.append(server)
        return service

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def interrupt(monkeypatch):
    """Presses Ctrl-C once, before the request that follows the next `after`."""

    def interrupt(after):
        countdown = iter(range(after, -(10**9), -1))

        def keep(pace, method):
            if next(countdown) == 0:
                raise KeyboardInterrupt

        monkeypatch.setattr(waiting.Pace, "keep", keep)

    return interrupt


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data"
