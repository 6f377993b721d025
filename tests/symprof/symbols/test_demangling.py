"""C++ and Rust names are short, but never the same for different functions."""

import re
from pathlib import Path

import pytest

from harness import compile_program, pprof, require_program, run, symprof
from harness.binaries import Binary, symbolized
from harness.work_program import flat_rows, store

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(params=["g++", "clang++"])
def program(request):
    return Binary(compile_program(PROGRAMS / "templates.cc", compiler=request.param))


def rows(program, *symbols):
    profile = program.profile(*map(program.address, symbols), counts=range(1, len(symbols) + 1))
    found = flat_rows(profile, "--noinlines")
    return sorted(found, key=found.get)


def test_short_template_arguments_are_shown(program):
    assert rows(program, "_Z4sortIi.*", "_Z4sortId.*") == ["sort<int>", "sort<double>"]
    assert rows(program, "_Z4sortIi.*") == ["sort<int>"]


def test_long_template_arguments_are_shown_only_to_tell_instances_apart(program):
    assert rows(program, "_Z4walkISt6vectorIi.*") == ["walk"]
    assert rows(program, "_Z4walkISt6vectorIi.*", "_Z4walkISt6vectorIl.*") == [
        "walk<std::vector<int, std::allocator>>",
        "walk<std::vector<long, std::allocator>>",
    ]


def test_operators_and_abi_tags(program):
    symbols = "_ZNK5Table.*Elt.*", "_ZN5Table.*ErsEi", "_ZNK5Table.*describe[^.]*"
    assert rows(program, *symbols) == ["Table::operator<", "Table::operator>>", "Table::describe"]


def test_overloads_stay_apart(program):
    names = rows(program, "_Z10overloadedi", "_Z10overloadedPKc")
    assert names == ["overloaded(int)", "overloaded(char const*)"]


def test_lambda(program):
    [name] = rows(program, "_ZZ4main.*")
    assert name in ("main::{lambda#1}::operator()", "main::$_0::operator()")


def test_inlined_and_out_of_line_copies_are_one_row(program):
    profile = program.profile(store(program, "main", 0x3001), store(program, ".*both.*", 0x3001))
    assert flat_rows(profile) == {"(anonymous namespace)::Local::both<long> (partial-inline)": 2}


def test_profiles_that_were_named_apart_keep_instances_apart(program, tmp_path):
    for number, element in enumerate("il"):
        profile = program.profile(program.address(f"_Z4walkISt6vectorI{element}.*"))
        profile.add_facts(version=1, pid=number + 1)
        symprof("--proto", f"--output={tmp_path / element}", profile.write(tmp_path / "raw"))
    text = symprof("--noinlines", tmp_path / "i", tmp_path / "l").stdout
    assert "walk<std::vector<int" in text and "walk<std::vector<long" in text


@pytest.mark.parametrize(
    "symbol, name",
    [
        ("_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back"),
        ("_ZN1AlsIiEEvT_", "A::operator<< <int>"),
        ("_ZN1AltISt6vectorIiSaIiEEEEbT_", "A::operator<"),
        ("_ZN1AptEv", "A::operator->"),
        ("_ZZN1A3runEidENKUlcE0_clEc", "A::run::{lambda#2}::operator()"),
        ("_ZN1A3runEv.cold", "A::run"),
        ("_ZThn8_N1A3runEv", "non-virtual thunk to A::run()"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvNtCs1234_4core3fmt5write", "core::fmt::write"),
        ("_ZN1A3runEv._omp_fn.1", "A::run._omp_fn.1"),
        ("_ZN1A3runEv._omp_fn.1.cold", "A::run._omp_fn.1"),
        ("_ZN2ns2coEPZNS_2coEiE17_ZN2ns2coEi.Frame.actor", "ns::co"),
        ("__solver_MOD_relax", "solver::relax"),
        ("_QMsolverFrelaxPreport", "solver::relax::report"),
        ("__GLOBAL_MOD_x", "__GLOBAL_MOD_x"),
        ("_Znot mangled", "_Znot mangled"),
    ],
)
def test_mangled_names_that_a_profile_brings(symbol, name):
    assert symbolized(pprof.Profile().add([symbol], 1)).samples[0].names == [name]


def name_of(symbol):
    return symbolized(pprof.Profile().add([symbol], 1)).samples[0].names[0]


@pytest.mark.parametrize("arguments", [200, 900])
def test_long_symbols(arguments):
    assert name_of(f"_ZN5Table4findI{'6Column' * arguments}EEvv") == "Table::find"


@pytest.mark.parametrize(
    "symbol",
    [
        "_Z1fI" + "P" * 60_000 + "iEvv",
        "_Z1fI" + "1aI" * 20_000,
        "_Z1fI" + "i" * 100_000 + "Evv",
        "_Z1fI1aIiiE"
        + "".join(f"S0_IS{n}_S{n}_E" for n in "123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
        + "Evv",
    ],
    ids=["deep", "unclosed", "endless", "doubling"],
)
def test_symbols_beyond_the_limits_stay_mangled(symbol):
    assert name_of(symbol) == symbol


@pytest.mark.parametrize("mangling", ["legacy", "v0"])
@pytest.mark.parametrize("debug", [0, 2])
def test_rust(mangling, debug, tmp_path):
    flags = ["-O", f"-Cdebuginfo={debug}"] + ["-Csymbol-mangling-version=v0"] * (mangling == "v0")
    run(require_program("rustc"), *flags, PROGRAMS / "generic.rs", "-o", tmp_path / "generic")
    program = Binary(tmp_path / "generic")
    instances = [name for name, _ in program.functions if re.search("shapes.*largest", name)]
    if mangling == "legacy" and instances[0].startswith("_R"):
        pytest.skip("this rustc no longer uses the legacy mangling")
    drop, *largest = rows(program, r".*Square.*Drop.*4drop.*", *map(re.escape, instances))
    assert drop == "<generic::shapes::Square as core::ops::drop::Drop>::drop"
    if mangling == "legacy" and not debug:
        assert len(largest) == 2
        assert all(name.startswith("generic::shapes::largest #") for name in largest)
    else:
        assert sorted(name.replace("::<", "<") for name in largest) == [
            "generic::shapes::largest<f64>",
            "generic::shapes::largest<u64>",
        ]
