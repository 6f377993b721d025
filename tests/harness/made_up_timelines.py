"""Profiles with a timeline, as libsampler writes them. Times are seconds."""

from . import pprof
from .made_up_files import START_NS, heap_process

BOOT = "b007"
MONOTONIC_NS = 5000 * 10**9


def clock_facts(pid, start):
    return dict(boot=BOOT, birth=pid, monotonic_ns=MONOTONIC_NS + round(start * 1e9))


def timed_process(pid, events, seconds=None, start=0, wall=False, **facts):
    """An event is (tid, "main;leaf", start, length), and then perhaps a dict of more labels, which
    may also hold continues=True. Its start counts from the process's. A `wait` implies the state.
    """
    kind = "wall" if wall else "cpu"
    profile = pprof.Profile(
        sample_types=[("samples", "count"), (kind, "nanoseconds")],
        period_type=(kind, "nanoseconds"),
        period=10**6,
        time_nanos=START_NS + round(start * 1e9),
        timeline=pprof.Timeline(capacity=2**20),
    )
    for tid, stack, begin, length, *more in events:
        labels = dict(pid=pid, tid=tid, thread="app" if tid == pid else f"thread-{tid}")
        labels.update(*more)
        if wall:
            labels.setdefault(
                "state", "running" if labels.get("wait", "cpu") == "cpu" else "blocked"
            )
        if "wait" not in labels and labels.get("state") != "blocked":
            labels.setdefault("mode", "user")
        profile.add_event(reversed(stack.split(";")), begin, length, **labels)
    if seconds is None:
        seconds = max(begin + length for _, _, begin, length, *_ in events)
    profile.duration_nanos = round(seconds * 1e9)
    usual = dict(version=1, run="ab12", pid=pid, program="app", end="normal", frequency=1000)
    usual.update(clock="wall" if wall else "thread", delivered=1000, **clock_facts(pid, start))
    usual.update(cpu_ns=profile.total(lambda s: "mode" in s.labels), wall_ns=profile.duration_nanos)
    return profile.add_facts(**{**usual, **facts})


def timed_heap(pid, levels, seconds, start=0, **facts):
    """A level is (time, bytes in use). One stack holds what the last says."""
    facts = {**clock_facts(pid, start), "wall_ns": round(seconds * 1e9), **facts}
    profile = heap_process(pid, round(start * 1e9), **facts)
    peak, last = max(size for _, size in levels), levels[-1][1]
    profile.add(["grow", "main"], 1, peak, 1, last, peak, pid=pid, bytes=peak)
    profile.timeline = pprof.Timeline([(round(time * 1e6), size) for time, size in levels])
    return profile
