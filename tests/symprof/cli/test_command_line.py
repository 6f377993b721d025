import os
import re
import resource

import pytest

from harness import SYMPROF, run, symprof
from harness.report_reading import refusal


def test_help_and_version():
    assert "--diff_base=PROFILE" in symprof("--help").stdout
    assert re.fullmatch(r"symprof \(libsampler\) \d+\.\d+\.\d+\n", symprof("-version").stdout)


@pytest.mark.parametrize(
    "spelling",
    [
        ["-top", "-nodecount=2", "-sample_index=samples"],
        ["--nodecount", "2", "--sample-index", "0", "--cum=false", "--"],
    ],
)
def test_spellings_agree(sample, spelling):
    expected = symprof(sample, "--text", "--nodecount=2", "--sample_index=samples").stdout
    assert symprof(*spelling, sample).stdout == expected


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--nope"], "unknown option --nope"),
        (["--web"], "use --html"),
        (["-raw"], "use --proto"),
        (["--nodecount=many"], "whole number"),
        (["--nodefraction=-1"], "0 or more"),
        (["--dot", "--text"], "choose one"),
        (["--normalize"], "needs --base"),
        (["--fail-above=5"], "needs --base"),
        (["--base=a", "--diff_base=b"], "cannot be used together"),
        (["--focus"], "needs a value"),
    ],
)
def test_mistakes(sample, arguments, cause):
    assert cause in refusal(sample, *arguments, status=2)


def test_bad_values_name_what_would_do(sample):
    assert "no profile given" in refusal(status=2)
    assert "samples/count, cpu/nanoseconds" in refusal("--sample_index=heap", sample)
    assert "--focus=( is not a regular expression" in refusal("--focus=(", sample, status=2)
    assert "--unit=MB" in refusal("--unit=MB", sample)


def test_a_flag_that_swallows_the_profile(sample):
    assert f"--list took {sample} as its value" in refusal("--list", sample, status=2)


def test_a_program_named_without_its_path(sample, tmp_path):
    assert "give its path or leave it out" in refusal("xz", sample, cwd=tmp_path)


def test_likely_slips_get_a_warning(sample, tmp_path):
    assert "for 5%, give 0.05" in symprof("--nodefraction=5", sample).stderr
    assert "did you mean --json?" in symprof("-o", tmp_path / "a.json", sample).stderr
    assert symprof("--text", "-o", tmp_path / "a.json", sample).stderr == ""


def test_output_file(sample, tmp_path):
    assert symprof(f"--output={tmp_path}/a b", sample).stdout == ""
    assert (tmp_path / "a b").read_text() == symprof(sample).stdout


def test_failure_keeps_the_old_output(sample, tmp_path):
    output = tmp_path / "kept"
    output.write_text("old")
    refusal("--peek=absent", "-o", output, sample, status=2)
    assert output.read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == [sample.name, "kept"]


def test_output_never_replaces_the_profile(sample):
    before = sample.read_bytes()
    assert "would overwrite" in refusal("-o", sample, sample, status=2)
    assert sample.read_bytes() == before


def test_write_errors_are_reported(sample, tmp_path):
    assert "No such file" in refusal(f"--output={tmp_path}/no/file", sample)
    with open("/dev/full", "w") as full:
        result = run(SYMPROF, sample, stdout=full, check=False)
    assert result.returncode == 1 and "No space left" in result.stderr


@pytest.mark.parametrize("view", ["--html", "--proto", "--text"])
def test_a_write_past_the_file_size_limit_leaves_nothing(sample, tmp_path, view):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    message = refusal(view, "-o", tmp_path / "report", sample, preexec_fn=limit_file_size)
    assert "report: File too large" in message and os.listdir(tmp_path) == [sample.name]
