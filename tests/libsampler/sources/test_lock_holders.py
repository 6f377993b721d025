"""Who holds the lock that a thread waits for, as the library writes it."""

import collections
import re
from pathlib import Path

import pytest

from harness import STATIC_LIBRARY, pprof, run
from harness.ports import I386
from harness.profiled import OUTPUT, labelled, profiled, program, read, refusing, seconds, under

SOURCE = Path(__file__).parent / "programs/holders.c"
HOLD = 0.25
# A waiter starts late on a busy machine, and each end of a wait is found within a period or two.
SLACK = 0.12
MUTEXES = ["plain", "timed", "recursive", "robust", "inheriting", "shared"]
WRITTEN = ["writer_before_reader", "writer_before_writer"]


class Outcome:
    """The profile as the library left it, and with names."""

    def __init__(self, host):
        self.raw, self.named, self.host = pprof.read(OUTPUT), read(), Path(host)
        self.tids = {s.labels.get("thread"): str(s.labels.get("tid")) for s in self.raw.samples}
        self.first = self.raw.facts["pid"]

    def name_of(self, symbol):
        address = re.search(rf"^(\w+) \w {symbol}$", run("nm", self.host).stdout, re.M)[1]
        return f"{self.host.name}+{int(address, 16):#x}"

    def values(self, key, **labels):
        return {s.labels.get(key) for s in self.raw.samples if labelled(**labels)(s)} - {None}

    def seconds(self, **labels):
        return seconds(self.raw, labelled(**labels))

    def holding(self, function):
        return seconds(self.named, lambda s: "held_lock" in s.labels and under(function)(s))

    def assert_held_by_first_thread(self, lock):
        assert self.values("wait_holder", thread="waiter") == {self.first}
        assert self.seconds(wait="lock", wait_on=lock, wait_holder=self.first) > 2 * HOLD - SLACK
        assert self.values("held_lock", tid=int(self.first)) == {lock}
        assert self.holding("sleep_holding") > HOLD - SLACK
        assert self.holding("work_holding") > HOLD - SLACK
        assert self.holding("work_after") == 0
        assert self.values("wait_cycle") == self.values("wait_holder_gone") == set()


def outcome_of(case, *flags, **settings):
    host = program(SOURCE, *flags)
    result = profiled([host, case], realtime=1, **settings)
    outcome = Outcome(host)
    outcome.stdout = result.stdout
    return outcome


@pytest.mark.parametrize("case", MUTEXES + WRITTEN)
def test_the_holder_and_what_it_was_doing(case):
    outcome = outcome_of(case)
    outcome.assert_held_by_first_thread(outcome.name_of("rwlock" if case in WRITTEN else "mutex"))


def test_a_lock_on_the_heap_is_known_by_its_address():
    outcome = outcome_of("on_heap")
    outcome.assert_held_by_first_thread(outcome.stdout.strip())


def test_in_a_program_at_a_fixed_address():
    outcome = outcome_of("plain", "-no-pie")
    outcome.assert_held_by_first_thread(outcome.name_of("mutex"))


def test_in_a_static_program():
    flags = ["-static", "-Wl,--undefined=ProfilerStart"]
    host = program(SOURCE, *flags, libs=[STATIC_LIBRARY, "-lz"])
    profiled([host, "plain"], realtime=1, LD_PRELOAD=None)
    outcome = Outcome(host)
    outcome.assert_held_by_first_thread(outcome.name_of("mutex"))


@pytest.mark.slow
@pytest.mark.parametrize("case", ["plain", "robust", *WRITTEN])
def test_on_i386(case):
    I386.build()
    host = I386.compile(SOURCE)
    I386.run(host, case, LD_PRELOAD=I386.library, WALLPROFILE=OUTPUT)
    outcome = Outcome(host)
    outcome.assert_held_by_first_thread(outcome.name_of("rwlock" if case in WRITTEN else "mutex"))


def test_under_a_seccomp_filter_and_after_the_lock_is_unmapped():
    outcome = outcome_of("unmapped", prefix=refusing("perf_event_open"))
    outcome.assert_held_by_first_thread(*outcome.values("wait_on", thread="waiter", wait="lock"))


