"""The set-up scripts install what is missing and nothing else, shown with a mock apt."""

import os

import pytest

from harness import ROOT, run


@pytest.fixture
def install(tmp_path):
    def install_on(database, *groups, apt_status=0):
        mocks = {
            "dpkg-query": f"cat {tmp_path}/database",
            "apt-get": f'echo "$*" >>{tmp_path}/calls; exit {apt_status}',
            "sudo": 'exec "$@"',
        }
        for name, body in mocks.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        (tmp_path / "database").write_text("".join(f"{line} \n" for line in database))
        (tmp_path / "calls").touch()
        script = 'source "$0" && install_packages "$@"'
        settings = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SAMPLER_BUILD": tmp_path}
        setup = tmp_path / "tools/setup"
        setup.mkdir(parents=True)
        (setup / "setup.sh").write_bytes((ROOT / "tools/setup/setup.sh").read_bytes())
        (setup / "packages.txt").write_text("# user comment\nuser gcc make npm\ntest cmake gcc\n")
        result = run("bash", "-c", script, setup / "setup.sh", *groups, env=settings, check=False)
        return result, (tmp_path / "calls").read_text().splitlines()

    return install_on


def test_installs_only_what_is_missing_and_says_so(install):
    database = ["installed gcc-12", "config-files make", "installed nodejs node, npm (= 10)"]
    result, calls = install(database, "user")
    assert result.stdout == "Installing the missing packages: gcc make\n"
    assert calls[-1].endswith("--no-install-recommends gcc make")


def test_leaves_a_ready_machine_alone(install):
    database = [f"installed {name}" for name in ("gcc", "make", "npm", "cmake")]
    result, calls = install(database, "user", "test")
    assert (result.returncode, calls) == (0, [])


def test_failure_names_the_command_to_run(install):
    result, _ = install([], "test", apt_status=100)
    assert result.returncode != 0
    assert "apt-get install cmake gcc" in result.stderr
