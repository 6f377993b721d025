"""Files from each released version of the formats must stay readable, with the same meaning."""

import pytest

from harness import TESTS, pprof, symprof

FIXTURES = TESTS / "fixtures"
APP_64 = "69eeac2e17ff83818de2dc61fb16a6461dab00c9"
COMMON_FACTS = {
    "version": "1",
    "root": "1",
    "uid": "0",
    "program": "app",
    "clock": "thread",
    "unwinder": "cfi",
    "frequency": "250",
}
# `threads` gives (samples, nanoseconds) by (tid, name, phase); `stack` is the hottest one.
V1 = {
    "x86_64.live": dict(
        facts=dict(pid=9237, ppid=4054, end="open", wall_ns=309809730),
        threads={
            (9237, "app", "start"): (63, 201250000),
            (9292, "worker", "größe"): (31, 101500000),
        },
        mapping=(0x555B86F02000, 0x555B86F03000, 0x1000, APP_64),
        stack=[0x555B86F02226, 0x555B86F020D3, 0x7F0565A46249, 0x7F0565A46304, 0x555B86F02130],
    ),
    "i386.live": dict(
        facts=dict(pid=9355, ppid=4054, end="open", wall_ns=349369308),
        threads={
            (9355, "app", "start"): (55, 200000000),
            (9446, "worker", "größe"): (27, 102000000),
        },
        mapping=(0x565A1000, 0x565A2000, 0x1000, "4d752e1ba95c32722c29043a6d9b3a470759e123"),
        stack=[0x565A1296, 0x565A10FC, 0xF76442D4, 0xF7644397, 0x565A1166],
    ),
    "x86_64.prof": dict(
        facts=dict(pid=9330, ppid=4054, end="normal", cpu_ns=299234281, wall_ns=446792981),
        threads={
            (9330, "app", "start"): (51, 198500000),
            (9335, "worker", "größe"): (28, 100000000),
        },
        mapping=(0x558BDE1FF000, 0x558BDE200000, 0x1000, APP_64),
        stack=[0x558BDE1FF229, 0x558BDE1FF0D3, 0x7FB794E46249, 0x7FB794E46304, 0x558BDE1FF130],
    ),
}
V1["symbolized.pb.gz"] = V1["x86_64.prof"]  # what `symprof --proto` made of it

# From version 2 of the live file on, a process is known by more than its pid.
PLACE = dict(boot="d55a92cff386450ab058ab1a5b05e0af", pid_ns=4026531836)
APP_64_V2 = "e899310e6998aa3c0803899af4e759ce35779ecb"
V2 = {
    "x86_64.live": dict(
        facts=dict(PLACE, pid=4037, ppid=4034, birth=33301, end="open", wall_ns=258851739),
        threads={
            (4037, "app", "start"): (50, 198500000),
            (4038, "worker", "größe"): (29, 102250000),
        },
        mapping=(0x55927D4F7000, 0x55927D4F8000, 0x1000, APP_64_V2),
        stack=[0x55927D4F7226, 0x55927D4F70D3, 0x7F46F3C46249, 0x7F46F3C46304, 0x55927D4F7130],
    ),
    "i386.live": dict(
        facts=dict(PLACE, pid=3855, ppid=26110, birth=31160, end="open", wall_ns=260759093),
        threads={
            (3855, "app", "start"): (51, 198250000),
            (3856, "worker", "größe"): (25, 99000000),
        },
        mapping=(0x565CA000, 0x565CB000, 0x1000, "d4bffe33349b7dd6b6806dc070b0e636367a530b"),
        stack=[0x565CA296, 0x565CA0FC, 0xF7AE72D4, 0xF7AE7397, 0x565CA166],
    ),
    "x86_64.prof": dict(
        facts=dict(PLACE, pid=3967, ppid=26110, birth=31653, end="normal", cpu_ns=299840271),
        threads={
            (3967, "app", "start"): (55, 200500000),
            (3968, "worker", "größe"): (25, 99750000),
        },
        mapping=(0x558053086000, 0x558053087000, 0x1000, APP_64_V2),
        stack=[0x558053086226, 0x5580530860D3, 0x7F968BA46249, 0x7F968BA46304, 0x558053086130],
    ),
}
V2["symbolized.pb.gz"] = V2["x86_64.prof"]
# Version 3 of the live file stores shared callers once.
V3 = {
    "x86_64.live": dict(
        facts=dict(pid=29628, ppid=23353, birth=313330, end="open", wall_ns=344434115),
        threads={
            (29628, "app", "start"): (52, 198750000),
            (29630, "worker", "größe"): (25, 97500000),
        },
        mapping=(
            0x559EF0251000,
            0x559EF0252000,
            0x1000,
            "ef06aaa93e7189ef4128f21ec02b9360b0cde057",
        ),
        stack=[0x559EF0251226, 0x559EF02510D3, 0x7FE1FAA46249, 0x7FE1FAA46304, 0x559EF0251130],
    ),
    "i386.live": dict(
        facts=dict(pid=30538, ppid=30535, birth=316738, end="open", wall_ns=639321805),
        threads={
            (30538, "app", "start"): (39, 193250001),
            (30543, "worker", "größe"): (27, 97750000),
        },
        mapping=(0x56618000, 0x56619000, 0x1000, "405648e697201cbd14daf79861b3230167265d42"),
        stack=[0x5661829F, 0x566180FC, 0xF7B392D4, 0xF7B39397, 0x56618166],
    ),
}
KNOWN = {
    f"{version}/{name}": known
    for version, files in {"v1": V1, "v2": V2, "v3": V3}.items()
    for name, known in files.items()
}


