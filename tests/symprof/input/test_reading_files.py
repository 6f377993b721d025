import gzip
import resource
import zlib

import pytest

from harness import SYMPROF, pprof, symprof, wire
from harness.made_up_files import at, legacy, named
from harness.paths import SANITIZED
from harness.report_reading import MS, costs, flat, notes, refusal, report, stacks

STACKS = {"main;a b;operator new(unsigned long) 2": 3, "main;größe": 4}
FOLDED = "main;a b;operator new(unsigned long) 2 3\nmain;größe 1\nmain;größe 3\n"
RECORDS = [(3, 0x400100, 0x400201, 0x400301), (2, 0x400110, 0x400201, 0x400301)]
BARE = named(STACKS).encode(compress=False)


def addresses(path):
    found = stacks("--addresses", path).items()
    return {tuple(int(f[:16], 16) for f in stack.split(";")): count for stack, count in found}


@pytest.mark.parametrize(
    "content",
    [
        BARE,
        gzip.compress(BARE),
        gzip.compress(BARE[:9]) + gzip.compress(BARE[9:]),
        BARE + wire.field(99, b"unknown") + b"\xf9\x06" + bytes(8),
        FOLDED,
        gzip.compress(FOLDED.encode()),
        FOLDED.replace("\n", "\r\n"),
        FOLDED.replace("\n", "\r"),
        FOLDED.rstrip(),
        "\ufeff" + FOLDED,
        "\n\n# taken on day 3\n" + FOLDED.replace("\n", "  \n\t\n"),
        FOLDED.replace(" 3\n", "\t3.0\n"),
    ],
    ids=range(12),
)
def test_forms_of_one_profile(save, content):
    path = save(content)
    assert stacks(path) == STACKS
    piped = symprof("--collapsed", "-", input=path.read_bytes(), binary=True)
    assert piped.stdout.decode() == symprof("--collapsed", path).stdout


def test_folded_lines_that_could_be_misread(save):
    assert stacks(save("#note 1\n# a;b 2\n#private;f 3\n")) == {"#private;f": 3}
    assert "two numbers" in report(save("a;b 1 2\na;c 3 4\n"))["header"][0]


def test_sparse_ids_and_unpacked_fields_in_any_order(save):
    fields = [
        (2, wire.field(1, 2**63) + wire.field(1, 7) + wire.field(2, 5)),
        (4, wire.field(1, 2**63) + wire.field(2, 77) + wire.field(4, wire.message(900))),
        (4, wire.field(1, 7) + wire.field(4, wire.message(1))),
        (5, wire.message(900, 3)),
        (5, wire.message(1, 0, 4)),
        (1, wire.message(1, 2)),
        *((6, text) for text in (b"", b"events", b"count", b"leaf", b"root")),
    ]
    assert stacks(save(b"".join(wire.field(*pair) for pair in fields))) == {"root;leaf": 5}


def test_any_sample_types(save):
    types = [("alloc_objects", "count"), ("alloc_space", "bytes"), ("inuse_space", "bytes")]
    path = save(pprof.Profile(sample_types=types).add(["f"], 7, 3 << 20, 2048))
    assert "2kB   100%" in symprof(path).stdout
    assert "3MB   100%" in symprof("--sample_index=alloc_space", path).stdout
    assert report("--sample_index=0", path)["total"] == 7
    assert notes("--sample_index=alloc_space", path) == []
    (note,) = notes(path)
    assert "--alloc_space shows what allocated 3MB" in note


def test_stored_frame_patterns(save):
    base = named({"main;alloc_a;inner": 1, "main;alloc_b": 2, "alloc_a;work": 4})
    data = base.encode(compress=False)
    first = len(wire.Fields(data).repeated[6])
    data += wire.field(6, b"alloc_.*") + wire.field(6, b"alloc_b")
    data += wire.field(7, first) + wire.field(8, first + 1)
    assert stacks(save(data)) == {"main": 1, "main;alloc_b": 2, "alloc_a;work": 4}


