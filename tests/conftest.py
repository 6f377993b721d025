"""Adds our options, collects the C unit tests, and ends the run with one line of counts."""

import signal
from pathlib import Path
from typing import Optional

import pytest

pytest.register_assert_rewrite("harness")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--repeat", type=int, default=1, help="run each chosen test this many times")
    parser.addoption("--stress-seconds", type=int, default=2, help="length of each stress run")


def pytest_configure() -> None:
    # Background jobs and nohup ignore these, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


@pytest.fixture
def repetition() -> None:
    """Exists to be parametrized by --repeat."""


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (count := metafunc.config.getoption("repeat")) > 1:
        metafunc.fixturenames.append("repetition")
        metafunc.parametrize("repetition", range(count))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Optional[pytest.File]:
    from harness.cmocka import CmockaProgram

    if file_path.match("test_*.c"):
        return CmockaProgram.from_parent(parent, path=file_path)
    return None


def pytest_unconfigure(config: pytest.Config) -> None:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or not reporter.stats:
        return
    passed, failed, errors = (
        len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error")
    )

    reporter.write_line(f"{passed} passed, {failed + errors} failed")
