"""symprof record: the file that it leaves, and how little the command notices."""

import os
import re
import shlex
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from harness import LIBRARY, SYMPROF, compile_source, pprof, require_program, run, start, symprof
from harness.profiled import refusing, script as steps
from harness.pseudo_terminal import in_terminal
from harness.recording import BURNER, FOREVER, RECORD, burner, milliseconds, record, wait_for

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")


def burned(path="out.prof"):
    return pprof.read(path).cum("burn")


def burned_so_far(name):
    return burned(symprof("--proto", name, binary=True).stdout)


def test_leaves_one_self_contained_file(scratch):
    shutil.copy(burner(), "app")
    result = record("--", "./app", "burn", 300)
    os.remove("app")
    assert os.listdir() == ["out.prof"] and os.listdir(scratch) == []
    assert burned() == milliseconds(300)
    assert pprof.read("out.prof").period == 1_000_000
    assert re.search(r"burn .*burner\.c:\d+", symprof("--lines", "out.prof").stdout)
    assert re.match(r"symprof: wrote out.prof: \S+ of CPU time in 1 process\n.*%  ", result.stderr)


def test_suggested_command_works():
    result = record("-o", "it's a.prof", burner(), "burn", 50)
    _, *arguments = shlex.split(result.stderr.rpartition("Next: ")[2])
    symprof(*arguments)
    assert '"burn"' in Path("it's a.html").read_text()


def test_takes_in_the_whole_tree_by_program():
    first, second = burner(name="first"), burner(name="second")
    record(
        "sh", "-c", 'cd /; "$0" burn 200 & "$1" burn 100; wait; exec "$1" burn 200', first, second
    )
    profile = pprof.read("out.prof")
    for program, expected in ("first", 200), ("second", 300):
        assert profile.total(lambda s: s.labels["program"] == program) == milliseconds(expected)
        assert f"<title>{program} (" in symprof("--flame", "out.prof").stdout


def test_streams_and_descriptors_are_the_command_s():
    script = "cat; ls /proc/self/fd; echo oops >&2; exit 7"
    plain = run("sh", "-c", script, input="hello\n", check=False)
    result = record("sh", "-c", script, input="hello\n", check=False)
    assert (result.returncode, result.stdout) == (7, plain.stdout)
    assert result.stderr.startswith("oops\nsymprof: ")


def test_inherited_signal_settings_reach_the_command():
    def ignore_and_block():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    command = ["env", "--list-signal-handling", "true"]
    expected = run(*command, preexec_fn=ignore_and_block).stderr
    assert record(*command, preexec_fn=ignore_and_block).stderr.startswith(expected + "symprof: ")


def test_keeps_the_user_s_preload_and_overrides_stray_settings():
    own = compile_source("int unused;", flags=["-shared", "-fPIC"], name="own.so")
    stray = {
        "LD_PRELOAD": own,
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        "CPUPROFILE": "stray.prof",
        "CPUPROFILE_RUN": "1234",
        "CPUPROFILESIGNAL": 12,
        "CPUPROFILE_FORMAT": "legacy",
        "CPUPROFILE_REALTIME": 1,
        "WALLPROFILE": "stray.wall",
        "WALLPROFILE_RUN": "1234",
        "WALLPROFILE_FREQUENCY": "bad",
    }
    result = record("sh", "-c", 'echo "$LD_PRELOAD"; "$0" burn 200', burner(), env=stray)
    assert result.stdout == f"{own}:{LIBRARY.resolve()}\n"
    assert "record ignores CPUPROFILESIGNAL" in result.stderr
    assert "record ignores WALLPROFILE" in result.stderr and "libsampler:" not in result.stderr
    assert os.listdir() == ["out.prof"] and burned() == milliseconds(200)
    assert pprof.read("out.prof").sample_types[-1][0] == "cpu"


def test_frequency_and_wall_clock():
    record("--frequency", 200, "--wall", burner(), "sleep", 500)
    profile = pprof.read("out.prof")
    assert (profile.period, profile.sample_types[-1][0]) == (5_000_000, "wall")
    assert profile.total(lambda sample: sample.labels["state"] == "blocked") > 400e6


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV, signal.SIGINT])
def test_command_that_dies(number, scratch):
    result = record(burner(), "burn", 200, "raise", int(number), check=False)
    assert result.returncode == 128 + number and f"by signal {int(number)}" in result.stderr
    assert burned() == milliseconds(200) and os.listdir(scratch) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_signals_are_forwarded(number):
    steps = ["catch", int(number), "burn", 100, "say", "ready", "later", FOREVER]
    with start(*RECORD, burner(), *steps) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(60) == 1
    assert burned() == milliseconds(100)


