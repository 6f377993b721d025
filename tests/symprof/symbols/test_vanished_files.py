"""Modules without a build id, and those whose path leads nowhere or elsewhere."""

import shutil
from pathlib import Path

import pytest

from harness import LIBRARY, compile_program, compile_source, run, symprof
from harness.binaries import Binary
from harness.report_reading import costs, flat, notes
from harness.work_program import build, recorded_as

PROGRAMS = Path(__file__).parent / "programs"
NO_ID = "-Wl,--build-id=none"


def plugin(work, path, *flags):
    """Names of one length give plugins of the same layout."""
    flags = ["-O2", "-g", "-shared", "-fPIC", f"-DWORK={work}", *flags]
    path.parent.mkdir(exist_ok=True)
    return shutil.copy(compile_program(PROGRAMS / "plugin.c", flags=flags), path)


def record(folder, way, *plugins):
    host = compile_program(PROGRAMS / "plugin_host.c")
    settings = {"CPUPROFILE": folder / "out.prof", "LD_PRELOAD": LIBRARY}
    run(host, way, *plugins, env=settings, cwd=folder)
    return folder / "out.prof"


def work_in(*arguments):
    return {name for name in costs(*arguments) if name.startswith("work_")}


@pytest.mark.parametrize("build_id", ["-Wl,--build-id", NO_ID])
@pytest.mark.parametrize("way", ["memfd", "unlink"])
def test_a_vanished_plugin_is_found_by_its_content(way, build_id, tmp_path):
    kept = plugin("work_a", tmp_path / "kept/renamed.so", build_id)
    shutil.copy(kept, tmp_path / "plugin.so")
    raw = record(tmp_path, way, "./plugin.so")
    for name in ("plugin.so", "scratch"):
        plugin("work_b", tmp_path / "wrong" / name, build_id)
    assert work_in(raw) == work_in(f"--symbol-path={tmp_path / 'wrong'}", raw) == set()
    assert "its folder with --symbol-path" in " ".join(notes(raw))
    symprof("--proto", f"--output={tmp_path / 'saved'}", raw)
    for path in (raw, tmp_path / "saved"):
        assert work_in(f"--symbol-path={tmp_path / 'wrong'}:{tmp_path / 'kept'}", path) == {
            "work_a"
        }
        assert work_in(kept, path) == {"work_a"}


def test_plugins_that_follow_each_other_in_one_descriptor_stay_apart(tmp_path):
    plugins = [plugin(f"work_{n}", tmp_path / f"kept/{n}.so", NO_ID) for n in "ab"]
    path = record(tmp_path, "memfd", *plugins)
    assert work_in(f"--symbol-path={tmp_path / 'kept'}", path) == {"work_a", "work_b"}


def test_a_plugin_that_is_loaded_by_descriptor_needs_no_help(tmp_path):
    path = record(tmp_path, "descriptor", plugin("work_a", tmp_path / "a.so", NO_ID))
    assert work_in(path) == {"work_a"}


def test_an_older_file_in_its_place_is_refused(tmp_path):
    plugin("work_b", tmp_path / "old.so", NO_ID)
    path = record(tmp_path, "descriptor", plugin("work_a", tmp_path / "a.so", NO_ID))
    (tmp_path / "old.so").replace(tmp_path / "a.so")
    assert work_in(path) == work_in(tmp_path / "a.so", path) == set()
    assert "is not that which ran" in " ".join(notes(path))


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_the_unstripped_original_is_recognized(linker, tmp_path):
    kept = plugin("work_a", tmp_path / "kept/a.so", NO_ID, f"-fuse-ld={linker}")
    run("strip", kept, "-o", tmp_path / "stripped.so")
    assert work_in(kept, record(tmp_path, "unlink", "./stripped.so")) == {"work_a"}


@pytest.mark.parametrize("path", ["/proc/self/fd/0", "/dev/fd/0", "/dev/stdin", "//proc/self/fd/0"])
def test_a_path_that_depends_on_the_process_is_not_followed(path, save):
    program = build(NO_ID)
    profile = save(recorded_as(program, path=path).profile(program.address("outer")))
    with open(program.path) as same_file:
        assert list(flat("--symbol-path=/", profile, stdin=same_file)) == [f"[{Path(path).name}]"]
    assert "Give a copy of it as an argument." in " ".join(notes(profile))
    assert list(flat("--noinlines", program.path, profile)) == ["outer"]


def test_without_a_fingerprint_the_size_of_the_code_must_fit(save):
    source = 'int main(void) { __asm__(".fill 20000, 1, 0x90"); }'
    ran, other = Binary(compile_source(source, flags=[NO_ID])), build(NO_ID)
    profile = recorded_as(ran, path=str(other.path)).profile(other.address("outer"))
    assert flat(save(profile.add_facts(version=1, pid=1))) == {"[work]": 1}
