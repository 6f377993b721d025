"""A program's files cannot stop the agent, or make it do what the program itself may not."""

import contextlib
import gzip
import os
import shutil
import signal
import struct
from pathlib import Path

import pytest

from harness import pprof, require_program, start
from harness.heap_runs import EXACT_BESIDE_CPU, figures
from harness.keeping import children_of, keeping, kept, rounds, wait_for_round
from harness.outlets import fresh_process, leave
from harness.profiled import (
    LIVE,
    NOBODY,
    as_pid_1,
    environment,
    paused,
    profiled,
    resume,
    script,
    seconds,
    under,
)
from harness.skips import root_only

USED_OFFSET = 12


def live_file() -> bytes:
    profiled(script("alpha=50 raise=9"), check=False)
    content = LIVE.read_bytes()
    LIVE.unlink()
    return content


def assert_still_follows(agent):
    good = leave(fresh_process("good"))
    agent.wait_for(lambda: not os.path.exists(f"out.prof_{good.facts['pid']}"))
    assert kept().total(under("good")) == good.total()


def in_rounds(function):
    """By the agent's names alone."""
    return sum(pprof.read(path).total(under(function)) for path in rounds())


def test_links_and_special_files_are_neither_read_nor_removed():
    victim = fresh_process("secret")
    victim.write(Path("victim"))
    Path("victim.live").write_bytes(live_file())
    os.symlink("victim", f"out.prof_{victim.facts['pid']}")
    os.symlink(Path("victim.live").absolute(), "out.prof_1.live")
    os.mkfifo("out.prof_2.live")
    os.mkfifo("out.prof_3")
    os.mkdir("out.prof_4")
    os.mkfifo("sampler-5-1.live")
    os.symlink(Path("sampler-5-1.live").absolute(), "out.prof_5.live")
    before = set(os.listdir())
    with keeping() as agent:
        assert_still_follows(agent)
    assert {sample.leaf for sample in kept().samples} == {"good"}
    assert before <= set(os.listdir())


def test_bad_files_are_named_once_and_stay():
    content = live_file()
    huge = content[:USED_OFFSET] + struct.pack("<I", 0xFFFFFFF0) + content[USED_OFFSET + 4 :]
    other_types = fresh_process()
    other_types.sample_types = [("samples", "count"), ("cycles", "count")]
    bad = {
        "out.prof_1.live": (huge, "larger than 256 MiB"),
        "out.prof_2.live": (content[:700], "cut short"),
        "out.prof_3.live": (content[:624] + b"\xff" * len(content), "damaged"),
        "out.prof_4": (b"text", "not a gzipped pprof"),
        "out.prof_5": (gzip.compress(bytes(80 << 20)), "inflates"),
        "out.prof_6": (other_types.encode(), "not a profile as libsampler writes it"),
    }
    for name, (data, _) in bad.items():
        Path(name).write_bytes(data)
    with open("out.prof_8", "wb") as sparse:
        sparse.truncate(1 << 40)
    with keeping() as agent:
        for name, (_, cause) in {**bad, "out.prof_8": (None, "larger than")}.items():
            agent.wait_for_message(f"cannot follow ./{name}: .*{cause}")
        assert_still_follows(agent)
        assert len(agent.stop().splitlines()) == len(bad) + 1
    assert all(map(os.path.exists, bad))


def test_huge_values_leave_room_for_other_programs():
    for _ in range(3):
        leave(fresh_process("long", count=1 << 38))
    with keeping() as agent:
        agent.wait_for_message(r"left out what is new in .* limit of 2\^59")
        assert_still_follows(agent)


def test_a_file_that_shrinks_and_changes_while_it_is_read():
    content = live_file()
    used = struct.unpack_from("<I", content, USED_OFFSET)[0]
    with keeping("--every=0.05") as agent, open("out.prof_1.live", "wb", buffering=0) as file:
        with paused("pause"):
            turn = 0
            while len(rounds()) < 20:
                turn += 1
                os.pwrite(file.fileno(), content[:used], 0)
                os.pwrite(file.fileno(), b"\x28\xff", 624 + turn * 7919 % (used - 624))
                file.truncate(turn * 104729 % (8 * used))
                assert agent.process.poll() is None, agent.messages
        assert_still_follows(agent)


