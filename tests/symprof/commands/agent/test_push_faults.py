"""--push when the server fails, and when the agent is restarted."""

import re
import time
from pathlib import Path

import pytest

from harness.outlets import fresh_process, leave, running_agent
from harness.profiled import under
from harness.pyroscope import Fault, Pyroscope


def pushing(server, *options):
    return running_agent(f"--push={server.url}", "--service=shop", "--state=state", *options)


def spooled():
    return sorted(Path("state/spool").glob("*"))


def leaves(pushes):
    return [sample.leaf for push in pushes for sample in push.profile.samples]


def leave_a_round_each(agent, names):
    """The server must be failing."""
    for name in names:
        before = set(spooled())
        leave(fresh_process(name))
        agent.wait_for(lambda: set(spooled()) - before)


@pytest.mark.parametrize("status", [408, 429, 500, 503, None])
def test_a_passing_fault_is_retried_with_the_same_request(status):
    profile = leave(fresh_process("work"))
    timeout = [] if status else ["--push-timeout=1"]
    with Pyroscope(Fault(status, "busy")) as server, pushing(server, *timeout) as agent:
        agent.wait_for_message("pushing again")
    assert len(server.attempts) >= 2 and len({push.id for push in server.attempts}) == 1
    assert server.pushes[0].profile.total() == profile.total()
    assert (f"answered {status}: busy" if status else "timed out") in agent.messages
    assert "dropped" not in agent.messages and spooled() == []


def test_pauses_grow_and_honour_retry_after():
    leave(fresh_process("work"))
    faults = Fault(429, headers={"Retry-After": "1"}), Fault(500), Fault(500)
    with Pyroscope(*faults) as server, pushing(server) as agent:
        agent.wait_for(lambda: server.pushes)
    times = [push.arrived for push in server.attempts]
    pauses = [later - earlier for earlier, later in zip(times, times[1:])]
    assert len(pauses) == 3 and all(a >= b for a, b in zip(pauses, [1, 0.5, 1]))
    assert agent.messages.count("cannot push") == 1


@pytest.mark.parametrize(
    "fault, expected",
    [
        (Fault(400, '{"message":"bad label"}'), "400: .*bad label"),
        (Fault(401), "401: check the secret"),
        (Fault(413, "\x1b[2J" + "x" * 100_000), r"413: \\x1b\[2Jx{300,400}$"),
        (Fault(200, "<html>", {"Content-Type": "text/html"}), "200: the answer is a web page"),
    ],
    ids=["400", "401", "413", "web page"],
)
def test_a_refused_profile_is_dropped_and_reported(fault, expected):
    leave(fresh_process("refused"))
    with Pyroscope(fault) as server, pushing(server) as agent:
        agent.wait_for_message(f"(?m)dropped 1 profile of .* because .*{expected}")
        leave(fresh_process("taken"))
        agent.wait_for(lambda: server.pushes)
    assert leaves(server.attempts) == ["refused", "taken"]
    assert "in all: 1\n" in agent.messages


def test_an_outage_loses_nothing_and_keeps_the_order():
    with Pyroscope(is_down=True) as server, pushing(server) as agent:
        leave_a_round_each(agent, "abcd")
        agent.wait_for_message("cannot push")
        server.open()
        agent.wait_for(lambda: not spooled())
    assert leaves(server.pushes) == list("abcd")


def test_a_silent_server_stalls_no_round():
    with Pyroscope(Fault(None)) as server, pushing(server, "--push-timeout=600") as agent:
        leave_a_round_each(agent, "abcd")
        agent.wait_for(lambda: server.attempts)
        agent.kill()
    assert leaves(server.attempts) == ["a"]


def test_a_full_spool_drops_the_oldest_and_says_how_many():
    names = [f"f{number}" for number in range(10)]
    with Pyroscope(is_down=True) as server, pushing(server, "--push-spool=1kB") as agent:
        leave_a_round_each(agent, names)
        server.open()
        agent.wait_for(lambda: names[-1] in leaves(server.pushes))
    sent = leaves(server.pushes)
    assert sent == sorted(sent) and 2 <= len(sent) <= 4
    assert "the spool was full" in agent.messages
    counts = re.findall(r"dropped (\d+) profiles? of", agent.messages)
    assert sum(map(int, counts)) == len(names) - len(sent)


def test_a_request_that_always_fails_does_not_block_the_others():
    leave(fresh_process("poison"))
    with Pyroscope() as server:
        server.fault_for = lambda push: leaves([push]) == ["poison"] and Fault(500)
        with pushing(server) as agent:
            agent.wait_for(lambda: server.attempts)
            leave(fresh_process("sound"))
            agent.wait_for(lambda: server.pushes)
            agent.kill()
    assert leaves(server.pushes) == ["sound"]


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_restart_pushes_everything_once(ending):
    with Pyroscope() as server:
        leave(fresh_process("a"))
        with pushing(server, "--tidy=false") as agent:
            agent.wait_for(lambda: server.pushes and not spooled())
            server.fault_for = lambda _: Fault(503, headers={"Retry-After": "100"})
            leave_a_round_each(agent, "bc")
            agent.wait_for_message("cannot push")
            getattr(agent, ending)()
        assert ("after a restart: 2" in agent.messages) == (ending == "stop")
        leave(fresh_process("d"))
        server.fault_for = lambda _: None
        with pushing(server, "--tidy=false") as agent:
            agent.wait_for(lambda: server.total(under("d")) and not spooled())
    assert sorted(leaves(server.pushes)) == list("abcd")
    assert agent.messages == ""


def test_what_was_spooled_for_an_unfinished_round_or_too_long_ago_is_not_sent():
    with Pyroscope(is_down=True) as server:
        with pushing(server) as agent:
            leave_a_round_each(agent, "abc")
            agent.kill()
        old, unfinished, *_ = spooled()
        end, _, rest = old.name.split("-")
        old.rename(old.with_name(f"{end}-{time.time_ns() - 3700 * 10**9}-{rest}"))
        unfinished.rename(old.with_name(f"{time.time_ns() + 10**9}-{end}-{rest}"))
        server.open()
        with pushing(server) as agent:
            agent.wait_for(lambda: server.pushes)
    assert leaves(server.attempts) == ["c"] and spooled() == []
    assert "waited for an hour" in agent.messages and "in all: 1\n" in agent.messages


def test_the_last_round_is_pushed_before_the_agent_ends():
    with Pyroscope() as server:
        leave(fresh_process("first"))
        with pushing(server, "--every=3600") as agent:
            agent.wait_for(lambda: server.pushes)
            leave(fresh_process("last"))
    assert leaves(server.pushes) == ["first", "last"]
