"""Chooses the tests of `tests/run.sh --quick`: one case of every test that is not costly.

Files are known by their names alone, and a new test is in the tier until it is listed here.
"""

import re
from typing import Iterable

import pytest

COSTLY_FIXTURES = {"installed", "release"}
# Patterns for a part of FILE::TEST[CASE].
COSTLY = [
    r"fuzz|_(java|node)\b|go_pprof|real_programs|speedscope_|mozillas_",
    r"^test_(agreement|clocks|growth|heap_hosts|hosts|page\w*|test_runner|watch)\.py",
    r"^test_soak\.py",
    r"^test_(copied_stacks|kernel_and_events|outside_waits|store_windows|go_names)\.py",
    r"200_random|itself_fills_it|refused_timer|low_rates|rebuilt_program|hostile_names_stay",
    r"io_uring|3000_brief|valgrind|gprof_build|is_frozen|watch_follows",
]
# These run even if they are costly, or not their test's first case.
CHOSEN = [
    r"test_host\[(fork_tree|sigprof_actions|thread_cancel)-(4000Hz|wall)",
    r"test_host\[(plugin_swap|poll_no_eintr|thread_mix)-250Hz",
    r"test_bash\[250Hz|the_choice_of_clock|waits_have_whole_stacks.*-O2",
    r"test_table_agrees_with_text\[chromium|finished_profile_is_shown_once",
]


def _matches(patterns: Iterable[str], item: pytest.Item) -> bool:
    return any(re.search(pattern, f"{item.path.name}::{item.name}") for pattern in patterns)


def choose(items: Iterable[pytest.Item]) -> list[pytest.Item]:
    chosen, seen = [], set()
    for item in items:
        test = item.nodeid.partition("[")[0]
        if item.get_closest_marker("slow"):
            continue
        is_costly = _matches(COSTLY, item) or COSTLY_FIXTURES & {*getattr(item, "fixturenames", ())}
        if _matches(CHOSEN, item) or not (is_costly or test in seen):
            chosen.append(item)
            seen.add(test)
    return chosen