def test_a_namer_that_dies_is_replaced():
    with keeping() as agent, paused("alpha=50 pause beta=50") as program:
        agent.wait_for(lambda: in_rounds("alpha"))
        for child in children_of(agent.process.pid):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if b"--namer" in Path(f"/proc/{child}/cmdline").read_bytes():
                    os.kill(child, signal.SIGKILL)
        resume(program)
        agent.wait_for(lambda: in_rounds("beta"))


@root_only
class TestAnotherUser:
    @pytest.mark.parametrize("mode, is_named", [(0o755, True), (0o700, False)])
    def test_names_come_only_from_files_that_it_can_read(self, ordinary_user, mode, is_named):
        ordinary_user.profiled(script("alpha=100"))
        os.chmod("script", mode)
        with keeping() as agent:
            agent.wait_for(rounds)
        assert pprof.read(rounds()[0]).total() > 0
        assert (in_rounds("alpha") > 0) == is_named

    @pytest.mark.parametrize("ending", ["pause", "raise=9"])
    def test_a_process_that_has_left_root_is_not_taken_for_root(self, ordinary_user, ending):
        os.chmod(shutil.copy(script("")[0], "private"), 0o700)
        steps = f"setuid={NOBODY}", "alpha=100", "pid", ending
        with start("./private", *steps, env=environment(), stdin=-1) as program:
            program.stdout.readline()
            with keeping() as agent:
                agent.wait_for(rounds)
        assert LIVE.stat().st_uid == 0 and pprof.read(rounds()[0]).total() > 0
        assert in_rounds("alpha") == 0

    def test_the_parts_of_a_process_that_has_left_root_are_followed(self, ordinary_user):
        os.mkdir("live")
        os.chown("live", NOBODY, NOBODY)
        settings = {**EXACT_BESIDE_CPU, "live_dir": "live", "max_mb": 1, "max_stores": 64}
        profiled(script(f"setuid={NOBODY} churn=20000 raise=9"), check=False, **settings)
        with keeping("out", "--live-dir=live") as agent:
            agent.wait_for(lambda: rounds("heap") and not list(Path("live").glob("*.part*")))
        assert figures(kept("heap", "--prune_from=^churn$"), under("churn"))[0] == 20000

    def test_its_link_does_not_lead_to_another_users_store(self, ordinary_user):
        os.mkdir("live")
        Path("live/sampler-1-1.live").write_bytes(live_file())
        os.remove("out.prof")
        os.symlink(Path("live/sampler-1-1.live").absolute(), "out.prof_1.live")
        os.lchown("out.prof_1.live", NOBODY, NOBODY)
        with keeping("--live-dir=live") as agent:
            assert_still_follows(agent)
        assert in_rounds("alpha") == 0 and os.listdir("live")

    def test_its_link_does_not_stand_for_the_folder(self, ordinary_user):
        os.mkdir("private")
        fresh_process("secret").write(Path("private/out.prof"))
        os.symlink("private", "profiles")
        os.lchown("profiles", NOBODY, NOBODY)
        with keeping("profiles/out.prof") as agent:
            agent.wait_for_message("another user's symbolic link")
            assert_still_follows(agent)
        assert in_rounds("secret") == 0


def test_a_program_in_a_container_is_named_from_its_own_files():
    os.mkdir("inside")
    shutil.copy(script("")[0], "app")
    settings = [f"{name}={value}" for name, value in environment().items()]
    steps = "alpha=100 pause fork beta=100 end pause".split()
    inside = 'mount -t tmpfs none inside && mv app inside/ && exec "$@"'
    command = [*as_pid_1(), require_program("sh"), "-c", inside, "sh", "env", *settings]
    with keeping() as agent, start(*command, "inside/app", *steps, stdin=-1) as program:
        for _ in range(2):
            assert program.stdout.readline() == "paused\n"
            wait_for_round(agent)
            assert os.listdir("inside") == []
            program.stdin.write("\n")
            program.stdin.flush()
    assert seconds(kept(), under("alpha")) > 0 and seconds(kept(), under("beta")) > 0
