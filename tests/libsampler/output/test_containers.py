"""Who is running, and who is who, where locks do not last and pids repeat."""

import contextlib
import os
import re
import signal

import pytest

from harness import SYMPROF, start, symprof
from harness.profiled import MODES, OUTPUT, as_pid_1, environment, files, profiled, read, refusing
from harness.profiled import report, resume, script
from harness.tolerance import assert_work

on_both_clocks = pytest.mark.parametrize("mode", ["250Hz", "wall"])


@pytest.fixture(params=["overlayfs", "no flock", "pid 1", "pid 1 on overlayfs"])
def prefix(request):
    """Sets up the surroundings, and returns what puts a command in them."""
    if "overlayfs" in request.param:
        request.getfixturevalue("on_overlayfs")
    if "pid 1" in request.param:
        return as_pid_1()
    return refusing("flock") if request.param == "no flock" else []


@contextlib.contextmanager
def paused_under(prefix, steps, mode):
    settings = [f"{name}={value}" for name, value in environment(**MODES[mode]).items()]
    with start(*prefix, "env", *settings, *script(steps), stdin=-1) as process:
        assert process.stdout.readline() == "paused\n"
        yield process


def namespace_in(name):
    return re.search(r"\tpid_ns=(\d+)", "\n".join(read(name, "--no-children").comments))[1]


@on_both_clocks
def test_a_running_program_is_known_to_run(prefix, mode):
    with paused_under(prefix, "alpha=100 pause", mode) as process:
        assert "still running" in report() and "did not end normally" not in report()
        assert resume(process) == ""
    assert "still running" not in report()


@on_both_clocks
def test_a_program_that_crashed_is_not(prefix, mode, request):
    no_core = ["prlimit", "--core=0"]
    result = profiled(script("alpha=100 crash"), [*no_core, *prefix], check=False, **MODES[mode])
    assert result.status == -signal.SIGSEGV
    assert "still running" not in report() and "did not end normally" in report()
    assert_work(result.profile, alpha=0.1)
    namespaces = {namespace_in(OUTPUT)}
    profiled(script("beta=100"), prefix, **MODES[mode])
    namespaces |= {namespace_in(name) for name in files() if os.path.getsize(name)}
    # The kernel may give a namespace's number to the next, which proves that the first has ended.
    if "pid 1 on overlayfs" not in request.node.name or len(namespaces) == 1:
        assert files() == ["out.prof"]
        return
    # With no lock, one container cannot tell that another's process has ended, so it keeps both.
    kept = [read(name, "--no-children") for name in files() if os.path.getsize(name)]
    assert sorted((bool(p.cum("alpha")), bool(p.cum("beta"))) for p in kept) == [
        (False, True),
        (True, False),
    ]


@on_both_clocks
def test_watch_follows_it_to_its_end(prefix, mode):
    with paused_under(prefix, "alpha=100 pause", mode) as process:
        with start(SYMPROF, "--watch", OUTPUT) as watcher:
            assert watcher.stdout.readline().startswith("1 running.")
            resume(process)
            assert "The program is not running." in watcher.communicate(timeout=30)[0]


@on_both_clocks
def test_three_runs_at_once_under_one_name_give_three_profiles(prefix, mode):
    functions = ["alpha", "beta", "delta"]
    with contextlib.ExitStack() as stack:
        runs = [
            stack.enter_context(paused_under(prefix, f"{function}=100 pause", mode))
            for function in functions
        ]
        for process in runs:
            resume(process)
    profiles = [read(name, "--no-children") for name in files()]
    assert sorted([f for f in functions if profile.cum(f)] for profile in profiles) == [
        [function] for function in functions
    ]


@on_both_clocks
@pytest.mark.parametrize("label", ["pid", "tid"])
def test_processes_with_one_pid_in_different_namespaces_have_a_row_each(label, mode):
    contained = " ".join([*as_pid_1(), '"$0"'])
    profiled(
        ["sh", "-c", f"{contained} alpha=100; {contained} beta=200", *script("")], **MODES[mode]
    )
    symprof("--proto", "--output=saved.prof", OUTPUT)
    for path in (OUTPUT, "saved.prof"):
        sections = symprof("--tags", "--focus=^(alpha|beta)$", path).stdout.split("\n\n")
        (section,) = [text for text in sections if text.startswith(f"{label}:")]
        assert len(re.findall(r"%\): ", section)) == 2, section
