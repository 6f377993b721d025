import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import mounts
from harness.profiled import OrdinaryUser
from harness.tolerance import Contention


@pytest.fixture(autouse=True)
def fresh_start(tmp_path, monkeypatch):
    Contention.begin()
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ordinary_user(monkeypatch):
    """Moves to a folder that anyone may write, and runs programs there without privileges."""
    folder = Path(tempfile.mkdtemp(prefix="sampler-test-"))
    folder.chmod(0o1777 if os.geteuid() == 0 else 0o700)
    monkeypatch.chdir(folder)
    yield OrdinaryUser(folder)
    shutil.rmtree(folder)


@pytest.fixture
def private_mounts(fresh_start):
    with mounts.private_namespace():
        yield


@pytest.fixture
def on_overlayfs(private_mounts):
    """Moves to a folder on the kind of file system that is a container's root."""
    os.chdir(mounts.overlay(Path("overlay")))