@pytest.mark.parametrize("case", ["reader_before_writer", "decoy", "stdio"])
def test_a_holder_that_cannot_be_known_is_not_guessed(case):
    outcome = outcome_of(case)
    assert outcome.seconds(thread="waiter", wait="lock") > HOLD - SLACK
    assert outcome.values("wait_holder", wait="lock") == outcome.values("held_lock") == set()


def test_one_wait_is_shared_out_among_its_holders_and_stays_unbroken():
    outcome = outcome_of("handed_on", timeline=1)
    for holder in (outcome.first, outcome.tids["next"]):
        assert outcome.seconds(thread="waiter", wait_holder=holder) > HOLD - SLACK
    waits = [e for e, s in outcome.raw.events() if labelled(thread="waiter", wait="lock")(s)]
    assert len(waits) >= 2 and all(event.continues for event in waits[1:])


@pytest.mark.parametrize("case", ["two_busy_locks", "two_busy_locks_inheriting"])
def test_locks_that_change_hands_all_the_time_are_kept_apart(case):
    outcome = outcome_of(case, frequency=1000)
    for name in ("mutex", "other"):
        lock, users = outcome.name_of(name), set(map(str, outcome.values("tid", thread=name)))
        assert outcome.values("wait_holder", wait_on=lock) <= users
        assert outcome.values("held_lock", thread=name) <= {lock}
    assert outcome.values("wait_holder", wait="lock") and outcome.values("held_lock")
    assert outcome.holding("work_between") == 0
    assert outcome.values("wait_cycle") == outcome.values("wait_holder_gone") == set()
    assert not any(
        s.labels.get("wait_holder") == str(s.labels.get("tid")) for s in outcome.raw.samples
    )


def test_a_holder_that_was_asleep_before_anyone_waited():
    outcome = outcome_of("late_waiter")
    waited = outcome.seconds(thread="waiter", wait="lock")
    assert outcome.holding("sleep_holding") > waited - 2 * SLACK > 0


def test_a_barrier_is_no_lock():
    outcome = outcome_of("barrier")
    assert outcome.seconds(thread="waiter", wait="condition") > HOLD - SLACK


def test_a_lock_that_was_taken_before_a_fork_is_held_by_the_child():
    outcome = outcome_of("locked_before_fork")
    outcome.raw = pprof.read(f"{OUTPUT}_{outcome.stdout.strip()}")
    assert outcome.values("wait_holder", thread="waiter") == {outcome.stdout.strip()}
    assert outcome.values("wait_holder_gone") == set()
    assert outcome.holding("sleep_holding") > 5 * HOLD - SLACK


def test_a_crowd_on_one_lock_does_not_take_a_counter_for_each_pair():
    outcome = outcome_of("crowd", frequency=1000)
    brief = collections.Counter(
        s.labels["tid"]
        for s in outcome.raw.samples
        if "wait_holder" in s.labels and s.labels["thread"] == "crowd"
    )
    # The rest are those that a busy machine has kept from unlocking.
    assert 16 <= max(brief.values()) < 32


def test_a_holder_that_has_ended():
    outcome = outcome_of("abandoned")
    assert outcome.seconds(thread="waiter", wait_holder_gone="1") > HOLD - SLACK


@pytest.mark.parametrize(
    "case, members",
    [
        ("deadlock", ["forwards", "backwards"]),
        ("deadlock_by_join", ["waiter", "inner"]),
        ("relocked", ["waiter"]),
    ],
)
def test_a_cycle_is_marked_in_its_members_alone(case, members):
    outcome = outcome_of(case)
    lowest = min((outcome.tids[member] for member in members), key=int)
    assert outcome.values("wait_cycle") == {lowest}
    assert outcome.values("thread", wait_cycle=lowest) == set(members)


def test_a_mutex_that_is_used_as_a_signal_is_no_deadlock():
    outcome = outcome_of("as_signal")
    assert outcome.seconds(thread="waiter", wait="lock") > HOLD - SLACK
    assert outcome.values("wait_cycle") == set()


def test_a_cycle_that_a_time_limit_will_break_is_no_deadlock():
    outcome = outcome_of("timed_crossing")
    assert outcome.values("wait_holder", thread="backwards") == {outcome.tids["forwards"]}
    assert outcome.values("wait_cycle") == set()
