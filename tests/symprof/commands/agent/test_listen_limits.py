"""--listen: where it binds, whom it answers, and what it refuses."""

import contextlib
import select
import socket
from pathlib import Path

import pytest

from harness import symprof
from harness.outlets import running_agent
from harness.skips import skip_as_forbidden


@pytest.fixture
def agent():
    with running_agent("--listen=0", "--listen-host=Proxy.test") as running:
        yield running
        assert running.get("/debug/pprof/").status == 200


def connect(agent, data=b""):
    connection = socket.create_connection(agent.address, timeout=90)
    with contextlib.suppress(ConnectionError):
        connection.sendall(data)
    return connection


def status_on(connection):
    """0 if the agent just hangs up."""
    try:
        return int(connection.recv(12)[9:] or 0)
    except ConnectionError:
        return 0


def request(path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


@pytest.mark.parametrize(
    "address, host", [("0", "127.0.0.1"), ("localhost:0", "127.0.0.1"), ("[::1]:0", "::1")]
)
def test_addresses(address, host):
    if ":" in host:
        try:
            socket.create_server((host, 0), family=socket.AF_INET6).close()
        except OSError:
            skip_as_forbidden("IPv6")
    with running_agent(f"--listen={address}") as agent:
        assert agent.address[0] == host and "anyone" not in agent.messages
        assert agent.get("/debug/pprof/allocs").status == 200


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--listen=:6060", "0.0.0.0:6060 for every network"),
        ("--listen=65536", "PORT or HOST:PORT"),
        ("--listen=", "PORT or HOST:PORT"),
        ("--listen=localhost", "PORT or HOST:PORT"),
        ("--listen=http://localhost:1", "PORT or HOST:PORT"),
        ("--listen=0 --listen-source=absent", "absent: No such file"),
        ("--keep=kept --listen-host=a", "--listen-host needs --listen"),
    ],
)
def test_bad_options_are_refused(options, expected):
    result = symprof("agent", *options.split(), "out.prof", check=False)
    assert result.returncode in (1, 2) and expected in result.stderr


def test_a_port_in_use_is_refused_and_a_restart_gets_it_back():
    with running_agent("--listen=0") as agent:
        option = f"--listen={agent.address[1]}"
        assert "already in use" in symprof("agent", option, "other.prof", check=False).stderr
        assert agent.get("/debug/pprof/").status == 200
    with running_agent(option) as agent:
        assert agent.get("/debug/pprof/").status == 200


def test_a_foreign_host_name_is_refused(agent):
    ours = "localhost:1", "LOCALHOST", "127.0.0.1", "[::1]:2", "proxy.test:80", socket.gethostname()
    others = (
        "rebound.test",
        "localhost.rebound.test",
        "127.0.0.1.rebound.test:1",
        "[",
        "",
        "x" * 5000,
    )
    for host in ours + others:
        assert agent.get("/debug/pprof/heap", Host=host).status == (200 if host in ours else 403)


def test_no_request_names_a_file(agent):
    Path("private").write_text("private text")
    paths = (
        "/private",
        f"/{Path('private').absolute()}",
        "/../private",
        "/debug/pprof/../../private",
    )
    for path in *paths, "/%2e%2e/private", "/debug/pprof/cmdline", "/<b>private":
        response = agent.get(path)
        assert response.status == 404 and b"private" not in response.data


def test_bad_requests_are_told_why(agent):
    for value in "0", "-1", "1.5", "x", "", "3601", "9" * 30:
        response = agent.get(f"/debug/pprof/profile?seconds={value}")
        assert response.status == 400 and b"from 1 to 3600" in response.data
        assert response.headers["X-Go-Pprof"] == "1"
    assert agent.get("/?minutes=16").status == agent.get("/debug/pprof/heap?debug=1").status == 400
    assert agent.get("/debug/pprof/heap", "POST").status == 405
    assert agent.get("/debug/pprof/heap", "HEAD").status == 200


def test_malformed_and_oversized_requests_are_refused(agent):
    start = request("/debug/pprof/")[:-2]
    for data, statuses in [
        (b"\x16\x03\x01\x00\xff\r\n\r\n", (0, 400)),
        (b"GET / HTTP/9.9\r\n\r\n", (0, 400, 505)),
        (start + b"no colon\r\n\r\n", (0, 400)),
        (request("/debug/pprof/?" + "x" * 100_000), (0, 414)),
        (start + b"X: y\r\n" * 20_000 + b"\r\n", (0, 431)),
        (start + b"Content-Length: 99999999999\r\n\r\n", (400,)),
        (start + b"Transfer-Encoding: chunked\r\n\r\n", (400,)),
    ]:
        with connect(agent, data) as connection:
            assert status_on(connection) in statuses, data[:60]


def test_a_trickle_is_cut_off(agent):
    with connect(agent, b"GET / HTTP/1.1\r\nX: ") as connection:
        with contextlib.suppress(ConnectionError):
            for _ in range(600):
                if select.select([connection], [], [], 0.1)[0]:
                    break
                connection.send(b"x")
            else:
                pytest.fail("it is still open after a minute")
        assert status_on(connection) == 0


def test_silent_connections_make_way(agent):
    with contextlib.ExitStack() as stack:
        silent = [stack.enter_context(connect(agent)) for _ in range(300)]
        assert agent.get("/debug/pprof/allocs").status == 200
        assert status_on(silent[0]) == 0
        assert len(list(Path(f"/proc/{agent.process.pid}/fd").iterdir())) < 100


def test_waiting_profiles_are_bounded_and_end_with_their_clients(agent):
    data = request("/debug/pprof/profile?seconds=3600")
    with contextlib.ExitStack() as stack:
        waiting = [stack.enter_context(connect(agent, data)) for _ in range(33)]
        (refused,), _, _ = select.select(waiting, [], [], 90)
        assert status_on(refused) == 503
        assert agent.get("/debug/pprof/allocs").status == 200
    agent.wait_for(lambda: agent.get("/debug/pprof/profile?seconds=1").status == 200)
