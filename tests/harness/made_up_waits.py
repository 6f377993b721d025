"""Wall-clock profiles with waits, and what symprof finds in them. Times are seconds."""

import pytest

from .made_up_files import at
from .made_up_timelines import timed_process
from .report_reading import report


def wall(*events, pid=1, has_timeline=True, **options):
    """As `timed_process`, but a frame such as "main:12" is a line of the user's own app.c."""
    profile = timed_process(pid, events, wall=True, **options)
    for sample in profile.samples:
        places = [name.rpartition(":") for name in sample.names]
        sample.stack = [
            at(name, "app.c", int(line)) if name and line.isdigit() else frame
            for (name, _, line), frame in zip(places, sample.stack)
        ]
        sample.events = sample.events if has_timeline else []
    profile.timeline = profile.timeline if has_timeline else None
    return profile


def runs(tid, stack, start, length, **labels):
    return tid, stack, start, length, labels


def waits(tid, stack, start, length, kind, **labels):
    return runs(tid, stack, start, length, wait=kind, **labels)


def locks(tid, stack, start, length, lock, holder=None, **labels):
    labels.update({"wait_holder": str(holder)} if holder else {})
    stack += ";pthread_mutex_lock;__lll_lock_wait"
    return waits(tid, stack, start, length, "lock", wait_on=lock, **labels)


def found(*arguments):
    return report(*arguments)["waits"]


def locks_by_name(*arguments):
    return {lock["name"]: lock for lock in found(*arguments)["locks"]}


def names(frames):
    return [frame["name"] for frame in frames]


def by_function(activities):
    """Maps each innermost function, or else a holder's absence or doing, to its seconds."""
    totals = {}
    for activity in activities:
        key = (names(activity["path"]) or [activity.get("absence") or activity["doing"]])[0]
        totals[key] = totals.get(key, 0) + activity["value"] / 1e9
    return pytest.approx(totals, abs=1e-6)
