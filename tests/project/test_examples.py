"""Runs the commands at the top of each example, and checks what its comment promises."""

import os
import re
import shutil

import pytest

from harness import BUILD, run
from harness.installation import EXAMPLES


@pytest.fixture
def follow(installed, tmp_path):
    def run_commands(example):
        for source in EXAMPLES.glob("*.[ch]"):
            shutil.copy(source, tmp_path)
        commands = re.findall(r"^ \*     (.*)", (EXAMPLES / example).read_text(), re.M)
        settings = {
            "LD_LIBRARY_PATH": installed.libdir,
            "PATH": f"{installed.prefix}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": installed.libdir / "pkgconfig",
        }
        result = run("sh", "-ec", "\n".join(commands), env=settings, cwd=tmp_path)
        assert result.stderr == ""
        (profile,) = tmp_path.glob("*.prof")
        return result.stdout, installed.read(profile)

    return run_commands


def test_preload(follow):
    report, profile = follow("word_count.c")
    assert "40000 words" in report and "find_word" in report
    assert profile.cum("find_word") > 0.2 * profile.total()
    assert profile.cum("main") > 0.95 * profile.total()


def test_api(follow):
    report, profile = follow("start_stop.c")
    assert "216816 primes" in report and "is_prime" in report
    assert profile.cum("solve") > 0.9 * profile.total()
    assert profile.cum("warm_up") == 0


def test_labels(follow):
    report, profile = follow("labels.c")
    assert all(label in report for label in ("lookup", "search", "worker-1", "worker-2"))
    lookup = profile.total(lambda sample: sample.labels.get("request") == "lookup")
    search = profile.total(lambda sample: sample.labels.get("request") == "search")
    assert 0 < lookup < search
    assert lookup + search > 0.9 * profile.total()


def test_wall_clock(follow):
    report, profile = follow("wall_clock.c")
    assert "wait_for_reply" in report
    assert profile.sample_types[-1] == ("wall", "nanoseconds")
    assert profile.cum("wait_for_reply") / 1e9 == pytest.approx(1.0, abs=0.15)


@pytest.mark.slow
def test_demo():
    report = run(EXAMPLES / "demo.sh", env={"SAMPLER_BUILD": BUILD}, timeout=1800).stdout
    assert re.search(r"%  +find_word", report)
    for name in ("graph.svg", "flame.svg", "report.html"):
        assert f"{BUILD}/demo/{name}" in report
        assert "find_word" in (BUILD / "demo" / name).read_text()
