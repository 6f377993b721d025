"""The build works with the flags that distributions use, and says why when it cannot."""

from pathlib import Path

import pytest

from harness import LIBRARY, require_program, run
from harness.installation import JOBS, Installation, assert_spin_profile, build
from harness.paths import HEAP_LIBRARY

pytestmark = pytest.mark.slow
PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.parametrize(
    "compiler, flags",
    [("gcc", "-flto=auto -ffat-lto-objects"), ("gcc", "-flto"), ("clang", "-flto")],
    ids=["gcc, fat objects", "gcc", "clang"],
)
def test_link_time_optimization(compiler, flags, release, tmp_path):
    prefix = tmp_path / "prefix"
    options = [f"CC={require_program(compiler)}", f"CFLAGS=-g -O2 {flags}", f"LDFLAGS={flags}"]
    run(release / "configure", f"--prefix={prefix}", *options, cwd=tmp_path, timeout=600)
    run("make", JOBS, "install", cwd=tmp_path, timeout=1800)
    installed = Installation(prefix, prefix / "lib")
    installed.check_main_job(tmp_path, PROGRAMS / "plain.c")
    assert exported_names(installed.library) == exported_names(LIBRARY)
    installed.check_heap_job(tmp_path, PROGRAMS / "allocating.c")
    assert exported_names(installed.libdir / HEAP_LIBRARY.name) == exported_names(HEAP_LIBRARY)

    archive = ["-static", *installed.flags("--static", "--libs")]
    for own_flags in ([], flags.split()):
        program = build(tmp_path, PROGRAMS / "plain.c", *own_flags, *archive, compiler=compiler)
        assert_spin_profile(installed.profile(program))

    archives = ["-static", *installed.flags("--libs", module="libsampler_heap_fully_static")]
    source = PROGRAMS / "allocating.c"
    installed.check_heap(build(tmp_path, source, *flags.split(), *archives, compiler=compiler))


def exported_names(library):
    return run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).stdout
