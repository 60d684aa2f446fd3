"""The page of `kprof flame` in Chromium, used as a person would."""

import contextlib
import os
import re
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--window-size=1280,1000"]


def start_chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (*FLAGS, f"--user-data-dir={folder}"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def fraction_in(text):
    return float(re.search(r"(\d?\d?\d\.\d\d)%", text)[1]) / 100


def number_in(text):
    """The first; 0 if there is none."""
    return int((re.search(r"\d[\d,]*", text) or ["0"])[0].replace(",", ""))


def colour_of(element):
    return [int(part) for part in
            re.findall(r"\d+", element.value_of_css_property("background-color"))[:3]]


class Page:
    def __init__(self, browser, path):
        self.browser, self.path, self.run = browser, path, browser.execute_script

    def until(self, condition):
        return WebDriverWait(self.browser, 60, poll_frequency=0.01).until(lambda _: condition())

    def load(self, view=""):
        self.browser.get("about:blank")
        self.browser.get(f"{self.path.as_uri()}#{view}")
        return self.wait()

    def wait(self):
        self.until(lambda: self.run("return !document.getElementById('loading')"))
        return self

    def view(self, view):
        """As if the address were edited."""
        self.run("location.hash = arguments[0]", view)
        return self

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).text

    def act(self):
        return ActionChains(self.browser, duration=0)

    def press(self, *keys):
        self.act().send_keys(*keys).perform()
        return self.browser.switch_to.active_element

    def choose(self, field, value):
        Select(self.find(f"#{field}")).select_by_value(value)

    def options(self, field):
        return [option.text for option in Select(self.find(f"#{field}")).options]

    def frames(self, name=None, selector=".frame"):
        """Widest first."""
        return self.run(
            "const [name, selector] = arguments;"
            "return [...document.querySelectorAll('#graph ' + selector)]"
            "    .filter(frame => name === null || frame.textContent === name)"
            "    .sort((a, b) => b.offsetWidth - a.offsetWidth)", name, selector)

    def frame(self, name):
        return self.frames(name)[0]

    def width(self, name):
        return self.frame(name).rect["width"] / self.find("#graph").rect["width"]

    def is_in_sight(self, element):
        return self.run(
            "const {x, y, width, height} = arguments[0].getBoundingClientRect();"
            "return document.elementFromPoint(x + width / 2, y + height / 2)"
            "    ?.closest('#' + (arguments[0].id || 'graph > *')) === arguments[0]", element)

    def hover(self, element):
        self.act().move_to_element(element).perform()
        return self.text("#details")

    def search(self, query):
        self.find("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, query)
        return self.text("#matched")

    def rows(self, box="#rows"):
        """Each has the text of its cells, by the keys of their columns."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0] + ' tbody tr')].map(row =>"
            "    Object.fromEntries([...row.cells].map((cell, at) =>"
            "        [row.closest('table').rows[0].cells[at].dataset.key, cell.innerText])))", box)

    def names(self):
        return [row["name"] for row in self.rows()]

    def column(self, key, box="#rows"):
        """The numbers that are not 0, by name."""
        numbers = {row["name"]: number_in(row.get(key, "")) for row in self.rows(box)}
        return {name: number for name, number in numbers.items() if number}

    def row(self, name):
        return next(row for row in self.rows() if row["name"] == name)

    def pick(self, name):
        row = self.find(f"#rows tbody tr:nth-child({self.names().index(name) + 1})")
        self.run("arguments[0].scrollIntoView({block: 'center'})", row)
        row.click()

    def is_dark(self):
        return sum(colour_of(self.find("body"))) < 3 * 128

    @contextlib.contextmanager
    def device(self, width, height=800):
        """With a touch screen."""
        command = self.browser.execute_cdp_cmd
        command("Emulation.setDeviceMetricsOverride",
                {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        command("Emulation.setTouchEmulationEnabled", {"enabled": True})
        try:
            yield self.load()
        finally:
            command("Emulation.setTouchEmulationEnabled", {"enabled": False})
            command("Emulation.clearDeviceMetricsOverride", {})

    def touch(self, element, *parts):
        """Puts a finger at the first part of its width, and moves it to the others."""
        x, y, width = self.run("const {x, y, width} = arguments[0].getBoundingClientRect();"
                               "return [x, y, width]", element)
        points = [[{"x": x + part * width, "y": y + 8}] for part in parts]
        for kind, at in [("touchStart", points[0]), *(("touchMove", it) for it in points[1:]),
                         ("touchEnd", [])]:
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent",
                                         {"type": kind, "touchPoints": at})
