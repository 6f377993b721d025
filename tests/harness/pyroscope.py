"""A stand-in for Pyroscope on loopback. It enforces the push API and the default limits."""

import gzip
import json
import re
import ssl
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Optional

from . import pprof, wire
from .commands import require_program, run

PATH = "/push.v1.PusherService/Push"
MAX_ROWS, MAX_DEPTH, MAX_SERIES_LABELS = 16000, 1000, 30
BURST = 2 << 20  # below the limit of 4 MiB on a profile
TYPES = {
    "process_cpu": ["samples:count", "cpu:nanoseconds"],
    "wall": ["samples:count", "wall:nanoseconds"],
    "memory": [
        "alloc_objects:count",
        "alloc_space:bytes",
        "inuse_objects:count",
        "inuse_space:bytes",
    ],
}


@dataclass
class Push:
    labels: dict[str, str]
    id: str
    profile: pprof.Profile
    headers: dict[str, str]
    size: int
    arrived: float = field(default_factory=time.monotonic)


@dataclass
class Fault:
    """An answer in place of success. Without a status, none comes until the client gives up."""

    status: Optional[int]
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)


def read_strict_pprof(data: bytes) -> pprof.Profile:
    """Also checks what Parca and Pyroscope refuse, or would show as nothing."""
    top = wire.Fields(gzip.decompress(data))
    for string in top.repeated[6]:
        assert len(string.decode().encode()) <= 65535, "a string would be cut"
    for table in 3, 4, 5:
        ids = [entry[1] for entry in top.messages(table)]
        assert ids == list(range(1, len(ids) + 1)), "ids are out of order"
    assert all(location.repeated[4] for location in top.messages(4)), "a frame has no name"
    assert all(function[2] for function in top.messages(5)), "a function has no name"
    for sample in top.messages(2):
        keys = [label[1] for label in sample.messages(3)]
        assert len(keys) == len(set(keys)), "a label repeats"
    profile = pprof.read(data)
    assert profile.sample_types and profile.time_nanos and all(profile.period_type)
    for sample in profile.samples:
        assert len(sample.values) == len(profile.sample_types)
        assert all(at.mapping.has_functions for at in sample.stack if at.mapping)
    return profile


def _check_labels(labels: dict[str, str]) -> None:
    assert len(labels) <= MAX_SERIES_LABELS, "too many labels"
    for name, value in labels.items():
        assert re.fullmatch(r"[A-Za-z_]\w{0,1023}", name, re.ASCII), f"the label {name}"
        assert isinstance(value, str), f"{name} is a number, and would be dropped"
        assert 0 < len(value.encode()) <= 2048, f"the value of {name}"


def _read_push(body: bytes, headers: dict[str, str]) -> Push:
    (series,) = wire.Fields(body).messages(1)
    pairs = [(p.repeated[1][0].decode(), p.repeated[2][0].decode()) for p in series.messages(1)]
    labels = dict(pairs)
    assert len(labels) == len(pairs), "a label repeats"
    assert labels["service_name"] and labels["__delta__"] == "false"
    (raw,) = series.messages(2)
    data, identifier = raw.repeated[1][0], raw.repeated[2][0].decode()
    assert uuid.UUID(identifier).version == 4
    assert len(gzip.decompress(data)) <= BURST, "the rate limit would never let it through"
    profile = read_strict_pprof(data)
    assert [":".join(pair) for pair in profile.sample_types] == TYPES[labels["__name__"]]
    assert -600 < time.time() - profile.time_nanos / 1e9 < 3600, "too old, or too new"
    assert len(profile.samples) <= MAX_ROWS, "too many rows"
    for sample in profile.samples:
        assert len(sample.stack) <= MAX_DEPTH, "a stack would lose its leaf"
        assert min(sample.values) >= 0 and any(sample.values), "a sample would be dropped"
        assert not sample.labels.keys() & labels.keys(), "a sample repeats a label of its series"
        _check_labels({**labels, **sample.labels})
    return Push(labels, identifier, profile, headers, len(body))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_: object) -> None:
        pass

    def _answer(self, status: int, body: str = "", **headers: str) -> None:
        self.send_response(status)
        usual = {"Content-Type": "application/json" if body else "application/proto"}
        for name, value in {**usual, "Content-Length": len(body.encode()), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self) -> None:
        server = self.server.owner
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            assert self.path == server.prefix + PATH, self.path
            assert self.headers["Content-Type"] == "application/proto"
            assert "Content-Encoding" not in self.headers
            push = _read_push(body, dict(self.headers))
        except Exception as problem:
            server.violations.append(repr(problem))
            self._answer(400, json.dumps({"code": "invalid_argument", "message": repr(problem)}))
            return
        fault = server.faults.pop(0) if server.faults else server.fault_for(push)
        if not fault:
            server.pushes.append(push)
        server.attempts.append(push)
        if not fault:
            self._answer(200)
        elif fault.status:
            self._answer(fault.status, fault.body, **fault.headers)
        else:
            self.close_connection = not self.rfile.read(1)


class _Server(ThreadingHTTPServer):
    def verify_request(self, *_: object) -> bool:
        self.owner.connections += 1
        return True

    def handle_error(self, *_: object) -> None:
        """Clients leave, and refuse certificates."""


class Pyroscope:
    """Its port is closed until `open`, if `is_down`. Leaving the block checks for violations."""

    def __init__(
        self, *faults: Fault, is_down: bool = False, tls: Optional[Path] = None, prefix: str = ""
    ) -> None:
        self.faults, self.prefix = list(faults), prefix
        self.fault_for = lambda _: None
        self.pushes: list[Push] = []
        self.attempts: list[Push] = []
        self.violations: list[str] = []
        self.connections = 0
        self._server = _Server(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.owner = self
        self._server.server_bind()
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls, tls.with_suffix(".key"))
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._server.server_port}{prefix}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.02])
        if not is_down:
            self.open()

    def open(self) -> None:
        self._server.server_activate()
        self._thread.start()

    def __enter__(self) -> "Pyroscope":
        return self

    def __exit__(self, *_: object) -> None:
        if self._thread.is_alive():
            self._server.shutdown()
        self._server.socket.close()
        assert self.violations == []

    def profiles(self, name: str = "process_cpu") -> list[pprof.Profile]:
        return [push.profile for push in self.pushes if push.labels["__name__"] == name]

    def total(self, keep=lambda _: True, name: str = "process_cpu", index: int = -1) -> int:
        return sum(profile.total(keep, index) for profile in self.profiles(name))


def make_certificate(path: Path, name: str = "IP:127.0.0.1") -> Path:
    """One that is its own authority. Its key is beside it."""
    key = "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"
    files = "-keyout", path.with_suffix(".key"), "-out", path
    names = "-subj", f"/CN={path.stem}", "-addext", f"subjectAltName={name}"
    run(require_program("openssl"), "req", "-x509", "-days", "1", *key, *files, *names)
    return path
