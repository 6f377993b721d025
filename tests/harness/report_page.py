"""Works the page as a reader does: by pointer and keyboard, seeing only what it shows."""

import re
import shlex
import time

import pytest

from . import symprof

ROW_HEIGHT = 20
ENTER, ESCAPE, BACKSPACE = "\ue007", "\ue00c", "\ue003"
LEFT, UP, RIGHT, DOWN, END = "\ue012", "\ue013", "\ue014", "\ue015", "\ue010"
TAB, SHIFT, CONTROL = "\ue004", "\ue008", "\ue009"

# Whether an element lies whole inside the window and inside all that scrolls or clips around it.
IS_IN_VIEW = """const isInView = (element) => {
    const own = element.getBoundingClientRect();
    const within = ({ left, top, right, bottom }) => own.left >= left - 1 && own.top >= top - 1
        && own.right <= right + 1 && own.bottom <= bottom + 1;
    for (let around = element.parentElement; around; around = around.parentElement) {
        const clips = getComputedStyle(around).overflowY !== "visible";
        if (clips && !within(around.getBoundingClientRect())) return false;
    }
    const onTop = document.elementFromPoint(own.left + 2, (own.top + own.bottom) / 2);
    return within(new DOMRect(0, 0, innerWidth, innerHeight)) && element.contains(onTop);
};"""


def figures_in_text(*arguments):
    """Flat and cum milliseconds and percentages, by function."""
    text = symprof("--text", "--trim=false", "--unit=ms", *arguments).stdout
    row = r"^ *(\S+?)(?:ms)? +(\S+)% +\S+% +(\S+?)(?:ms)? +(\S+)%  (.*?)(?: \(\S*inline\))?$"
    found = re.findall(row, text, re.MULTILINE)
    return {name: [float(f) for f in figures] for *figures, name in found if figures[0] != "flat"}


def number(text):
    """Of a figure in the page. Times are in milliseconds."""
    sign = -1 if text.startswith("−") else 1
    scale = {" s": 1000, "ms": 1, "µs": 1e-3, "us": 1e-3, "ns": 1e-6}.get(text[-2:], 1)
    return sign * scale * float(re.search(r"[\d.]+", text)[0])


