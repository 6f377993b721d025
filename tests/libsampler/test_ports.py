"""Profiles from each port of the library, read by this machine's symprof."""

import functools
import re
from pathlib import Path

import pytest

from harness import pprof, run, symprof
from harness.ports import AARCH64, I386, MUSL, OLD_GLIBC, Port

pytestmark = pytest.mark.slow
PROGRAMS = Path(__file__).parent / "programs"
WORK_MS = {"alpha": 400, "beta": 200}  # on each of two threads
every_port = pytest.mark.parametrize("port", [I386, AARCH64, MUSL, OLD_GLIBC], ids=lambda p: p.name)
build_once = functools.cache(Port.build)


def profile_plugins(port, folder, *flags, **settings):
    """Returns the symbolized profile of plugin_host, and the CPU time that the host measured."""
    build_once(port)
    command = [port.compile(PROGRAMS / "plugin_host.c", *flags, libs=["-ldl"])]
    for name, ms in WORK_MS.items():
        shared = ("-shared", "-fPIC", f"-DNAME={name}")
        command += [port.compile(PROGRAMS / "plugin.c", *flags, *shared, name=f"{name}.so"), ms]
    result = port.run(*command, CPUPROFILE=folder / "out.prof", LD_PRELOAD=port.library, **settings)
    assert result.stderr == ""
    return read(folder / "out.prof"), int(result.stdout)


def read(path):
    return pprof.read(symprof("--proto", path, binary=True).stdout)


def check_plugins(profile, cpu_ns):
    # Each of the four threads can end up to one tick after its last sample.
    assert profile.total() == pytest.approx(cpu_ns, rel=0.05)
    for name, ms in WORK_MS.items():
        assert profile.flat(f"{name}_inner") == pytest.approx(2 * ms * 1e6, rel=0.1)
    for sample in profile.samples:
        for name in WORK_MS:
            if sample.leaf == f"{name}_inner":
                assert sample.names[1:4] == [f"{name}_outer", "run", "worker"]
                assert sample.stack[0].mapping.path.endswith(f"{name}.so")


@every_port
def test_plugins_on_threads_without_frame_pointers(port, tmp_path):
    profile, cpu_ns = profile_plugins(port, tmp_path, "-fomit-frame-pointer")
    check_plugins(profile, cpu_ns)
    assert profile.total(pprof.marked("[truncated")) <= 0.01 * profile.total()


def test_i386_at_4000_hz_gives_one_connected_graph(tmp_path):
    flags = ["-fomit-frame-pointer"]
    profile, cpu_ns = profile_plugins(I386, tmp_path, *flags, CPUPROFILE_FREQUENCY=4000)
    check_plugins(profile, cpu_ns)
    assert profile.total() == pytest.approx(cpu_ns, rel=0.03)
    if "rate_limit" not in pprof.read(tmp_path / "out.prof").facts:
        assert profile.total(index=0) >= 0.9 * 4000 * cpu_ns / 1e9

    graph = symprof("--dot", tmp_path / "out.prof").stdout
    parts = run("ccomps", "-x", input=graph, check=False).stdout.split("digraph")
    (part,) = [part for part in parts if "->" in part]
    assert {"worker", "run", "alpha_inner", "beta_inner"} <= set(re.findall(r"\w+", part))


@every_port
def test_frame_pointer_walker(port, tmp_path):
    flags = ["-O0", "-fno-omit-frame-pointer"]
    profile, _ = profile_plugins(port, tmp_path, *flags, CPUPROFILE_UNWINDER="fp")
    assert pprof.read(tmp_path / "out.prof").facts["unwinder"] == "fp"
    assert profile.cum("worker") >= 0.9 * profile.total()


@pytest.mark.parametrize("port", [I386, AARCH64], ids=lambda port: port.name)
def test_libunwind_walker(port, tmp_path):
    profile, _ = profile_plugins(port, tmp_path, CPUPROFILE_UNWINDER="libunwind")
    assert pprof.read(tmp_path / "out.prof").facts["unwinder"] == "libunwind"
    assert profile.cum("worker") >= 0.9 * profile.total()


def test_aarch64_signed_return_addresses(tmp_path):
    check_plugins(*profile_plugins(AARCH64, tmp_path, "-mbranch-protection=standard"))


@every_port
def test_live_file_of_a_killed_static_program(port, tmp_path):
    build_once(port)
    archive = port.folder / "libsampler/libsampler.a"
    libs = ["-Wl,-u,ProfilerStart", archive, "-lz"]
    program = port.compile(PROGRAMS / "killed.c", "-static", libs=libs)
    assert port.run(program, check=False, CPUPROFILE=tmp_path / "out.prof").returncode == -9
    profile = read(tmp_path / "out.prof")
    assert profile.total(lambda s: s.names[:2] == ["spin", "main"]) == pytest.approx(3e8, rel=0.12)


@pytest.mark.parametrize("port", [MUSL, OLD_GLIBC], ids=lambda port: port.name)
def test_build_does_without_dl_find_object(port):
    build_once(port)
    assert "_dl_find_object" not in run("nm", "--dynamic", port.library).stdout
