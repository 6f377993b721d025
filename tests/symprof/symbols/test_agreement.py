"""Function, line and inline chain, against llvm-symbolizer."""

import json
import os
import re
from collections import defaultdict
from functools import lru_cache

import pytest

from harness import compile_program, require_program, run
from harness.binaries import Binary, installed_debug_file, system_library

ADDRESSES = 10_000
CLONE = re.compile(r"(\.(cold|part|isra|constprop|localalias|lto_priv|llvm)(\.\d+)?)+$")


def ask_llvm(path, addresses, naming):
    tool = require_program("llvm-symbolizer")
    options = [f"--obj={path}", "--output-style=JSON", "--no-demangle", f"--functions={naming}"]
    output = run(tool, *options, input="".join(f"{a:#x}\n" for a in addresses)).stdout
    return [json.loads(line)["Symbol"] for line in output.splitlines()]


@lru_cache(maxsize=None)
def place(path):
    """Packages have relative build folders, which llvm-symbolizer may put in twice."""
    return os.path.realpath(path) if path.startswith("/") else os.path.basename(path)


def aliases_of(binary):
    at_address, aliases = defaultdict(set), defaultdict(set)
    for name, extent in binary.functions:
        at_address[extent.start].add(CLONE.sub("", name))
    for names in at_address.values():
        for name in names:
            aliases[name] |= names
    return aliases


def unnumbered(name):
    """symprof numbers the lambdas among template arguments, where gcc gives their parameters."""
    return re.sub(r"\{lambda#\d+\}|<lambda\([^()]*\)>", "LAMBDA", name)


def same_function(ours, linkage_name, plain_name, aliases):
    linkage_name = CLONE.sub("", linkage_name.split("@")[0])
    if ours.system_name in {linkage_name, plain_name} | aliases[linkage_name]:
        return True
    if linkage_name != plain_name:
        return False
    # DWARF has no linkage name, and llvm-symbolizer then gives the name without its scopes.
    if not ours.system_name.startswith("_Z"):
        return f"::{unnumbered(ours.system_name)}".endswith(f"::{unnumbered(plain_name)}")
    return plain_name.split("<")[0] in ours.function


def disagreements(binary, described):
    addresses = described.random_addresses(ADDRESSES)
    aliases = aliases_of(described)
    answers = (ask_llvm(described.path, addresses, naming) for naming in ("linkage", "short"))
    found = binary.frames(addresses)
    assert sum(len(frames) > 1 for frames in found) > ADDRESSES // 20, "few have inlined frames"
    for address, ours, theirs, plain in zip(addresses, found, *answers):
        if len(ours) != len(theirs) or not all(
            same_function(line, frame["FunctionName"], short["FunctionName"], aliases)
            and line.line == frame["Line"]
            and (line.line == 0 or place(line.file) == place(frame["FileName"]))
            for line, frame, short in zip(ours, theirs, plain)
        ):
            yield hex(address), ours, theirs


def check_agreement(binary, described=None):
    wrong = list(disagreements(binary, described or binary))
    print(f"{binary.path}: {len(wrong)} of {ADDRESSES} differ")
    assert len(wrong) <= ADDRESSES // 1000, wrong[:5]


def test_libc():
    libc = Binary(system_library("libc.so.6"))
    if not installed_debug_file(libc).exists():
        pytest.skip("libc6-dbg is not installed")
    check_agreement(libc, Binary(installed_debug_file(libc)))


def test_large_cxx_library():
    path = system_library("libtsan.so")
    if not path.exists() or b".debug_info" not in path.read_bytes():
        pytest.skip("there is no libtsan with DWARF")
    check_agreement(Binary(path))


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_standard_library_inlined(compiler):
    source = "tests/symprof/symbols/programs/containers.cc"
    check_agreement(Binary(compile_program(source, compiler=compiler)))
