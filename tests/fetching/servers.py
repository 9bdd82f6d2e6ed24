"""What the stand-ins on loopback share: a clock, a log of requests, and faults."""

import json
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit


class Clock:
    def __init__(self):
        self.time, self.slept = 1_900_000_000.0, []

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.slept.append(seconds)
        self.time += seconds


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    body: dict | None
    time: float
    method: str = "GET"


@dataclass
class Answer:
    """cut: the bytes after which the connection is closed."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: int | None = None


class Service:
    """faults: for a path, answers to give first. None is the usual one, and a number cuts that.
    mishaps: for a method that writes, answers to give after doing what was asked.
    """

    def __init__(self):
        self.asked, self.faults, self.mishaps = [], {}, {}

    def respond(self, request):
        self.asked.append(request)
        fault = (self.faults.get(request.path) or [None]).pop(0)
        if isinstance(fault, Answer):
            return fault
        answer = self.answer(request)
        answer.cut = fault
        if self.mishaps.get(request.method) and request.path != "/graphql":
            return self.mishaps[request.method].pop(0)
        return answer

    def paths(self):
        return [request.path for request in self.asked]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        service, url = self.server.service, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        query, now = dict(parse_qsl(url.query)), service.clock.now()
        answer = service.respond(
            Request(url.path, query, dict(self.headers), sent, now, self.command)
        )
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response_only(answer.status)
        usual = {"Date": formatdate(now, usegmt=True), "Content-Length": len(body)}
        for name, value in (usual | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: answer.cut])
        self.close_connection = answer.cut is not None

    do_POST = do_PATCH = do_DELETE = do_GET  # noqa: N815

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # the client need not read all
            self.close_connection = True

    def log_message(self, *arguments):
        pass


def snapshot(folder):
    """Each fetched file's bytes and time of change."""
    files = (file for file in folder.rglob("*.json") if not file.name.startswith("."))
    return {str(f.relative_to(folder)): (f.read_bytes(), f.stat().st_mtime_ns) for f in files}


def contents(folder):
    return {name: json.loads(data) for name, (data, _) in snapshot(folder).items()}


def all_text(folder):
    return "".join(file.read_text() for file in folder.rglob("*") if file.is_file())