class Page:
    def __init__(self, browser, folder):
        self.browser = browser
        self.driver = browser.driver
        self.folder = folder

    def open(self, *arguments, view="html", size=(1400, 1000)):
        self.path = self.folder / ("report.html" if view == "html" else "flame.svg")
        symprof(f"--{view}", f"--output={self.path}", *arguments)
        self.driver.get("about:blank")
        self.browser.set_viewport(*size)
        self.mouse(0, 0)
        self.driver.get(self.path.as_uri())
        self.settle()
        return self

    def reload(self):
        self.mouse(0, 0)  # or pointing at the same spot again would be no move
        self.driver.refresh()
        self.settle()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            self.settle()

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def rows(self, selector="#function-rows"):
        script = """return [...document.querySelectorAll(arguments[0] + " tr")]
            .map((row) => [...row.cells].map((cell) => cell.textContent))"""
        return self.run(script, selector)

    def names(self):
        return self.texts("#function-rows .name")

    def figures(self):
        """As figures_in_text gives them."""
        return {name: [number(f) for f in figures] for *figures, name, _ in self.rows()}

    def tree(self):
        """The names in the call tree's rows, each after a space for every level."""
        return self.run(
            """return [...document.querySelectorAll("#tree-rows tr")].map(
            (row) => " ".repeat(row.ariaLevel - 1) + row.querySelector(".name").textContent)"""
        )

    def menus(self):
        """The choices in each filter's menu."""
        return self.run(
            """return Object.fromEntries([...document.querySelectorAll("#filters select")]
            .map((menu) => [menu.name, [...menu.options].slice(1).map((o) => o.textContent)]))"""
        )

    def texts_in_view(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])].filter(isInView)
            .map((e) => e.textContent)"""
        return self.run(IS_IN_VIEW + script, selector)

    def scroll_top(self, selector):
        return self.find(selector).get_property("scrollTop")

    def scroll(self, selector, top):
        self.run("arguments[0].scrollTop = arguments[1]", self.find(selector), top)
        self.settle()

    def search(self, query):
        self.press("/")
        self.press(query)

    def bounds(self, selector):
        return self.run("return arguments[0].getBoundingClientRect()", self.find(selector))

    def select_function(self, name):
        cells = self.driver.find_elements("css selector", "#function-rows .name")
        cells[self.names().index(name)].click()

    def choose(self, menu, start):
        options = self.driver.find_elements("css selector", f"{menu} option")
        next(option for option in options if option.text.startswith(start)).click()

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def _perform(self, device, *actions):
        self.driver.execute(
            "actions", {"actions": [{"type": device, "id": device, "actions": actions}]}
        )

    def mouse(self, x, y, clicks=0):
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._perform(
            "pointer", {"type": "pointerMove", "x": round(x), "y": round(y)}, *press * clicks
        )
        if clicks:
            self.driver.execute("clearActionState")  # or the next click would make a double one

    def turn_wheel(self, x, y, distance, held_key=None):
        turn = {"type": "scroll", "x": round(x), "y": round(y), "deltaX": 0, "deltaY": distance}
        if held_key:
            self._perform("key", {"type": "keyDown", "value": held_key})
        self._perform("wheel", turn)
        if held_key:
            self.driver.execute("clearActionState")

    def wheel(self, x, y, distance):
        start = self.scroll_top("#flame")
        self.turn_wheel(x, y, distance)
        self.wait_for(lambda: abs(self.scroll_top("#flame") - start - distance) < 2)
        self.settle()

    def spot(self, row, percent):
        canvas = self.bounds("#flame-canvas")
        top = canvas["y"] - self.scroll_top("#flame")
        return canvas["x"] + canvas["width"] * percent / 100, top + (row + 0.5) * ROW_HEIGHT

    def tooltip(self):
        """The name and the total, or None."""
        if not self.find("#tooltip").is_displayed():
            return None
        return self.text("#tooltip strong"), next(iter(self.texts("#tooltip dd")), None)

    def point(self, row, percent):
        self.mouse(*self.spot(row, percent))
        return self.tooltip()

    def click(self, row, percent, times=1):
        self.mouse(*self.spot(row, percent), clicks=times)

    def colour(self, row, percent, down=2):
        script = """const [canvas, y, percent] = arguments;
            const x = (canvas.width * percent) / 100;
            return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data]"""
        y = row * ROW_HEIGHT + down - self.scroll_top("#flame")
        return self.run(script, self.find("#flame-canvas"), y, percent)

    def is_underlined(self, row, percent):
        return self.colour(row, percent, down=ROW_HEIGHT - 2) != self.colour(row, percent)

    def has_cursor(self, row, percent):
        """Its outline is two pixels thick, and that of the selected function one."""
        return self.colour(row, percent, down=1) != self.colour(row, percent)

    def tracks(self):
        """The names of those in view, after a space if they are part of a process."""
        return self.run(
            """return [...document.querySelectorAll("#track-area tr")].map((row) =>
            " ".repeat(row.ariaLevel - 1) + row.cells[0].title)"""
        )

    def _track(self, name):
        place = [own.strip() for own in self.tracks()].index(name)
        return self.driver.find_elements("css selector", "#track-area canvas")[place]

    def track_spot(self, name, percent):
        lane = self.run("return arguments[0].getBoundingClientRect()", self._track(name))
        return lane["x"] + lane["width"] * percent / 100, lane["y"] + lane["height"] / 2

    def drag(self, name, start, end):
        """Across a track, between two percentages of its width."""
        first, last = (
            {"type": "pointerMove", "x": round(x), "y": round(y)}
            for x, y in (self.track_spot(name, percent) for percent in (start, end))
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", first, down, last, up)
        self.driver.execute("clearActionState")

    def type_stretch(self, start, end):
        for box, seconds in ("#from", start), ("#to", end):
            self.run("arguments[0].focus(); arguments[0].select()", self.find(box))
            self.press(f"{BACKSPACE}{seconds}{ENTER}")

    def track_facts(self, name, percent):
        """Of the tooltip, whose heading is under ""."""
        self.mouse(*self.track_spot(name, percent))
        terms = ["", *self.texts("#tooltip dt")]
        return dict(zip(terms, self.texts("#tooltip :is(strong, dd)")))

    def track_column(self, name, percent):
        """Its pixels from the bottom: the legend's word, in brackets if faded, or "" for none."""
        script = """const [canvas, percent] = arguments;
            const x = (canvas.width * percent) / 100;
            const { data } = canvas.getContext("2d").getImageData(x, 0, 1, canvas.height);
            const legend = [...document.querySelectorAll("#track-legend .swatch")];
            return Array.from({ length: canvas.height }, (_, y) => {
                const [r, g, b, alpha] = data.slice(4 * y);
                const word = legend.find((swatch) => getComputedStyle(swatch).backgroundColor
                    .match(/\\d+/g).every((part, i) => Math.abs(part - [r, g, b][i]) < 4))
                    ?.parentElement.textContent ?? "other";
                return alpha === 0 ? "" : alpha < 100 ? `(${word})` : word;
            }).reverse();"""
        return self.run(script, self._track(name), percent)

    def track_colours(self, name, *percents):
        return [self.track_column(name, percent)[5] for percent in percents]

    def flags(self):
        return shlex.split(self.text("#flags"))

    def check_against_its_flags(self, *arguments):
        """To the page's three digits, and not just in being empty."""
        expected = figures_in_text(*self.flags(), *arguments)
        close = {name: pytest.approx(own, rel=0.005, abs=0.06) for name, own in expected.items()}
        assert self.figures() == close != {}

    def press_button(self, around, start):
        buttons = self.driver.find_elements("css selector", f"{around} button")
        next(b for b in buttons if b.get_property("textContent").startswith(start)).click()
