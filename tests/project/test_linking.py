"""Every way of getting the installed library into a program."""

import re
from pathlib import Path

import pytest

from harness import require_program, run
from harness.installation import assert_spin_profile, build

PROGRAMS = Path(__file__).parent / "programs"


def test_layout(installed):
    for name in (
        "bin/symprof",
        "bin/symprof-agent",
        "include/libsampler/sampler.h",
        "include/libsampler/gperftools/profiler.h",
        "include/libsampler/gperftools/heap-profiler.h",
        "lib/libsampler.a",
        "lib/libsampler.so.1",
        "lib/libsampler_heap.a",
        "lib/libsampler_heap.so.1",
        "lib/pkgconfig/libsampler.pc",
        "share/bash-completion/completions/symprof",
        "share/man/man1/symprof.1",
        "share/man/man3/libsampler.3",
    ):
        assert (installed.prefix / name).is_file()
    assert installed.library.read_bytes().startswith(b"\x7fELF")


def test_main_job(installed, tmp_path):
    installed.check_main_job(tmp_path, PROGRAMS / "plain.c")


def test_agent(installed, tmp_path):
    installed.check_agent(tmp_path, PROGRAMS / "plain.c")


def test_only_the_agent_loads_the_libraries_of_the_network(installed, tmp_path):
    def loaded(*arguments):
        symprof = installed.prefix / "bin/symprof"
        messages = run(symprof, *arguments, env={"LD_DEBUG": "files"}).stderr
        return set(re.findall(r"file=(libcurl|libmicrohttpd)", messages))

    (tmp_path / "stacks").write_text("main;work 1\n")
    assert loaded("--text", tmp_path / "stacks") == set()
    assert loaded("agent", "--help") == {"libcurl", "libmicrohttpd"}


def test_heap_job(installed, tmp_path):
    installed.check_heap_job(tmp_path, PROGRAMS / "allocating.c")


@pytest.mark.parametrize("compiler", ["gcc", "g++", "clang"])
def test_gperftools_code_compiles_unchanged(installed, tmp_path, compiler):
    flags = ["-Wall", "-Wextra", "-Werror", "-DEXPECT_OUR_HEADER"]
    flags += installed.flags("--cflags", "--libs")
    source = PROGRAMS / "gperftools_api.c"
    program = build(tmp_path, source, *flags, compiler=require_program(compiler))
    assert run(program, tmp_path / "api.prof").stderr == ""
    assert_spin_profile(installed.read(tmp_path / "api.prof"))


@pytest.mark.parametrize(
    "extra", ["-fuse-ld=bfd", "-fuse-ld=gold", "-fuse-ld=lld", "-flto", "-no-pie"]
)
def test_as_needed_keeps_the_library_without_an_api_call(installed, tmp_path, extra):
    if extra.startswith("-fuse-ld="):
        require_program("ld." + extra.split("=")[1])
    flags = [extra, "-Wl,--as-needed,--gc-sections", *installed.flags("--libs")]
    assert_spin_profile(installed.profile(build(tmp_path, PROGRAMS / "plain.c", *flags)))


def test_plain_lsampler_is_enough_and_adds_no_frame(installed, tmp_path):
    flags = ["-Wl,--as-needed", f"-L{installed.libdir}", "-lsampler"]
    program = build(tmp_path, PROGRAMS / "plain.c", *flags)
    profile = installed.profile(program, LD_LIBRARY_PATH=installed.libdir)
    assert_spin_profile(profile)
    frames = [frame for sample in profile.samples for frame in sample.stack if frame.mapping]
    assert not [frame for frame in frames if "libsampler.so" in frame.mapping.path]
    assert profile.cum("_start") == profile.cum("main")


def test_linked_program_writes_nothing_unasked(installed, tmp_path):
    program = build(tmp_path, PROGRAMS / "plain.c", *installed.flags("--libs"))
    assert run(program, cwd=tmp_path).stderr == ""
    assert list(tmp_path.iterdir()) == [program]


