"""Comparisons in the page, which must say what the command line says."""

import os
import random
import re

import pytest

from harness import ROOT, pprof, run, symprof
from harness.made_up_files import process
from harness.picture_profiles import PERIOD, before_and_after, counted
from harness.recording import record
from harness.report_page import DOWN, ENTER, UP, number
from harness.report_reading import report

NOISE_ROW = "Within sampling error, so perhaps no change at all"


def listed(page):
    """The table's names, and the row that sets noise apart."""
    return page.texts("#function-rows :is(.name, .remark)")


def is_blue(colour):
    return colour[2] - colour[0] > 30


@pytest.mark.firefox_too
def test_comparison(page, tmp_path):
    page.open(*before_and_after(tmp_path))
    rows = {row[-2]: row[:2] for row in page.rows() if len(row) > 1}
    assert rows["grew"] == ["+3.00 s", "+30.0%"]
    assert rows["gone"] == ["−1.00 s", "−10.0%"]
    assert page.point(2, 10) == ("grew", "+3.00 s (+30.0%) ± 519 ms")
    assert page.point(2, 50)[1].endswith("within sampling error")
    assert page.point(2, 98)[0] == "gone"
    grew, steady, shrank = (page.colour(2, percent) for percent in (10, 50, 80))
    assert grew[0] - grew[2] > 50 and shrank[2] - shrank[0] > 50 and abs(steady[0] - steady[2]) < 20


@pytest.fixture(scope="module")
def faster_copy(tmp_path_factory):
    """The example with far too few buckets, and a copy with enough and three more comment lines."""
    folder = tmp_path_factory.mktemp("word_count")
    text = (ROOT / "examples/word_count.c").read_text().replace("CHAPTERS = 60", "CHAPTERS = 3")
    comments = "// one\n// two\n// three\n"
    for name, buckets, above in ("word_count", 256, ""), ("word_fast", 65536, comments):
        head = "static struct word *find_word"
        source = text.replace("BUCKETS = 2048", f"BUCKETS = {buckets}").replace(head, above + head)
        (folder / f"{name}.c").write_text(source)
        run("cc", "-O2", "-g", "-o", folder / name, folder / f"{name}.c")
        record("-o", folder / f"{name}.prof", "--", folder / name)
    return f"--diff_base={folder}/word_count.prof", folder / "word_fast.prof"


@pytest.mark.firefox_too
@pytest.mark.parametrize("size", [(800, 720), (1280, 720)])
def test_a_renamed_program_is_one_tree_under_a_headline(page, faster_copy, size):
    expected = report(*faster_copy)
    page.open(*faster_copy, size=size)
    assert page.texts_in_view("#headline") == [expected["headline"]]
    assert re.fullmatch(
        r"\d+% faster than word_count.prof, beyond sampling error", expected["headline"]
    )
    assert page.texts_in_view("#facts li") == expected["header"]
    assert set(page.menus()) <= {"mode"}

    page.search("find_word" + ENTER)
    change = next(node["cum"] for node in expected["nodes"] if node["name"] == "find_word")
    assert page.text("#match-place") == "1 of 1"
    assert number(page.tooltip()[1].split(" (")[0]) == pytest.approx(change / 1e6, rel=0.01)
    page.find("#reset").click()
    page.scroll("#flame", 0)
    assert all(is_blue(page.colour(row, percent)) for row in (0, 1, 2) for percent in (1, 99))


@pytest.mark.firefox_too
def test_an_edited_function_has_before_and_after_on_one_line(page, faster_copy):
    page.open(*faster_copy, size=(1280, 720)).select_function("find_word")
    before, after, change, _, line, code = page.rows("#source tbody:has(.hottest)")[
        page.run("return document.querySelector('.hottest').sectionRowIndex")
    ]
    assert code.strip().startswith("while (chain") and line == "56"
    assert number(change) == pytest.approx(number(after) - number(before), abs=15)
    assert number(change) < 0 and page.texts_in_view("#source .hottest .faster")
    costed = [row[-1].strip() for row in page.rows("#source tbody") if row[0]]
    assert all("chain" in code for code in costed)


