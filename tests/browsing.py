"""A server on loopback, and a real browser on it. Set SCREENSHOTS to a folder to keep pictures."""

import os
import socket
import ssl
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import trustme
import uvicorn
from playwright.sync_api import expect

from trustprop.web.app import create_app

AXE = Path(__file__).parents[1] / "build/node_modules/axe-core/axe.min.js"
WIDE = {"viewport": {"width": 1100, "height": 800}, "color_scheme": "light"}
NARROW = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}

OVERFLOWING = """[...document.querySelectorAll("html, section > .scroll")]
    .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.ariaLabel)"""
# Filtered in the browser, since sending axe's whole result back takes as long as the run.
SERIOUS_VIOLATIONS = """axe.run({ resultTypes: ["violations"], preload: false }).then(
    ({ violations }) => violations.filter((each) => ["serious", "critical"].includes(each.impact))
        .map((each) => [each.id, each.nodes[0].html]))"""


@contextmanager
def serving(source, token=None, create=create_app, **options):
    app = create(source, token, **options)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def watched(browser, home, *others, **settings):
    """A tab that must log no error, open no dialog and ask for nothing outside these homes."""
    tab, faults = browser.new_page(base_url=home, **settings), []
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on(
        "request",
        lambda request: request.url.startswith((home, *others)) or faults.append(request.url),
    )
    yield tab
    tab.close()
    faults = [fault for fault in faults if "status of 40" not in str(fault)]  # our own error pages
    assert not faults, faults


def check(tab, name):
    """On both screens: the page has finished, nothing in it lies off the screen, and axe finds
    nothing serious. The tab ends up on the screen that it had."""
    if not AXE.exists():
        pytest.skip("needs axe-core: npm install --no-save --prefix build axe-core")
    expect(tab.locator("#waiting")).to_have_count(0, timeout=180_000)
    tab.wait_for_load_state()  # until the stylesheet arrives, widths mean nothing
    tab.evaluate(AXE.read_text("utf-8"))
    for screen in (NARROW, WIDE) if tab.viewport_size == WIDE["viewport"] else (WIDE, NARROW):
        tab.set_viewport_size(screen["viewport"])
        tab.emulate_media(color_scheme=screen["color_scheme"])
        where = f"{name}-{screen['viewport']['width']}"
        if folder := os.environ.get("SCREENSHOTS"):
            tab.screenshot(path=f"{folder}/{where}.png", full_page=True)
        assert tab.evaluate(OVERFLOWING) == [], where
        assert tab.evaluate(SERIOUS_VIOLATIONS) == [], where


@contextmanager
def behind_proxy(home):
    """A reverse proxy with TLS, which serves `home` under /trust/ and nothing else."""

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith("/trust/"):
                self.send_error(502)
                return
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = dict(self.headers) | {"X-Forwarded-Proto": "https"}
            upstream = HTTPConnection(urlsplit(home).netloc)
            upstream.request(self.command, self.path.removeprefix("/trust"), body, headers)
            reply = upstream.getresponse()
            self.send_response_only(reply.status)
            for header in reply.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.read())

        do_GET = do_POST = forward  # noqa: N815

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, True, do_handshake_on_connect=False)
        proxy.handle_error = lambda *_: None  # a browser drops connections at will
        threading.Thread(target=proxy.serve_forever).start()
        try:
            yield f"https://127.0.0.1:{proxy.server_port}/trust/"
        finally:
            proxy.shutdown()
