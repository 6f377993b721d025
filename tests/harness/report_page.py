"""Works the page as a reader does: by pointer and keyboard, seeing only what it shows."""

from . import symprof

ROW_HEIGHT = 20
ENTER, ESCAPE, BACKSPACE = "\ue007", "\ue00c", "\ue003"
LEFT, UP, RIGHT, DOWN, END = "\ue012", "\ue013", "\ue014", "\ue015", "\ue010"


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
        self.driver.get(self.path.as_uri())
        self.settle()
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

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

    def wheel(self, x, y, distance):
        turn = {"type": "scroll", "x": round(x), "y": round(y), "deltaX": 0, "deltaY": distance}
        self._perform("wheel", turn)
        self.settle()

    def spot(self, row, percent):
        canvas = self.bounds("#flame-canvas")
        top = canvas["y"] - self.find("#flame").get_property("scrollTop")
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

    def colour(self, row, percent):
        script = """const [canvas, y, percent] = arguments;
            const x = (canvas.width * percent) / 100;
            return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data]"""
        return self.run(script, self.find("#flame-canvas"), row * ROW_HEIGHT + 2, percent)
