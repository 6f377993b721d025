"""Symbols, extents, stubs and architectures."""

import ctypes
import re

import pytest

from harness import compile_source, pprof, run
from harness.binaries import Binary, installed_debug_file, symbolized, system_library
from harness.work_program import (
    build,
    check_inline_chain,
    find,
    flat_rows,
    prose,
    report,
    store,
    stripped,
)

AARCH64 = "aarch64-linux-gnu-gcc"
LAYOUTS = {
    "pie": ("gcc", []),
    "non-pie": ("gcc", ["-no-pie", "-fno-pie"]),
    "shared": ("gcc", ["-shared", "-fPIC"]),
    "static": ("gcc", ["-static"]),
    "bind-now": ("gcc", ["-Wl,-z,now"]),
    "cet": ("gcc", ["-fcf-protection", "-Wl,-z,ibtplt"]),
    "gold": ("gcc", ["-fuse-ld=gold"]),
    "lld": ("clang", ["-fuse-ld=lld"]),
    "i386": ("gcc", ["-m32"]),
    "i386-non-pie": ("gcc", ["-m32", "-no-pie", "-fno-pie"]),
    "i386-bind-now": ("gcc", ["-m32", "-Wl,-z,now"]),
    "i386-static": ("gcc", ["-m32", "-static"]),
    "aarch64": (AARCH64, []),
    "aarch64-bti": (AARCH64, ["-no-pie", "-Wl,-z,force-bti,-z,pac-plt"]),
}


@pytest.fixture(params=LAYOUTS)
def program(request):
    compiler, flags = LAYOUTS[request.param]
    if "-m32" in flags and "/" not in run("gcc", "-m32", "-print-file-name=libc.a").stdout:
        pytest.skip("there is no 32-bit C library")
    return build(*flags, compiler=compiler, page=65536 if compiler == AARCH64 else 4096)


def test_inlined_frames_and_lines(program):
    check_inline_chain(program)


def test_stripped_code_is_grouped_by_its_unwind_extent(program, tmp_path):
    is_x86 = "AArch64" not in run("readelf", "-h", program.path).stdout
    run("strip" if is_x86 else "aarch64-linux-gnu-strip", program.path, "-o", tmp_path / "app")
    helpers = [extent for name, extent in program.functions if name == "helper"]
    profile = Binary(tmp_path / "app").profile(*(at for e in helpers for at in (e[0], e[-1])))
    assert flat_rows(profile) == {f"app+{extent.start:#x}": 2 for extent in helpers}
    assert "--debug-file" in prose(report(profile))


@pytest.mark.parametrize(
    "program", [name for name in LAYOUTS if name != "i386-static"], indirect=True
)
def test_plt_stubs(program):
    """The calls in other() lead to the stubs, whatever shape the linker gave them."""
    extent = program.extent("other")
    code = program.instructions(f"--start-address={extent.start}", f"--stop-address={extent.stop}")
    calls = [re.match(r"(?:call\w*|bl) 0x(\w+)", text) for _, text in code]
    plts = [addresses for name, addresses in program.sections.items() if "plt" in name]
    stubs = [int(c[1], 16) for c in calls if c and any(int(c[1], 16) in plt for plt in plts)]
    is_static = ".dynsym" not in program.sections
    names = program.names(stubs)
    assert [name for name in names if name != "abort@plt"] == (
        ["strlen@plt"] if is_static else ["puts@plt", "strlen@plt"]
    )
    assert program.names(stub + 5 for stub in stubs) == names


def test_a_function_and_its_cold_part_are_one_row(tmp_path):
    program = build()
    addresses = store(program, r"other\.cold", 0x2002), program.address("other")
    assert flat_rows(program.profile(*addresses)) == {"other": 2}
    run("objcopy", "--strip-debug", program.path, tmp_path / "app")
    assert flat_rows(Binary(tmp_path / "app").profile(*addresses)) == {"other": 2}


def test_the_parts_that_bolt_makes_are_one_row():
    parts = ["scan", "scan.warm", "scan.cold.0", "scan.org.0"]
    source = "".join(
        f'void f{n}(void) __asm__("{p}"); void f{n}(void) {{}}' for n, p in enumerate(parts)
    )
    program = Binary(compile_source(source + "int main(void) {}", flags=["-O0"]))
    assert flat_rows(program.profile(*(program.address(re.escape(p)) for p in parts))) == {
        "scan": 4
    }


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_static_namesakes_stay_apart(debug):
    program = build(debug)
    first, second = sorted(e[-1] for name, e in program.functions if name == "helper")
    rows = flat_rows(program.profile(first, second, counts=[1, 2]), "--noinlines")
    assert rows == {"helper (work.c)": 1, "helper (other.c)": 2}


