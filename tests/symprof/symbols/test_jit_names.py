"""Perf maps and jitdumps: made-up ones, and those of node and java."""

import os
import struct
import time
from pathlib import Path

import pytest

from harness import LIBRARY, fuzz, pprof, require_program, run, symprof
from harness.work_program import prose

PROGRAMS = Path(__file__).parent / "programs"

PID = 2**22 + 77  # above any real one
START = 5 * 10**9  # on the monotonic clock


def jit_profile(folder, *addresses, pid=PID, uid=os.geteuid(), age=0):
    profile = pprof.Profile(time_nanos=time.time_ns() - age * 10**9)
    profile.add_facts(version=1, pid=pid, uid=uid, program="node", end="normal")
    profile.add_facts(monotonic_ns=START, wall_ns=10**9)
    for address in addresses:
        profile.add([address], 1, pid=pid)
    return profile.write(folder / f"{pid}.prof")


def lines(*profiles):
    named = pprof.read(symprof("--proto", *profiles, binary=True).stdout)
    return [sample.stack[0].lines[0] if sample.names else None for sample in named.samples]


def names(*profiles):
    return [line and line.function for line in lines(*profiles)]


PERF_MAP = (
    "7f0000001000 100 JS:~old\n"
    "0x00007f0000002000 0x0000000000000010 long T.hot(int, java.util.List<T>)\r\n"
    "7f0000003000 10 RegExp:a\n"
    "b; c\n"
    "\n"
    "7f0000001080 10 JS:*größe /a b.js:1:13\n"
    "7f0000004000 10 \r"
    "7f0000005000 0 empty\n"
    "ffffffffffffffff 7f0000006000 wraps"
).encode()


def test_perf_map(tmp_path):
    (tmp_path / f"perf-{PID}.map").write_bytes(PERF_MAP)
    expected = {
        0x1000: "JS:old",
        0x1080: "JS:größe (a b.js)",
        0x1090: "JS:old",
        0x1100: None,
        0x200F: "long T.hot(int, java.util.List<T>)",
        0x3000: "RegExp:a",
        0x4000: "[anonymous]",
        0x5000: None,
    }
    profile = jit_profile(tmp_path, *(0x7F0000000000 + offset for offset in expected))
    assert names(profile) == list(expected.values())


def test_each_process_has_its_own_map(tmp_path):
    for pid, name in {PID: "first", PID + 1: "second"}.items():
        (tmp_path / f"perf-{pid}.map").write_text(f"1000 10 {name}\n")
    profiles = [jit_profile(tmp_path, 0x1000, pid=pid) for pid in (PID, PID + 1)]
    assert names(*profiles) == ["first", "second"]


def in_namespace(folder, number, age=0, **facts):
    path = jit_profile(folder, 0x1000, age=age)
    profile = pprof.read(path).add_facts(pid_ns=number, **{"birth": number, **facts})
    return profile.write(folder / f"{number}.prof")


def test_a_map_goes_to_only_one_of_the_processes_with_its_pid(tmp_path):
    (tmp_path / f"perf-{PID}.map").write_text("1000 10 mine\n")
    writer = in_namespace(tmp_path, 1)
    assert names(writer, in_namespace(tmp_path, 2, age=60)) == ["mine", None]
    together = [writer, in_namespace(tmp_path, 3)]
    assert names(*together) == [None, None]
    assert "several processes had that pid" in prose(symprof(*together))
    (tmp_path / "apart").mkdir()
    (tmp_path / f"apart/perf-{PID}.map").write_text("1000 10 other\n")
    assert names(writer, in_namespace(tmp_path / "apart", 4)) == ["mine", "other"]


@pytest.mark.parametrize("age, expected", [(50, "early"), (200, None)])
def test_a_map_may_be_older_than_the_parts_that_are_left(tmp_path, age, expected):
    path = tmp_path / f"perf-{PID}.map"
    path.write_text("1000 10 early\n")
    os.utime(path, (time.time() - age,) * 2)
    born_100_s_ago = dict(birth=0, monotonic_ns=100 * 10**9)
    assert names(in_namespace(tmp_path, 1, part=3, **born_100_s_ago)) == [expected]


def test_unnamed_code_is_shown_as_generated_with_the_switch_that_names_it(tmp_path):
    text = prose(symprof(jit_profile(tmp_path, 0x1000)))
    assert "[generated code]" in text and "--perf-basic-prof" in text


def test_a_saved_profile_keeps_its_names_and_remedy_without_the_map(tmp_path):
    path, saved = tmp_path / f"perf-{PID}.map", tmp_path / "saved"
    path.write_text("1000 10 hot\n")
    profile = pprof.Profile().add_facts(version=1, pid=PID, program="java")
    profile.add([0x1000], 1, pid=PID).add([0x2000], 1, pid=PID)
    symprof("--proto", f"--output={saved}", profile.write(tmp_path / "raw"))
    path.unlink()
    assert names(saved) == ["hot", None]
    assert "JIT file leaves it out" in prose(symprof(saved))


def check_refused(profile, cause):
    assert names(profile) == [None]
    assert cause in prose(symprof(profile))


def test_stale_maps_are_refused(tmp_path):
    path = tmp_path / f"perf-{PID}.map"
    path.write_text("1000 10 other\n")
    check_refused(jit_profile(tmp_path, 0x1000, age=86400), "by a later process")
    os.utime(path, (time.time() - 60,) * 2)
    check_refused(jit_profile(tmp_path, 0x1000), "of an earlier process")


def test_another_users_map_is_refused(tmp_path):
    path = tmp_path / f"perf-{PID}.map"
    path.write_text("1000 10 planted\n")
    if os.geteuid() == 0:
        os.chown(path, 4321, -1)
    check_refused(jit_profile(tmp_path, 0x1000, uid=4322), "the process ran as user 4322")