OLD = "int work(void)\n{\n    first();\n    gone();\n    last();\n}\n"


@pytest.fixture
def edit(save, tmp_path):
    """Compares two versions of one file, each with so many samples on its lines."""

    def arguments(*versions, keeps_old_text):
        source, paths = tmp_path / "app.c", []
        for age, (text, costs) in enumerate(versions, 1):
            source.write_text(text)
            os.utime(source, (1000 * age,) * 2)
            module = pprof.Mapping(0x1000, 0x9000, 0, "/gone/app", f"{age:04x}", True)
            profile = pprof.Profile(
                mappings=[module], period=PERIOD, time_nanos=(1000 * age + 500) * 10**9
            )
            for line, count in costs.items():
                frame = pprof.Line("work", str(source), line, start_line=1)
                profile.add([pprof.Location(0x1000 + line, module, (frame,))], count)
            paths.append(save(profile))
            if keeps_old_text:
                symprof("--proto", "-o", paths[-1], paths[-1])
        return f"--diff_base={paths[0]}", paths[1]

    return arguments


def listings(page):
    """By title, the rows that have a cost."""
    titles = [re.sub("/.*/", "", title) for title in page.texts("#source th.name")]
    return {
        title: [row for row in page.rows(f"#source table:nth-child({place}) tbody") if row[0]]
        for place, title in enumerate(titles, 1)
    }


def test_a_removed_line_has_a_listing_of_its_own(page, edit):
    new = OLD.replace("    gone();\n", ""), {3: 10, 4: 30}
    page.open(*edit((OLD, {3: 10, 4: 60, 5: 30}), new, keeps_old_text=True))
    assert listings(page) == {
        "app.c": [
            ["100 ms", "100 ms", "0", "0.0%", "3", "    first();"],
            ["300 ms", "300 ms", "0", "0.0%", "4", "    last();"],
        ],
        "Only in the base: app.c": [["600 ms", "0", "−600 ms", "−60.0%", "4", ""]],
    }
    assert "text of these lines is gone" in page.text("#source")


def test_unmatched_lines_are_no_change(page, edit):
    new = OLD.replace("    gone", "    // why\n    // and how\n    gone"), {3: 10, 6: 20, 7: 30}
    page.open(*edit((OLD, {3: 10, 4: 60, 5: 30}), new, keeps_old_text=False))
    assert ["200 ms", "6", "    gone();"] in listings(page)["Unmatched, new: app.c"]
    assert ["600 ms", "4", ""] in listings(page)["Unmatched, base: app.c"]
    assert page.texts("#source :is(.slower, .faster)") == []


def server(first_pid, threads, **labels):
    profile = pprof.Profile(period=PERIOD)
    for pid, (thread, count) in enumerate(threads.items(), first_pid):
        profile.add(["work"], count, program="server", pid=pid, tid=pid, thread=thread, **labels)
    return profile


@pytest.mark.firefox_too
def test_every_choice_of_a_menu_keeps_both_sides(page, save):
    old = server(100, {"reader": 500, "pool-1": 300, "pool-2": 200})
    new = server(200, {"reader": 500, "task-a": 50, "task-b": 50}, request="page", mode="kernel")
    page.open(f"--diff_base={save(old)}", save(new))
    assert page.menus() == {"thread": ["reader (0.0%)", "pool-1, pool-2 → task-a, task-b (−40.0%)"]}
    assert page.point(2, 10) is None
    page.choose("[name=thread]", "pool")
    assert page.text("#kept").startswith("Kept 5.00 s → 1.00 s: −4.00 s (−40.0%) ±")


