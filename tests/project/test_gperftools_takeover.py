"""A program linked to gperftools runs on our library by LD_PRELOAD, and only ours profiles it."""

import signal
from pathlib import Path

import pytest

from harness import pprof, run
from harness.installation import assert_spin_profile, build

PROGRAMS = Path(__file__).parent / "programs"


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
    # A tick between fork and exec leaves a live file as well.
    files = [file for file in tmp_path.glob("out.prof*") if file.suffix != ".live"]
    assert len(files) == 3
    assert len({pprof.read(file).facts["run"] for file in files}) == 1
    assert_spin_profile(installed.read(output), spins=3)


def test_api_calls_reach_ours(installed, gperftools, tmp_path):
    program = build(tmp_path, PROGRAMS / "gperftools_api.c", *gperftools)
    result = run(program, tmp_path / "api.prof", env={"LD_PRELOAD": installed.library})
    assert result.stderr == ""
    assert pprof.read(tmp_path / "api.prof").facts["end"] == "normal"
    assert_spin_profile(installed.read(tmp_path / "api.prof"))


def test_toggle_signal_is_ours(installed, gperftools, tmp_path):
    program = build(tmp_path, PROGRAMS / "toggled.c", *gperftools)
    settings = {"CPUPROFILESIGNAL": int(signal.SIGUSR2), "LD_PRELOAD": installed.library}
    assert run(program, env={"CPUPROFILE": tmp_path / "out.prof", **settings}).stderr == ""
    assert [file.name for file in tmp_path.glob("out.prof*")] == ["out.prof.0"]
    assert_spin_profile(installed.read(tmp_path / "out.prof.0"))


def test_record(installed, gperftools, tmp_path):
    program = build(tmp_path, PROGRAMS / "plain.c", *gperftools)
    installed.symprof("record", "-o", "out.prof", "--", program, cwd=tmp_path)
    assert_spin_profile(installed.read(tmp_path / "out.prof"))
