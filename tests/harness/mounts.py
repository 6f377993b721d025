"""File systems of a test's own, in a mount namespace that nothing else sees."""

import contextlib
import ctypes
import os
from pathlib import Path
from typing import Any, Iterator, Optional

from .commands import require_program, run
from .skips import skip_as_forbidden

CLONE_NEWNS = 0x20000
FIRST_NAMESPACE = os.readlink("/proc/thread-self/ns/mnt")


@contextlib.contextmanager
def private_namespace() -> Iterator[None]:
    """Takes this process into a new namespace, whose mounts go when the block ends."""
    libc, folder = ctypes.CDLL(None), os.getcwd()
    with open("/proc/thread-self/ns/mnt") as original:
        if libc.unshare(CLONE_NEWNS) != 0:
            skip_as_forbidden("mount namespaces")
        try:
            _mount("--make-rprivate", "/")
            yield
        finally:
            assert libc.setns(original.fileno(), CLONE_NEWNS) == 0
            os.chdir(folder)


def _mount(*arguments: Any) -> None:
    result = run(require_program("mount"), *arguments, check=False)
    if result.returncode != 0:
        skip_as_forbidden(f"a mount: {result.stderr.strip()}")


def _mount_privately(folder: Path, *arguments: Any) -> Path:
    assert os.readlink("/proc/thread-self/ns/mnt") != FIRST_NAMESPACE, "not in a private namespace"
    folder.mkdir()
    _mount(*arguments, folder)
    return folder.resolve()


def memory(folder: Path, mebibytes: Optional[int] = None) -> Path:
    size = ["-o", f"size={mebibytes}m"] if mebibytes else []
    return _mount_privately(folder, "-t", "tmpfs", *size, "none")


def overlay(folder: Path) -> Path:
    # The layers are in memory, since an overlay cannot be written to another.
    layers = memory(folder)
    options = []
    for layer in ("lower", "upper", "work"):
        (layers / layer).mkdir()
        options.append(f"{layer}dir={layers / layer}")
    return _mount_privately(layers / "merged", "-t", "overlay", "-o", ",".join(options), "none")


def _system_program(name: str) -> str:
    return f"/sbin/{name}" if os.path.exists(f"/sbin/{name}") else require_program(name)


def disk(folder: Path, mebibytes: int) -> Path:
    """An ext4 file system in a file beside the folder."""
    image = folder.with_suffix(".ext4")
    run(_system_program("mkfs.ext4"), "-q", "-b", 4096, image, f"{mebibytes}M")
    return _mount_privately(folder, "-o", "loop", image)


@contextlib.contextmanager
def frozen(folder: Path) -> Iterator[None]:
    """Makes every write to a `disk` wait until the block ends, as during a snapshot."""
    assert folder.is_mount() and folder.with_suffix(".ext4").is_file(), "not a disk of our own"
    run(_system_program("fsfreeze"), "--freeze", folder)
    try:
        yield
    finally:
        run(_system_program("fsfreeze"), "--unfreeze", folder)
