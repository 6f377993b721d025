"""The walker links without the rest of the library, and walks a copy of another process's stack."""

from pathlib import Path

import pytest

from harness import BUILD, ROOT, compile_program, run
from harness.profiled import program

PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.parametrize("flags", [(), ("-no-pie",), ("-O0",)], ids=["pie", "fixed", "O0"])
def test_the_whole_chain_is_found_after_the_process_has_gone(flags):
    walker = compile_program(
        PROGRAMS / "copied_stack.c",
        flags=["-O2", "-include", BUILD / "config.h", f"-I{ROOT}/libsampler"],
        libs=[BUILD / f"libsampler/.libs/lib{name}.a" for name in ("walker", "format")],
    )
    target = program(PROGRAMS / "stops_itself.c", *flags)
    frames = [line.split(" ", 1) for line in run(walker, target).stdout.splitlines()]

    assert {Path(path).name for _, path in frames} == {target.name, "libc.so.6"}
    own = [offset for offset, path in frames if path == str(target)]
    names = run("addr2line", "--functions", "-e", target, *own).stdout.splitlines()[::2]
    assert [name.split(".")[0] for name in names] == [
        *("on_signal", "compare", "sort_numbers", "main", "_start")
    ]
