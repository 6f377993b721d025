"""Every way of getting the heap library into a program, also beside another profiler."""

from pathlib import Path

import pytest

from harness import LIBRARY, STATIC_LIBRARY, TESTS, pprof, require_program, run, symprof
from harness.heap_runs import C_SIZES, CXX_SIZES, EXACT, HEAP_OUTPUT, KNOWN_BLOCKS
from harness.heap_runs import assert_known_blocks, figures, static_libraries
from harness.paths import HEAP_LIBRARY
from harness.profiled import files, labelled, program, read, under, unharmed
from harness.tolerance import assert_time

ARCHIVE = STATIC_LIBRARY.with_name("libsampler_heap.a")
SEARCH = [f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}"]
SIZES = {"gcc": C_SIZES, "clang": C_SIZES, "g++": CXX_SIZES}
both_languages = pytest.mark.parametrize("compiler", ["gcc", "g++"])


def check(*flags, libs=(), compiler="gcc", preload=None):
    """Builds and runs known_blocks.c, whose two profiles must be right; returns the heap's."""
    built = program(KNOWN_BLOCKS, *flags, libs=libs, compiler=compiler)
    result = unharmed([built], LD_PRELOAD=preload, **EXACT)
    assert_time(result.profile, under("in_main", "main"), 0.1)
    profile = read(HEAP_OUTPUT)
    assert_known_blocks(profile, SIZES[compiler])
    assert "allocator_error" not in pprof.read(HEAP_OUTPUT).facts
    return profile


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@both_languages
def test_shared_library_with_as_needed(compiler, linker):
    require_program(f"ld.{linker}")
    flags = [f"-fuse-ld={linker}", "-Wl,--as-needed,--gc-sections"]
    check(*flags, libs=[*SEARCH, "-lsampler_heap"], compiler=compiler)


def test_shared_library_with_a_static_cxx_library():
    check("-static-libstdc++", libs=[*SEARCH, "-lsampler_heap"], compiler="g++")


@pytest.mark.parametrize("flag", ["-pie", "-no-pie", "-flto", "-static-libstdc++"])
@both_languages
def test_archive_in_a_dynamic_program(compiler, flag):
    check(flag, libs=[ARCHIVE, "-lz"], compiler=compiler)


@pytest.mark.parametrize("flags", ["-static", "-static-pie", "-static -flto"])
@both_languages
def test_fully_static_program(compiler, flags):
    check(*flags.split(), libs=static_libraries(), compiler=compiler)


@pytest.mark.parametrize("kind", ["-static", "-static-pie"])
def test_a_static_link_without_the_wrap_flags_fails(kind):
    command = ["gcc", kind, f"-I{TESTS}", KNOWN_BLOCKS, ARCHIVE, "-lz", "-o", "program"]
    result = run(*command, check=False)
    assert result.returncode != 0 and files() == []


def test_the_wrap_flags_in_a_dynamic_program_are_reported():
    unharmed([program(KNOWN_BLOCKS, libs=static_libraries())], LD_PRELOAD=None, **EXACT)
    assert "linked dynamically" in pprof.read(HEAP_OUTPUT).facts["allocator_error"]


class TestBesideTheOtherLibrary:
    """One copy does all the work, so CPU time is not doubled, and labels reach both profiles."""

    def check(self, libs, preload):
        profile = check("-DWITH_LABEL", "-Wl,--no-as-needed", libs=libs, preload=preload)
        in_main = under("by_malloc", "in_main")
        assert figures(profile, lambda s: in_main(s) and labelled(task="known")(s))[0] == 3
        assert_time(read(), labelled(task="known"), 0.1)

    @pytest.mark.parametrize("order", ["sampler sampler_heap", "sampler_heap sampler"])
    def test_both_linked(self, order):
        self.check([*SEARCH, *(f"-l{name}" for name in order.split())], None)

    def test_heap_library_preloaded(self):
        self.check([*SEARCH, "-lsampler"], HEAP_LIBRARY)

    def test_other_library_preloaded(self):
        self.check([*SEARCH, "-lsampler_heap"], LIBRARY)

    def test_other_archive_in_the_program(self):
        self.check([STATIC_LIBRARY, "-lz"], HEAP_LIBRARY)


def gperftools(name):
    path = Path(run("gcc", f"-print-file-name={name}").stdout.strip())
    if not path.is_absolute():
        pytest.skip("gperftools is not installed")
    return ["-Wl,--no-as-needed", path]


@pytest.mark.parametrize("name", ["libtcmalloc.so.4", "libtcmalloc_and_profiler.so.4"])
def test_gperftools_stays_idle(name):
    check(libs=gperftools(name), compiler="g++", preload=HEAP_LIBRARY)
    assert "libtcmalloc" in pprof.read(HEAP_OUTPUT).facts["allocator"]
    # Its profiles have no facts. It would also have announced itself on stderr.
    assert {pprof.read(name).facts["end"] for name in files() if ".prof" in name} == {"normal"}


def test_the_archive_says_that_it_misses_an_allocator_s_own_operators():
    libs = [ARCHIVE, "-lz", *gperftools("libtcmalloc_minimal.so.4")]
    unharmed([program(KNOWN_BLOCKS, libs=libs, compiler="g++")], LD_PRELOAD=None, **EXACT)
    assert_known_blocks(read(HEAP_OUTPUT), C_SIZES)
    assert "link libsampler_heap.so instead" in symprof(HEAP_OUTPUT).stdout
