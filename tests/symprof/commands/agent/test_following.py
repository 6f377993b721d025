"""The agent's rounds add up to the whole, whatever happens to the program or to the agent."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from harness import compile_program, pprof, run, start, symprof
from harness.heap_runs import EXACT, EXACT_BESIDE_CPU, HEAP_OUTPUT, figures
from harness.keeping import (
    KEPT,
    children_of,
    keeping,
    kept,
    rounds,
    sums_by_stack,
    wait_for_round,
)
from harness.outlets import fresh_process, leave
from harness.paths import HEAP_LIBRARY, SYMPROF
from harness.pprof import marked
from harness.profiled import (
    OUTPUT,
    environment,
    paused,
    profiled,
    read,
    resume,
    script,
    seconds,
    under,
)

HEAP_ALONE = {"LD_PRELOAD": HEAP_LIBRARY, "CPUPROFILE": None, **EXACT}
SMALL_STORES = {"max_mb": 1, "max_stores": 64}
LEAVING_FILES = "--tidy=false"


def assert_same(profile, *wholes):
    assert sums_by_stack(*wholes)
    assert sums_by_stack(profile) == sums_by_stack(*wholes)


def names_in(folder="."):
    return sorted(
        name for name in os.listdir(folder) if name.startswith(("out.prof", "out.heap", "sampler-"))
    )


@pytest.mark.parametrize(
    "steps",
    [
        "alpha=100 fork beta=100 fork delta=50 end end alpha=50",
        "alpha=100 fork beta=100 exec delta=100 end exec beta=100",
        f"fork beta=100 raise={signal.SIGKILL:d} end alpha=150 raise={signal.SIGKILL:d}",
        "alpha=100 flush beta=100 flush delta=100 raw_exit=0",
    ],
    ids=["forks", "execs", "deaths", "flushes"],
)
def test_each_stack_of_each_stream_has_what_the_runs_own_files_have(steps):
    with keeping(LEAVING_FILES, "wall.prof", "out") as agent:
        command = script(f"hold=5 pause hold=7 {steps}")
        settings = environment(**EXACT_BESIDE_CPU, WALLPROFILE="wall.prof", frequency=1000)
        with start(*command, env=settings, stdin=-1) as program:
            assert program.stdout.readline() == "paused\n"
            wait_for_round(agent)
            program.communicate("\n")
        assert agent.stop() == ""
    assert_same(kept("cpu"), read(OUTPUT))
    assert_same(kept("wall"), read("wall.prof"))
    assert_same(kept("heap"), read(HEAP_OUTPUT))


def test_rounds_have_names_and_follow_each_other():
    with keeping() as agent, paused("alpha=100 pause") as program:
        wait_for_round(agent)
        resume(program)
    files = [pprof.read(path) for path in rounds()]
    assert sum(file.total(under("alpha", "main")) for file in files) > 0
    for earlier, later in zip(files, files[1:]):
        assert earlier.time_nanos + earlier.duration_nanos == later.time_nanos


def test_heap_in_use_is_that_of_the_processes_that_run():
    steps = "hold=100 fork hold=20 end fork hold=3 pause end release hold=1 pause"
    with keeping("out") as agent, paused(steps, **HEAP_ALONE) as program:
        wait_for_round(agent, "heap")
        wait_for_round(agent, "heap")
        assert figures(kept("heap"), under("hold")) == (123, 12300, 103, 10300)
        program.stdin.write("\n")
        program.stdin.flush()
        assert program.stdout.readline() == "paused\n"
        wait_for_round(agent, "heap")
        assert figures(kept("heap"), under("hold")) == (124, 12400, 1, 100)


def test_events_come_once():
    with keeping(LEAVING_FILES) as agent:
        with paused("alpha=150 pause beta=150", timeline=1) as program:
            wait_for_round(agent)
            resume(program)
    whole, profile = read(), kept()
    assert_same(profile, whole)
    assert sum(event.weight_ns for event, _ in profile.events()) == pytest.approx(
        sum(event.weight_ns for event, _ in whole.events()), rel=0.05
    )
    for sample in profile.samples:
        assert sum(event.weight_ns for event in sample.events) <= sample.value


class TestNames:
    @pytest.fixture
    def app(self):
        return compile_program(Path(__file__).parent / "programs/namesakes.cc")

    def test_functions_that_were_named_at_different_times_stay_apart(self, app):
        with keeping("--every=3600", "--listen=0") as agent:
            agent.wait_for(lambda: (KEPT / ".state/journal").exists())
            with start(app, env=environment(), stdin=-1) as process:
                assert process.stdout.readline() == "paused\n"
                agent.get("/debug/pprof/profile?seconds=1")
                resume(process)
        (profile,) = map(pprof.read, rounds())
        names = {name for sample in profile.samples for name in sample.names}
        assert len({name for name in names if name.startswith("work")}) == 2

    def test_a_lock_has_its_name_in_the_round(self, app):
        def locks():
            files = map(pprof.read, rounds("wall"))
            return {sample.labels.get("wait_on") for file in files for sample in file.samples}

        with keeping() as agent, start(app, env=environment(realtime=1), stdin=-1):
            agent.wait_for(lambda: "stock_lock" in locks())


class TestRestartsOfTheAgent:
    @pytest.mark.parametrize("ending", ["", f"raise={signal.SIGKILL:d}"], ids=["exit", "death"])
    def test_the_program_ends_while_it_is_away(self, ending):
        steps = f"alpha=100 hold=5 pause alpha=100 beta=50 hold=5 {ending}"
        with paused(steps, **EXACT_BESIDE_CPU) as program:
            with keeping("out") as agent:
                wait_for_round(agent)
                agent.kill()
            program.communicate("\n")
        for _ in range(2):
            with keeping("out") as agent:
                agent.wait_for(lambda: children_of(agent.process.pid))
            assert_same(kept("cpu"), read(OUTPUT))
            assert_same(kept("heap"), read(HEAP_OUTPUT))

    def test_a_round_that_was_committed_is_published_and_a_later_one_is_not(self):
        leave(fresh_process("work"))
        with keeping("--every=3600") as agent:
            (path,) = agent.wait_for(rounds)
            agent.kill()
        shutil.copy(path, path.with_name("20990101T000000.000Z-20990101T000001.000Z.prof.tmp"))
        path.rename(f"{path}.tmp")
        with open(KEPT / ".state/journal", "ab") as journal:
            journal.write(b"the start of an entry that was never finished")
        with keeping() as agent:
            agent.wait_for(rounds)
        assert [name for name in os.listdir(KEPT / "cpu") if name != ".sums"] == [path.name]

    def test_a_damaged_journal_is_not_taken_for_an_empty_one(self):
        (KEPT / ".state").mkdir(parents=True)
        (KEPT / ".state/journal").write_text("something else")
        result = symprof("agent", f"--keep={KEPT}", OUTPUT, check=False)
        assert result.returncode == 1 and "journal: it is damaged" in result.stderr

    def test_a_second_agent_is_refused(self):
        leave(fresh_process("work"))
        with keeping() as agent:
            agent.wait_for(rounds)
            result = run(SYMPROF, "agent", f"--keep={KEPT}", OUTPUT, check=False)
        assert result.returncode == 1 and "another agent is using it" in result.stderr


def test_a_round_that_cannot_be_written_goes_on():
    with keeping() as agent, paused("alpha=50 pause beta=100 fork delta=50 end") as program:
        wait_for_round(agent)
        (KEPT / "cpu").rename("away")
        agent.wait_for_message("Nothing is lost")
        resume(program)
        whole = read()
        Path("away").rename(KEPT / "cpu")
        agent.wait_for_message("written again")
    assert_same(kept(), whole)


class TestRedeploying:
    @staticmethod
    def deploy(*flags):
        shutil.copy(script("", *flags)[0], "new")
        os.rename("new", "app")

    def test_runs_that_replace_each_other_within_one_round(self):
        self.deploy()
        wholes = []
        leave(first := fresh_process("work"))
        with keeping("--every=3600") as agent:
            agent.wait_for(rounds)
            held = Path(f"/proc/{agent.process.pid}/fd")
            for step in "alpha", "beta", "delta":
                with start("./app", f"{step}=60", "pause", env=environment(), stdin=-1) as program:
                    assert program.stdout.readline() == "paused\n"
                    live = os.path.abspath("out.prof.live")
                    agent.wait_for(lambda: live in map(os.path.realpath, held.iterdir()))
                    resume(program)
                wholes.append(read())
        assert kept().total() == first.total() + sum(whole.total() for whole in wholes)

    def test_each_binary_has_its_own_names_even_once_it_is_replaced(self):
        self.deploy("-Dalpha=old_alpha")
        with start("./app", "alpha=100", "pause", env=environment(), stdin=-1) as old:
            assert old.stdout.readline() == "paused\n"
            self.deploy("-Dbeta=new_beta")
            with keeping() as agent:
                wait_for_round(agent)
                resume(old)
                profiled(["./app", "beta=100"])
        os.remove("app")
        profile = kept()
        assert seconds(profile, under("old_alpha")) > 0
        assert seconds(profile, under("new_beta")) > 0


class TestTidying:
    STEPS = "churn=20000 branches=200:900 fork churn=20000 _exit=0 end fork hold=1 raise=9 end"
    SETTINGS = {**EXACT_BESIDE_CPU, **SMALL_STORES, "frequency": 1000}

    def assert_whole(self):
        assert figures(kept("heap", "--prune_from=^churn$"), under("churn"))[:2] == (40000, 4000000)
        profile = kept("cpu", "--prune_from=^branches$")
        sampled = seconds(profile, under("branches"))
        assert 0.85 - seconds(profile, marked("[lost: not sampled")) < sampled < 0.95
        assert not any(map(marked("[lost: store"), profile.samples))

    def test_parts_and_descendants_go_once_they_are_kept(self):
        with keeping("out") as agent:
            profiled(script(self.STEPS), **self.SETTINGS)
            agent.wait_for(lambda: names_in() == ["out.heap.prof", "out.prof"])
            assert agent.stop() == ""
        self.assert_whole()

    def test_in_a_live_folder_that_was_named(self):
        os.mkdir("live")
        profiled(script(self.STEPS), **self.SETTINGS, live_dir="live")
        assert any(".part" in name for name in names_in("live"))
        with keeping("out", "--live-dir=live") as agent:
            agent.wait_for(lambda: not names_in("live") and len(names_in()) == 2)
            assert agent.stop() == ""
        self.assert_whole()

    def test_nothing_goes_through_a_link(self):
        os.mkdir("live")
        profiled(script(self.STEPS), **self.SETTINGS, live_dir="live")
        before = names_in("live")
        with keeping("out") as agent:
            agent.wait_for_message("name it with --live-dir")
        assert names_in("live") == before
        self.assert_whole()

    def test_a_file_that_only_has_a_likely_name_stays(self):
        leave(fresh_process("work"))
        fresh_process("other").write(Path("out.prof_2"))
        with keeping() as agent:
            agent.wait_for(lambda: names_in() == ["out.prof_2"])

    def test_parts_that_went_before_they_were_read_are_told_of(self):
        profiled(script("churn=40000"), **HEAP_ALONE, max_mb=1, max_stores=2)
        with keeping("out") as agent:
            agent.wait_for_message(r"part \d+ of process \d+ was removed before it was read")


def test_a_folder_may_come_later():
    with keeping("later/out.prof") as agent:
        agent.wait_for_message("waiting for later")
        os.mkdir("later")
        profiled(script("alpha=50"), CPUPROFILE="later/out.prof")
    assert_same(kept(), read("later/out.prof"))
