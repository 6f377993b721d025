"""The `wait` label, as the library writes it."""

import collections
import math
import signal
import time
from pathlib import Path

import pytest

from harness import compile_source, mounts, pprof
from harness.ports import I386, MUSL
from harness.profiled import OUTPUT, labelled, paused, profiled, program, read, script, seconds
from harness.profiled import under, unharmed
from harness.recording import wait_for
from harness.skips import skip_as_forbidden
from harness.tolerance import SIGMAS

PROGRAMS = Path(__file__).parent / "programs"
PERIOD = 0.01
KINDS = {
    "lock": ["mutex", "rwlock", "file_lock"],
    "condition": ["condition", "semaphore", "event"],
    "sleep": ["nap", "empty_select", "timer"],
    "child": ["child", "join"],
    "network": ["socket_read", "listener"],
    "pipe": ["pipe_read", "fifo_open", "fifo_read"],
    "polling": ["poller", "epoller"],
    "other": ["terminal"],
}
EXPECTED = {thread: kind for kind, threads in KINDS.items() for thread in threads}


def longest_waits():
    """By thread. Each may also have waited briefly on its way."""
    times = collections.defaultdict(collections.Counter)
    for sample in filter(labelled(state="blocked"), pprof.read(OUTPUT).samples):
        times[sample.labels["thread"]][sample.labels["wait"]] += sample.value
    return {thread: times[thread].most_common(1)[0][0] for thread in EXPECTED}


def test_each_way_to_block_has_its_kind():
    unharmed([program(PROGRAMS / "every_wait.c")], realtime=1)
    assert longest_waits() == EXPECTED


@pytest.mark.slow
@pytest.mark.parametrize("port", [I386, MUSL], ids=lambda port: port.name)
def test_in_ports(port):
    port.build()
    host = port.compile(PROGRAMS / "every_wait.c")
    port.run(host, LD_PRELOAD=port.library, WALLPROFILE=OUTPUT)
    # symprof knows that one by its function's name.
    unknown = {"join": "condition"} if port is MUSL else {}
    assert longest_waits() == {**EXPECTED, **unknown}


def test_a_wait_for_storage_is_disk(private_mounts):
    disk = mounts.disk(Path("disk"), 32)
    with paused(f"pause copy=/proc/version:{disk}/copy", realtime=1) as process:
        with mounts.frozen(disk):
            print(file=process.stdin, flush=True)
            wait_for(lambda: ") D " in Path(f"/proc/{process.pid}/stat").read_text())
            time.sleep(0.3)
        assert process.wait(timeout=60) == 0
    assert seconds(read(), lambda s: labelled(wait="disk")(s) and under("copy")(s)) > 0.2


def test_a_program_s_own_label_of_that_name_is_kept():
    profile = profiled(script("label=wait:mine nap=200"), realtime=1).profile
    assert {s.labels["wait"] for s in profile.samples if labelled(state="blocked")(s)} >= {"mine"}


def test_a_process_that_is_stopped_is_not_running():
    with paused("pause alpha=600", realtime=1) as process:
        print(file=process.stdin, flush=True)
        wait_for(lambda: int(Path(f"/proc/{process.pid}/stat").read_text().split()[13]) >= 10)
        process.send_signal(signal.SIGSTOP)
        time.sleep(1)
        process.send_signal(signal.SIGCONT)
        assert process.wait(timeout=60) == 0
    profile = read()
    assert seconds(profile, labelled(wait="other", state="blocked")) > 0.8
    assert seconds(profile, labelled(state="running", wait=None)) < 0.9


def test_a_cpu_profile_has_no_waits():
    profile = profiled(script("alpha=50 nap=50")).profile
    assert not any("wait" in sample.labels for sample in profile.samples)


def starve(case):
    """Returns the measured threads' samples, and their true seconds on and off the core."""
    result = profiled([program(PROGRAMS / "starved.c"), case], realtime=1)
    on_core, waiting = map(float, result.stdout.split())
    if on_core == 0:
        skip_as_forbidden("scheduler statistics")
    profile = result.profile
    profile.samples = list(filter(labelled(thread="measured"), profile.samples))
    return profile, on_core, waiting


def chance(profile, true_seconds):
    """Each period is one sample of the thread's state."""
    part = min(true_seconds / seconds(profile), 0.5)
    return SIGMAS * math.sqrt(seconds(profile) / PERIOD * part * (1 - part)) * PERIOD + 4 * PERIOD


def test_threads_that_share_a_core_wait_for_it():
    profile, on_core, waiting = starve("crowded")
    ready = seconds(profile, labelled(wait="cpu", state="running"))
    assert waiting > 2 * on_core
    assert all(
        "mode" in s.labels
        for s in profile.samples
        if under("compute")(s) and labelled(state="running")(s)
    )
    assert ready == pytest.approx(waiting, abs=chance(profile, on_core))
    assert seconds(profile) - ready == pytest.approx(on_core, abs=chance(profile, on_core))
    assert seconds(profile, lambda s: labelled(wait="cpu")(s) and under("compute")(s)) > 0.9 * ready


def test_a_thread_that_is_woken_and_gets_no_core_is_not_asleep():
    profile, _, waiting = starve("woken")
    # The first such wait is what shows that the process is starved.
    assert seconds(profile, labelled(wait="cpu")) > waiting / 2 - chance(profile, waiting)
    assert seconds(profile, labelled(wait="cpu")) < waiting + chance(profile, waiting)


def test_brief_sleeps_between_visits_are_no_wait_for_a_core():
    profile, _, waiting = starve("dozing")
    assert seconds(profile, labelled(wait="cpu")) < waiting + 2 * PERIOD


def test_an_openmp_critical_section_is_a_lock():
    source = """#include <unistd.h>
        int main(void) {
            _Pragma("omp parallel num_threads(2)") _Pragma("omp critical") usleep(300000);
        }"""
    host = compile_source(source, flags=["-O2", "-fopenmp"])
    profiled([host], realtime=1, OMP_WAIT_POLICY="passive")
    assert seconds(pprof.read(OUTPUT), labelled(wait="lock")) > 0.2
