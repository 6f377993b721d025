"""--push with TLS and authentication. The secret reaches the server, and nothing else."""

import base64
import gzip
import os
from pathlib import Path

import pytest

from harness import symprof
from harness.outlets import fresh_process, leave, running_agent, without_proxies
from harness.pyroscope import Fault, Pyroscope, make_certificate

SECRET = "glc_Zq9/Xv7+Kw3:Jy5"
BASIC = base64.b64encode(f"ann:{SECRET}".encode()).decode()
FROM_VARIABLE = {"SYMPROF_PUSH_SECRET": SECRET}


@pytest.fixture(autouse=True)
def with_a_profile(scratch):
    leave(fresh_process("work"))


def pushing(server, *options, env=FROM_VARIABLE):
    return running_agent(f"--push={server.url}", "--service=shop", *options, env=env)


def assert_no_secret(text):
    for form in SECRET, BASIC:
        assert not any(form[start : start + 6] in text for start in range(len(form) - 5))


@pytest.mark.parametrize(
    "options, header",
    [([], f"Bearer {SECRET}"), (["--push-user=ann"], f"Basic {BASIC}")],
    ids=["token", "password"],
)
def test_the_secret_goes_over_tls_and_nowhere_else(options, header):
    certificate = make_certificate(Path("server.pem"))
    with Pyroscope(Fault(503, headers={"Retry-After": "100"}), tls=certificate) as server:
        with pushing(server, f"--push-ca={certificate}", "--keep=kept", *options) as agent:
            agent.wait_for_message("cannot push")
            for name in "environ", "cmdline":
                assert_no_secret(Path(f"/proc/{agent.process.pid}/{name}").read_text())
            for path in filter(Path.is_file, Path().rglob("*")):
                data = path.read_bytes()
                assert_no_secret(str(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data))
    assert [push.headers["Authorization"] for push in server.attempts] == [header, header]
    assert_no_secret(repr(server.pushes[0].profile) + agent.messages)


@pytest.mark.parametrize("flaw", ["unknown authority", "other authority", "other name"])
def test_a_doubtful_certificate_gets_nothing(flaw):
    name = "DNS:other.test" if flaw == "other name" else "IP:127.0.0.1"
    certificate = make_certificate(Path("server.pem"), name)
    trusted = make_certificate(Path("other.pem")) if flaw == "other authority" else certificate
    options = [] if flaw == "unknown authority" else [f"--push-ca={trusted}"]
    with Pyroscope(tls=certificate) as server, pushing(server, *options) as agent:
        agent.wait_for_message("cannot push.*certificate.*--push-ca")
        agent.kill()
    assert server.attempts == []


def test_a_replaced_file_is_read_again():
    Path("token").write_text("first\r\n")
    with Pyroscope() as server, pushing(server, "--push-secret-file=token") as agent:
        agent.wait_for(lambda: server.pushes)
        os.remove("token")
        leave(fresh_process("more"))
        agent.wait_for_message("cannot push.*cannot read token")
        Path("token").write_text("second")
        agent.wait_for_message("pushing again")
    headers = [push.headers["Authorization"] for push in server.attempts]
    assert headers == ["Bearer first", "Bearer second"]


@pytest.mark.parametrize(
    "echo, options",
    [
        (f"bad token {SECRET}", []),
        (SECRET.replace("/", "\\/"), []),
        ("x" * 390 + SECRET, []),
        (f"Authorization: Basic {BASIC}", ["--push-user=ann"]),
    ],
    ids=["plain", "escaped", "cut", "encoded"],
)
def test_an_answer_that_echoes_the_secret_is_withheld(echo, options):
    with Pyroscope(Fault(400, echo)) as server, pushing(server, *options) as agent:
        agent.wait_for_message("400: its text is withheld")
    assert_no_secret(agent.messages)


def test_a_redirect_is_not_followed():
    with Pyroscope() as other:
        with Pyroscope(Fault(307, headers={"Location": other.url})) as server:
            with pushing(server) as agent:
                agent.wait_for_message("307: redirects are not followed")
    assert other.connections == 0


def test_no_proxy_is_used_for_loopback():
    with Pyroscope() as proxy, Pyroscope() as server:
        names = "http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"
        with pushing(server, env=dict.fromkeys(names, proxy.url)) as agent:
            agent.wait_for(lambda: server.pushes or proxy.connections)
    assert proxy.connections == 0


@pytest.mark.parametrize(
    "option, expected",
    [
        (f"--push=http://ann:{SECRET}@HOST", "no user, password or query"),
        (f"--push=http://HOST/?token={SECRET}", "no user, password or query"),
        (f"--push-user=ann:{SECRET}", "a name alone"),
        (f"--push-secret={SECRET}", "others can read arguments"),
        (f"--push-token={SECRET}", "unknown option --push-token;"),
        ("--push-secret-file=two-lines", "one line"),
        ("--push-secret-file=/dev/null", "is empty"),
        ("--push-secret-file=/dev/zero", "longer than"),
    ],
    ids=lambda text: text[:14],
)
def test_a_misplaced_secret_is_refused_and_not_repeated(option, expected):
    Path("two-lines").write_text(f"{SECRET}\nX-Other: 1\n")
    with Pyroscope() as server:
        option = option.replace("HOST", server.url.removeprefix("http://"))
        words = f"--push={server.url}", "--service=shop", option, "out.prof"
        result = symprof("agent", *words, check=False, env=without_proxies(FROM_VARIABLE))
    assert result.returncode in (1, 2) and expected in result.stderr
    assert_no_secret(result.stderr)
    assert server.connections == 0