@pytest.mark.parametrize("word", ["<I", ">I", "<Q", ">Q"])
def test_legacy_keeps_a_caller_that_all_stacks_share(save, word):
    path = save(legacy(RECORDS, word))
    assert addresses(path) == {(0x400300, 0x400200, 0x400100): 3, (0x400300, 0x400200, 0x400110): 2}
    assert report(path)["total"] == 50 * MS


def test_legacy_keeps_a_shared_caller_in_libc(save):
    path = save(legacy([(1, 0x400100 + n, 0x70000101, 0x400301) for n in range(40)]))
    assert stacks("--modules", path) == {"my app;libc.so.6;my app": 40}


def test_legacy_drops_frames_that_old_writers_added(save):
    trampoline = [(1, 0x400100, 0x70000101, 0x400301), (1, 0x70000500, 0x70000101, 0x400401)]
    assert addresses(save(legacy(trampoline))) == {
        (0x400300, 0x400100): 1,
        (0x400400, 0x70000500): 1,
    }
    doubled = [(1, leaf, leaf, 0x400301) for leaf in (0x400100, 0x400110)]
    assert addresses(save(legacy(doubled))) == {(0x400300, 0x400100): 1, (0x400300, 0x400110): 1}


def test_legacy_maps(save):
    records = [(1, 0x400100), (2, 0x70000100), (4, 0x71000100), (8, 0x410100)]
    expected = {"my app": 1, "libc.so.6": 2, "[generated code]": 4, "<unknown>": 8}
    assert flat("--modules", save(legacy(records))) == expected
    brief = "build=/b\r\n400000-410000 $build/tool (@0) abcd\r\n"
    result = report(save(legacy(records[:1], text=brief)))
    assert result["nodes"][0]["module"] == "/b/tool" and "Build ID: abcd" in result["header"]


def test_legacy_without_trailer_says_so(save):
    result = report(save(legacy(RECORDS, trailer=False)))
    assert result["total"] == 50 * MS and "no trailer" in result["header"][0]


def test_legacy_shows_what_gperftools_keeps_quiet(save):
    records = [(1, *range(0x400100, 0x400100 + depth)) for depth in (252, 254, 300)]
    assert costs(save(legacy(records)))["[truncated: too deep]"] == (0, 1)
    assert "times may be too low" in symprof(save(legacy(RECORDS, period_us=250))).stdout
    assert "times may be too low" not in symprof(save(legacy(RECORDS, period_us=4000))).stdout


def test_legacy_java(save):
    text = " 0x3 GC\n 0x4 a.B.run(int) (B.java:17)\n"
    path = save(legacy([(2, 3, 4)], ">I", text, version=1))
    assert stacks("--lines", path) == {"a.B.run(int) B.java:17;GC": 2}


def deep_stack(depth):
    return ";".join(["f"] * depth) + " 1\n"


