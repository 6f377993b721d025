"""--list and --disasm."""

import re
import shutil

import pytest

from harness import compile_source, pprof
from harness.binaries import Binary, symbolized
from harness.work_program import (
    PROGRAMS,
    build,
    find,
    line_of,
    recorded_as,
    report,
    store,
    stripped,
)


def sampled(program):
    """7 samples in code inlined into outer(), 3 in its own, and 2 in outer() called by itself."""
    from_main = find(program, "main", r"call.*outer|bl .*outer") + 1
    own, inlined = store(program, "outer", 0x1004), store(program, "outer", 0x1001)
    stacks = [inlined, from_main], [own, from_main], [own, own, from_main]
    return program.profile(*stacks, counts=[7, 3, 2])


def costs(listing):
    """Flat and cumulative cost by section, then by line number or address."""
    sections = {}
    for line in listing.splitlines():
        if heading := re.match(r"(ROUTINE|INLINED) [-=]+ (\S+)", line):
            rows = sections.setdefault(" ".join(heading.groups()), {})
        elif row := re.match(r" *(\d+|\.) +(\d+) +(\w+):", line):
            rows[row[3]] = (int(row[1].replace(".", "0")), int(row[2]))
    return sections


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_list_shows_inlined_cost_at_the_call_and_on_its_own_lines(compiler):
    listing = report(sampled(build(compiler=compiler)), "--list=^outer$").stdout
    assert listing.startswith(f"Total: 12\nROUTINE {'=' * 24} outer in {PROGRAMS}/work.c\n")
    assert re.search(r"(?m)^ +5 +12 \(flat, cum\) 100% of Total$", listing)
    assert costs(listing) == {
        "ROUTINE outer": {
            str(line_of("work.c", "outer calls")): (0, 7),
            str(line_of("work.c", "in outer")): (5, 5),
        },
        "INLINED innermost": {str(line_of("work.h", "in innermost")): (7, 7)},
    }
    assert re.search(r"(?m)^ +\. +\. +\d+:    helper\(\);$", listing)
    assert ":    sink = 0x1001; /* in innermost */" in listing


def test_list_of_inlined_functions_and_callers():
    assert costs(report(sampled(build()), "--list=innermost|main").stdout) == {
        "ROUTINE main": {str(line_of("work.c", "main calls")): (0, 12)},
        "ROUTINE innermost": {str(line_of("work.h", "in innermost")): (7, 7)},
    }


def test_list_needs_no_binary_once_the_profile_has_names():
    named = symbolized(sampled(recorded_as(build(), path="/gone/app")), build().path)
    assert "/* in outer */" in report(named, "--list=outer").stdout


def test_list_finds_moved_source_and_keeps_it_text(tmp_path):
    location = pprof.Location(lines=(pprof.Line("run", "/build/src/a b.go", 2),))
    profile = pprof.Profile().add([location], 4)
    listing = report(profile, "--list=run").stdout
    assert "--source_path" in listing and costs(listing) == {"ROUTINE run": {"2": (4, 4)}}

    (tmp_path / "a b.go").write_bytes("func run() {\r\n\tπ(\x1b[2J)\r\n}".encode())
    listing = report(profile, "--list=run", f"--source_path={tmp_path}").stdout
    assert "2:\tπ(\\x1b[2J)\n" in listing and "3:}\n" in listing

    (tmp_path / "a b.go").write_text("short\n")
    assert "has changed" in report(profile, "--list=run", f"--source_path={tmp_path}").stdout


def test_list_without_line_numbers_says_what_to_do():
    assert "build with -g" in report(sampled(build("-g0")), "--list=outer").stdout


@pytest.mark.parametrize("view", ["--list", "--disasm"])
def test_no_match(view):
    result = report(sampled(build()), f"{view}=absent", check=False)
    assert result.returncode == 2 and "matches no function" in result.stderr


@pytest.mark.parametrize(
    "compiler, flags",
    [("gcc", []), ("clang", []), ("gcc", ["-m32"]), ("aarch64-linux-gnu-gcc", [])],
)
def test_disasm(compiler, flags):
    program = build(*flags, compiler=compiler)
    listing = report(sampled(program), "--disasm=^(outer|main)$").stdout
    assert costs(listing) == {
        "ROUTINE main": {f"{find(program, 'main', 'call.*outer|bl .*outer'):x}": (0, 12)},
        "ROUTINE outer": {
            f"{store(program, 'outer', 0x1001):x}": (7, 7),
            f"{store(program, 'outer', 0x1004):x}": (5, 5),
        },
    }
    shown = {int(address, 16) for address in re.findall(r"(?m)^ *\S+ +\S+ +(\w+): ", listing)}
    extents = program.extent("outer"), program.extent("main")
    assert shown == {at for at, _ in program.instructions() if any(at in e for e in extents)}
    assert re.search(r"(call\w?|bl) \S+ <outer>", listing)
    assert f";innermost work.h:{line_of('work.h', 'in innermost')}\n" in listing
    assert "; sink = 0x1001; /* in innermost */\n" in listing


def test_disasm_of_stripped_code(tmp_path):
    address = store(build(), "outer", 0x1004)
    name = f"app+{build().address('outer'):#x}"
    profile = stripped(build(), tmp_path / "app").profile(address)
    for pattern in (re.escape(name), name):
        listing = report(profile, f"--disasm={pattern}").stdout
        assert costs(listing) == {f"ROUTINE {name}": {f"{address:x}": (1, 1)}}


def test_disasm_invents_nothing_after_an_unknown_instruction():
    source = ".globl main; .type main, @function; main: .byte 0x06, 0xb8; ret; .size main, 3\n"
    program = Binary(compile_source(source, "unknown.s", flags=["-Wa,--noexecstack"]))
    listing = report(program.profile(program.address("main") + 2), "--disasm=main").stdout
    assert re.findall(r"(?m)^ *(\S+) +\S+ +\w+: (\S+)", listing) == [
        (".", "(unknown"),
        ("1", "retq"),
    ]


def test_disasm_refuses_a_rebuilt_binary(tmp_path):
    named = symbolized(sampled(Binary(shutil.copy(build().path, tmp_path / "app"))))
    shutil.copy(build("-O1").path, tmp_path / "app")
    result = report(named, "--disasm=outer", check=False)
    assert result.returncode == 1 and "changed since the recording" in result.stderr
