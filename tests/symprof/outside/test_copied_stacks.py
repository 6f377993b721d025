"""Stacks and names of a process that is sampled from outside."""

import os
import platform
import resource
import shutil
from pathlib import Path

import pytest

from harness import STATIC_LIBRARY, compile_source, pprof, require_program, run
from harness.attaching import about, as_ordinary_user, attached, is_cut, paused, record_steps
from harness.attaching import require_readable_memory, target
from harness.profiled import as_pid_1, share, under
from harness.recording import BURNER, burner, record
from harness.skips import root_only

PLUGIN = r"""
__attribute__((noipa)) SCOPE void NAME(void (*work)(long)) { work(200); __asm__(""); }
void enter(void (*work)(long)) { NAME(work); __asm__(""); }
"""
EPILOGUES = r"""
#include <time.h>
__attribute__((noipa)) int leaf(int x) { __asm__("" ::: "rbx", "rbp", "r12", "r13"); return x; }
__attribute__((noipa)) void with_array(int size)
{
    volatile char array[size];
    for (int i = 0; i < 1000000; i++)
        array[0] = leaf(i);
}
int main(void) { while (clock() < 300000) with_array(100); }
"""
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="it has x86-64 code")


def plugin(number, name, scope="static"):
    flags = ["-O2", "-shared", "-fPIC", f"-DNAME={name}", f"-DSCOPE={scope}"]
    shutil.copy(compile_source(PLUGIN, flags=flags), f"plugin{number}.so")


def only_child(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


@pytest.mark.parametrize(
    "compiler, flag",
    [("gcc", "-static"), ("gcc", "-static-pie"), ("musl-gcc", "-static"), ("musl-gcc", "-O2")],
)
def test_records_a_command_that_the_library_cannot_enter(compiler, flag, scratch):
    program = target(flag, compiler=compiler)
    result = record(program, *"burn 150 thread 150 child 150".split())
    profile = pprof.read("out.prof")
    assert profile.total(under("burn", "main")) == about(0.15)
    assert profile.total(under("in_thread", "thread_body")) == about(0.15)
    assert profile.total(under("in_child", "main")) == about(0.15)
    assert share(profile, is_cut) < 0.01 and "cannot" not in result.stderr
    assert {sample.labels["program"] for sample in profile.samples if "main" in sample.names} >= {
        "target"
    }
    assert os.listdir(scratch) == []


def test_a_static_command_keeps_its_status_its_limits_and_its_runs():
    source = '#include <stdlib.h>\nint main() { system("ulimit -n"); return 3; }'
    program = compile_source(source, flags=["-static"])
    result = record("--repeat=2", program, check=False, preexec_fn=lower_file_limit)
    assert (result.returncode, result.stdout) == (3, "500\n500\n") and "2 runs" in result.stderr


def test_a_static_program_with_the_library_in_it_profiles_itself():
    flags = ["-O2", "-static", "-Wl,-u,ProfilerStart"]
    program = compile_source(BURNER, flags=flags, libs=[STATIC_LIBRARY, "-lz"])
    record(program, "burn", 200)
    profile = pprof.read("out.prof")
    assert profile.cum("burn") == about(0.2) and "attached=1" not in "".join(profile.comments)


def lower_file_limit():
    resource.setrlimit(resource.RLIMIT_NOFILE, (500, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))


def test_brief_programs_have_whole_stacks():
    loop = "for i in $(seq 100); do cp /bin/true true$i; ./true$i; sleep 0; done"
    program = compile_source(
        f'#include <stdlib.h>\nint main() {{ system("{loop}"); }}', flags=["-static"]
    )
    record("--frequency=2000", program)
    profile = pprof.read("out.prof")
    assert share(profile, is_cut) < 0.03 and len({s.labels["pid"] for s in profile.samples}) > 250


@x86_only
def test_registers_that_an_epilogue_has_popped_are_known():
    record(compile_source(EPILOGUES, flags=["-O2", "-static"]))
    profile = pprof.read("out.prof")
    assert profile.flat("leaf") > 0 and profile.total(under("leaf", "main")) == profile.cum("leaf")


def test_a_coroutine_has_a_whole_stack():
    profile = record_steps("coroutine 65536").profile
    assert profile.total(under("burn", "coroutine_body")) == about(0.3)
    assert profile.total(is_cut) == 0


@pytest.mark.parametrize("frames, flags", [(100, []), (10, ["--stack-copy=4k"])])
def test_a_stack_that_is_longer_than_the_copy_shows_by_name(frames, flags):
    outcome = record_steps(f"deep {frames}", *flags)
    cut = under("burn", "deep", "[truncated: stack copy too short]")
    assert outcome.profile.total(cut) == about(0.3) and "at most 64 KiB" in outcome.messages


def test_plugins_at_one_address_keep_their_own_names():
    plugin(1, "first")
    plugin(2, "second")
    profile = record_steps("plugin 1 plugin 2").profile
    assert profile.total(under("burn", "first", "main")) == about(0.2)
    assert profile.total(under("burn", "second", "main")) == about(0.2)


def test_replaced_files_are_named_as_they_ran():
    require_readable_memory()
    with as_ordinary_user() as (user, own):
        plugin(1, "original", scope="")
        with paused("load 1 pause 1 plugin 1 pause 1", shutil.copy(target(), "."), user) as running:
            os.remove("target")
            os.remove("plugin1.so")
            shutil.copy(target("-O0"), ".")
            plugin(1, "impostor", scope="")
            with attached(running.process.pid, symprof=own) as recording:
                running.go_on()
                profile = recording.stop()
    assert profile.total(under("burn", "original", "enter", "plugin", "main")) == about(0.2)


@root_only
@x86_only
def test_files_and_jit_names_are_found_through_the_root_of_a_container():
    require_readable_memory()
    os.makedirs("root/tmp")
    shutil.copy(target("-static"), "root/inside")
    prefix = [*as_pid_1(), require_program("/usr/sbin/chroot"), "root"]
    with paused("generate 0 pause 1 run_generated 0 pause 1", "/inside", prefix) as running:
        # A map that was written long before the recording is still this process's.
        with attached(only_child(running.process.pid), "--delay=2.2") as recording:
            running.go_on()
            profile = recording.stop()
    assert os.listdir("root/tmp") == ["perf-1.map"]
    assert profile.total(under("burn", "made_at_run_time", "run_generated", "main")) == about(0.3)


@x86_only
def test_a_32_bit_program_has_only_its_innermost_frames():
    if run("gcc", "-m32", "-xc", "-", input="int main(){}", check=False).returncode:
        pytest.skip("gcc cannot link with -m32")
    program = burner("-m32")
    try:
        run(program)
    except OSError:
        pytest.skip("the system forbids 32-bit programs")
    with paused("say paused read 0 burn 200", program) as running:
        with attached(running.process.pid) as recording:
            running.go_on()
            profile = recording.finish()
    assert profile.total(under("burn", "[truncated: 32-bit program]")) == about(0.2)
    assert "a 32-bit build of the library" in recording.messages