@pytest.mark.parametrize(
    "make, cause",
    [
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to("/etc/passwd"), "symbolic link"),
        (lambda path: path.write_text("words\n"), "START SIZE NAME"),
        (lambda path: (path.touch(), os.truncate(path, 5 << 30)), "larger than 4 GiB"),
    ],
)
def test_what_is_no_map_is_refused(make, cause, tmp_path):
    make(tmp_path / f"perf-{PID}.map")
    check_refused(jit_profile(tmp_path, 0x1000), cause)


def jitdump(order="<", padding=0, shift=0, name=b"hot", files=(b"/a.js", b"\xff")):
    def record(kind, when, layout, *fields, tail=b""):
        body = struct.pack(order + layout, *fields) + tail
        return struct.pack(order + "IIQ", kind, 16 + len(body), when) + body

    def load(when, address, index, name):
        fields = PID, PID, address, address, 0x20, index
        return record(0, when, "IIQQQQ", *fields, tail=name + b"\0" + bytes(0x23))

    def entry(address, line, file):
        return struct.pack(order + "QII", address + shift, line, 0) + file + b"\0"

    entries = entry(0x1000, 7, files[0]) + entry(0x1010, 9, files[1])
    return b"".join(
        [
            struct.pack(order + "6IQQ", 0x4A695444, 1, 40, 62, padding, PID, 0, 0),
            load(START - 1, 0x1000, 1, b"replaced"),
            record(2, START, "QQ", 0x1000, 2, tail=entries),
            record(4, START, "QQQ", 0, 0, 0),
            load(START, 0x1000, 2, name),
            record(1, START + 1, "IIQQQQQ", PID, PID, 0x2000, 0x1000, 0x2000, 0x20, 2),
            load(START + 2 * 10**9, 0x1000, 3, b"made after the profile"),
            load(START, 0x3000, 4, b"cut short")[:-40],
        ]
    )


@pytest.mark.parametrize("dump", [jitdump(), jitdump(">"), jitdump("<", 0xDEADBEEF, 0x40)], ids=len)
def test_jitdump(dump, tmp_path):
    (tmp_path / f"jit-{PID}.dump").write_bytes(dump)
    found = lines(jit_profile(tmp_path, 0x100F, 0x1010, 0x2010, 0x3000))
    assert [line and (line.function, line.file, line.line) for line in found] == [
        ("hot", "/a.js", 7),
        ("hot", "/a.js", 9),
        ("hot", "/a.js", 9),
        None,
    ]


def v8_dump():
    """The script's name in each entry is overwritten, as node 20 leaves it."""
    return jitdump("<", 0xDEADBEEF, 0x40, b"JS:*get x /a b.js:6:1", [b"Q\0\0\xea.js"] * 2)


def test_script_names_that_node_garbles_are_recovered(tmp_path):
    (tmp_path / f"jit-{PID}.dump").write_bytes(v8_dump())
    found = lines(jit_profile(tmp_path, 0x100F, 0x1010))
    assert [(line.file, line.line) for line in found] == [("/a b.js", 7), ("/a b.js", 9)]


@pytest.mark.parametrize(
    "reader, seeds", [("perf_map", [PERF_MAP]), ("jitdump", [jitdump(), jitdump(">"), v8_dump()])]
)
def test_fuzz(reader, seeds):
    parts = ["symbols/jit_code", "symbols/range_index", f"symbols/{reader}"]
    parts += [f"util/{name}" for name in "alloc error escape huge_pages key_table progress".split()]
    fuzz(f"tests/fuzz/{reader}.c", *(f"tools/symprof/{part}.c" for part in parts), seeds=seeds)


def profile_runtime(folder, *command):
    """Returns the named profile, and removes the map that the runtime left in /tmp."""
    run(*command, env={"CPUPROFILE": folder / "out.prof", "LD_PRELOAD": LIBRARY}, cwd=folder)
    left = Path(f"/tmp/perf-{pprof.read(folder / 'out.prof').facts['pid']}.map")
    try:
        return pprof.read(symprof("--proto", folder / "out.prof", binary=True).stdout)
    finally:
        left.unlink(missing_ok=True)


def check_hot_function(profile, name, caller):
    """Start-up and compilation take some of the time; the loop, far more than a quarter."""
    hot = [sample for sample in profile.samples if name in sample.leaf]
    total = sum(sample.value for sample in hot)
    assert total > profile.total() / 4
    assert sum(sample.value for sample in hot if caller in sample.names) > total * 0.9


@pytest.mark.parametrize("switch", ["--perf-basic-prof", "--perf-prof"])
def test_node(switch, tmp_path):
    profile = profile_runtime(tmp_path, require_program("node"), switch, PROGRAMS / "hot.js")
    check_hot_function(profile, "hot.js", "node::Start")


@pytest.mark.parametrize("is_named", [False, True])
def test_a_note_says_how_to_name_what_node_interprets(is_named, tmp_path):
    switch = "--interpreted-frames-native-stack"
    switches = ["--perf-basic-prof"] + [switch] * is_named
    profile = profile_runtime(tmp_path, require_program("node"), *switches, PROGRAMS / "hot.js")
    assert (switch in prose(symprof(profile.write(tmp_path / "named")))) != is_named


def test_java(tmp_path):
    run(require_program("javac"), "-d", tmp_path, PROGRAMS / "Hot.java")
    switches = ["+UnlockDiagnosticVMOptions", "+DumpPerfMapAtExit", "+PreserveFramePointer"]
    profile = profile_runtime(tmp_path, "java", *(f"-XX:{s}" for s in switches), "-cp", ".", "Hot")
    check_hot_function(profile, "Hot.", "JavaMain")
