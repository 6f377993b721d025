"""How fast the --html page opens and redraws, for a large profile and a small one."""

import statistics
from pathlib import Path
from typing import Any

from harness import SYMPROF, public_profiles
from harness.browser import chromium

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
REDRAW = (
    PAINTED
    + """
const canvas = document.getElementById("flame-canvas");
const clickBox = (row, fraction) => () => {
  const { x, y, width } = canvas.getBoundingClientRect();
  const spot = { clientX: x + width * fraction, clientY: y + 20 * row + 10 };
  canvas.dispatchEvent(new MouseEvent("click", spot));
};
const clickButton = (id) => () => document.getElementById(id).click();
const search = (query) => () => {
  const box = Object.assign(document.getElementById("search"), { value: query });
  box.dispatchEvent(new Event("input"));
};
async function time(action) {
  await painted();
  const [address, start] = [location.href, performance.now()];
  action();
  await painted();
  return location.href === address ? [] : [performance.now() - start];
}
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


def visit(driver: Any, page: Path) -> list[float]:
    driver.get("about:blank")
    driver.get(page.resolve().as_uri())
    opening = driver.execute_async_script(OPEN)
    zooms, *others = driver.execute_async_script(REDRAW)
    return [opening, statistics.median(zooms), max(zooms), *others]


def measure(rounds: int) -> None:
    figures = {}
    with chromium() as browser:
        browser.set_viewport(1920, 1080)
        for name, path in PROFILES.items():
            page = Path(f"{name}.html")
            command = [SYMPROF, "--html", f"--output={page}", public_profiles() / path]
            writing = stopwatch(*command, repeat=rounds).seconds * 1000
            visits = [visit(browser.driver, page) for _ in range(rounds)]
            medians = map(statistics.median, zip(*visits))
            figures[name] = [page.stat().st_size / 1000, writing, *medians]
    small, large = figures.values()
    table(
        "The --html page, in headless Chromium at 1920×1080",
        [
            *("Profile", "Size, kB", "Write, ms", "Open, ms", "Zoom, ms", "Slowest zoom"),
            *("Invert, ms", "Call tree, ms", "Search, ms"),
        ],
        [
            *([name, *(f"{figure:.0f}" for figure in row)] for name, row in figures.items()),
            ["large ÷ small", *(times(a / b) for a, b in zip(large, small))],
        ],
    )
