"""Whose code is whose, for --callers and for the note on Rust's debug information."""

import pytest

from harness import pprof, symprof
from harness.report_reading import notes

APP = pprof.Mapping(0x1000, 0x9000, 0, "/gone/app", "", True)
HOME = "/home/a/.cargo"
# Leaf first, each with its file in a build with debug information.
STACK = [
    ("__rust_alloc", ""),
    ("alloc::raw_vec::finish_grow", "/rustc/5980/library/alloc/src/raw_vec.rs"),
    ("<alloc::string::String as core::clone::Clone>::clone", "library/alloc/src/string.rs"),
    ("hashbrown::raw::RawTable::reserve", "/rust/deps/hashbrown-0.15.2/src/raw/mod.rs"),
    ("regex::Regex::new", f"{HOME}/registry/src/index/regex-1.9.0/src/lib.rs"),
    ("patched::compile", f"{HOME}/git/checkouts/patched-1/src/lib.rs"),
    ("vendored::run", "/src/shop/vendor/vendored/src/lib.rs"),
    ("<alloc::vec::Vec<T> as shop::Basket>::fill", "/src/shop/src/basket.rs"),
    ("shop::main", "/src/shop/src/main.rs"),
    ("std::rt::lang_start", "/rustc/5980/library/std/src/rt.rs"),
]


def rust_profile(has_lines):
    stack = []
    for number, (name, file) in enumerate(STACK):
        symbol = f"_ZN1a{number + 1}{'b' * (number + 1)}17h0123456789abcdefE" if file else name
        place = (file, 7) if file and has_lines(file) else ("", 0)
        stack.append(pprof.Location(APP.start + number, APP, (pprof.Line(name, *place, symbol),)))
    return pprof.Profile(mappings=[APP]).add(stack, 100)


def own_lines(*arguments):
    text = symprof(*arguments).stdout.split("Calling lines in your own code:")[1]
    return [line.split("%")[-1].strip() for line in text.split("\n\n")[0].splitlines()[2:]]


@pytest.mark.parametrize(
    "has_lines, place",
    [
        (lambda file: True, "/src/shop/src/basket.rs:7"),
        (lambda file: file.startswith("/rust"), "(app)"),
        (lambda file: False, "(app)"),
    ],
    ids=["debug", "only-the-standard-library", "release"],
)
def test_rust_libraries_are_not_the_users_code(has_lines, place, save):
    path = save(rust_profile(has_lines))
    assert own_lines("--callers=__rust_alloc", path)[0] == f"{STACK[7][0]} {place}"
    assert any("debug = true" in note for note in notes(path)) == (place == "(app)")


def test_a_cxx_namespace_called_core_is_the_users(save):
    frames = [pprof.Line("malloc"), pprof.Line("core::load", system_name="_ZN4core4loadEv")]
    stack = [pprof.Location(APP.start + n, APP, (line,)) for n, line in enumerate(frames)]
    path = save(pprof.Profile(mappings=[APP]).add(stack, 100))
    assert own_lines("--callers=malloc", path)[0] == "core::load (app)"


def test_a_module_is_named_once(save):
    libc = pprof.Mapping(0x10000, 0x20000, 0, "/usr/lib/gone/libc.so.6", "", True)
    stack = [pprof.Location(m.start, m, (pprof.Line("realloc"),)) for m in (libc, APP)]
    text = symprof("--callers=realloc", save(pprof.Profile(mappings=[APP, libc]).add(stack, 9)))
    assert "realloc (libc.so.6)\n" in text.stdout and "<- realloc (app)\n" in text.stdout
