"""A fixture for tests of commands that make files. A conftest imports it."""

import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Gives each test an empty current folder, and returns its own TMPDIR."""
    for name in "work", "scratch":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    return tmp_path / "scratch"
