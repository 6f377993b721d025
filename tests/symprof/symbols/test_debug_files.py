"""Every form of debug information, and every place where it or a binary may be."""

import functools
import http.server
import lzma
import os
import random
import shutil
import threading
import time

import pytest

from harness import require_program, run, symprof
from harness.binaries import Binary
from harness.work_program import (
    SOURCES,
    build,
    check_inline_chain,
    copy,
    debug_file,
    flat_rows,
    prose,
    recorded_as,
    report,
    store,
    stripped,
)

NO_BUILD_ID = "-Wl,--build-id=none"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
@pytest.mark.parametrize("sections", [[], ["-ffunction-sections", "-Wl,--gc-sections"]])
def test_dwarf_versions(compiler, version, sections):
    check_inline_chain(build(version, *sections, compiler=compiler))


def test_link_time_optimization():
    check_inline_chain(build("-flto"))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
@pytest.mark.parametrize("sections", ["-fno-function-sections", "-ffunction-sections"])
def test_split_dwarf(compiler, version, sections, tmp_path):
    flags = ["-O2", "-g", version, sections, "-gsplit-dwarf"]
    run(require_program(compiler), *flags, "-c", *SOURCES, cwd=tmp_path)
    run(compiler, "work.o", "other.o", "-o", "app", cwd=tmp_path)
    program = Binary(tmp_path / "app")
    check_inline_chain(program)

    (tmp_path / "work.dwo").unlink()
    profile = program.profile(program.address("main"))
    assert flat_rows(profile) == {"main": 1}
    assert ".dwo files are missing" in report(profile).stderr
    (tmp_path / "app.dwp").write_text("no elfutils can read this")
    assert f"since {program.path}.dwp " in report(profile).stderr


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(method, tmp_path):
    option = f"--compress-debug-sections={method}"
    if run("objcopy", option, build().path, tmp_path / "app", check=False).returncode:
        pytest.skip(f"objcopy has no {option}")
    check_inline_chain(Binary(tmp_path / "app"))


def test_dwz(tmp_path):
    program = copy(build(), tmp_path / "app")
    copy(program, tmp_path / "twin")
    run(require_program("dwz"), "-m", "common.debug", "app", "twin", cwd=tmp_path)
    check_inline_chain(program)

    moved = (tmp_path / "common.debug").rename(tmp_path / "moved")
    check_inline_chain(program, f"--debug-file={moved}")
    profile = program.profile(store(program, "outer", 0x1001))
    assert flat_rows(profile) == {"outer": 1}
    assert "common.debug is missing" in report(profile).stderr


@pytest.mark.parametrize("place", ["app.dbg", ".debug/app.dbg"])
@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_debug_link(place, flags, tmp_path):
    original = build(*flags)
    link = debug_file(original, tmp_path / place)
    program = stripped(original, tmp_path / "app", f"--add-gnu-debuglink={link}")
    check_inline_chain(program, original=original)

    debug_file(build("-O1", *flags), link)
    address = original.address("outer")
    assert program.names([address]) == [f"app+{address:#x}"]


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_debug_file_option(flags, tmp_path):
    original = build(*flags)
    program = stripped(original, tmp_path / "app")
    wrong, right = debug_file(build("-O0"), tmp_path / "a"), debug_file(original, tmp_path / "b")
    check_inline_chain(program, f"--debug-file={wrong}", f"--debug-file={right}", original=original)


def test_a_saved_profile_of_stripped_code_gains_names_later(tmp_path):
    original = build()
    main, program = original.address("main"), stripped(original, tmp_path / "app")
    raw, saved = program.profile(main).write(tmp_path / "raw"), tmp_path / "saved"
    symprof("--proto", f"--output={saved}", raw)
    program.path.unlink()
    before = prose(symprof(saved))
    assert f"app+{main:#x}" in before and "--debug-file" in before
    after = prose(symprof(f"--debug-file={debug_file(original, tmp_path / 'debug')}", saved))
    assert "100% main" in after and "no symbols" not in after


def test_damaged_binaries_never_crash_symprof(tmp_path):
    original = build()
    program = copy(original, tmp_path / "app")
    code = [*original.sections[".text"][::3], *original.sections[".plt"][::8]]
    profile, image, chooser = program.profile(*code), original.path.read_bytes(), random.Random(1)
    filled = [offset for offset, byte in enumerate(image) if byte]
    for _ in range(25):
        damaged = bytearray(image)
        for offset in chooser.sample(filled, 12):
            damaged[offset] = chooser.randrange(256)
        program.path.write_bytes(damaged)
        assert f"Total samples = {len(set(code))}" in report(profile, "--lines").stdout
        report(profile, "--disasm=.", check=False)


