import pytest

from harness.attaching import require_perf


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Gives each test an empty current folder, and returns its own TMPDIR."""
    for name in "work", "scratch":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    require_perf()
    return tmp_path / "scratch"
