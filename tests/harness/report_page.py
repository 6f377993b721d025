"""Works the page as a reader does: by pointer and keyboard, seeing only what it shows."""

from . import symprof
from .browser import set_viewport

ROW_HEIGHT = 20
ENTER, ESCAPE, BACKSPACE = "\ue007", "\ue00c", "\ue003"
LEFT, UP, RIGHT, DOWN, END = "\ue012", "\ue013", "\ue014", "\ue015", "\ue010"


class Page:
    def __init__(self, driver, folder):
        self.driver = driver
        self.folder = folder

    def open(self, *arguments, view="html", size=(1400, 1000)):
        self.path = self.folder / ("report.html" if view == "html" else "flame.svg")
        symprof(f"--{view}", f"--output={self.path}", *arguments)
        set_viewport(self.driver, *size)
        self.driver.get("about:blank")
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

    def mouse(self, kind, x, y):
        event = {"type": kind, "x": x, "y": y}
        if kind != "mouseMoved":
            event.update(button="left", clickCount=1)
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def _spot(self, row, percent):
        canvas = self.bounds("#flame-canvas")
        top = canvas["y"] - self.find("#flame").get_property("scrollTop")
        return canvas["x"] + canvas["width"] * percent / 100, top + (row + 0.5) * ROW_HEIGHT

    def tooltip(self):
        """The name and the total, or None."""
        if not self.find("#tooltip").is_displayed():
            return None
        return self.text("#tooltip strong"), next(iter(self.texts("#tooltip dd")), None)

    def point(self, row, percent):
        self.mouse("mouseMoved", *self._spot(row, percent))
        return self.tooltip()

    def click(self, row, percent):
        spot = self._spot(row, percent)
        for kind in "mouseMoved", "mousePressed", "mouseReleased":
            self.mouse(kind, *spot)

    def colour(self, row, percent):
        script = """const [canvas, y, percent] = arguments;
            const x = (canvas.width * percent) / 100;
            return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data]"""
        return self.run(script, self.find("#flame-canvas"), row * ROW_HEIGHT + 2, percent)