def test_unusable_debug_file_option(tmp_path):
    profile = build().profile(build().address("main"))
    assert "is not used" in report(profile, f"--debug-file={build('-O0').path}").stderr
    (tmp_path / "text").write_text("no ELF\n")
    (tmp_path / "cut").write_bytes(build().path.read_bytes()[:5000])
    for name, cause in {"text": "not an ELF", "cut": "cut short", "none": "No such file"}.items():
        result = report(profile, f"--debug-file={tmp_path / name}", check=False)
        assert result.returncode == 1 and f"{name}: " in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    "form", [".build-id/{head}/{tail}.debug", "{head}/{tail}.debug", "{id}/any", "app.debug"]
)
def test_debug_file_on_the_symbol_path(form, tmp_path):
    original = build()
    program, own = stripped(original, tmp_path / "app"), original.build_id
    debug_file(original, tmp_path / "store" / form.format(id=own, head=own[:2], tail=own[2:]))
    check_inline_chain(program, f"--symbol-path=/none:{tmp_path}/store", original=original)
    check_inline_chain(program, original=original, env={"PPROF_BINARY_PATH": tmp_path / "store"})


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_a_debug_file_serves_without_its_binary(linker, tmp_path):
    original = build(f"-fuse-ld={linker}", compiler="clang")
    option = f"--debug-file={debug_file(original, tmp_path / 'debug')}"
    check_inline_chain(recorded_as(original, path="/gone/app"), option)


def test_mini_debug_info(tmp_path):
    original = build()
    symbols = debug_file(original, tmp_path / "symbols")
    run("objcopy", "--strip-all", "--keep-symbol=outer", symbols)
    symbols.write_bytes(lzma.compress(symbols.read_bytes()))
    program = stripped(original, tmp_path / "app", f"--add-section=.gnu_debugdata={symbols}")
    outer, main = original.address("outer"), original.address("main")
    assert program.names([outer, main]) == ["outer", f"app+{main:#x}"]


def test_a_moved_binary_is_accepted(tmp_path):
    program = recorded_as(build(), path="/gone/app")
    profile = program.profile(program.address("main"))
    assert "Give a copy of /gone/app" in prose(report(profile))
    check_inline_chain(program, copy(program, tmp_path / "renamed").path)
    copy(program, tmp_path / "folder/app")
    check_inline_chain(program, f"--symbol-path={tmp_path}/folder")
    check_inline_chain(program, cwd=tmp_path / "folder")


@pytest.mark.parametrize("given", [False, True])
def test_a_rebuilt_binary_has_its_names_withheld(given, tmp_path):
    program = copy(build(), tmp_path / "app")
    profile = program.profile(program.address("main"))
    shutil.copy(build("-O1").path, program.path)
    arguments = [program.path] * given
    assert flat_rows(profile, *arguments) == {"[app]": 1}
    assert f"recorded build id, {program.build_id}" in prose(report(profile, *arguments))


def test_without_a_build_id_the_time_shows_a_rebuild(tmp_path):
    program = copy(build(NO_BUILD_ID), tmp_path / "app")
    profile = program.profile(program.address("main")).add_facts(version=1, pid=1, wall_ns=10**9)
    profile.time_nanos = time.time_ns()
    assert flat_rows(profile) == {"main": 1}
    os.utime(program.path, (time.time() + 60,) * 2)
    assert flat_rows(profile) == {"[app]": 1}
    assert "newer than the profile" in prose(report(profile))


def test_a_path_that_is_no_file_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    program = recorded_as(build(), path=str(tmp_path / "pipe"))
    assert "not a regular file" in prose(report(program.profile(program.address("main"))))


@pytest.fixture
def debuginfod(tmp_path):
    """A server on the loopback interface, for the files under tmp_path/served."""
    if "libdebuginfod.so.1" not in run("/sbin/ldconfig", "-p").stdout:
        pytest.skip("libdebuginfod1 is not installed")
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        settings = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "DEBUGINFOD_CACHE_PATH": tmp_path / "cache",
            "no_proxy": "127.0.0.1",
        }
        yield settings, requests
        server.shutdown()


def test_debuginfod(debuginfod, tmp_path):
    settings, requests = debuginfod
    original = build()
    program = stripped(original, tmp_path / "app")
    debug_file(original, tmp_path / f"served/buildid/{original.build_id}/debuginfo")
    main = original.address("main")

    assert program.names([main], env={**settings, "DEBUGINFOD_URLS": None}) == [f"app+{main:#x}"]
    check_inline_chain(original, env=settings)
    assert requests == []

    check_inline_chain(program, original=original, env=settings)
    assert requests == [f"/buildid/{original.build_id}/debuginfo"]

    stripped(original, tmp_path / f"served/buildid/{original.build_id}/executable")
    profile = recorded_as(original, path="/gone/app").profile(main)
    assert "<outer>" in report(profile, "--disasm=main", env=settings).stdout
