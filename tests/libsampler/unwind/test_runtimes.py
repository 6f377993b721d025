"""Profiles of assembly and of runtimes that generate code have whole stacks."""

from pathlib import Path

import pytest

from harness import BUILD, pprof, require_program, run, symprof
from harness.profiled import OUTPUT, profiled, program, share, under

PROGRAMS = Path(__file__).parent / "programs/no_data"


def named_profile(command):
    """Also removes the map that a runtime leaves in /tmp."""
    profiled(command, frequency=1000)
    left = Path(f"/tmp/perf-{pprof.read(OUTPUT).facts['pid']}.map")
    try:
        return pprof.read(symprof("--proto", OUTPUT, binary=True).stdout)
    finally:
        left.unlink(missing_ok=True)


def is_seen(sample):
    return not sample.leaf.startswith(("[lost", "[kernel"))


def is_whole(sample):
    return not any(name.startswith(("[truncated", "[frames")) for name in sample.names)


@pytest.mark.parametrize(
    "name, library",
    [
        ("big_numbers", "libgmp.so.10"),
        ("lua_traces", "libluajit-5.1.so.2"),
        ("regular_expressions", "libpcre2-8.so.0"),
    ],
)
def test_time_in_code_without_unwind_data_reaches_its_callers(name, library):
    plugin = program(PROGRAMS / f"{name}.c", "-shared", "-fPIC", libs=[f"-l:{library}"])
    profile = named_profile([program(PROGRAMS / "repeats.c"), plugin])
    assert share(profile, is_whole, among=is_seen) >= 0.95
    assert share(profile, under("plugin_run", "repeat", "main", "_start"), among=is_seen) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("version", ["3.12", "3.13"])
def test_python_with_its_trampolines(version):
    folder = BUILD / "runtimes" / f"python{version}"
    if not (folder / "bin/python").exists():
        install = ["create", "-qy", "-p", folder, "-c", "conda-forge", f"python={version}"]
        run(require_program("micromamba"), *install, timeout=900)
    profile = named_profile([folder / "bin/python", "-X", "perf", PROGRAMS / "nested.py"])

    def has_the_chain(sample):
        chain = [name.split(":")[2] for name in sample.names if name.startswith("py::")]
        return chain == ["compress", *["descend"] * 41, "<module>"] and sample.names[-1] == "_start"

    assert share(profile, is_whole, among=is_seen) >= 0.99
    assert share(profile, has_the_chain, among=under("deflate")) == 1


@pytest.mark.parametrize("frame_pointers", ["-", "+"])
def test_java_reaches_the_root_of_each_thread(frame_pointers):
    run(require_program("javac"), "-d", ".", PROGRAMS / "Mixed.java")
    switches = ["+UnlockDiagnosticVMOptions", "+DumpPerfMapAtExit", "CompileCommand=quiet"]
    switches += [f"{frame_pointers}PreserveFramePointer", "CompileCommand=exclude,*.interpreted"]
    profile = named_profile(["java", *(f"-XX:{switch}" for switch in switches), "Mixed"])

    def in_java(sample):
        return any("Mixed." in name for name in sample.names)

    def reaches_root(sample):
        return "start_thread" in sample.names[-2:]

    def has_or_marks_callers(sample):
        return "[frames omitted]" in sample.names or "JavaCalls::call_helper" in sample.names

    assert share(profile, in_java) > 0.2
    assert share(profile, reaches_root, among=in_java) >= 0.95
    assert share(profile, has_or_marks_callers, among=in_java) >= 0.95
