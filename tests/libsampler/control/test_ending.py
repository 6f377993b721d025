"""The first way out of a process decides its status, and its profile is written whole."""

from pathlib import Path

import pytest

from harness.profiled import MODES, files, profiled, program
from harness.tolerance import assert_work

SOURCE = Path(__file__).parent / "programs" / "racing_exits.c"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("way, status", [("_exit", 7), ("stop", 0)])
def test_main_returns_while_another_thread_writes_the_profile(way, status, mode):
    result = profiled([program(SOURCE), way], check=False, **MODES[mode])
    assert (result.status, result.stderr, files()) == (status, "", ["out.prof"])
    assert_work(result.profile, wander=0.3)
