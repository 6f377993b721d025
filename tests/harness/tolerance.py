"""How far a sampled time may be from the true one, given the number of samples."""

import math
import resource
import time

from .pprof import marked
from .profiled import seconds, under

CLOCK_MONOTONIC_COARSE = 6
TICK = time.clock_getres(CLOCK_MONOTONIC_COARSE)
# A run of the suite makes about a thousand comparisons; one in 150,000 is this far out by chance.
SIGMAS = 4.5
# Work loops overshoot a little, and the handler's own time is on the thread's clock.
DRIFT = 0.02
INTERLEAVED = math.inf
# A thread that shares a core meets each tick only by chance, and this rarely misses so many.
LONGEST_GAP_IN_TICKS = 8


class Contention:
    """Tells whether the programs of the current test had to share their cores."""

    before = None

    @classmethod
    def begin(cls):
        cls.before = resource.getrusage(resource.RUSAGE_CHILDREN)

    @classmethod
    def is_high(cls):
        now = resource.getrusage(resource.RUSAGE_CHILDREN)
        ticks = (sum(now[:2]) - sum(cls.before[:2])) / TICK
        return now.ru_nivcsw - cls.before.ru_nivcsw > ticks / 4


def tolerance(profile, true_seconds, slices=1):
    """For work done in `slices` stretches: each end of one may gain or lose part of a period.

    Many short stretches are sampled as if by chance, so the binomial error is the upper bound.
    """
    period = max(TICK, profile.period / 1e9)
    others = 1 - min(true_seconds / max(seconds(profile), period), 1)
    variance = max(1 / 6, min(slices / 6, true_seconds / period * others))
    periods = SIGMAS * math.sqrt(variance) + 2
    if Contention.is_high():
        periods = math.hypot(periods, LONGEST_GAP_IN_TICKS * TICK / period)
    return periods * period + DRIFT * true_seconds


def unseen_by_chance(profile):
    """A thread on a shared core can dodge its last ticks; the profile must own up to it.

    Any earlier gap goes to the thread's next sample, so the loss does not grow with the run.
    """
    lost = seconds(profile, marked("[lost: not sampled"))
    return min(lost, LONGEST_GAP_IN_TICKS * TICK) if Contention.is_high() else 0


def assert_parts(profile, parts, may_exceed=False):
    """Each part is what `assert_time` takes. What was lost is shared, and excuses only once."""
    __tracebackhide__ = True
    excuse = unseen_by_chance(profile)
    for what, true_seconds, slices in parts:
        found = seconds(profile, under(what) if isinstance(what, str) else what)
        allowed = tolerance(profile, true_seconds, slices) if true_seconds else 0
        excuse -= max(0, true_seconds - allowed - found)
        too_much = found > true_seconds + allowed and not may_exceed
        if excuse < 0 or too_much or (true_seconds and not found):
            raise AssertionError(f"{what}: {found:.3f} s, not {true_seconds:.3f} ± {allowed:.3f} s")


def assert_time(profile, what, true_seconds, slices=1):
    """`what` is a function, whose callees count too, or a test for samples."""
    __tracebackhide__ = True
    assert_parts(profile, [(what, true_seconds, slices)])


def assert_times(profile, **true_seconds):
    __tracebackhide__ = True
    assert_parts(profile, [(function, value, 1) for function, value in true_seconds.items()])


def assert_work(profile, **cpu_seconds):
    """On either clock. Elapsed time also holds the waits for a core, so only its least is known."""
    __tracebackhide__ = True
    parts = [(function, value, 1) for function, value in cpu_seconds.items()]
    assert_parts(profile, parts, may_exceed=profile.period_type[0] == "wall")


def assert_total(profile, true_seconds):
    __tracebackhide__ = True
    assert_time(profile, lambda _: True, true_seconds)
