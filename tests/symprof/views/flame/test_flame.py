"""--flame, as XML."""

from collections import namedtuple
from xml.etree import ElementTree

from harness import pprof, symprof
from harness.picture_profiles import (
    HOSTILE_NAMES,
    as_shown,
    before_and_after,
    counted,
    crowded,
    hostile,
)
from harness.report_reading import flat, refusal

Box = namedtuple("Box", "name figures row left width colour label")


def flame(*arguments):
    """Positions are in percent. Nothing is on PATH, so no other tool can have helped."""
    svg = ElementTree.fromstring(
        symprof("--flame", *arguments, env={"PATH": ""}, binary=True).stdout
    )
    groups = svg.find("{*}g[@id='frames']")
    root = {key: float(groups[0][1].get(key)) for key in ("x", "y", "width", "height")}
    return [
        Box(
            *title.text[:-1].rsplit(" (", 1),
            (root["y"] - float(rect.get("y"))) / root["height"],
            round(100 * (float(rect.get("x")) - root["x"]) / root["width"], 1),
            round(100 * float(rect.get("width")) / root["width"], 1),
            bytes.fromhex(rect.get("fill")[1:]),
            label.text,
        )
        for title, rect, label in groups
    ]


def test_kernel_time_without_a_stack_is_one_kernel_box(save):
    profile = pprof.Profile().add(["[kernel: no stack]"], 6, mode="kernel")
    boxes = flame(save(profile.add(["read"], 4, mode="kernel")))
    assert [box.name for box in boxes] == ["all", "[kernel: no stack]", "read", "[kernel]"]
    assert boxes[1].colour == boxes[3].colour


def test_geometry(shop_profile):
    boxes = flame(shop_profile)
    assert [(box.name, box.row, box.left, box.width) for box in boxes] == [
        ("all", 0, 0, 100),
        ("main", 1, 0, 100),
        ("serve", 2, 0, 80),
        ("parse", 3, 0, 50),
        ("strlen", 4, 0, 20),
        ("render", 3, 50, 30),
        ("escape", 4, 50, 18),
        ("strlen", 5, 50, 8),
        ("write", 4, 68, 12),
        ("[kernel]", 5, 68, 12),
        ("walk", 2, 80, 20),
        ("walk", 3, 80, 20),
        ("walk", 4, 80, 20),
    ]
    assert boxes[3].figures == "500ms, 50.00%"


def test_colours_tell_modules_and_kinds_apart(shop_profile):
    colours = {box.name: box.colour for box in flame(shop_profile)}
    assert colours["parse"][0] > colours["parse"][2] and colours["strlen"][0] < colours["strlen"][2]
    assert sum(colours["escape"]) > sum(colours["render"])
    assert colours["[kernel]"][1] < colours["parse"][1]


def test_filters_apply(shop_profile):
    boxes = flame("--focus=walk", shop_profile)
    assert [box.name for box in boxes] == ["all", "main", "walk", "walk", "walk"]
    assert boxes[0].figures == "200ms, 20.00%"


def test_programs_get_a_row(tmp_path):
    profile = pprof.Profile().add(["main"], 3, program="cc1").add(["main"], 1, program="as")
    boxes = flame(profile.write(tmp_path / "build.prof"))
    assert [(box.name, box.width) for box in boxes if box.row == 1] == [("cc1", 75), ("as", 25)]


def test_narrow_boxes_keep_the_function_s_own_name(tmp_path):
    profile = counted(**{"wide": 90, "a::very::long::scope::of<b::c>::insert": 10})
    assert [box.label for box in flame(profile.write(tmp_path / "p"))[2:]] == ["wide", "insert"]


def test_narrow_boxes_do_not_pass_for_their_caller_s_own_time(tmp_path):
    last = flame(crowded().write(tmp_path / "p"))[-1]
    assert (last.name, last.row, last.left, last.width) == ("[10000 narrow frames]", 2, 50, 50)


def test_differential(tmp_path):
    boxes = {box.name: box for box in flame(*before_and_after(tmp_path))}
    assert boxes["grew"].figures == "+3s ± 518.57ms from 2s, +30.00%"
    assert boxes["gone"].figures.endswith("from 1s, -10.00%") and boxes["gone"].width == 5
    redness = {name: box.colour[0] - box.colour[2] for name, box in boxes.items()}
    assert redness["gone"] < redness["shrank"] < -50 and redness["grew"] > 50
    assert abs(redness["steady"]) < 20


def test_two_sides_that_share_no_program_are_one_tree(save):
    old, new = save({"main": 90}), save(pprof.Profile().add(["main"], 50, program="app"))
    assert [box.name for box in flame(f"--diff_base={old}", new)] == ["all", "main"]


def test_a_renamed_program_is_one_program(save):
    old, new = (
        save(pprof.Profile().add(["main"], count, program=name).add(["main"], 200, program="sh"))
        for name, count in (("slow", 900), ("fast", 500))
    )
    boxes = flame(f"--diff_base={old}", new)
    assert [(box.name, box.figures[:6]) for box in boxes if box.row == 1] == [
        ("fast", "-1.60s"),
        ("sh", "0 ± 15"),
    ]


def test_narrow_boxes_have_the_spread_of_their_sum(save):
    def error(names):
        runs = [save({"wide": 10**7, **dict.fromkeys(names, n // len(names))}) for n in counts]
        bases = [f"--diff_base={run}" for run in runs[:2]]
        return flame("--runs", *bases, *runs[2:])[-1].figures

    counts = 9000, 12000, 10000, 15000
    assert error([f"narrow{number}" for number in range(100)]) == error(["one"])


def test_inverted_leaves_are_those_of_the_table(save):
    profile = pprof.Profile()
    for program, mode, stack, count in [
        ("cc1", "user", "memset clear main", 20),
        ("cc1", "kernel", "memset clear main", 15),
        ("as", "kernel", "memset main", 5),
        ("cc1", "user", "parse main", 35),
        ("as", "kernel", "read main", 25),
    ]:
        profile.add(stack.split(), count, program=program, mode=mode)
    boxes = flame("--inverted", save(profile))
    leaves = [(box.name, box.width) for box in boxes if box.row == -1]
    assert leaves == list(flat(save(profile)).items()) and leaves[0] == ("memset", 40)
    assert [box.name for box in boxes[1:7]] == ["memset", "clear", "main", "cc1", "main", "as"]
    assert "--inverted needs --flame" in refusal("--inverted", save(profile), status=2)


def test_profile_without_samples(tmp_path):
    assert [box.name for box in flame(pprof.Profile().write(tmp_path / "idle.prof"))] == ["all"]


def test_hostile_names_stay_text(page, tmp_path):
    path = hostile().write(tmp_path / "hostile.prof")
    assert [box.name for box in flame(path)[2:]] == [as_shown(name) for name in HOSTILE_NAMES]
    assert len(page.open(path, view="flame").texts("script")) == 1
