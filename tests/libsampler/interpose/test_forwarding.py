"""Wrappers pass calls on faithfully, and do nothing else where no profile can be started."""

import re
from pathlib import Path

import pytest

from harness import LIBRARY, compile_source, require_program, run
from harness.profiled import MODES_AND_IDLE, profiled, program, unharmed

PROGRAMS = Path(__file__).parent / "programs"
SHARED = ["-shared", "-fPIC"]
every_mode = pytest.mark.parametrize("mode", MODES_AND_IDLE)


def calls_after_mark(**settings):
    tracer = [require_program("strace"), "-e", "signal=none", "-o", "trace"]
    profiled([program(PROGRAMS / "every_kind.c")], tracer, **settings)
    calls = re.findall(r"(?m)^(\w+)\(", Path("trace").read_text())
    return calls[calls.index("getppid") :]


def test_an_idle_library_adds_no_system_call():
    alone = calls_after_mark(LD_PRELOAD=None, CPUPROFILE=None)
    assert len(alone) > 30
    assert calls_after_mark(CPUPROFILE=None) == alone
    assert calls_after_mark() != alone


def test_an_idle_library_installs_no_handler():
    def signal_state(**settings):
        status = profiled(["cat", "/proc/self/status"], CPUPROFILE=None, **settings).stdout
        return re.findall(r"(?m)^(?:SigBlk|SigIgn|SigCgt|Threads):.*", status)

    assert signal_state() == signal_state(LD_PRELOAD=None)


@every_mode
@pytest.mark.parametrize("call", ["dlopen(", "dlmopen(LM_ID_BASE, "])
def test_a_plugin_is_found_by_its_callers_run_path(call, mode):
    Path("plugins").mkdir()
    Path("plugins/libplugin.so").symlink_to(compile_source("int value;", flags=SHARED))
    source = f"""#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        int main(void) {{ puts({call}"libplugin.so", RTLD_NOW) ? "ok" : dlerror()); }}"""
    flags = ["-Wl,--enable-new-dtags", f"-Wl,-rpath,{Path.cwd()}/plugins"]
    unharmed([compile_source(source, flags=flags)], **MODES_AND_IDLE[mode])


@every_mode
def test_another_librarys_wrappers_are_not_passed_over(mode):
    """It has symbol versions of its own, and passes sigaction on under its other name."""
    other = """#include <stdio.h>
        int __sigaction(int, void *, void *);
        int sigaction(int number, void *new, void *old) { return __sigaction(number, new, old); }
        int pthread_kill(void) { return puts("pthread_kill") < 0; }
        int posix_spawn(void) { return puts("posix_spawn") < 0; }"""
    host = """#include <signal.h>
        #include <spawn.h>
        int main(int argc, char **argv) {
            struct sigaction old;
            return sigaction(SIGUSR1, 0, &old) || sigaction(SIGPROF, 0, &old) || old.sa_handler ||
                   pthread_kill(0, 0) || posix_spawn(0, "", 0, 0, argv, argv);
        }"""
    preload = f"{LIBRARY} {compile_source(other, flags=SHARED)}"
    result = profiled([compile_source(host)], LD_PRELOAD=preload, **MODES_AND_IDLE[mode])
    assert result.lines == ["pthread_kill", "posix_spawn"]


def test_a_program_linked_before_the_wrappers_had_versions_gets_the_newest():
    stub = compile_source("void pthread_kill(void) {}", flags=[*SHARED, "-Wl,-soname,libstub.so"])
    Path("libstub.so").symlink_to(LIBRARY)
    host = program(PROGRAMS / "symbol_versions.c", "-Wl,--no-as-needed", stub)
    assert "pthread_kill\n" in run("nm", "--dynamic", host).stdout
    unharmed([host, "pthread_kill"], LD_PRELOAD=None, LD_LIBRARY_PATH=Path.cwd())
