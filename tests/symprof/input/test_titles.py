"""One label for a process that gave itself several titles."""

import pytest

from harness import symprof
from harness.made_up_files import process
from harness.report_reading import MS, flat


def retitled(titles):
    """Takes the titles by the millisecond, out of 800, at which each was set."""
    profile = process(7, "work")
    for ms, title in titles.items():
        profile.add_facts(retitled=f"{ms * MS} {title}")
    return profile


@pytest.mark.parametrize(
    "titles, expected",
    [
        ({0: "db: writer"}, "db: writer"),
        ({0: "db: starting", 20: "db: writer", 790: "db: ending"}, "db: writer"),
        ({0: "db: ann SELECT", 300: "db: ann idle", 500: "db: ann SELECT"}, "db: ann ..."),
        ({0: "reading", 300: "writing"}, "writing, and other titles"),
        ({0: "a\x1b[2Jb"}, "a\\x1b[2Jb"),
    ],
)
def test_the_title_labels_the_samples_and_names_the_pid(save, tmp_path, titles, expected):
    path, saved = save(retitled(titles)), tmp_path / "saved"
    symprof("--proto", "-o", saved, path)
    for text in symprof("--tags", path).stdout, symprof("--tags", saved).stdout:
        assert f"%): 7 ({expected})\n" in text and f"%): {expected}\n" in text


def test_titles_can_be_filtered(save):
    paths = save(retitled({0: "db: writer"})), save(process(8, "other"))
    assert flat("--tagfocus=title=writer", *paths) == {"work": 200}


def test_a_program_s_own_label_of_that_name_does_not_name_its_process(save):
    path = save(process(7).add(["work"], 200, pid=7, title="Moby Dick"))
    assert "%): 7 (app)\n" in symprof("--tags", path).stdout
