"""go tool pprof pulls from redis-server under load, and agrees with the server's own figures."""

import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import pprof, require_program, run, start
from harness.outlets import running_agent, without_proxies
from harness.paths import HEAP_LIBRARY
from harness.profiled import environment
from harness.tolerance import LONGEST_GAP_IN_TICKS, TICK

VALUE_SIZE, KEYS = 1000, 20_000
SLACK_NS = 20_000_000  # between the agent's reading of the samples and of the clock


class Redis:
    def __init__(self, port):
        self.port = port

    def ask(self, *words):
        return run("redis-cli", "-h", "127.0.0.1", "-p", self.port, *words, check=False).stdout

    def figure(self, name):
        return float(re.search(rf"(?m)^{name}:(.*)", self.ask("info"))[1])

    def cpu_seconds(self):
        info = self.ask("info", "cpu")
        return sum(map(float, re.findall(r"(?m)^used_cpu_(?:sys|user):(.*)", info)))

    def load(self, requests, *options):
        address = "-h", "127.0.0.1", "-p", self.port
        return "redis-benchmark", *address, "-q", "-c", 4, "-P", 16, "-n", requests, *options


@pytest.fixture
def served():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        redis = Redis(probe.getsockname()[1])
    options = "--bind", "127.0.0.1", "--port", redis.port, "--save", "", "--logfile", "redis.log"
    settings = environment(LD_PRELOAD=HEAP_LIBRARY, HEAPPROFILE="h", HEAP_PROFILE_SAMPLE_BYTES=1)
    # One program is both, and the server's own package would start a daemon.
    Path("redis-server").symlink_to(require_program("redis-check-rdb"))
    with start("./redis-server", *options, env=settings):
        with running_agent("--listen=0", "--every=10", "h") as agent:
            agent.wait_for(lambda: "PONG" in redis.ask("ping"))
            yield redis, agent


def go_pprof(agent, name):
    settings = without_proxies({"PPROF_TMPDIR": Path("fetched").absolute()})
    command = require_program("go"), "tool", "pprof", "-proto", agent.url(f"/debug/pprof/{name}")
    return pprof.read(run(*command, env=settings, binary=True).stdout)


def test_cpu_time(served):
    redis, agent = served
    readings = []  # a time before, the server's CPU time, and a time after

    def take_reading():
        readings.append((time.time_ns(), redis.cpu_seconds(), time.time_ns()))

    with start(*redis.load(10**9, "-t", "set", "-r", 1000)), ThreadPoolExecutor() as pool:
        agent.wait_for(lambda: int(redis.ask("dbsize")))
        go_pprof(agent, "profile?seconds=1")  # the agent now knows most names
        take_reading()
        answer = pool.submit(go_pprof, agent, "profile?seconds=3")
        while not answer.done():
            time.sleep(0.02)
            take_reading()
        take_reading()
    profile = answer.result()

    def cpu_around(time_ns):
        earlier = [cpu for _, cpu, after in readings if after < time_ns - SLACK_NS]
        later = [cpu for before, cpu, _ in readings if before > time_ns + SLACK_NS]
        return (earlier or [readings[0][1]])[-1], (later or [readings[-1][1]])[0]

    first, last = map(cpu_around, (profile.time_nanos, profile.time_nanos + profile.duration_nanos))
    unsampled = 2 * LONGEST_GAP_IN_TICKS * TICK
    assert last[0] - first[1] - unsampled <= profile.total() / 1e9 <= last[1] - first[0] + unsampled
    assert profile.cum("aeMain") > 0.9 * profile.total() and profile.cum("setCommand") > 0


def test_heap(served):
    redis, agent = served

    def both():
        """The agent may answer from a reading that it has just taken."""
        own, asked = redis.figure("used_memory"), time.time_ns()
        return own, agent.wait_for(
            lambda: (heap := go_pprof(agent, "heap")).samples and heap.time_nanos > asked and heap
        )

    own_before, before = both()
    run(*redis.load(KEYS, "-t", "set", "-r", 10**9, "-d", VALUE_SIZE))
    own_after, after = both()
    assert after.default_type == "inuse_space"
    # The server counts blocks as its allocator rounds them up.
    assert 0.95 <= (after.total() - before.total()) / (own_after - own_before) <= 1.01
    assert 0.95 <= after.total() / own_after <= 1.03
    assert after.total() - before.total() > KEYS * VALUE_SIZE
    assert go_pprof(agent, "allocs").total(index=1) >= after.total()
