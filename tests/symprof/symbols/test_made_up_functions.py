"""Functions that the compiler makes up: lambdas, OpenMP regions, coroutines and Fortran's."""

import re
from pathlib import Path

import pytest

from harness import compile_program, require_program, run, symprof
from harness.binaries import Binary
from harness.report_reading import flat, report

PROGRAMS = Path(__file__).parent / "programs"
COMPILERS = ["g++", "clang++"]
# The regions are never run, so they need no runtime.
LIBRARY = ["-shared", "-fPIC", "-nostdlib"]


def lambdas(compiler, *flags):
    flags = ["-O2", "-g", "-fopenmp", *flags]
    unit = compile_program(
        PROGRAMS / "lambdas.cc", compiler=compiler, flags=[*flags, "-fPIC", "-c"]
    )
    return Binary(compile_program(unit, flags=LIBRARY, name="lambdas.so"))


def saved(program, path, *marks):
    """A named profile with 100 samples at the first mark, 200 at the second, and so on."""
    code = program.instructions()
    addresses = [next(at for at, text in code if f"${mark}," in text) for mark in marks]
    profile = program.profile(*addresses, counts=range(100, 10000, 100))
    profile.add_facts(version=1, pid=1).write(path.with_suffix(".raw"))
    symprof("--proto", f"--output={path}", path.with_suffix(".raw"))
    assert flat(path) == flat(path.with_suffix(".raw"))
    return path


def rows(path):
    found = flat(path)
    return sorted(found, key=found.get)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_lambdas_are_numbered_in_the_order_of_the_source(compiler, level, tmp_path):
    path = saved(lambdas(compiler, level), tmp_path / "a", *range(0x4001, 0x4006))
    assert rows(path) == [f"spawn::{{lambda#{n}}}::operator()" for n in range(1, 6)]
    files = {node["file"] for node in report(path)["nodes"] if node["flat"]}
    assert files == {str(PROGRAMS / "lambdas.cc")}


def test_templates_that_gcc_made_for_different_lambdas_stay_apart(tmp_path):
    nodes = report(saved(lambdas("g++"), tmp_path / "a", 0x4004, 0x4005))["nodes"]
    found = {node["name"]: node["cum"] for node in nodes}
    assert found["apply<spawn::{lambda#5}>"] == 2 * found["apply<spawn::{lambda#4}>"]


def test_lambdas_of_overloads_without_symbols_are_told_apart_by_line(tmp_path):
    source = (PROGRAMS / "lambdas.cc").read_text().splitlines()
    offset = source.index("#line 100") + 2 - 100
    lines = [n - offset for n, text in enumerate(source, 1) if re.search("0x401[12]", text)]
    assert rows(saved(lambdas("g++", "-DEDITED"), tmp_path / "a", 0x4011, 0x4012)) == [
        f"overloaded::{{lambda#1}}::operator() (lambdas.cc:{line})" for line in lines
    ]


@pytest.mark.parametrize("compiler, debug", [("g++", "-g"), ("g++", "-g0"), ("clang++", "-g")])
def test_openmp_regions(compiler, debug, tmp_path):
    path = saved(lambdas(compiler, debug), tmp_path / "a", 0x4020, 0x4021, 0x4022)
    assert rows(path) == ["grid::relax", "grid::relax._omp_fn.0", "grid::relax._omp_fn.1"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_edit_elsewhere_changes_no_row(compiler, tmp_path):
    marks = *range(0x4001, 0x4006), 0x4020, 0x4021, 0x4022
    marks += 0x4011, 0x4012
    before = saved(lambdas(compiler), tmp_path / "before", *marks)
    after = saved(lambdas(compiler, "-DEDITED"), tmp_path / "after", *marks)
    nodes = report(f"--diff_base={before}", "--fail-above=1", after)["nodes"]
    assert [node["flat"] for node in nodes if node["flat_base"]] == [0] * len(marks)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_lambdas_that_an_edit_renumbers_are_found_again(compiler, tmp_path):
    marks = range(0x4001, 0x4006)
    before = saved(lambdas(compiler), tmp_path / "before", *marks)
    after = saved(lambdas(compiler, "-DEDITED", "-DINSERTED"), tmp_path / "after", *marks)
    for paths in (before, after), (before.with_suffix(".raw"), after.with_suffix(".raw")):
        found = report("--fail-above=1", "--diff_base", *paths)
        assert [node["name"] for node in found["nodes"] if node["cum"]] == []
        assert "spawn::{lambda#1} is now spawn::{lambda#2};" in " ".join(found["notes"])


@pytest.mark.parametrize("debug", ["-g", "-g0"])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_coroutine_is_one_row(compiler, debug, save):
    flags = ["-std=c++20", "-O2", debug]
    program = Binary(compile_program(PROGRAMS / "coroutines.cc", compiler=compiler, flags=flags))
    parts = {name: e for name, e in program.functions if re.search("produce|serve", name)}
    assert any(re.search(r"\.(actor|resume)$", name) for name in parts)
    path = save(program.profile(*(address for extent in parts.values() for address in extent)))
    assert set(flat("--noinlines", path)) == {"produce", "Server::serve<int>"}
    assert not [name for name in flat(path) if re.search(r"Frame|produce.", name)]


@pytest.mark.parametrize(
    "debug, names",
    [
        ("-g", ["heat", "set_up", "solver::relax::report"]),
        ("-g0", ["main program", "set_up_", "report.0"]),
    ],
)
def test_fortran(debug, names, tmp_path, save):
    command = require_program("gfortran"), "-fopenmp", debug, PROGRAMS / "heat.f90"
    run(*command, "-o", "heat", cwd=tmp_path)
    program = Binary(tmp_path / "heat")
    symbols = ["MAIN__", "set_up_", r"report\.\d", "__solver_MOD_relax", r".*relax\._omp_fn\.0"]
    addresses = list(map(program.address, symbols))
    assert program.names(addresses) == [*names, "solver::relax", "solver::relax._omp_fn.0"]
    assert flat("--focus=MAIN__", save(program.profile(*addresses))) == {names[0]: 1}


def test_rust_closures(tmp_path):
    run(require_program("rustc"), "-O", "-g", PROGRAMS / "closures.rs", "-o", tmp_path / "closures")
    program = Binary(tmp_path / "closures")
    addresses = [e.start for name, e in program.functions if re.search("closures4main.", name)]
    found = {name for name in program.names(addresses) if name.startswith("closures::main::")}
    assert found == {"closures::main::{closure#0}", "closures::main::{closure#1}"}