def test_a_new_thread_is_called_so(page, save):
    old, new = server(100, {"reader": 500}), server(200, {"reader": 500, "extra": 100})
    page.open(f"--diff_base={save(old)}", save(new))
    assert page.menus()["thread"] == ["reader (0.0%)", "extra, not in the base (+20.0%)"]


@pytest.fixture
def mixed(save):
    old = counted(grew=200, crept=10, shrank=600, gone=100, wobbled=3000, steady=300)
    new = counted(grew=500, crept=60, shrank=200, wobbled=3090, steady=295)
    return f"--diff_base={save(old)}", save(new)


@pytest.mark.firefox_too
def test_noise_is_set_apart_as_in_text(page, mixed):
    lines = symprof("--text", "--trim=false", *mixed).stdout.split("±cum\n")[1].split("Note")[0]
    expected = [
        line[:-1] if ":" in line else line.split()[-1] for line in lines.split("\n") if line
    ]
    assert listed(page.open(*mixed)) == expected
    assert expected == ["shrank", "grew", "gone", "crept", NOISE_ROW, "wobbled", "steady", "main"]
    page.select_function("crept")
    page.find("#functions").send_keys(DOWN)
    assert page.text("#details-name") == "wobbled"
    page.press(UP)
    assert page.text("#details-name") == "crept"


@pytest.mark.firefox_too
def test_sorting_by_what_grew_and_what_shrank(page, mixed):
    grew = ["grew", "crept", "gone", "shrank", NOISE_ROW, "wobbled", "main", "steady"]
    page.open(*mixed).choose("#order", "Grew")
    assert listed(page) == grew
    page.find("button[value=self]").click()
    assert listed(page) == [
        "shrank",
        "gone",
        "crept",
        "grew",
        NOISE_ROW,
        "steady",
        "main",
        "wobbled",
    ]
    assert page.find("#order").get_property("value") == "shrank"


@pytest.mark.firefox_too
def test_runs_have_the_errors_of_the_command_line(page, save, tmp_path):
    chance = random.Random(1)
    for side, growth in ("old", 1), ("new", 1.6):
        for run_number in range(5):
            costs = {"hot": 1000 * growth, **{f"f{n}": 600 >> n for n in range(8)}}
            noisy = {name: round(cost * chance.uniform(0.85, 1.15)) for name, cost in costs.items()}
            save(counted(**noisy), f"{side}.{run_number}")
    arguments = ["--runs", f"--diff_base={tmp_path}/old.*", *sorted(tmp_path.glob("new.*"))]
    expected = report(*arguments)
    page.open(*arguments, size=(1920, 1080))
    assert page.text("#headline") == expected["headline"] and page.menus() == {}
    assert listed(page)[:3] == [
        "hot",
        "main",
        NOISE_ROW.replace("sampling error", "the spread between runs"),
    ]
    rows = {row[-2]: [number(cell) for cell in row[:6]] for row in page.rows() if len(row) > 1}
    for node in expected["nodes"]:
        flat, _, flat_error, cum, _, cum_error = rows.pop(node["name"])
        figures = [node[key] / 1e6 for key in ("flat", "flat_error", "cum", "cum_error")]
        assert [flat, flat_error, cum, cum_error] == pytest.approx(figures, rel=0.006)
    assert rows == {}


def test_snapshots_have_no_error(page, save):
    early, late = save(process(5, "f", 10000), "early"), save(process(5, "f", 10010))
    page.open(f"--diff_base={early}", late)
    assert page.text("#headline") == "40ms more than early, an earlier snapshot of the same run"
    assert listed(page) == ["f"] and page.texts("#functions .slower")
    assert "±" not in page.text("main")


def test_an_empty_profile_is_not_called_faster(page, save):
    page.open(f"--diff_base={save(counted(work=100))}", save(pprof.Profile(period=PERIOD)))
    assert page.text("#headline").endswith("the new profile has no samples")
    assert page.texts("#headline.faster") == []
