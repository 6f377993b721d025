"""Profiles whose right values are known, in each format."""

import base64
import struct

from . import pprof

MAPS = (
    "00400000-00410000 r-xp 00000000 00:00 11   /gone/my app\n"
    "00410000-00420000 rw-p 00010000 00:00 11   /gone/my app\n"
    "70000000-70010000 r-xp 00000000 00:00 12   /gone/libc.so.6\n"
    "71000000-71010000 rwxp 00000000 00:00 0    \n"
)
HEAP_TYPES = [
    ("alloc_objects", "count"),
    ("alloc_space", "bytes"),
    ("inuse_objects", "count"),
    ("inuse_space", "bytes"),
    ("peak_space", "bytes"),
]
START_NS = 1_700_000_000 * 10**9
HOSTILE = 'a"];<b>&amp;\\N</script>\x1b[2J\n\udcff\u202e;é' + "x" * 20000


def legacy(records, word="<Q", text=MAPS, version=0, trailer=True, period_us=10000):
    """gperftools' format. A record is a count and then addresses, leaf first."""
    words = [0, 3, version, period_us, 0]
    for count, *stack in records:
        words += [count, len(stack), *stack]
    data = b"".join(struct.pack(word, value) for value in words + [0, 1, 0] * trailer)
    return data + text.encode() * trailer


def named(stacks):
    """A pprof profile from a mapping of folded stacks to counts."""
    profile = pprof.Profile()
    for stack, count in stacks.items():
        profile.add(reversed(stack.split(";")), count)
    return profile


def at(function, file="", line=0, mapping=None, address=0, inlined_into=()):
    lines = (pprof.Line(function, file, line), *(pprof.Line(*outer) for outer in inlined_into))
    return pprof.Location(address, mapping, lines)


def process(pid, function=None, count=200, start=0, **facts):
    """What libsampler writes for a process that spent all its time in one function."""
    profile = pprof.Profile(time_nanos=START_NS + start)
    if function:
        profile.add([function], count, pid=pid, thread=function, mode="user")
    spent = profile.total()
    profile.duration_nanos = facts.get("wall_ns", spent)
    usual = dict(version=1, run="ab12", pid=pid, program="app", end="normal", clock="thread")
    usual.update(frequency=250, delivered=250, cpu_ns=spent, wall_ns=spent)
    return profile.add_facts(**{**usual, **facts})


def heap_process(pid, start=0, **facts):
    """What libsampler_heap writes for a process. Each sample needs the five HEAP_TYPES' values."""
    usual = dict(version=1, run="cd34", pid=pid, program="app", end="normal", heap_interval=1)
    usual.update(heap_counts="blocks", cpu_ns=10**9, wall_ns=10**9)
    facts = {**usual, **facts}
    return pprof.Profile(
        sample_types=HEAP_TYPES,
        default_type="inuse_space",
        period_type=("space", "bytes"),
        period=facts["heap_interval"],
        time_nanos=START_NS + start,
        duration_nanos=facts["wall_ns"],
    ).add_facts(**facts)


def heap_dump(profile, text="heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x400101\n"):
    """A numbered dump, with `profile` embedded in it."""
    lines = base64.encodebytes(profile.encode()).decode().splitlines(keepends=True)
    return f"{text}\nMAPPED_LIBRARIES:\n{MAPS}" + "".join(f"#sampler.pprof {s}" for s in lines)
