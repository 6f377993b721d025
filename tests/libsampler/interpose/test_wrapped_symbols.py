"""Every wrapper stands for all the versions and names that the C library has for its function."""

import re
from collections import defaultdict
from typing import NamedTuple

import pytest

from harness import LIBRARY, compile_source, run
from harness.paths import HEAP_LIBRARY
from harness.ports import AARCH64, I386

# Names of a wrapped function that need no wrapper, and why.
UNWRAPPED = {
    "_IO_popen": "no header declares it, and no compiler calls it",
    **{
        f"__libc_{name}": "a program's own wrapper calls it in order to pass over all others"
        for name in "malloc free calloc realloc memalign valloc pvalloc".split()
    },
}
# Only a program that was linked with us binds this one; see keep_linked.c.
UNDER_OUR_OWN_VERSION = {"__libc_start_main"}
TWINS = ("__{}64", "__{}_time64", "__{}_chk", "__{}64_chk")


class Definition(NamedTuple):
    address: int
    is_default: bool


def exported_functions(path):
    """Maps each name to its definitions by version. One without a version has an empty one."""
    row = r"(?m)^ *\d+: (\w+) +\w+ I?FUNC +\w+ +\w+ +(?:\[.*\] +)?\d+ ([^@\s]+)(@*)(\S*)"
    functions = defaultdict(dict)
    for address, name, at, version in re.findall(
        row, run("readelf", "-W", "--dyn-syms", path).stdout
    ):
        if version != "GLIBC_PRIVATE":
            functions[name][version] = Definition(int(address, 16), at != "@")
    return dict(functions)


def version_faults(ours, libc):
    """A definition without a version serves every caller, which suits only one behaviour."""
    for name in sorted(ours.keys() & libc.keys() - UNDER_OUR_OWN_VERSION):
        behaviours = {definition.address for definition in libc[name].values()}
        if ours[name].keys() == {""} and len(behaviours) == 1:
            continue
        defaults = [{v for v in side[name] if side[name][v].is_default} for side in (ours, libc)]
        if ours[name].keys() != libc[name].keys() or defaults[0] != defaults[1]:
            yield f"{name} has the versions {sorted(ours[name])}, not {sorted(libc[name])}"
        elif len({definition.address for definition in ours[name].values()}) < len(behaviours):
            yield f"{name} has one wrapper for versions that differ"


def name_faults(ours, libc):
    names_at = defaultdict(set)
    for name, definitions in libc.items():
        for definition in definitions.values():
            names_at[definition.address].add(name)
    for name in sorted(ours.keys() & libc.keys()):
        aliases = {alias for at in libc[name].values() for alias in names_at[at.address]}
        twins = {twin.format(name) for twin in TWINS} & libc.keys()
        for other in sorted((aliases | twins) - ours.keys() - UNWRAPPED.keys()):
            yield f"{name} is wrapped, but {other} is not"


def faults(library, compiler=("gcc",)):
    libc = exported_functions(run(*compiler, "-print-file-name=libc.so.6").stdout.strip())
    ours = exported_functions(library)
    assert len(libc) > 2000 and ours.keys() & libc.keys()
    return [*version_faults(ours, libc), *name_faults(ours, libc)]


@pytest.mark.parametrize("library", [LIBRARY, HEAP_LIBRARY], ids=lambda path: path.stem)
def test_every_version_and_name(library):
    assert faults(library) == []


@pytest.mark.slow
@pytest.mark.parametrize("port", [I386, AARCH64], ids=lambda port: port.name)
def test_every_version_and_name_in_ports(port):
    port.build()
    assert faults(port.library, port.compiler) == []
    assert faults(port.heap_library, port.compiler) == []


@pytest.mark.parametrize(
    "name, fault",
    [("pthread_kill", "has the versions"), ("sigaction", "__sigaction"), ("ppoll", "__ppoll_chk")],
)
def test_a_careless_wrapper_would_be_caught(name, fault):
    wrapper = compile_source(f"void {name}(void) {{}}", flags=["-shared", "-fPIC"])
    (found,) = faults(wrapper)
    assert fault in found
