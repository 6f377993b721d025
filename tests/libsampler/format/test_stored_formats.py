"""Files from each released version of the formats must stay readable, with the same meaning."""

import pytest

from harness import TESTS, pprof, symprof

FIXTURES = TESTS / "fixtures"
APP_64 = "69eeac2e17ff83818de2dc61fb16a6461dab00c9"
COMMON_FACTS = {
    "version": "1",
    "root": "1",
    "ppid": "4054",
    "uid": "0",
    "program": "app",
    "clock": "thread",
    "unwinder": "cfi",
    "frequency": "250",
}
# `threads` gives (samples, nanoseconds) by (tid, name, phase); `stack` is the hottest one.
V1 = {
    "x86_64.live": dict(
        facts=dict(pid=9237, end="open", wall_ns=309809730),
        threads={
            (9237, "app", "start"): (63, 201250000),
            (9292, "worker", "größe"): (31, 101500000),
        },
        mapping=(0x555B86F02000, 0x555B86F03000, 0x1000, APP_64),
        stack=[0x555B86F02226, 0x555B86F020D3, 0x7F0565A46249, 0x7F0565A46304, 0x555B86F02130],
    ),
    "i386.live": dict(
        facts=dict(pid=9355, end="open", wall_ns=349369308),
        threads={
            (9355, "app", "start"): (55, 200000000),
            (9446, "worker", "größe"): (27, 102000000),
        },
        mapping=(0x565A1000, 0x565A2000, 0x1000, "4d752e1ba95c32722c29043a6d9b3a470759e123"),
        stack=[0x565A1296, 0x565A10FC, 0xF76442D4, 0xF7644397, 0x565A1166],
    ),
    "x86_64.prof": dict(
        facts=dict(pid=9330, end="normal", cpu_ns=299234281, wall_ns=446792981),
        threads={
            (9330, "app", "start"): (51, 198500000),
            (9335, "worker", "größe"): (28, 100000000),
        },
        mapping=(0x558BDE1FF000, 0x558BDE200000, 0x1000, APP_64),
        stack=[0x558BDE1FF229, 0x558BDE1FF0D3, 0x7FB794E46249, 0x7FB794E46304, 0x558BDE1FF130],
    ),
}
V1["symbolized.pb.gz"] = V1["x86_64.prof"]  # what `symprof --proto` made of it


def saved_facts(profile):
    prefix = "#symprof.process="
    (comment,) = [comment for comment in profile.comments if comment.startswith(prefix)]
    return dict(fact.split("=", 1) for fact in comment.removeprefix(prefix).split("\t"))


def thread_of(sample):
    return tuple(sample.labels[key] for key in ("tid", "thread", "phase"))


@pytest.mark.parametrize("name", V1)
def test_version_1(name):
    known = V1[name]
    profile = pprof.read(symprof("--proto", FIXTURES / "v1" / name, binary=True).stdout)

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