def test_preloaded_program_starts_through_libc_alone(installed, tmp_path):
    program = build(tmp_path, PROGRAMS / "plain.c")
    log = run(program, env={"LD_PRELOAD": installed.library, "LD_DEBUG": "bindings"}).stderr
    bindings = [line for line in log.splitlines() if "`__libc_start_main'" in line]
    assert bindings and all("libc.so" in line.split(" to ")[1] for line in bindings)


@pytest.mark.parametrize("source, spins, caller", [("threaded", 2, "worker"), ("plain", 1, "main")])
def test_fully_static_program(installed, tmp_path, source, spins, caller):
    flags = ["-static", *installed.flags("--static", "--libs")]
    program = build(tmp_path, PROGRAMS / f"{source}.c", *flags)
    assert "INTERP" not in run("readelf", "--segments", program).stdout
    assert_spin_profile(installed.profile(program), spins, caller)


def test_static_pie_without_the_run_path(installed, tmp_path):
    flags = ["-static-pie", *installed.flags("--define-variable=rpath=", "--static", "--libs")]
    program = build(tmp_path, PROGRAMS / "threaded.c", *flags)
    assert_spin_profile(installed.profile(program), 2, "worker")


def test_archive_in_a_dynamic_program(installed, tmp_path):
    flags = ["-Wl,-u,ProfilerStart", installed.libdir / "libsampler.a", "-lz"]
    program = build(tmp_path, PROGRAMS / "threaded.c", *flags)
    assert_spin_profile(installed.profile(program), 2, "worker")


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
@pytest.mark.parametrize(
    "module, options, extra",
    [
        ("libsampler_heap", [], "-Wl,--as-needed,--gc-sections"),
        ("libsampler_heap", ["--static"], "-fuse-ld=bfd"),
        ("libsampler_heap_fully_static", [], "-static"),
        ("libsampler_heap_fully_static", [], "-static -fuse-ld=lld"),
        ("libsampler_heap_fully_static", [], "-static-pie"),
    ],
)
def test_heap_library_by_pkg_config(installed, tmp_path, compiler, module, options, extra):
    if "lld" in extra:
        require_program("ld.lld")
    flags = installed.flags(*options, "--libs", module=module)
    if options:
        flags = [flag.replace("-lsampler_heap", "-l:libsampler_heap.a") for flag in flags]
    source = PROGRAMS / "allocating.c"
    installed.check_heap(build(tmp_path, source, *extra.split(), *flags, compiler=compiler))


@pytest.fixture(scope="module")
def cmake_build(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cmake")
    options = [f"-DCMAKE_PREFIX_PATH={installed.prefix}", "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]
    run(require_program("cmake"), "-S", PROGRAMS, "-B", folder, *options)
    run("cmake", "--build", folder)
    return folder


@pytest.mark.parametrize("target", ["shared", "static", "by_pkg_config"])
def test_cmake(installed, cmake_build, target):
    assert_spin_profile(installed.profile(cmake_build / target))


@pytest.mark.parametrize("target", ["heap", "heap_static", "heap_fully_static"])
def test_cmake_with_the_heap_profiler(installed, cmake_build, target):
    installed.check_heap(cmake_build / target)


@pytest.mark.parametrize("library", ["libsampler.so", "libsampler_heap.so"])
def test_soname_and_dependencies(installed, library):
    dynamic = run("objdump", "--private-headers", installed.libdir / library).stdout.split()
    entries = list(zip(dynamic, dynamic[1:]))
    assert ("SONAME", f"{library}.1") in entries
    needed = {name.split(".")[0] for kind, name in entries if kind == "NEEDED"}
    libc = {"libc", "libdl", "libpthread", "librt", "ld-linux-x86-64", "ld-linux-aarch64"}
    assert needed - libc == {"libz"}


@pytest.mark.parametrize(
    "library, lists",
    [("libsampler.so", ["symbols"]), ("libsampler_heap.so", ["symbols", "heap_symbols"])],
    ids=["plain", "heap"],
)
def test_exported_symbols_are_pinned(installed, library, lists):
    path = installed.libdir / library
    table = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", path)
    pinned = "".join((PROGRAMS.parent / f"exported_{name}.txt").read_text() for name in lists)
    assert sorted(table.stdout.split()) == sorted(pinned.split())