def saved_facts(profile):
    prefix = "#symprof.process="
    (comment,) = [comment for comment in profile.comments if comment.startswith(prefix)]
    return dict(fact.split("=", 1) for fact in comment.removeprefix(prefix).split("\t"))


def thread_of(sample):
    return tuple(sample.labels[key] for key in ("tid", "thread", "phase"))


@pytest.mark.parametrize("name", KNOWN)
def test_stored_file_keeps_its_meaning(name):
    known = KNOWN[name]
    profile = pprof.read(symprof("--proto", FIXTURES / name, binary=True).stdout)

    assert profile.sample_types == [("samples", "count"), ("cpu", "nanoseconds")]
    assert profile.period == 4_000_000
    facts = {**COMMON_FACTS, **{key: str(value) for key, value in known["facts"].items()}}
    assert {key: saved_facts(profile).get(key) for key in facts} == facts

    assert {
        thread: tuple(profile.total(lambda s: thread_of(s) == thread, index) for index in (0, 1))
        for thread in map(thread_of, profile.samples)
    } == known["threads"]
    origins = {(sample.labels["pid"], sample.labels["mode"]) for sample in profile.samples}
    assert origins == {(known["facts"]["pid"], "user")}

    hottest = max(profile.samples, key=lambda sample: sample.value)
    assert [location.address for location in hottest.stack] == known["stack"]
    app = hottest.stack[0].mapping
    assert (app.start, app.limit, app.offset, app.build_id) == known["mapping"]
    assert hottest.stack[2].mapping.path.endswith("/libc.so.6")


# Version 4 of the live file adds the heap. By block size: the five values, and the labels that the
# sample has beyond those of its thread.
MAPPING, INHERITED, SAMPLED = (
    {"heap_kind": "mapping"},
    {"heap_inherited": "fork"},
    {"heap_interval": 4096},
)
EXACT_HEAP = {
    3000000: ([1, 3000000, 0, 0, 3000000], {}),
    100: ([1000, 100000, 1000, 100000, 0], {}),
    65536: ([1, 65536, 1, 65536, 0], MAPPING),
    1000000: ([1, 1000000, 1, 1000000, 0], {}),
}
HEAPS = {
    "heap.prof": EXACT_HEAP,
    "dump.heap": EXACT_HEAP,
    "recorded.pb.gz": EXACT_HEAP,
    "sampled.live": {
        **EXACT_HEAP,
        3000000: (EXACT_HEAP[3000000][0], SAMPLED),
        100: ([1026, 102650, 1026, 102650, 0], SAMPLED),
        1000000: (EXACT_HEAP[1000000][0], SAMPLED),
    },
    "child.live": {
        100: ([0, 0, 1000, 100000, 100000], INHERITED),
        65536: ([0, 0, 1, 65536, 65536], {**MAPPING, **INHERITED}),
        1000000: ([1, 1000000, 1, 1000000, 1000000], {}),
    },
}


@pytest.mark.parametrize("name", HEAPS)
def test_stored_heap_keeps_its_meaning(name):
    profile = pprof.read(symprof("--proto", FIXTURES / "v4" / name, binary=True).stdout)
    types = ["alloc_objects", "alloc_space", "inuse_objects", "inuse_space", "peak_space"]
    assert [kind for kind, _ in profile.sample_types[-5:]] == types
    assert {(s.labels["thread"], s.labels["phase"]) for s in profile.samples} == {("app", "größe")}
    assert {
        s.labels["bytes"]: (s.values[-5:], {k: v for k, v in s.labels.items() if "heap_" in k})
        for s in profile.samples
    } == HEAPS[name]


# Of the waiter's event and the holder's last: the start, the weight and the sample's value.
WAITS = {
    "waits.live": ("2941", (1489, 4997513216, 4997745112), (13698, 4984930304, 4985536783)),
    "waits.prof": ("2940", (2019, 4999610368, 4999647254), (15166, 4985978880, 4986491863)),
}


@pytest.mark.parametrize("name", WAITS)
def test_stored_waits_keep_their_meaning(name):
    profile = pprof.read(symprof("--proto", FIXTURES / "v4" / name, binary=True).stdout)
    (waiting, waiter), (holding, holder) = profile.events()[-2:]
    assert WAITS[name] == (
        waiter.labels["wait_holder"],
        (waiting.start_us, waiting.weight_ns, waiter.value),
        (holding.start_us, holding.weight_ns, holder.value),
    )
    assert (waiting.continues, holding.continues) == (False, True)
    assert (waiter.labels["wait"], holder.labels["wait"]) == ("lock", "sleep")
    assert waiter.labels["wait_on"] == holder.labels["held_lock"] == "app+0x4060"


def test_stored_heap_levels_keep_their_meaning():
    profile = pprof.read(symprof("--proto", FIXTURES / "v4/levels.live", binary=True).stdout)
    assert profile.timeline.heap_levels == [(501, 0)]
