"""--wall from outside."""

import pytest

from harness import SYMPROF, pprof, run, symprof
from harness.attaching import about, attached, is_cut, paused, record_steps, target
from harness.attaching import require_readable_memory
from harness.profiled import labelled, refusing, under
from harness.recording import record, wait_for

FLAGS = "--wall", "--frequency=500"


@pytest.fixture(autouse=True)
def threads_are_readable():
    require_readable_memory()


def both(first, second):
    return lambda sample: first(sample) and second(sample)


def waited(seconds):
    """A round that comes late gives the end of a wait to the next."""
    return pytest.approx(seconds * 1e9, abs=0.3 * seconds * 1e9)


def test_elapsed_time_is_split_into_running_and_kinds_of_wait():
    profile = record_steps("doze 600 burn 300", *FLAGS).profile
    assert profile.total(both(under("doze", "main"), labelled(wait="sleep"))) == waited(0.6)
    assert profile.total(both(under("burn"), labelled(wait=None, state="running"))) == about(0.3)
    assert profile.total() == pytest.approx(profile.duration_nanos, rel=0.05)
    assert profile.total(is_cut) == 0
    assert len([s for _, s in profile.events() if s.labels.get("wait") == "sleep"]) <= 3


def test_no_wait_is_cut_short():
    assert record_steps("nap 300", *FLAGS).profile.total(under("nap")) > 0


def test_a_lock_has_its_name_its_holder_and_what_that_did():
    profile = record_steps("contend 400", *FLAGS).profile
    holder = str(profile.samples[0].labels["pid"])
    waits = labelled(wait="lock", wait_on="first_lock", wait_holder=holder)
    assert profile.total(both(under("waiter_body"), waits)) > 0.6e9
    assert profile.total(both(under("doze"), labelled(held_lock="first_lock"))) == waited(0.4)
    assert profile.total(both(under("burn"), labelled(held_lock="first_lock"))) > 0.25e9
    assert "first_lock" in symprof("--locks", "out.prof").stdout


def test_a_deadlock_that_began_earlier_is_found():
    with paused("deadlock 1 doze 100 pause 1") as running:
        with attached(running.process.pid, *FLAGS) as recording:
            wait_for(lambda: "eadlock" in symprof("--locks", "out.prof", check=False).stdout)
            profile = recording.stop()
    locks = {
        sample.labels["wait_on"] for sample in profile.samples if "wait_cycle" in sample.labels
    }
    assert locks == {"first_lock", "second_lock"}


def test_waits_are_recorded_where_perf_is_refused():
    filtered = [*refusing("perf_event_open"), SYMPROF]
    outcome = record_steps("doze 600 thread 300", *FLAGS, symprof=filtered)
    assert outcome.profile.total(under("doze", "main")) == waited(0.6)
    assert outcome.profile.total(labelled(thread="helper", state="running")) > 0
    assert "only waiting gets stacks" in outcome.messages


def test_a_refusal_to_read_memory_is_explained():
    with paused("pause 1") as running:
        command = [*refusing("process_vm_readv"), SYMPROF, "record", "--wall"]
        result = run(*command, "-p", running.process.pid, check=False)
    assert result.returncode == 1 and "--cap-add=SYS_PTRACE" in result.stderr


def test_a_static_command():
    record(*FLAGS, target("-static"), "doze", 600)
    assert pprof.read("out.prof").total(under("doze", "main")) == waited(0.6)
