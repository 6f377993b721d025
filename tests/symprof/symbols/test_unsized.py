"""Assembly functions whose symbols have no size, and that have no unwind data."""

import pytest

from harness import compile_source
from harness.binaries import Binary
from harness.work_program import stripped

X86 = """
    .text
    .globl typed, untyped, rotated, tail_call
    .type typed, @function
    .type rotated, @function
    .type tail_call, @function
typed:
    test %edi, %edi
    jz done
again:
    dec %edi
    jnz again
    ret
done:
    ret
helper:
    nop; ret
untyped:
    jmp *%rax
untyped.case:
    nop; ret
rotated:
    jmp 2f
1:  dec %edi
2:  jnz 1b
    ret
tail_call:
    jmp second
first:
    nop; ret
second:
    nop; ret
    .type sized, @function
sized:
    ret
    .size sized, 1
    nop
    .section .note.GNU-stack, "", @progbits
"""
AARCH64 = """
    .text
    .globl typed
    .type typed, %function
typed:
    bl helper
    cbz x0, done
    ret
done:
    ret
helper:
    ret
"""
LIBRARY = ["-shared", "-nostdlib"]


def runs(binary, start, stop):
    """The names from `start` to `stop`, each with its number of bytes."""
    names = binary.names(range(start, stop))
    names = ["?" if "+0x" in name else name for name in names]
    starts = [i for i, name in enumerate(names) if i == 0 or name != names[i - 1]]
    return [(names[i], end - i) for i, end in zip(starts, [*starts[1:], len(names)])]


@pytest.fixture
def library():
    return Binary(compile_source(X86, "unsized.s", flags=LIBRARY))


def test_a_function_lasts_until_the_next_and_takes_in_its_labels(library):
    assert runs(library, library.address("typed"), library.address("sized") + 2) == [
        ("typed", 10),
        ("helper", 2),
        ("untyped", 4),
        ("rotated", 7),
        ("tail_call", 2),
        ("first", 2),
        ("second", 2),
        ("sized", 1),
        ("?", 1),
    ]


def test_in_a_stripped_file_it_ends_with_its_code(library, tmp_path):
    bare = stripped(library, tmp_path / "bare.so")
    assert runs(bare, library.address("typed"), library.address("sized") + 2) == [
        ("typed", 10),
        ("?", 2),
        ("untyped", 2),
        ("?", 2),
        ("rotated", 7),
        ("tail_call", 2),
        ("?", 6),
    ]


def test_aarch64():
    compiler = "aarch64-linux-gnu-gcc"
    library = Binary(compile_source(AARCH64, "unsized.s", flags=LIBRARY, compiler=compiler), 65536)
    start = library.address("typed")
    assert runs(library, start, start + 20) == [("typed", 16), ("helper", 4)]
