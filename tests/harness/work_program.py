"""programs/work.c, and what is true of it however it is built."""

import re
import shutil
from dataclasses import replace

from . import TESTS, compile_program, run, symprof
from .binaries import Binary

PROGRAMS = TESTS / "harness/programs"
SOURCES = [PROGRAMS / "work.c", PROGRAMS / "other.c"]


def build(*flags, compiler="gcc", **options):
    program = compile_program(*SOURCES, flags=["-O2", "-g", *flags], compiler=compiler)
    return Binary(program, **options)


def copy(binary, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return Binary(shutil.copy(binary.path, path))


def stripped(binary, path, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--strip-all", *options, binary.path, path)
    return Binary(path)


def debug_file(binary, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", binary.path, path)
    return path


def recorded_as(binary, **changes):
    """The same file, with other facts in its mapping."""
    other = Binary(binary.path)
    other.mapping = replace(other.mapping, **changes)
    return other


def line_of(file, mark):
    lines = (PROGRAMS / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {mark} */" in line)


def find(binary, function, pattern):
    """The first instruction of a function that matches."""
    extent = binary.extent(function)
    limits = f"--start-address={extent.start}", f"--stop-address={extent.stop}"
    return next(at for at, text in binary.instructions(*limits) if re.search(pattern, text))


def store(binary, function, constant):
    return find(binary, function, rf"\${constant},|#{constant}\b")


def check_inline_chain(binary, *arguments, original=None, **options):
    """`original` is the unstripped build."""
    address = store(original or binary, "outer", 0x1001)
    [frames] = binary.frames([address], *arguments, **options)
    assert [(frame.function, frame.file, frame.line) for frame in frames] == [
        ("innermost", str(PROGRAMS / "work.h"), line_of("work.h", "in innermost")),
        ("middle", str(PROGRAMS / "work.c"), line_of("work.c", "middle calls")),
        ("outer", str(PROGRAMS / "work.c"), line_of("work.c", "outer calls")),
    ]


def report(profile, *arguments, **options):
    """symprof's output and messages, with values in samples."""
    arguments = "--sample_index=samples", *arguments, "-"
    result = symprof(*arguments, input=profile.encode(), binary=True, **options)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    return result


def prose(result):
    """All that was printed, with notes unwrapped."""
    return " ".join((result.stdout + result.stderr).split())


def flat_rows(profile, *arguments):
    rows = re.findall(
        r"(?m)^ *([1-9]\d*) +\S+% +\S+% +\d+ +\S+%  (.*)", report(profile, *arguments).stdout
    )
    return {name: int(flat) for flat, name in rows}
