"""A program linked to gperftools runs on our library by LD_PRELOAD, and only ours profiles it."""

import signal
import time
from pathlib import Path

import pytest
from installation import PROGRAMS, assert_spin_profile, build

from harness import pprof, run, start


@pytest.fixture(params=["libprofiler.so.0", "libtcmalloc_and_profiler.so.4"])
def gperftools(request):
    """The flags that link it."""
    path = Path(run("gcc", f"-print-file-name={request.param}").stdout.strip())
    if not path.is_absolute():
        pytest.skip("gperftools is not installed")
    return ["-Wl,--no-as-needed", path]


@pytest.mark.parametrize(
    "settings", [{}, {"CPUPROFILE_PER_THREAD_TIMERS": 1}], ids=["default", "per-thread"]
)
def test_environment_profiles_a_process_tree_once(installed, gperftools, tmp_path, settings):
    program = build(tmp_path, PROGRAMS / "family.c", *gperftools)
    output = tmp_path / "out.prof"
    result = run(program, env={"CPUPROFILE": output, "LD_PRELOAD": installed.library, **settings})
    assert (result.stdout, result.stderr) == (f"{output} idle\n" * 3, "")
    files = list(tmp_path.glob("out.prof*"))
    assert len(files) == 3
    assert len({pprof.read(file).facts["run"] for file in files}) == 1
    assert_spin_profile(installed.read(output), spins=3)


def test_api_calls_reach_ours(installed, gperftools, tmp_path):
    program = build(tmp_path, PROGRAMS / "gperftools_api.c", *gperftools)
    result = run(program, tmp_path / "api.prof", env={"LD_PRELOAD": installed.library})
    assert result.stderr == ""
    assert_spin_profile(installed.read(tmp_path / "api.prof"))


def test_toggle_signal_is_ours(installed, gperftools, tmp_path):
    settings = {
        "CPUPROFILE": tmp_path / "out.prof",
        "CPUPROFILESIGNAL": int(signal.SIGUSR2),
        "LD_PRELOAD": f"{installed.library} {gperftools[-1]}",
    }
    script = "echo ready; while [ ! -e stop ]; do :; done"
    with start("bash", "-c", script, env=settings, cwd=tmp_path) as shell:
        assert shell.stdout.readline() == "ready\n"
        shell.send_signal(signal.SIGUSR2)
        deadline = time.monotonic() + 30
        while not list(tmp_path.glob("out.prof.0*")) and time.monotonic() < deadline:
            time.sleep(0.01)
        (tmp_path / "stop").touch()
        assert shell.communicate(timeout=30) == ("", "")
    assert pprof.read(tmp_path / "out.prof.0").facts["end"] == "normal"


def test_record(installed, gperftools, tmp_path):
    program = build(tmp_path, PROGRAMS / "plain.c", *gperftools)
    installed.symprof("record", "-o", "out.prof", "--", program, cwd=tmp_path)
    assert_spin_profile(installed.read(tmp_path / "out.prof"))
