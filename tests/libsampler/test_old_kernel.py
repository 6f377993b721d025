"""The hosts on Debian 11's kernel for arm64, which raises a CPU timer's signal in any system call.

That is what kernels without CONFIG_POSIX_CPU_TIMERS_TASK_WORK do. One boot runs them all.
"""

import base64
import io
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from harness import BUILD, ROOT, SHARED_PROGRAMS, TESTS, require_program, run
from harness.hosts import HOSTS
from harness.ports import AARCH64
from harness.profiled import read, seconds, under

pytestmark = pytest.mark.slow
PROGRAMS = Path(__file__).parent / "programs"
KERNEL = BUILD / "sysroots/old-kernel"
SETTINGS = {"cpu": "CPUPROFILE_REALTIME=0", "wall": "CPUPROFILE_REALTIME=1"}
LEFT_OUT = {
    "cxx_exceptions": "there is no C++ cross compiler",
    "jit_code": "its assembly is for x86-64",
    "stale_code_pointer": "its assembly is for x86-64",
}
NAMES = ["short_waits", *(name for name in HOSTS if name not in LEFT_OUT)]


def compile_for_guest(name, *flags):
    source = (SHARED_PROGRAMS if name == "short_waits" else TESTS / "hosts") / f"{name}.c"
    return AARCH64.compile(source, "-Wl,-z,now", "-DOLD_KERNEL", *flags)


def write_root(root):
    def put(source, path):
        target = root / str(path).lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
        target.chmod(0o755)
        return path

    put(KERNEL / "busybox", "bin/busybox")
    put(PROGRAMS / "guest_init.sh", "init")
    put(AARCH64.sysroot / "lib/libz.so.1", "lib/libz.so.1")
    for name in ("ld-linux-aarch64.so.1", "libc.so.6", "libresolv.so.2", "libgcc_s.so.1"):
        put(run(*AARCH64.compiler, f"-print-file-name={name}").stdout.strip(), f"lib/{name}")
    for folder in ("dev", "proc", "tmp"):
        (root / folder).mkdir(exist_ok=True)

    # These keep their paths, so that symprof finds them here.
    (root / "library").write_text(str(put(AARCH64.library, AARCH64.library)))
    programs = {name: compile_for_guest(name) for name in NAMES}
    for name in ("alpha", "beta"):
        plugin = compile_for_guest("plugin_swap", "-shared", "-fPIC", f"-DPLUGIN={name}_work")
        put(plugin, shutil.copy(plugin, programs["plugin_swap"].with_name(f"plugin_{name}.so")))
    with open(root / "jobs", "w") as jobs:
        for name, path in programs.items():
            put(path, path)
            for mode, setting in SETTINGS.items():
                print(f"{name}-{mode}", setting, path, file=jobs)


def boot(initial_files):
    """Returns what the machine, which has no network and no disk, wrote to its console."""
    machine = ["-M", "virt", "-cpu", "cortex-a57", "-smp", 2, "-m", 2048, "-nodefaults"]
    console = ["-display", "none", "-serial", "stdio", "-no-reboot"]
    kernel = ["-kernel", KERNEL / "vmlinuz", "-append", "console=ttyAMA0 loglevel=1 panic=-1"]
    emulator = require_program("qemu-system-aarch64")
    return run(emulator, *machine, *console, *kernel, "-initrd", initial_files, timeout=1200).stdout


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    AARCH64.build()
    if not KERNEL.exists():
        run(ROOT / "tools/setup/fetch-sysroot.sh", "old-kernel", KERNEL, timeout=900)
    assert "CONFIG_POSIX_CPU_TIMERS_TASK_WORK=y" not in (KERNEL / "config").read_text()

    folder = tmp_path_factory.mktemp("old-kernel")
    write_root(folder / "root")
    pack = f"find . | {require_program('cpio')} --quiet --create --format=newc >../initrd"
    run("sh", "-c", pack, cwd=folder / "root")
    console = boot(folder / "initrd")
    encoded = re.search(r"(?s)begin-base64 \d+ results\n(.*)\n====\n", console)
    assert encoded, console
    archive = base64.b64decode(encoded[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "results")
    return folder / "results"


@pytest.mark.parametrize("mode", SETTINGS)
@pytest.mark.parametrize("name", NAMES)
def test_host_is_unharmed(name, mode, results):
    output = (results / f"{name}-{mode}/output").read_text()
    assert output == "ok\nstatus 0\n", output


@pytest.mark.parametrize("mode", SETTINGS)
@pytest.mark.parametrize("name", ["c11_threads", "deep_stack", "plugin_swap", "signal_thread"])
def test_work_in_user_mode_has_its_time(name, mode, results):
    """The emulated clock runs on while this machine does other things, so the margin is wide."""
    profile = read(results / f"{name}-{mode}/out.prof")
    for function, true_seconds in HOSTS[name].times.items():
        found = seconds(profile, under(function))
        assert found > 0.75 * true_seconds, function
        assert found < 1.25 * true_seconds + 0.1 or mode == "wall", function