@pytest.mark.parametrize("handling, status", [("catch", 1), ("none", -signal.SIGINT)])
def test_ctrl_c_arrives_once(handling, status):
    steps = [handling, 2, "burn", 100, "say", "ready", "later", FOREVER, "sleep", 200]
    with in_terminal(*RECORD, burner(), *steps) as terminal:
        terminal.read_until(b"ready")
        terminal.type(b"\x03")
        terminal.read_until(b"Next: ")
        assert terminal.process.wait(60) == status
    assert burned() == milliseconds(100)


def test_profile_is_readable_while_recording_and_after_symprof_is_killed():
    record(burner(), "later", 20)
    script = '"$0" burn 100; "$0" burn 100 say ready later 100000'
    with start(*RECORD, "sh", "-c", script, burner()) as process:
        process.stdout.readline()
        assert burned_so_far("out.prof") == milliseconds(200)
    assert process.returncode == -signal.SIGKILL
    assert burned_so_far("out.prof") == milliseconds(200)

    run(burner(), "burn", 400, env={"LD_PRELOAD": LIBRARY, "CPUPROFILE": "out.prof"})
    assert burned_so_far("out.prof") == milliseconds(400)


@pytest.mark.parametrize(
    "script",
    ['"$0" burn 100000; true', 'setsid "$0" burn 100000 &', '"$0" ignore 15 burn 100000'],
    ids=["wrapped", "daemon", "stubborn"],
)
def test_duration_ends_the_whole_tree(script, scratch):
    result = record("--duration=1", "sh", "-c", script, burner(), timeout=60)
    assert "after 1 s" in result.stderr
    assert burned() > 0 and os.listdir(scratch) == []


def test_duration_keeps_the_status_of_a_command_that_ends_sooner():
    assert record("--duration=1000", burner(), "exit", 5, check=False).returncode == 5


def test_duration_spares_children_that_are_not_the_command_s():
    script = 'exec "$@" --duration=0.2 sleep 100 2> >(cat >log; echo spared)'
    assert run("bash", "-c", script, "bash", *RECORD).stdout == "spared\n"


def test_descendant_that_outlives_the_command(scratch):
    os.mkfifo("gate")
    record("sh", "-c", '("$0" read 1 burn 200; echo done) <>gate >log 2>&1 &', burner())
    (folder,) = scratch.iterdir()
    Path("gate").write_text("\n")
    wait_for(lambda: Path("log").read_text())
    assert Path("log").read_text() == "done\n"
    assert burned() == 0 and burned_so_far(folder) == milliseconds(200)


def test_raw_files_are_kept_when_the_output_cannot_be_written():
    os.mkdir("doomed")
    script = '"$0" burn 200; rm -r doomed'
    result = record("-o", "doomed/out.prof", "sh", "-c", script, burner(), check=False)
    assert result.returncode == 125
    assert burned_so_far(result.stderr.split()[-1]) == milliseconds(200)


def test_mistyped_command_spares_the_last_run():
    for name in "out.prof", "out.prof.live":
        Path(name).write_text("earlier")
    assert record("no-such-command", check=False).returncode == 127
    assert Path("out.prof").read_text() == Path("out.prof.live").read_text() == "earlier"


def test_jit_names_outlive_their_map():
    script = """function hot() { let x = 0; for (let i = 0; i < 1e6; i++) x ^= i * x + i; return x }
        while (process.cpuUsage().user < 500000) hot();
        console.log(process.pid)"""
    pid = record(require_program("node"), "--perf-basic-prof", "-e", script).stdout.strip()
    os.remove(f"/tmp/perf-{pid}.map")
    assert re.search(r'hot[^"]*",-?\d+,"jit"', symprof("--html", "out.prof").stdout)


@pytest.mark.parametrize(
    "bindir, libdir", [("a b/tools/symprof", "a b/libsampler/.libs"), ("moved/bin", "moved/lib")]
)
def test_finds_the_library_beside_itself(bindir, libdir):
    for folder in bindir, libdir:
        os.makedirs(folder)
    library = shutil.copy(LIBRARY, f"{libdir}/libsampler.so.1")
    script = 'readlink -f "$LD_PRELOAD"; "$0" burn 100'
    result = run(shutil.copy(SYMPROF, bindir), "record", "sh", "-c", script, burner())
    assert result.stdout == os.path.realpath(library) + "\n"
    assert burned() == milliseconds(100)


