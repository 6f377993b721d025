"""The reasons for which a test may skip in CI. Any other skip there is a failure."""

import os
import re
from typing import NoReturn

import pytest

# A pattern for the skip's message, and why no installation could prevent it.
EXCUSES = {
    r"no \.\./shared/public-profiles": "they are another project's files, kept outside the tree",
    r"rustc is not installed": "Debian 12's is too old for the test programs",
    r"micromamba is not installed": "Debian 12 has neither it nor the Python that it fetches",
    r"this rustc no longer uses": "the machine's own rustc may have dropped the legacy mangling",
    r"needs root|only root can": "CI may run as an ordinary user, with sudo for apt alone",
    r"the system forbids ": "a container's filter or lack of privileges cannot be lifted",
}

root_only = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def skip_as_forbidden(what: str) -> NoReturn:
    """For what was tried without the library, and refused."""
    pytest.skip(f"the system forbids {what}")


def fail_unless_excused(report: pytest.TestReport) -> None:
    if not report.skipped or os.environ.get("CI") != "true":
        return
    message = report.longrepr[2].removeprefix("Skipped: ")
    if not any(re.match(pattern, message) for pattern in EXCUSES):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI, for no reason in tests/harness/skips.py: {message}"
