import os
from pathlib import Path

import pytest

from harness import mounts
from harness.tolerance import Contention


@pytest.fixture(autouse=True)
def fresh_start(tmp_path, monkeypatch):
    Contention.begin()
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def private_mounts(fresh_start):
    with mounts.private_namespace():
        yield


@pytest.fixture
def on_overlayfs(private_mounts):
    """Moves to a folder on the kind of file system that is a container's root."""
    os.chdir(mounts.overlay(Path("overlay")))
