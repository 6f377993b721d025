"""Keeps the manual pages, the completion and the docs in step with the product."""

import re

import pytest

from harness import ROOT, SYMPROF, require_program, run, symprof
from harness.paths import HEAP_LIBRARY

MANUAL = ROOT / "docs/man"
PAGES = [ROOT / "README", *sorted((ROOT / "docs").glob("*.md"))]
VARIABLE = r"\b(?:[A-Z]+|HEAP_)PROFILE\w*"


def options_in_help(*subcommand):
    text = symprof(*subcommand, "--help").stdout
    return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text, re.M))


def all_options():
    return options_in_help() | options_in_help("record") | options_in_help("agent")


@pytest.fixture
def variables(tmp_path):
    """The variables that the library's source names, and those that it adds to the environment."""
    sources = "".join(path.read_text() for path in (ROOT / "libsampler").rglob("*.[ch]"))
    named = set(re.findall(rf'"({VARIABLE})"', sources))
    outputs = {name: tmp_path / name for name in named if name.endswith("PROFILE")}
    environment = run("env", env={"LD_PRELOAD": HEAP_LIBRARY, **outputs}).stdout
    added = set(re.findall(rf"^({VARIABLE})=", environment, re.M)) - named
    assert outputs and len(added) == len(outputs)
    return named | added


def complete(*words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _symprof "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\n' "${COMPREPLY[@]}" """
    completion = ROOT / "tools/packaging/completion/symprof"
    return run("bash", "-c", script, completion, SYMPROF, *words).stdout.split()


def test_symprof_page_has_exactly_the_options_in_help():
    page = (MANUAL / "symprof.1").read_text().replace("\\-", "-")
    tags = " ".join(re.findall(r"^\.TP\n(.*)", page, re.M))
    assert set(re.findall(r"--[\w-]+", tags)) == all_options()


def test_api_page_has_every_function():
    header = "".join(path.read_text() for path in (ROOT / "libsampler/include").rglob("*.h"))
    functions = set(re.findall(r"^\w+ \*?(\w+)\(", header, re.M))
    synopsis = (MANUAL / "libsampler.3").read_text().split(".SH DESCRIPTION")[0]
    assert set(re.findall(r"(\w*Profil\w+)\(", synopsis)) == functions


def test_api_page_has_every_variable(variables):
    page = (MANUAL / "libsampler.3").read_text()
    tags = " ".join(re.findall(r"^\.TP\n(.*)", page, re.M))
    assert set(re.findall(VARIABLE, page)) == variables
    assert set(re.findall(VARIABLE, tags)) == variables


def test_settings_page_has_every_variable(variables):
    page = (ROOT / "docs/settings.md").read_text()
    assert set(re.findall(VARIABLE, page)) == variables


def test_man_finds_a_function_by_its_name(installed):
    page = run(require_program("man"), "-M", installed.prefix / "share/man", "ProfilerSetLabel")
    assert "ENAMETOOLONG" in page.stdout


@pytest.mark.parametrize("page", ["symprof.1", "libsampler.3"])
def test_page_is_well_formed(page):
    assert run(require_program("mandoc"), "-Tlint", "-Wwarning", MANUAL / page).stdout == ""


@pytest.mark.parametrize(
    "subcommand", [(), ("record",), ("agent",)], ids=["report", "record", "agent"]
)
def test_completion_offers_every_option(subcommand):
    offered = {word.rstrip("=") for word in complete(*subcommand, "--")}
    assert "--help" in offered
    assert offered == options_in_help(*subcommand)


def test_completion_of_partial_words():
    assert complete("--nodec") == ["--nodecount="]
    assert "record" in complete("rec")
    assert "agent" in complete("ag")
    assert "printf" in complete("record", "--", "print")
    assert complete("--output", "=", "-") == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_options_in_docs_exist(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()
    known = all_options()
    for command in re.findall(r"(?:^ *|`|\$ )symprof ([^|`#\n]*)", text, re.M):
        assert set(re.findall(r"--\w[\w-]*", command.split(" -- ")[0])) <= known


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections_lead_to_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text()):
        text = (page.parent / (target or page.name)).read_text()
        headings = re.findall(r"^#+ (.*)", text.lower(), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", words).replace(" ", "-") for words in headings]


def test_readme_lists_every_page():
    readme = (ROOT / "README").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