@as_root
def test_command_that_drops_privileges():
    with tempfile.TemporaryDirectory(dir="/tmp") as public:
        os.chmod(public, 0o755)
        library, program = (shutil.copy(path, public) for path in (LIBRARY, burner()))
        command = [require_program("setpriv"), "--reuid=65534", program, "burn", 200]
        record(f"--library={library}", *command, env={"TMPDIR": public})
    assert burned() == milliseconds(200)


@pytest.mark.parametrize(
    "compiler, flag, reason",
    [
        ("gcc", "-static", "statically linked"),
        ("gcc", "-m32", "32-bit"),
        ("musl-gcc", "-O2", "C library"),
    ],
)
def test_says_why_a_program_cannot_be_profiled(compiler, flag, reason, scratch):
    if run(
        require_program(compiler), flag, "-xc", "-", input="int main(){}", check=False
    ).returncode:
        pytest.skip(f"{compiler} cannot link with {flag}")
    Path("script").write_text(f"#!{shutil.copy('a.out', './interpreter')}\n")
    os.chmod("script", 0o755)
    for command in "interpreter", "script":
        result = run(*refusing("perf_event_open"), *RECORD, command, env={"PATH": os.getcwd()})
        assert ("seccomp" in result.stderr) == (flag != "-m32")
        assert reason in result.stderr and "ld.so" not in result.stderr
    assert not os.path.lexists("out.prof") and os.listdir(scratch) == []


@as_root
def test_says_why_a_set_user_id_program_cannot_be_profiled():
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("the file system ignores set-user-ID")
    shutil.copy(burner(), "app")
    os.chown("app", 65534, -1)
    os.chmod("app", 0o4755)
    result = record("./app", "exit", 3, check=False)
    assert result.returncode == 3 and "set-user-ID" in result.stderr


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 2, "no command"),
        (["--frequency=0", "touch", "ran"], 2, "--frequency"),
        (["--frequency=10001", "touch", "ran"], 2, "10000"),
        (["--duration=soon", "touch", "ran"], 2, "--duration"),
        (["--colour", "touch", "ran"], 2, "--colour"),
        (["-o", "-", "touch", "ran"], 2, "standard output"),
        (["-o", "absent/out.prof", "touch", "ran"], 1, "absent/out.prof: No such file"),
        (["-o", ".", "touch", "ran"], 1, "Is a directory"),
        ([f"--library={__file__}", "touch", "ran"], 1, "cannot preload"),
        (["no-such-command"], 127, "no-such-command: No such file"),
        ([__file__], 126, "Permission denied"),
    ],
)
def test_mistakes_are_caught_before_anything_runs(arguments, status, message, scratch):
    result = record(*arguments, check=False)
    assert result.returncode == status and message in result.stderr
    assert os.listdir() == os.listdir(scratch) == []


def test_a_link_behind_a_shell_names_the_report():
    os.symlink(burner(), "served")
    record("sh", "-c", "./served burn 200; true")
    assert re.match(r"File: served(, sh)?\n", symprof("out.prof").stdout)
    assert '{"title":"served"' in symprof("--html", "out.prof").stdout


@pytest.mark.parametrize("end, is_in_doubt", [("raw_exit=0", False), ("raise=9", True)])
def test_a_raw_exit_is_not_taken_for_a_kill(end, is_in_doubt):
    result = record(*steps(f"alpha=100 {end}"), check=False)
    assert pprof.read("out.prof").cum("alpha") == milliseconds(100)
    assert ("was killed" in result.stderr) == is_in_doubt
    assert ("was killed" in symprof("out.prof").stdout) == is_in_doubt


def test_list_knows_the_recorded_source_by_its_content():
    def listing():
        return symprof("--list=^burn$", "out.prof").stdout

    source = Path("app.c").resolve()
    source.write_text(BURNER)
    run("gcc", "-O2", "-g", "-o", "app", source)
    record("./app", "burn", 100)
    os.utime(source, (2**31, 2**31))
    assert "void burn(" in listing() and "has changed" not in listing()
    source.write_text("\n" + BURNER)
    os.utime(source, (0, 0))
    assert "The source file has changed since the recording" in listing()