DAMAGED = {
    "is empty": b"",
    "not a profile": b"Dear diary,\nnothing happened.\n",
    "neither pprof": bytes(range(253, 0, -1)),
    "perf's own format": b"PERFILE2" + bytes(100),
    "cut short: its gzip": gzip.compress(BARE)[:-9],
    "gzip data is damaged": gzip.compress(BARE)[:-8] + bytes(8),
    "cut short inside a field": BARE[:-3],
    "an id is used twice": BARE + BARE,
    "two profiles end to end": pprof.Profile(time_nanos=1).encode() * 2,
    "location that it lacks": BARE + wire.field(2, wire.message(99, b"\1\1")),
    "do not match its sample types": BARE + wire.field(2, wire.message(1, 1)),
    "string that it lacks": BARE + wire.field(13, 999),
    "function that it lacks": BARE + wire.field(4, wire.message(50, 0, 0, wire.message(50))),
    "has the id 0": BARE + wire.field(5, b""),
    "wrong wire type": BARE + wire.field(2, 1),
    "inside its header": legacy(RECORDS)[:30],
    "inside the record at byte 40": legacy(RECORDS)[:70],
    "count is impossible": legacy([(2**63, 0x400100)]),
    "line 3: folded stacks must end": "a;b 1\n\na;c\n",
    "line 1: folded stacks must end": "a;b 1,5\n",
    "limit of 100000 frames": deep_stack(100001),
    "limit of 2^61": f"a {2**61}\nb 1\n",
    "200 times its size": BARE
    + wire.field(6, b"x" * 100000)
    + wire.field(13, wire.varint(len(wire.Fields(BARE).repeated[6])) * 100000),
    "live profile": b"SAMPLIVE" + bytes(10),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_damaged_files_are_refused(save, cause):
    path = save(DAMAGED[cause])
    message = refusal(path)
    assert f"{path}: " in message and cause in message


def test_things_that_are_no_profile(tmp_path, sample):
    assert f"{tmp_path}/absent: No such file" in refusal(sample, tmp_path / "absent")
    assert "Is a directory" in refusal(tmp_path)
    assert "program or library, not a profile" in refusal(SYMPROF)
    assert "standard input: the file is empty" in refusal("-")


@pytest.mark.parametrize("view", ["--text", "--dot", "--callers=f", "--callgrind", "--traces"])
def test_the_deepest_stack_allowed(save, view):
    assert "f" in symprof(view, save(deep_stack(100000))).stdout


def test_gzip_bomb_is_refused_under_a_memory_cap(save):
    def cap_memory():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

    packer = zlib.compressobj(wbits=31)
    member = packer.compress(bytes(16 << 20)) + packer.flush()
    assert "inflates more than 200-fold" in refusal(save(member * 512), preexec_fn=cap_memory)


def test_merging_sums_across_load_addresses(save):
    def loaded_at(start):
        mapping = pprof.Mapping(start, start + 0x1000, 0, "/gone/app", "ab")
        return save(pprof.Profile(mappings=[mapping]).add([start + 0x10], 3))

    first = loaded_at(0x10000)
    assert addresses(first) == {(0x10010,): 3}
    assert flat("--addresses", first, loaded_at(0x50000), first) == {"0000000000010010 [app]": 9}


def test_merging_keeps_the_types_in_common(save):
    timed = save({"main;f": 2})
    assert costs(timed, save("main;f 3\n"), timed) == {"f": (7, 7), "main": (0, 7)}
    wall = save(pprof.Profile(sample_types=[("samples", "count"), ("wall", "nanoseconds")]))
    assert "measures samples/count, wall/nanoseconds" in refusal(timed, wall)


def test_namesakes_stay_apart(save):
    one, two = (pprof.Mapping(n << 16, n + 1 << 16, 0, f"/gone/{n}.so", "", True) for n in (1, 2))
    profile = pprof.Profile()
    frames = [
        at("helper", "/src/a/util.c"),
        at("helper", "/src/b/util.c"),
        at("init", mapping=one),
        at("init", mapping=two),
        at("shared", "/src/a/../x.h", mapping=one),
        at("shared", "/src/x.h", mapping=two),
    ]
    for number, frame in enumerate(frames):
        profile.add([frame], 1 << number)
    assert flat(save(profile)) == {
        "helper (a/util.c)": 1,
        "helper (b/util.c)": 2,
        "init (1.so)": 4,
        "init (2.so)": 8,
        "shared": 48,
    }


def test_overloads_gain_their_parameters(save):
    profile = pprof.Profile()
    for number, symbol in enumerate(["_Z3addi", "_Z3addd", "_Z3addi.cold", "_Z3subi"]):
        profile.add([pprof.Location(lines=(pprof.Line(symbol, "a.cc"),))], 1 << number)
    assert flat(save(profile)) == {"add(int)": 5, "add(double)": 2, "sub": 8}
