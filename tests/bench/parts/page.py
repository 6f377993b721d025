"""How fast the --html page opens and redraws, for small and large profiles and timelines."""

import random
import statistics
from pathlib import Path
from typing import Any

from harness import SYMPROF, pprof, public_profiles
from harness.browser import chromium
from harness.made_up_timelines import timed_process

from ..measuring import stopwatch, table, times

PROFILES = {
    "sample.cpu": "internal/report/testdata/sample.cpu",
    "large.cpu": "internal/proftest/testdata/large.cpu",
}

# A task that is queued from an animation frame runs once that frame has been painted.
PAINTED = """
const done = arguments[0];
const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
"""
OPEN = PAINTED + "painted().then(() => done(performance.now()));"
TIMED = (
    PAINTED
    + """
const clickButton = (id) => () => document.getElementById(id).click();
async function time(action) {
  await painted();
  const [address, start] = [location.href, performance.now()];
  action();
  await painted();
  return location.href === address ? [] : [performance.now() - start];
}
"""
)
REDRAW = (
    TIMED
    + """
const canvas = document.getElementById("flame-canvas");
const clickBox = (row, fraction) => () => {
  const { x, y, width } = canvas.getBoundingClientRect();
  const spot = { clientX: x + width * fraction, clientY: y + 20 * row + 10 };
  canvas.dispatchEvent(new MouseEvent("click", spot));
};
const search = (query) => () => {
  const box = Object.assign(document.getElementById("search"), { value: query });
  box.dispatchEvent(new Event("input"));
};
(async () => {
  const zooms = [];
  for (const row of [1, 2, 4, 7]) {
    for (const fraction of [0.02, 0.3, 0.6]) {
      zooms.push(...(await time(clickBox(row, fraction))), ...(await time(clickButton("reset"))));
    }
  }
  const others = [];
  for (const action of [clickButton("inverted"), clickButton("show-tree"), search("e")]) {
    others.push(...(await time(action)));
  }
  done([zooms, ...others]);
})();
"""
)
REDRAW_TIMELINE = (
    TIMED
    + """
const area = document.getElementById("track-area");
area.setPointerCapture = () => {}; // which refuses a pointer that is made up
const drag = (...shares) => () => {
  const { x, width } = document.getElementById("time-marks").getBoundingClientRect();
  ["pointerdown", "pointermove", "pointerup"].forEach((type, step) => {
    const spot = { clientX: x + width * shares[Math.min(step, 1)], bubbles: true };
    area.querySelector("#track-rows .lane").dispatchEvent(new PointerEvent(type, spot));
  });
};
(async () => {
  const stretches = [];
  for (const length of [0.01, 0.1, 0.3, 0.8]) {
    for (const from of [0.03, 0.09, 0.15]) {
      stretches.push(...(await time(drag(from, from + length))));
    }
  }
  const start = performance.now();
  clickButton("zoom-in")();
  await painted();
  const zoom = performance.now() - start;
  const thread = await time(drag(0.5, 0.5));
  done([stretches, zoom, ...thread, ...(await time(clickButton("show-chart")))]);
})();
"""
)


def busy_service(threads: int, events: int) -> pprof.Profile:
    """Ten milliseconds an event. Each thread has 100 of 2,000 stacks, which are 12 to 24 deep."""
    chance = random.Random(1)
    stacks = [["main"]]
    while len(stacks) < 2000:
        callers = chance.choice(stacks)[: chance.randrange(4, 24)]
        depth = chance.randrange(12, 25) - len(callers)
        stacks.append(callers + [f"step{chance.randrange(1500)}" for _ in range(max(depth, 1))])
    waits = [{}] * 6 + [{"wait": wait} for wait in ("lock", "network", "condition", "cpu")]
    kinds = [(";".join(stack), 0, 0.01, chance.choice(waits)) for stack in stacks]
    firsts = [(tid, *kind) for tid in range(1, threads + 1) for kind in chance.sample(kinds, 100)]
    turns = events // threads
    profile = timed_process(1, firsts, seconds=turns / 100, wall=True)
    for first in range(0, len(firsts), 100):
        own = profile.samples[first : first + 100]
        for sample in own:
            sample.events.clear()
        for turn in range(turns):
            chance.choice(own).events.append(pprof.Event(turn * 10**4, 10**7))
        for sample in own:
            sample.values = [len(sample.events), len(sample.events) * 10**7]
    return profile


def visit(driver: Any, page: Path, script: str) -> list[float]:
    driver.get("about:blank")
    driver.get(page.resolve().as_uri())
    opening = driver.execute_async_script(OPEN)
    series, *others = driver.execute_async_script(script)
    return [opening, statistics.median(series), max(series), *others]


def compare(
    profiles: dict[str, Path], script: str, rounds: int, title: str, headings: list[str]
) -> None:
    """Of a small profile and a large one."""
    figures = {}
    with chromium() as browser:
        browser.set_viewport(1920, 1080)
        for name, path in profiles.items():
            page = Path("report.html")
            writing = stopwatch(SYMPROF, "--html", f"--output={page}", path, repeat=rounds).seconds
            visits = [visit(browser.driver, page, script) for _ in range(rounds)]
            medians = map(statistics.median, zip(*visits))
            figures[name] = [page.stat().st_size / 1000, writing * 1000, *medians]
    small, large = figures.values()
    table(
        f"{title}, in headless Chromium at 1920×1080",
        ["Profile", "Size, kB", "Write, ms", "Open, ms", *headings],
        [
            *([name, *(f"{figure:.0f}" for figure in row)] for name, row in figures.items()),
            ["large ÷ small", *(times(a / b) for a, b in zip(large, small))],
        ],
    )


def measure(rounds: int) -> None:
    timelines = {
        f"{threads:,} threads, {events:,} events": busy_service(threads, events).write(
            Path(f"{threads}.prof")
        )
        for threads, events in [(10, 10**4), (1000, 10**6)]
    }
    headings = ["Stretch, ms", "Slowest stretch", "Zoom, ms", "One thread, ms", "Flame chart, ms"]
    compare(timelines, REDRAW_TIMELINE, rounds, "The timeline of the --html page", headings)

    profiles = {name: public_profiles() / path for name, path in PROFILES.items()}
    headings = ["Zoom, ms", "Slowest zoom", "Invert, ms", "Call tree, ms", "Search, ms"]
    compare(profiles, REDRAW, rounds, "The --html page", headings)
