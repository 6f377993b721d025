"""Runs symprof agent for the tests of --listen and --push, and gives it profiles."""

import contextlib
import http.client
import itertools
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

import pytest

from . import pprof
from .commands import Settings, start
from .made_up_files import heap_process, process
from .paths import SYMPROF
from .profiled import OUTPUT

# Above any real one, so that no running process passes for a made-up one.
_pids = itertools.count(5_000_000)
_logs = itertools.count()


def without_proxies(extra: Settings = None) -> dict[str, Any]:
    names = [name for name in os.environ if name.lower().endswith("_proxy")]
    return {**dict.fromkeys([*names, "SYMPROF_PUSH_SECRET"]), **(extra or {})}


@dataclass
class Agent:
    process: subprocess.Popen
    log: Path

    @property
    def messages(self) -> str:
        return self.log.read_text()

    def wait_for(self, condition: Callable[[], Any]) -> Any:
        __tracebackhide__ = True
        deadline = time.monotonic() + 90
        while not (result := condition()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"waited in vain; status {self.process.poll()}:\n{self.messages}")
            time.sleep(0.02)
        return result

    def wait_for_message(self, pattern: str) -> re.Match:
        return self.wait_for(lambda: re.search(pattern, self.messages))

    def stop(self) -> str:
        self.process.terminate()
        assert self.process.wait(90) == 0, self.messages
        return self.messages

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def address(self) -> tuple[str, int]:
        host, port = self.wait_for_message(r"listening on http://\[?(.*?)]?:(\d+)/").groups()
        return host, int(port)

    def url(self, path: str) -> str:
        return "http://{}:{}{}".format(*self.address, path)

    def get(self, path: str, method: str = "GET", **headers: str) -> http.client.HTTPResponse:
        """The response has its body in `data`."""
        with contextlib.closing(http.client.HTTPConnection(*self.address, timeout=90)) as client:
            client.request(method, path, headers=headers)
            response = client.getresponse()
            response.data = response.read()
        return response


@contextlib.contextmanager
def running_agent(
    *arguments: Any, env: Settings = None, program: Path = SYMPROF, folder: Path = Path()
) -> Iterator[Agent]:
    """It follows OUTPUT in short rounds, and must end well unless the test has ended it."""
    log = (folder / f"agent-{next(_logs)}.log").absolute()
    command = program, "agent", "--every=0.1", *arguments, folder / OUTPUT
    with open(log, "w") as out, start(*command, env=without_proxies(env), stderr=out) as started:
        agent = Agent(started, log)
        yield agent
        if started.returncode is None:
            agent.stop()


def fresh_process(
    function: Optional[str] = None, count: int = 200, heap: bool = False, **facts: Any
) -> pprof.Profile:
    """The profile of a process that has just ended."""
    pid = next(_pids)
    profile = heap_process(pid, **facts) if heap else process(pid, function, count, **facts)
    profile.time_nanos = time.time_ns() - 10**9
    return profile


def leave(profile: pprof.Profile) -> pprof.Profile:
    """Puts it where a descendant would."""
    profile.write(Path("unfinished")).rename(f"{OUTPUT}_{profile.facts['pid']}")
    return profile
