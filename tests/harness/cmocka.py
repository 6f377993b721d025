"""Makes each cmocka case in a test_NAME.c a pytest test."""

import functools
import re
from typing import Any, Iterator

import pytest

from .commands import run
from .paths import ROOT, TOOLS_BUILD

CASE = re.compile(r"\bcmocka_unit_test\w*\(\s*(\w+)")


class CmockaProgram(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        names = dict.fromkeys(CASE.findall(self.path.read_text()))
        assert names, "no cmocka_unit_test(...) in the file"
        for name in names:
            yield CmockaCase.from_parent(self, name=name)

    @functools.cached_property
    def outcome(self) -> Any:
        program = self.path.relative_to(ROOT).with_suffix("")
        run("make", "-s", program, cwd=TOOLS_BUILD, timeout=900)
        settings = {"CMOCKA_MESSAGE_OUTPUT": "SUBUNIT"}
        return run(TOOLS_BUILD / program, env=settings, cwd=TOOLS_BUILD, check=False, timeout=600)


class CmockaCase(pytest.Item):
    def runtest(self) -> None:
        outcome = self.parent.outcome
        verdicts = re.findall(r"^(success|failure|error|skip): (\w+)", outcome.stdout, re.M)
        own = {verdict for verdict, name in verdicts if name == self.name}
        if own == {"skip"}:
            pytest.skip("skipped by the case")
        # A bad status that no case accounts for, such as a leak at exit, fails them all.
        explained = any(verdict in ("failure", "error") for verdict, _ in verdicts)
        if own != {"success"} or (outcome.returncode != 0 and not explained):
            report = f"status {outcome.returncode}\n{outcome.stdout}{outcome.stderr}"
            pytest.fail(report, pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.name
