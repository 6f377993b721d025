"""Names from a profile stay text in every view."""

import re

import pytest

from harness import symprof
from harness.made_up_files import HOSTILE, at, process


@pytest.mark.parametrize(
    "view",
    "text tree peek=a callers=a traces tags dot collapsed callgrind json lines".split()
    + ["trace-events", "firefox"],
)
def test_hostile_names_reach_no_terminal(save, view):
    profile = process(1, program=HOSTILE, end="open")
    profile.add_event([at(HOSTILE, HOSTILE, 1), "main"], 0, 0.004, **{HOSTILE: HOSTILE})
    result = symprof(f"--{view}", save(profile), binary=True)
    output = (result.stdout + result.stderr).decode()
    assert "x1b" in output and not re.search("[\x00-\x09\x0b-\x1f\u202e]", output)
