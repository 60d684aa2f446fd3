"""The flame graph, used in Chromium as a person would."""

import os
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from test_exports import CROWD, ODD_TEXT, kernel_address, kprof, number, record, share, ticks_in

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--window-size=1280,1000"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser, dump):
        self.browser, self.dump = browser, dump

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def frames(self, name=None, selector=".frame"):
        """Widest first."""
        return self.browser.execute_script(
            "const [name, selector] = arguments;"
            "return [...document.querySelectorAll(selector)]"
            "    .filter(frame => name === null || frame.textContent === name)"
            "    .sort((a, b) => b.offsetWidth - a.offsetWidth)", name, selector)

    def frame(self, name):
        return self.frames(name)[0]

    def width(self, name):
        return self.frame(name).rect["width"] / self.find("#graph").rect["width"]

    def hover(self, frame):
        ActionChains(self.browser, duration=0).move_to_element(frame).perform()
        return self.find("#details").text

    def search(self, query):
        self.find("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, query)
        return self.find("#matched").text

    def rows(self):
        return self.browser.execute_script(
            "return [...document.querySelectorAll('tbody tr')].map("
            "    row => [...row.cells].map(cell => cell.innerText))")

    def row(self, name):
        return next(row for row in self.rows() if row[0] == name)

    def is_dark(self):
        return sum(colour_of(self.find("body"))) < 3 * 128


@pytest.fixture
def show(browser, tmp_path_factory, tmp_path):
    """The console must stay silent. It would name any error and any attempt to load something."""
    def run(workload, *options):
        dump, path = record(tmp_path_factory.getbasetemp(), workload), tmp_path / "flame.html"
        kprof("flame", *options, "-o", path, dump)
        browser.get(path.as_uri())
        return Page(browser, dump)
    yield run
    assert browser.get_log("browser") == []


def fraction_in(text):
    return float(re.search(r"(\d?\d?\d\.\d\d)%", text)[1]) / 100


def colour_of(element):
    return [int(part) for part in
            re.findall(r"\d+", element.value_of_css_property("background-color"))[:3]]


def test_frames_are_as_wide_as_their_share_and_stand_on_their_callers(show):
    page = show("split")
    assert (page.width("seventy"), page.width("thirty")) == (share(0.7, 1), share(0.3, 1))
    tops = [page.frame(name).rect["y"] for name in ("seventy", "run_split", "kbench_extra")]
    assert tops[1] - tops[0] == tops[2] - tops[1] > 0
    assert page.frames("kbench", ".process")[0].rect["y"] == page.frame("all").rect["y"] - 20
    assert f"{ticks_in(page.dump):,} samples at 50,000 Hz" in page.find("#summary").text


@pytest.mark.parametrize("way_back", ["button", "escape", "root"])
def test_a_click_zooms_and_there_is_a_way_back(show, way_back):
    page = show("split")
    page.frame("thirty").click()
    assert page.width("thirty") == share(1, 1)
    assert not page.frames("seventy")
    if way_back == "escape":
        page.find("body").send_keys(Keys.ESCAPE)
    else:
        (page.find("#reset") if way_back == "button" else page.frame("all")).click()
    assert page.width("thirty") == share(0.3, 1)


def test_search_highlights_and_counts_each_stack_once(show):
    page = show("split")
    before = colour_of(page.frame("thirty"))
    assert fraction_in(page.search("THIRT")) == share(0.3, 1)
    assert colour_of(page.frame("thirty")) != before
    assert [row[0] for row in page.rows()] == ["thirty"]
    assert fraction_in(page.search("/^(thirty|run_split)$/")) == share(1, 1)
    assert fraction_in(page.search("[thirty]")) == 0
    assert page.search("/(/") == "Not a valid regular expression"
    assert page.search("") == ""
    assert colour_of(page.frame("thirty")) == before


def test_hovering_gives_the_share_the_calls_and_all_64_bits_of_the_address(show):
    page = show("split")
    details = page.hover(page.frame("seventy"))
    assert fraction_in(details) == share(0.7, 1)
    assert "Calls from all callers: 2,000" in details
    assert f"{kernel_address(page.dump, 'seventy'):#x}" in details
    assert page.hover(page.find("h1")) == ""


def test_the_inverted_view_starts_from_the_sampled_functions(show):
    page = show("split")
    page.find("#invert").click()
    tops = [page.frame(name).rect["y"] for name in ("all", "seventy", "run_split")]
    assert tops[1] - tops[0] == tops[2] - tops[1] > 0
    assert page.width("run_split") == share(0.7, 1)
    page.find("#invert").click()
    assert page.width("run_split") == share(1, 1)


def test_kernel_user_and_marker_frames_have_the_colours_of_the_legend(show):
    page = show("mixed")
    strongest = {}
    for realm in ("kernel", "user", "marker"):
        frame = colour_of(page.frames(selector=f".frame.{realm}")[0])
        key = page.browser.execute_script(
            "return getComputedStyle(arguments[0], '::before').backgroundColor",
            page.find(f"#legend .{realm}"))
        assert frame == pytest.approx([int(part) for part in re.findall(r"\d+", key)], abs=40)
        strongest[realm] = frame.index(max(frame))
    assert strongest == {"kernel": 0, "user": 1, "marker": 2}
    assert page.frames("seventy", ".user") and page.frames("seventy", ".kernel")


def test_the_table_sorts_by_any_column(show):
    page = show("split")
    assert [row[0] for row in page.rows()[:2]] == ["seventy", "thirty"]
    page.find("[data-key=calls]").click()
    calls = [number(row[4].split("+")[0] or "0") for row in page.rows()]
    assert calls == sorted(calls, reverse=True) and calls.count(2000) >= 2
    for descending in (False, True):
        page.find("[data-key=name]").click()
        names = [row[0] for row in page.rows()]
        assert names == sorted(names, reverse=descending)


def test_a_click_in_the_table_highlights_that_function(show):
    page = show("split")
    page.find("tbody tr").click()
    assert page.frames(selector=".match")[0].text == "seventy"
    assert fraction_in(page.find("#matched").text) == share(0.7, 1)


def test_recursion_counts_once(show):
    page = show("recursion")
    assert fraction_in(page.search("/^ping$/")) == share(0.75, 1)
    assert len(page.frames("ping")) == 3
    assert number(page.row("ping")[4]) == 3 * 400
    assert fraction_in(page.find("tbody td:nth-child(4) small").text) == share(0.75, 1)


def test_inlined_frames_appear_on_request(show):
    assert not show("recursion").frames("folded_in")
    assert show("recursion", "--inline").width("folded_in") == share(0.75, 1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_toggled(show, browser, scheme):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                            {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
    try:
        page = show("split")
        assert page.is_dark() == (scheme == "dark")
        page.find("#theme").click()
        assert page.is_dark() != (scheme == "dark")
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


def test_losses_are_shown_above_the_graph(show):
    page = show("lossy")
    assert "dropped" in page.find("#notes").text
    assert page.find("#notes").rect["y"] < page.find("#flame").rect["y"]


def test_an_empty_profile_says_how_to_record(show):
    page = show("empty")
    assert "kgmon -b" in page.find("#empty").text
    assert not page.find("#flame").is_displayed()


def test_a_profile_without_stacks_is_flat_and_says_why(show):
    page = show("stackless")
    assert "no call stacks" in page.find("#stackless").text
    assert page.width("seventy") == share(0.7, 1)
    assert page.find("#total").text == "Total (estimated)"


def test_an_odd_name_stays_text(show):
    page = show("odd")
    assert page.width(ODD_TEXT) == share(0.7, 1)
    assert page.hover(page.frame(ODD_TEXT)).splitlines()[0] == ODD_TEXT
    assert page.rows()[0][0] == ODD_TEXT
    assert page.browser.execute_script("return window.ran") is None


def test_any_of_20000_functions_can_be_reached_on_a_small_page(show):
    page = show("crowded")
    assert page.browser.execute_script("return document.querySelectorAll('*').length") < 2000
    name = f"crowd_{CROWD - 1}"
    page.search(name)
    assert [row[0] for row in page.rows()] == [name]
    for _ in range(3):
        page.find(".frame.match").click()
    assert page.width(name) == share(1, 1)
