"""Identical functions that a linker or compiler folded into one."""

from pathlib import Path

import pytest

from harness import compile_program, compile_source, require_program, run, symprof
from harness.binaries import Binary, installed_debug_file, system_library
from harness.report_reading import flat, notes, report
from harness.work_program import store

TWINS = Path(__file__).parent / "programs/twins.c"
SHARED = "checksum_rows or never_run (shared code)"
BY_LINKER = ["-fno-ipa-icf", "-ffunction-sections", "-Wl,--icf=all"]
FOLDERS = {
    "gold": [*BY_LINKER, "-fuse-ld=gold"],
    "lld": [*BY_LINKER, "-fuse-ld=lld"],
    "gcc": ["-DLINKAGE=static"],
}


def twins(folder="gold", debug="-g"):
    program = Binary(compile_program(TWINS, flags=["-O2", debug, *FOLDERS[folder]]))
    assert program.address("never_run") == program.address("checksum_rows")
    return program


def twins_profile(program):
    main = program.address("main")
    shared = store(program, "never_run", 0x5001)
    return program.profile([shared, main], [program.address("parse"), main], counts=[300, 100])


@pytest.mark.parametrize("folder", FOLDERS)
def test_folded_functions_are_named_together_but_an_alias_is_not(folder, save):
    path = save(twins_profile(twins(folder)))
    assert flat(path) == {SHARED: 300, "parse": 100}
    [note] = notes(path)
    assert note.startswith("75.00% of the time is in code that 2 functions share")
    assert "checksum_rows, never_run" in note


@pytest.mark.parametrize("folder", FOLDERS)
def test_without_debug_information(folder, save):
    assert flat(save(twins_profile(twins(folder, "-g0"))))[SHARED] == 300


@pytest.mark.parametrize("relocations", [["-Wl,-q"], []])
def test_functions_that_bolt_folded(relocations, tmp_path):
    program = compile_program(TWINS, flags=["-O2", "-g", "-fno-ipa-icf", *relocations])
    options = "-icf", "-lite=0", "-update-debug-sections"
    run(require_program("llvm-bolt-16"), program, *options, "-o", tmp_path / "bolted")
    bolted = Binary(tmp_path / "bolted")
    assert bolted.names(map(bolted.address, ["never_run", "parse"])) == [SHARED, "parse"]


def test_functions_of_different_files_are_folded(save):
    units = [
        compile_source(f"int {name}(int n) {{ return n * 77; }}", f"{name}.c", flags=flags)
        for name in ("left", "right")
        for flags in [["-O2", "-g", "-ffunction-sections", "-c"]]
    ]
    flags = ["-shared", "-fuse-ld=lld", "-Wl,--icf=all", "-Wl,-Bsymbolic"]
    library = Binary(compile_program(*units, flags=flags, name="lib.so"))
    assert library.names([library.address("left")]) == ["left or right (shared code)"]


@pytest.fixture
def crowd(save, tmp_path):
    """A saved profile of code that 40 functions share, too many for one row to name."""
    source = "".join(f"int getter_{n:02}(int *p) {{ return p[77]; }}\n" for n in range(40))
    flags = ["-O2", "-g", *FOLDERS["gold"]]
    program = Binary(compile_source(source + "int main(void) {}", flags=flags))
    main = program.address("main")
    raw = save(program.profile([program.address("getter_00"), main], [main], counts=[300, 100]))
    symprof("--proto", f"--output={tmp_path / 'saved'}", raw)
    return tmp_path / "saved"


def test_every_candidate_is_kept_and_matches_a_filter(crowd):
    node = report(crowd)["nodes"][0]
    assert node["shared_by"] == [f"getter_{n:02}" for n in range(40)]
    assert node["name"] == " or ".join(node["shared_by"][:6]) + " or 34 more (shared code)"
    assert flat("--focus=^getter_39$", crowd) == {node["name"]: 300}
    assert flat("--ignore=^getter_39$", crowd) == {"main": 100}
    assert flat("--hide=^getter_39$", crowd) == {"main": 400}
    assert "getter_05 and 34 more" in " ".join(notes(crowd))


@pytest.mark.parametrize("view", ["--peek", "--callers", "--list", "--disasm"])
def test_every_candidate_matches_the_pattern_of_a_view(crowd, view):
    assert "(shared code)" in symprof(f"{view}=^getter_39$", crowd).stdout


def test_instances_of_a_template_keep_their_inlined_frames_and_constructors_are_not_shared():
    source = """
        volatile long sink;
        static inline __attribute__((always_inline)) void step() { sink = 0x5003; }
        template <class T> __attribute__((noinline)) void visit(T *) { step(); }
        template void visit(int *);
        template void visit(char *);
        struct Table { Table(); };
        Table::Table() { sink = 1; }
        int main() {}"""
    program = Binary(compile_source(source, "visit.cc", flags=["-O2", "-g", *FOLDERS["gold"]]))
    shared, constructor = program.frames(map(program.address, ["_Z5visit.*", "_ZN5TableC.*"]))
    assert [line.function for line in shared] == ["step", "visit<char> or visit<int> (shared code)"]
    assert constructor[-1].function == "Table::Table"


def test_no_alias_in_libc_is_taken_for_shared_code():
    libc = Binary(system_library("libc.so.6"))
    if not installed_debug_file(libc).exists():
        pytest.skip("libc6-dbg is not installed")
    starts = {extent.start for _, extent in Binary(installed_debug_file(libc)).functions if extent}
    assert [name for name in libc.names(starts) if "shared code" in name] == []
