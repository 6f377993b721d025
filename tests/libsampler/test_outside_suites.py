"""Other projects' tests of signals, threads and processes give the same results under us."""

import concurrent.futures
import functools
import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import require_program, run
from harness.profiled import MODES, as_pid_1, environment

pytestmark = pytest.mark.slow
CLOCKS = ("250Hz", "wall")
PYTHON = "/usr/bin/python3"
ATTEMPTS = 3  # some of CPython's tests fail now and then on a busy machine, with or without us
SIGNAL_STRESSORS = """alarm itimer kill sigabrt sigchld sigfd sigfpe sigio signal signest sigpending
    sigpipe sigq sigrt sigsegv sigsuspend sigtrap timer""".split()
PROCESS_STRESSORS = "clone daemon exec exit-group fork pthread spawn vfork wait".split()
# sigio races with itself: if its child fills the pipe before the parent has set O_ASYNC, no signal
# is ever sent. A busy machine does that to as many as a quarter of the runs.
STARTS = {"sigio": 12}


def settings_for(mode, user):
    """Each run has a folder of its own, in which a child under any user may write."""
    folder = Path(tempfile.mkdtemp(dir=user.folder))
    folder.chmod(0o777)
    if mode is None:
        return folder, {}
    return folder, environment(
        LD_PRELOAD=user.library, CPUPROFILE=folder / "out.prof", **MODES[mode]
    )


def cpython_results(module, mode, user, only=()):
    """Maps each test's name to the kinds of its outcome; a pass has none."""
    folder, settings = settings_for(mode, user)
    command = [PYTHON, "-B", "-m", "test", "--timeout=300", f"--junit-xml={folder}/results.xml"]
    command += [f"--tempdir={folder}", module, *(f"--match={name}" for name in only)]
    result = run(*command, env=settings, cwd=folder, check=False, timeout=900)
    assert (folder / "results.xml").exists(), result.stdout[-4000:] + result.stderr[-4000:]
    assert mode is None or (folder / "out.prof").stat().st_size > 0
    return {
        case.get("name"): {part.tag for part in case} & {"error", "failure", "skipped"}
        for case in ElementTree.parse(folder / "results.xml").iter("testcase")
    }


@pytest.mark.parametrize("module", ["test_signal", "test_threading", "test_subprocess", "test_os"])
def test_cpython(module, ordinary_user):
    if run(PYTHON, "-B", "-c", f"import test.{module}", check=False).returncode != 0:
        pytest.skip("CPython's test suite is not installed")
    assert ordinary_user.library  # copied before the threads race to do so
    results_in = functools.partial(cpython_results, module, user=ordinary_user)
    # They mostly sleep.
    with concurrent.futures.ThreadPoolExecutor() as pool:
        alone, *profiled = pool.map(results_in, (None, *CLOCKS))
    assert sum(not outcome for outcome in alone.values()) > 40

    differences = {}
    for mode, results in zip(CLOCKS, profiled):
        names = [name for name in alone if results.get(name) != alone[name]]
        for _ in range(ATTEMPTS - 1):
            if names:
                alone_again, again = (results_in(one, only=names) for one in (None, mode))
                names = [name for name in names if again.get(name) != alone_again[name]]
        differences.update({(mode, name): results.get(name) for name in names})
    assert differences == {}


def stress_once(stressor, mode, user):
    """Returns the status, the complaints, and whether any work was done."""
    folder, settings = settings_for(mode, user)
    command = [require_program("stress-ng"), f"--{stressor}=1", "--timeout=1", "--verify"]
    command += [f"--{name}-max=16" for name in ("clone", "exec", "pthread")]
    words = [f"{name}={value}" for name, value in settings.items()]
    # As nobody in a pid namespace, it can reach no process and no setting but its own.
    prefix = [*as_pid_1(), *user.prefix, "sh", "-c", '"$@"; exit', "sh", "env", *words]
    result = run(*prefix, *command, "--metrics-brief", cwd=folder, check=False, timeout=60)
    output = result.stdout + result.stderr
    operations = re.search(rf"\] {stressor} +(\d+) ", output)
    complaints = re.findall(r"(?m)^(?:stress-ng: (?:fail|error|warn)|libsampler).*", output)
    assert mode is None or (folder / "out.prof").stat().st_size > 0
    return result.returncode, complaints, bool(operations and int(operations[1]))


def stress(stressor, mode, user):
    """Only a run that was clean and never got going is started again."""
    for _ in range(STARTS.get(stressor, 1)):
        outcome = stress_once(stressor, mode, user)
        if outcome != (0, [], False):
            break
    return outcome


@pytest.mark.parametrize("stressor", [*SIGNAL_STRESSORS, *PROCESS_STRESSORS])
def test_stress_ng(stressor, ordinary_user):
    alone = stress(stressor, None, ordinary_user)
    assert alone == (0, [], True)
    assert {mode: stress(stressor, mode, ordinary_user) for mode in CLOCKS} == dict.fromkeys(
        CLOCKS, alone
    )
