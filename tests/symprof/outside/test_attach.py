"""symprof record -p: what it records of a running process, and how it ends."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from harness import SYMPROF, pprof, run, symprof
from harness.attaching import about, allows, as_ordinary_user, attached, await_cpu_seconds
from harness.attaching import busy_program, cpu_seconds_of, is_cut, paused, record_steps, target
from harness.profiled import read, refusing, report, share, under
from harness.recording import wait_for
from harness.skips import root_only

NO_STACK = pprof.marked("[kernel: no stack]")


def refusal(*arguments, prefix=(SYMPROF,), status=1):
    result = run(*prefix, "record", *arguments, check=False)
    assert result.returncode == status and not os.path.lexists("out.prof"), result.stderr
    return result.stderr


def test_records_present_and_future_threads_and_children(scratch):
    steps = "burn 200 release 0 thread 200 child 300"
    profile = record_steps(steps, before="later 100 hire 4").profile
    assert profile.total(under("burn", "main", "_start")) == about(0.2)
    assert profile.total(under("in_thread", "thread_body")) == about(0.6)
    assert profile.total(under("in_child", "child", "main")) == about(0.3)
    assert profile.cum("later") == 0 and profile.total(is_cut) == 0
    helpers = {s.labels["tid"] for s in profile.samples if s.labels.get("thread") == "helper"}
    assert len(helpers) == 5 and len({sample.labels["pid"] for sample in profile.samples}) == 2
    assert os.listdir() == ["out.prof"] and os.listdir(scratch) == []


def test_records_children_that_were_there_before():
    assert record_steps("burn 200", before="descend 0").profile.cum("burn") == about(0.2)


@pytest.mark.parametrize("steps, before", [("release 0", "hire 200"), ("brief_threads 500", "")])
def test_seconds_are_true_for_many_and_for_brief_threads(steps, before):
    outcome = record_steps(steps, before=before)
    assert outcome.profile.total() == pytest.approx(outcome.figures["cpu"] * 1e9, 0.1, 20e6)


def test_the_timeline_tells_what_came_first():
    profile = record_steps("burn 150 later 150").profile
    times = {
        name: [event.start_us for event, sample in profile.events() if name in sample.names]
        for name in ("burn", "later")
    }
    assert max(times["burn"]) < min(times["later"]) and len(times["burn"]) > 75
    middle = min(times["later"]) / 1e6
    assert read("out.prof", f"--from={middle + 0.005}s").cum("burn") == 0


def test_the_timeline_keeps_its_newest_events_and_sums_stay_whole():
    profile = record_steps("burn 150 later 150", "--timeline-events=50").profile
    assert len(profile.events()) == 50 and profile.cum("burn") == about(0.15)
    assert not any("burn" in sample.names for _, sample in profile.events())
    assert "dropped_until" in "".join(profile.comments)
    assert record_steps("burn 20", "--no-timeline").profile.timeline is None


def test_an_ordinary_user_gets_true_seconds_and_cuts_no_wait_short():
    with as_ordinary_user() as (user, own):
        options = dict(program=shutil.copy(target(), "."), prefix=user, symprof=own)
        outcome = record_steps("burn 200 read_zeros 300 nap 300", **options)
        hides_kernel = not allows("kernel", user)
    profile = outcome.profile
    assert profile.total() == pytest.approx(outcome.figures["cpu"] * 1e9, 0.03)
    assert profile.cum("burn") == about(0.2)
    assert profile.total(NO_STACK if hides_kernel else under("read_zeros")) > 0.25e9
    assert profile.total(is_cut) == 0
    assert ("perf_event_paranoid at 1" in outcome.messages) == hides_kernel
    assert all(sample.labels["mode"] == "kernel" for sample in profile.samples if NO_STACK(sample))


@pytest.mark.parametrize("name", ["sqlite3", "redis-server", "go"])
@pytest.mark.parametrize("by_owner", [True, False], ids=["by their owner", "by us"])
def test_real_programs_have_true_seconds_and_whole_stacks_where_linux_gives_any(name, by_owner):
    with as_ordinary_user() as (user, own), busy_program(name, user) as pid:
        sees_kernel = allows("kernel", user if by_owner else ())
        most = -cpu_seconds_of(pid)
        with attached(pid, symprof=own if by_owner else (SYMPROF,)) as recording:
            least = -cpu_seconds_of(pid)
            await_cpu_seconds(pid, 1)
            least += cpu_seconds_of(pid)
            profile = recording.stop()
        most += cpu_seconds_of(pid)
    assert 0.98 * least < profile.total() / 1e9 < 1.02 * most
    # Without the privilege, kernel time has no stack at all, and for Redis that is most of it.
    assert not sees_kernel or profile.total(NO_STACK) == 0
    assert share(profile, is_cut, among=lambda sample: not NO_STACK(sample)) < 0.01
    assert share(profile, lambda s: is_cut(s) or pprof.marked("[lost: not")(s)) < 0.01
    roots = {"_start", "runtime.goexit.abi0", "runtime.mcall", "runtime.clone.abi0"}
    walked = [sample for sample in profile.samples if len(sample.stack) > 1]
    whole = [s for s in walked if roots & {*s.names} or "__libc_start_main" in s.names]
    assert len(whole) > 0.97 * len(walked) > 10


def test_ends_after_the_duration_and_leaves_the_target_running():
    with busy_program("sqlite3") as pid:
        with attached(pid, "--duration=0.3", "--delay=0.1") as recording:
            assert recording.finish().duration_nanos >= 0.3e9
        await_cpu_seconds(pid, 0.02)
    assert "not end normally" not in report()


def test_keeps_what_a_target_did_before_its_end():
    with paused("pause 1 burn 200") as running, attached(running.process.pid) as recording:
        running.go_on()
        assert recording.finish().cum("burn") == about(0.2)
    assert "ended after" in recording.messages and "is kept" in recording.messages


@pytest.mark.parametrize("step", ["replace", "replace_in_thread"])
def test_goes_on_after_an_exec(step):
    outcome = record_steps(f"burn 200 {step} 0 later 200")
    profile = outcome.profile
    assert profile.total(lambda s: under("burn")(s) and s.labels["program"] == "target") == about(
        0.2
    )
    assert profile.total(
        lambda s: under("later", "main")(s) and s.labels["program"] == "exe"
    ) == about(0.2)
    assert profile.total() == about(0.4)
    assert "replaced its program by exe" in outcome.messages


@root_only
def test_says_that_it_cannot_follow_into_a_set_user_id_program():
    with as_ordinary_user() as (user, own):
        if (
            os.statvfs(".").f_flag & os.ST_NOSUID
            or "NoNewPrivs:\t1" in Path("/proc/self/status").read_text()
        ):
            pytest.skip("the system forbids set-user-ID programs here")
        os.chown(shutil.copy(target(), "other"), 65533, -1)
        os.chmod("other", 0o4755)
        with paused(
            "pause 1 burn 200 replace 1 pause 1", shutil.copy(target(), "."), user
        ) as running:
            with attached(running.process.pid, symprof=own) as recording:
                running.go_on()
                assert recording.finish().cum("burn") == about(0.2)
    assert "set-user-ID" in recording.messages and "as root" in recording.messages


def test_killing_symprof_leaves_the_target_untouched_and_the_samples_readable():
    with paused("pause 1 burn 200 pause 1 nap 100 thread 10 child 10") as running:
        with attached(running.process.pid) as recording:
            running.go_on()
            wait_for(
                lambda: symprof("out.prof", check=False).returncode == 0
                and read().cum("burn") > 0.15e9
            )
            assert "still running" in report()
            recording.process.kill()
            recording.process.wait()
        running.go_on()
    assert read().cum("burn") == about(0.2) and "still running" not in report()


def test_samples_that_found_no_room_show_by_name():
    with paused("pause 1 burn 600 pause 1 later 100 pause 1") as running:
        with attached(running.process.pid) as recording:
            recording.process.send_signal(signal.SIGSTOP)
            running.go_on()
            recording.process.send_signal(signal.SIGCONT)
            running.go_on()
            profile = recording.stop()
    assert profile.total(pprof.marked("[lost: buffer full]")) > 0.4e9
    assert profile.total() == about(0.7) and "Lower --frequency" in recording.messages


def test_a_profile_that_cannot_be_written_stays_in_the_folder(scratch):
    os.mkdir("gone")
    with paused("pause 1 burn 200") as running:
        with attached(running.process.pid, "-o", "gone/out.prof") as recording:
            shutil.rmtree("gone")
            running.go_on()
            assert recording.process.wait() == 125
    assert read(*scratch.iterdir()).cum("burn") == about(0.2)


def test_works_with_little_locked_memory():
    with as_ordinary_user() as (user, own):
        options = dict(program=shutil.copy(target(), "."), prefix=user)
        outcome = record_steps("burn 200", symprof=["prlimit", "--memlock=0", *own], **options)
    assert outcome.profile.total() == about(0.2) and outcome.profile.cum("burn") > 0


def test_a_thread_stands_for_its_process():
    with paused("hire 1 pause 1") as running:
        pid = running.process.pid
        (tid,) = set(os.listdir(f"/proc/{pid}/task")) - {str(pid)}
        messages = symprof("record", "-p", tid, "--duration=0.05").stderr
    assert f"{tid} is a thread of process {pid}" in messages and "was idle" in messages


def test_refuses_a_pid_that_no_process_has():
    assert "there is no process 2147483647" in refusal("-p", 2147483647)


def test_refuses_a_process_that_has_ended():
    with paused("pause 1") as running:
        running.resume()
        os.waitid(os.P_PID, running.process.pid, os.WEXITED | os.WNOWAIT)
        assert "has ended" in refusal("-p", running.process.pid)


@root_only
def test_refuses_the_process_of_another_user():
    with as_ordinary_user() as (_, own), paused("pause 1") as running:
        assert "another user (uid 0). Run symprof as" in refusal(
            "-p", running.process.pid, prefix=own
        )


def test_refuses_an_undumpable_process():
    with as_ordinary_user() as (user, own):
        with paused("undumpable 0 pause 1", shutil.copy(target(), "."), user) as running:
            assert "undumpable" in refusal("-p", running.process.pid, prefix=own)


@pytest.mark.parametrize("call", ["perf_event_open", "perf_event_open_fatally"])
def test_names_a_seccomp_filter(call):
    with paused("pause 1") as running:
        message = refusal("-p", running.process.pid, prefix=[*refusing(call), SYMPROF])
    assert "seccomp filter" in message and "--cap-add=PERFMON" in message


def test_names_the_limit_on_descriptors():
    with paused("hire 100 pause 1") as running:
        prefix = ["prlimit", "--nofile=90", SYMPROF]
        assert "ulimit -Hn" in refusal("-p", running.process.pid, prefix=prefix)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("-p x", "--pid needs a whole number"),
        ("-p 0", "--pid needs a whole number"),
        ("-p 2147483647 true", "not both"),
        ("-p 2147483647 -p 2147483646", "one process"),
        ("-p 2147483647 --heap", "needs the library"),
        ("-p 2147483647 --repeat=2", "for a command"),
        ("--event=jumps true", "one of page-faults"),
        ("--event=cycles --wall true", "one thing"),
        ("--delay=-1 true", "--delay needs"),
        ("--delay=1 --heap true", "whole run"),
        ("--stack-copy=65k true", "1k to 64k"),
    ],
)
def test_bad_options(arguments, message):
    assert message in refusal(*arguments.split(), status=2)
