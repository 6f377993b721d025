"""Whatever the system refuses, the host runs on, and a loss is reported."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from harness import STATIC_LIBRARY, pprof, require_program, run, start, symprof
from harness.pprof import marked
from harness.profiled import LIVE, NOBODY, OUTPUT, by_api, environment, files, host, paused
from harness.profiled import profiled, program, read, refusing, resume, script, seconds, under
from harness.skips import root_only, skip_as_forbidden
from harness.tolerance import TICK, assert_time, assert_times, assert_total

PROGRAMS = Path(__file__).parent / "programs"


def limiting(*limits):
    return [require_program("prlimit"), *limits]


def assert_kept_or_reported(result, function, true_seconds):
    """The time is in the profile, by name or as lost; or else the library has said why not."""
    if result.stderr:
        assert all(line.startswith("libsampler: ") for line in result.stderr.splitlines())
    else:
        accounted = seconds(result.profile, lambda s: under(function)(s) or marked("[lost")(s))
        assert 0.8 * true_seconds < accounted < result.cpu_seconds + 2 * TICK


class TestOutputPath:
    def test_a_missing_folder(self):
        result = profiled(script("alpha=20 fork exec beta=20 end"), CPUPROFILE="missing/out.prof")
        assert "missing/out.prof" in result.complaint and "No such file" in result.complaint

    def test_a_read_only_folder(self, ordinary_user):
        os.mkdir("locked", 0o555)
        result = ordinary_user.profiled(script("alpha=20"), CPUPROFILE="locked/out.prof")
        assert "locked/out.prof" in result.complaint and "Permission denied" in result.complaint

    def test_a_writable_file_in_a_read_only_folder(self, ordinary_user):
        path = Path("locked/out.prof")
        path.parent.mkdir()
        path.touch()
        path.chmod(0o666)
        path.parent.chmod(0o555)
        ordinary_user.profiled(script("alpha=100"), CPUPROFILE=path)
        path.parent.chmod(0o755)
        assert_times(read(path), alpha=0.1)

    def test_a_folder_that_is_removed_during_the_run(self):
        os.mkdir("folder")
        with paused("alpha=20 pause branches=30:100", CPUPROFILE="folder/out.prof") as process:
            shutil.rmtree("folder")
            assert "folder/out.prof" in resume(process)

    def test_a_fifo_with_no_reader(self):
        os.mkfifo(OUTPUT)
        assert "out.prof" in profiled(script("alpha=20"), timeout=20).complaint
        assert stat.S_ISFIFO(OUTPUT.stat().st_mode)

    def test_a_fifo_with_a_reader_gets_the_profile(self):
        os.mkfifo(OUTPUT)
        with open(os.open(OUTPUT, os.O_RDONLY | os.O_NONBLOCK), "rb") as fifo:
            assert profiled(script("alpha=100")).stderr == ""
            assert_total(pprof.read(fifo.read()), 0.1)

    @pytest.mark.parametrize("reader", ["leaves", "stalls"])
    def test_a_fifo_whose_reader_fails(self, reader):
        os.mkfifo(OUTPUT)
        with open(os.open(OUTPUT, os.O_RDWR | os.O_NONBLOCK), "wb", 0) as fifo:
            while fifo.write(bytes(4096)):
                pass
            with paused("alpha=50 pause") as process:
                if reader == "leaves":
                    fifo.close()
                assert "out.prof" in resume(process)

    @root_only
    def test_a_device_is_not_replaced(self):
        try:
            os.mknod(OUTPUT, stat.S_IFCHR | 0o666, os.stat("/dev/null").st_rdev)
        except PermissionError:
            skip_as_forbidden("making a device")
        profiled(script("alpha=20 flush"))
        assert stat.S_ISCHR(OUTPUT.stat().st_mode) and files() == ["out.prof"]

    def test_a_broken_stderr_does_not_kill_the_host(self):
        reader, writer = os.pipe()
        os.close(reader)
        settings = environment(CPUPROFILE="missing/out.prof")
        with start(*script("alpha=20"), env=settings, stderr=writer) as process:
            os.close(writer)
            assert process.wait(60) == 0


class TestPlantedLinks:
    @pytest.mark.parametrize("plant", [os.symlink, os.link])
    def test_no_file_of_ours_is_written_through_one(self, plant):
        Path("victim").write_text("precious")
        plant("victim", LIVE)
        profiled(script("alpha=60 flush"))
        assert Path("victim").read_text() == "precious"
        assert_times(read(), alpha=0.06)

    def test_nor_the_files_of_a_child(self):
        Path("victim").write_text("precious")
        plant = 'ln -s victim out.prof_$$; ln -s victim out.prof_$$.live; exec "$0" alpha=60'
        profiled(["sh", "-c", f"sh -c '{plant}' \"$0\"; true", *script("")])
        assert Path("victim").read_text() == "precious"

    def test_every_temporary_file_is_created_exclusively(self):
        tracing = [require_program("strace"), "-f", "-o", "trace", "-e", "trace=%file"]
        if run(*tracing, "true", check=False).returncode != 0:
            skip_as_forbidden("strace")
        profiled(script("alpha=30 flush fork beta=30 end"), tracing)
        creations = [line for line in Path("trace").read_text().splitlines() if "O_CREAT" in line]
        temporary = [line for line in creations if 'out.prof"' not in line]
        assert temporary and [line for line in temporary if "O_EXCL" not in line] == []


@root_only
@pytest.mark.parametrize("bit", [0, stat.S_ISUID, stat.S_ISGID], ids=["plain", "uid", "gid"])
def test_a_set_id_program_ignores_the_environment(bit, ordinary_user):
    executable = shutil.copy(
        program(PROGRAMS / "privileged.c", libs=[STATIC_LIBRARY, "-lz"]), "./privileged"
    )
    os.chown(executable, NOBODY, NOBODY)
    os.chmod(executable, 0o750 | bit)
    result = profiled([executable], LD_PRELOAD=None, verbose=1 if bit else None)
    secure, profiling = map(int, result.stdout.split())
    if bit and not secure:
        skip_as_forbidden("set-ID programs")
    assert (profiling, OUTPUT.exists(), result.stderr) == (not bit, not bit, "")


class TestFullDisk:
    @pytest.fixture
    def on_small_disk(self):
        """A prefix that runs a command on a private 2 MB disk, and copies its profiles out."""
        namespace = [require_program("unshare"), "--map-root-user", "--mount"]
        mount = "mount -t tmpfs -o size=2m none disk"
        os.mkdir("disk")
        if run(*namespace, "sh", "-c", mount, check=False).returncode != 0:
            skip_as_forbidden("mounting a tmpfs")
        steps = f'{mount} && cd disk && "$@" && find . -name "out.prof*" -exec cp {{}} .. ";"'
        return [*namespace, "sh", "-c", steps, "sh"]

    def test_full_before_the_start(self, on_small_disk):
        result = by_api("fill=junk start=out.prof alpha=100 flush stop", prefix=on_small_disk)
        assert "No space left" in result.stdout + result.stderr

    @pytest.mark.parametrize("end", ["exit=0", "_exit=0"])
    def test_filling_up_during_the_run(self, on_small_disk, end):
        steps = f"alpha=100 fill=junk branches=200:600 fork beta=30 end {end}"
        result = profiled(script(steps), on_small_disk, frequency=4000)
        assert_times(result.profile, alpha=0.1)
        assert_total(result.profile, 0.7)  # the child has nowhere to write
        assert result.profile.cum("[lost: disk full]") > 0

    def test_the_profile_itself_fills_it(self, on_small_disk):
        result = profiled(script("branches=400:1000"), on_small_disk, frequency=4000)
        assert_total(result.profile, 1)


@pytest.mark.parametrize("size", [0, 4096, 1 << 20])
def test_a_file_size_limit_does_not_kill_the_host(size):
    result = profiled(script("branches=60:200 flush"), limiting(f"--fsize={size}"), frequency=4000)
    assert_kept_or_reported(result, "branches", 0.2)


@pytest.mark.parametrize("call", ["shared_mmap", "fallocate", "flock", "process_vm_readv"])
@pytest.mark.parametrize("frequency", [250, 4000])
def test_the_profile_is_written_although_a_call_is_refused(call, frequency):
    result = profiled(script("alpha=100 fork beta=100 end"), refusing(call), frequency=frequency)
    assert_times(result.profile, alpha=0.1, beta=0.1)


@pytest.mark.parametrize("kibibytes", [0, 64, 256, 1024, 8192, 70000])
@pytest.mark.parametrize("order", ["limit={} start=out.prof", "start=out.prof limit={}"])
def test_address_space_runs_out(order, kibibytes):
    result = by_api(f"pid {order.format(kibibytes)} branches=30:60 flush stop", frequency=4000)
    if not result.lines[1].startswith("0 Cannot allocate memory"):
        assert_kept_or_reported(result, "branches", 0.06)


@pytest.mark.parametrize("frequency", [250, 4000])
@pytest.mark.parametrize("allowed", [0, 2])
def test_the_timer_limit_is_reached(allowed, frequency):
    steps = "thread alpha=100 end " * 4 + "join"
    result = profiled(script(steps), limiting(f"--sigpending={allowed}"), frequency=frequency)
    assert_time(result.profile, lambda s: under("alpha")(s) or marked("[lost")(s), 0.4, 4)
    if seconds(result.profile, marked("[lost")) > 0.05:
        assert "ulimit -i" in result.stderr + symprof(OUTPUT).stdout


def test_the_time_of_threads_without_a_timer_is_not_charged_to_a_later_one():
    unsampled = "thread alpha=40 end join " * 10
    profile = profiled(
        script(f"allow_timers=0 {unsampled} allow_timers=100 thread beta=60 end join")
    ).profile
    assert_times(profile, beta=0.06)
    assert_total(profile, 0.46)


def test_a_refused_timer_disturbs_no_wait():
    assert profiled([host("poll_no_eintr")], refusing("timer_create")).stdout == "ok\n"


def test_no_descriptor_is_free():
    hog = "import os\ntry:\n while True: os.dup(1)\nexcept OSError: sum(range(3 * 10**7))"
    result = profiled(["/usr/bin/python3", "-c", hog], limiting("--nofile=32"), frequency=4000)
    assert_total(result.profile, result.cpu_seconds)


def test_the_host_stays_single_threaded_and_may_unshare():
    command = [require_program("unshare"), "--user", "true"]
    if run(*command, check=False).returncode != 0:
        skip_as_forbidden("user namespaces")
    assert profiled(command, frequency=4000).status == 0
