"""The timeline, as the library writes it."""

import signal
from pathlib import Path

import pytest

from harness import pprof
from harness.heap_runs import EXACT_BESIDE_CPU, HEAP_OUTPUT
from harness.pprof import marked
from harness.profiled import LIVE, MODES, OUTPUT, labelled, profiled, program, read, script, under
from harness.profiled import unharmed
from harness.tolerance import TICK, assert_work

every_mode = pytest.mark.parametrize("mode", MODES)


def events_of(profile, keep):
    return [event for event, sample in profile.events() if keep(sample)]


def assert_events_make_up_the_sums(profile):
    dated = [s for s in profile.samples if not marked("[lost")(s)]
    assert dated and all(sum(e.weight_ns for e in s.events) == s.value for s in dated)


def middle_us(events):
    return sorted(event.start_us for event in events)[len(events) // 2]


@pytest.mark.parametrize("setting", [None, 0])
def test_there_is_none_unless_asked_for(setting):
    profiled(script("alpha=30"), timeline=setting)
    assert pprof.read(OUTPUT).timeline is None


@every_mode
def test_phases_come_in_their_order_and_events_make_up_the_sums(mode):
    steps = "alpha=100 nap=300 thread beta=100 end join in_kernel=50 delta=100"
    profile = profiled(script(steps), timeline=1, **MODES[mode]).profile
    raw = pprof.read(OUTPUT)
    assert_events_make_up_the_sums(raw)
    assert (raw.timeline.capacity, raw.timeline.dropped_until_us) == (1 << 20, 0)
    alpha, beta, delta = (events_of(profile, under(name)) for name in ("alpha", "beta", "delta"))
    assert 0 < middle_us(alpha) < middle_us(beta) - 300_000 < middle_us(delta) - 300_000
    assert middle_us(delta) < profile.duration_nanos / 1000


@every_mode
def test_events_survive_a_kill(mode):
    steps = f"alpha=100 beta=100 raise={signal.SIGKILL:d}"
    result = profiled(script(steps), check=False, timeline=1, **MODES[mode])
    assert result.status == -signal.SIGKILL and LIVE.exists()
    alpha, beta = (events_of(result.profile, under(name)) for name in ("alpha", "beta"))
    assert middle_us(alpha) < middle_us(beta)
    assert sum(event.weight_ns for event in beta) > 0.05e9


@pytest.mark.parametrize("frequency", [250, 4000])
def test_a_gap_in_a_thread_s_work_is_a_gap_in_its_events(frequency):
    profile = profiled(
        script("alpha=100 nap=300 beta=100"), timeline=1, frequency=frequency
    ).profile
    alpha, beta = (events_of(profile, under(name)) for name in ("alpha", "beta"))
    # The first sample after the nap also stands for some time before it.
    assert beta[2].start_us - alpha[-1].end_us > 290_000 - 2e6 * TICK


def test_past_the_bound_the_newest_are_kept_and_the_sums_stay_whole():
    profile = profiled(script("alpha=200 beta=400"), timeline=1, timeline_events=20).profile
    raw = pprof.read(OUTPUT)
    assert_work(profile, alpha=0.2, beta=0.4)
    assert len(raw.events()) == raw.timeline.capacity == 20
    assert events_of(profile, under("alpha")) == []
    starts = [event.start_us for event, _ in raw.events()]
    assert 200_000 < raw.timeline.dropped_until_us < starts[-1]


def test_a_cap_on_the_store_holds_for_its_events_too():
    profiled(script("alpha=30"), timeline=1, max_mb=1)
    assert pprof.read(OUTPUT).timeline.capacity == (1 << 20) // 4 // 16


def test_a_bad_bound_gets_one_line():
    result = profiled(script("alpha=30"), timeline=1, timeline_events="many")
    assert "CPUPROFILE_TIMELINE_EVENTS=many" in result.complaint


def test_each_part_has_its_events():
    settings = {"timeline": 1, "frequency": 4000, "max_mb": 1, "max_stores": 99}
    profile = profiled(script("branches=400:600"), **settings).profile
    assert list(Path().glob("*.part1.live"))
    assert_events_make_up_the_sums(profile)


def test_an_unbroken_wait_is_one_event_and_a_thread_s_events_tile_its_life():
    profile = profiled(script("nap=400 alpha=100 nap=200"), timeline=1, realtime=1).profile
    naps = events_of(profile, labelled(wait="sleep"))
    assert [event.continues for event in naps] == [False, False]
    assert [event.weight_ns / 1e9 for event in naps] == pytest.approx([0.4, 0.2], abs=0.08)
    events = events_of(profile, lambda _: True)
    assert all(abs(b.start_us - a.end_us) < 2 for a, b in zip(events, events[1:]))


def test_a_long_wait_stays_in_a_timeline_that_is_overwritten():
    steps = "thread alpha=1000 end join"
    profiled(script(steps), timeline=1, realtime=1, frequency=250, timeline_events=32)
    raw = pprof.read(OUTPUT)
    pieces = events_of(raw, labelled(wait="child"))
    assert 0 < pieces[0].start_us <= raw.timeline.dropped_until_us
    assert all(b.continues and b.start_us - a.end_us < 2 for a, b in zip(pieces, pieces[1:]))
    assert pieces[-1].end_us > 950_000


def test_a_forked_child_has_events_of_its_own():
    profile = profiled(script("alpha=100 fork beta=100 end"), timeline=1).profile
    assert_events_make_up_the_sums(profile)
    alpha, beta = (events_of(profile, under(name)) for name in ("alpha", "beta"))
    assert middle_us(alpha) < middle_us(beta)


def test_a_host_that_forbids_the_time_counter():
    unharmed([program(Path(__file__).parent / "programs/no_counter.c")], timeline=1)
    assert_events_make_up_the_sums(pprof.read(OUTPUT))


def test_the_heap_s_level_rises_and_falls():
    steps = "nap=100 hold=20000 nap=200 release nap=200"
    profiled(script(steps), timeline=1, **EXACT_BESIDE_CPU)
    levels = sorted(pprof.read(HEAP_OUTPUT).timeline.heap_levels)
    top = max(range(len(levels)), key=lambda i: levels[i][1])
    fall = next(i for i in range(top, len(levels)) if levels[i][1] < 1_900_000)
    assert levels[top][1] == pytest.approx(2_000_000, rel=0.02)
    assert levels[top][0] > 90_000 and levels[fall][0] - levels[top][0] > 190_000
    assert levels[-2][1] < 10_000 and len(levels) < 100
    assert read(HEAP_OUTPUT).timeline.heap_levels