ASSEMBLY = """
    .text
    .globl main, sized, unsized
    .type main, @function
main: ret
    .size main, 1
    .type sized, @function
sized: nop; ret
    .size sized, 2
    .fill 6, 1, 0x90  # no symbol, no unwind data
    .cfi_startproc
    nop; nop; ret     # no symbol
    .cfi_endproc
unsized:
    .cfi_startproc
    nop; nop; nop; ret
    .cfi_endproc
    nop
    .section .note.GNU-stack, "", @progbits
"""


def test_no_address_takes_a_neighbours_name():
    program = Binary(compile_source(ASSEMBLY, "gaps.s", flags=[]))
    sized = program.address("sized")
    gap = f"gaps+{sized + 2:#x}..{sized + 8:#x}"
    *names, after = program.names(sized + offset for offset in (1, 2, 7, 8, 10, 11, 14, 15))
    assert names == ["sized", gap, gap, *[f"gaps+{sized + 8:#x}"] * 2, "unsized", "unsized"]
    assert after.startswith(f"gaps+{sized + 15:#x}..")


def test_libc_functions_have_the_names_that_programs_use():
    libc = Binary(system_library("libc.so.6"))
    names = ["malloc", "free", "calloc", "realloc", "read", "write", "printf", "fwrite", "qsort"]
    assert libc.names(libc.address(name) for name in names) == names


def test_internal_names_come_from_the_installed_debug_file():
    libc = Binary(system_library("libc.so.6"))
    if not installed_debug_file(libc).exists():
        pytest.skip("libc6-dbg is not installed")
    debug = Binary(installed_debug_file(libc))
    names = ["_int_malloc", "_int_free", "__strcmp_avx2", "malloc", "free"]
    assert libc.names(debug.address(name) for name in names) == names


def test_exported_names_of_a_stripped_library():
    library = Binary(system_library("libstdc++.so.6"))
    addresses = [library.address("__dynamic_cast") + 1, library.address("_Znwm")]
    assert library.names(addresses) == ["__dynamic_cast", "operator new"]


def test_vdso(tmp_path):
    with open("/proc/self/maps") as maps:
        line = next(line for line in maps if "[vdso]" in line)
    start, end = (int(number, 16) for number in line.split()[0].split("-"))
    (tmp_path / "vdso").write_bytes(ctypes.string_at(start, end - start))
    vdso = Binary(tmp_path / "vdso")

    def profile(build_id):
        mapping = pprof.Mapping(start, end, 0, "[vdso]", build_id)
        return pprof.Profile(mappings=[mapping]).add([start + vdso.address("clock_gettime")], 1)

    assert symbolized(profile(vdso.build_id)).samples[0].names == ["clock_gettime"]
    assert list(flat_rows(profile("0123abcd"))) == ["[vdso]"]


def test_names_that_a_profile_has_are_left_alone():
    program = build()
    lines = (pprof.Line("main.(*T[go.shape.int]).run<-chan", "t.go", 7),)
    location = pprof.Location(program.bias + program.address("outer"), program.mapping, lines)
    named = symbolized(pprof.Profile(mappings=[program.mapping]).add([location], 1))
    assert named.samples[0].names == [lines[0].function]


def test_a_caller_is_named_by_its_call_even_at_the_end_of_a_function(tmp_path):
    program = build()
    call = find(program, r"other\.cold", "call")
    assert call + 5 == program.extent(r"other\.cold").stop
    assert program.names([call + 4]) == ["other"]
    [name] = stripped(program, tmp_path / "app").names([call + 4])
    assert name == f"app+{program.address('other.cold'):#x}"


def test_an_internal_alias_of_glibc_is_the_last_choice():
    source = """
        static __attribute__((used)) void ____parse(void) {}
        static __attribute__((used, alias("____parse"))) void __GI_____parse(void);
        int main(void) {}"""
    binary = Binary(compile_source(source, flags=["-O0"]))
    assert flat_rows(binary.profile(binary.extent("____parse").start)) == {"____parse": 1}
