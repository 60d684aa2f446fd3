"""Finding one's way in the page: history, the keyboard, touch, and small screens."""

import shutil
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from harness import KPROF, output_of
from page_browser import fraction_in, number_in
from synthetic import link_program, measures_dump

DEEP = [f"deep_{level}" for level in range(150)]
RARE = [f"rare_{index}" for index in range(60)]
NAMES = ["main", "read", "write", "memcpy", "memset", "walk", *DEEP, *RARE]
TIME = {"main;read;memcpy": 400_000, "main;read;memset": 100_000, "main;read": 100_000,
        "main;write;memcpy": 100_000, "main;write;walk;walk": 99_940,
        ";".join(["main", *DEEP]): 200_000, **{f"main;write;{name}": 1 for name in RARE}}
ARCS = [("write", "walk", 305), ("walk", "walk", 6295), ("read", "memcpy", 1000)]


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    """Made once: these functions are zeros that run on into each other, which is slow to follow."""
    folder = tmp_path_factory.mktemp("page")
    (folder / "dump").write_bytes(measures_dump(NAMES, TIME, arcs=ARCS, extra=[(5, 0, 5, 9)]))
    output_of(KPROF, "flame", "-o", folder / "flame.html", folder / "dump",
              link_program("amd64", folder / "kernel", NAMES, flags=[]))
    return folder / "flame.html"


@pytest.fixture
def page(load_page, html, tmp_path):
    return load_page(Path(shutil.copy(html, tmp_path)))


def near(share):
    return pytest.approx(share, abs=0.005)


def test_back_and_forward_step_through_zooms_and_a_search_is_one_step(page):
    page.frame("read").click()
    page.frame("memset").click()
    page.search("mem")
    page.until(lambda: "search=mem" in page.browser.current_url)
    page.browser.back()
    page.until(lambda: page.text("#matched") == "")
    assert page.find("#search").get_property("value") == "" and page.width("memset") == near(1)
    for step, width in [("back", 1 / 6), ("back", 0.1), ("forward", 1 / 6)]:
        getattr(page.browser, step)()
        page.until(lambda: page.width("memset") == near(width))


def test_the_address_holds_the_whole_view(page):
    page.frame("read").click()
    page.find("#invert").click()
    page.frame("memcpy").click()
    page.find("[data-key=name] button").click()
    page.find("#instructions").click()
    page.search("/^MEM/i")
    page.until(lambda: "%2Fi" in page.browser.current_url)
    before = page.text("main")
    assert page.load(page.browser.current_url.partition("#")[2]).text("main") == before
    assert page.find("#search").get_property("value") == "/^MEM/i"


@pytest.mark.parametrize("view", [
    "zoom=main&zoom=gone&function=gone", "measure=x&thread=x&cpu=9&from=x&until=1&sort=-x",
    "group=9-x&widths=old&amounts=1&code=x", "%zz=%&inverted=&callers"])
def test_an_address_from_another_profile_shows_what_it_can(page, view):
    assert page.view(view).width("read") == near(0.6)


def test_a_low_row_lights_its_function_outside_the_zoom_and_on_a_narrow_frame(page):
    page.frame("read").click()
    page.find("#more").click()
    page.find("#more").click()
    with_zoom_kept = page.width("memset")
    page.pick("memset")
    assert page.width("memset") == with_zoom_kept
    page.pick("rare_7")
    [lit] = page.frames(selector=".picked")
    assert page.width("read") == near(0.6) and lit.rect["width"] >= 4 and page.is_in_sight(lit)
    assert page.text("#picked-name") == "rare_7"
    page.find("#widest").click()
    assert page.width("rare_7") == near(1)
    page.pick("deep_149")
    assert page.is_in_sight(page.frame("deep_149"))


@pytest.mark.parametrize("width", [390, 640])
def test_on_a_small_screen_no_number_is_cut_off(page, width):
    with page.device(width):
        page.pick("memcpy")
        assert page.is_in_sight(page.frame("memcpy"))
        assert page.run("return document.documentElement.scrollWidth") <= width
        assert page.run(
            "return [...document.querySelectorAll('#rows td:not(.name), #callers td:not(.name)')]"
            "    .filter(cell => cell.scrollWidth > cell.clientWidth ||"
            "        cell.getBoundingClientRect().right > innerWidth).length") == 0
        assert page.row("memcpy")["self"].split() == ["500,000", "50.00%"]


def test_matched_is_the_share_of_the_search_and_says_of_what(page):
    assert page.search("mem") == "Matched: 600,000 samples (60.00%)"
    page.pick("memcpy")
    assert page.text("#matched") == "Matched: 600,000 samples (60.00%)"
    page.frame("read").click()
    assert page.text("#matched").endswith("(60.00%) in all, and 83.33% of the zoom")
    for query in ("/MEMSET/i", "memset ", " /memset/g"):
        assert fraction_in(page.search(query)) == 0.1
    assert page.search("/memset/q") == "Not a valid regular expression"


@pytest.mark.parametrize("view", ["", "inverted=1"])
def test_after_a_deep_zoom_reset_shows_the_root(page, view):
    page.view(view)
    deepest = page.frame("deep_0" if view else "deep_149")
    page.run("arguments[0].scrollIntoView({block: 'center'})", deepest)
    name = deepest.text
    deepest.click()
    assert page.is_in_sight(page.frame(name))
    page.find("#reset").click()
    assert page.is_in_sight(page.frame("all"))


def test_the_keyboard_reaches_frames_and_rows_and_keeps_its_place(page):
    page.run("document.getElementById('reset').focus()")
    assert page.press(Keys.TAB).text == "all"
    assert page.press(Keys.UP, Keys.UP).text == "read"
    assert "Total: 600,000 samples (60.00%)" in page.text("#figures")
    assert page.press(Keys.UP, Keys.RIGHT, Keys.ENTER).text == "memset"
    assert page.width("memset") == near(1) and page.press(Keys.DOWN).text == "read"
    assert page.press(Keys.ESCAPE).text == "all"
    page.run("document.querySelector('#rows th:last-child button').focus()")
    assert page.press(Keys.TAB).text.startswith("memcpy")
    assert page.press(Keys.DOWN, Keys.ENTER).text.startswith("deep_149")
    assert page.text("#picked-name") == "deep_149"


def test_a_tap_gives_a_frames_figures(page):
    with page.device(390):
        page.touch(page.frame("read"), 0.5)
        page.until(lambda: page.text("#figures").startswith("read"))
        assert "Self: 100,000 samples (10.00%)" in page.text("#figures")


def test_inverting_keeps_the_zoom_either_way_and_calls_self_time_self(page):
    page.frame("read").click()
    page.find("#invert").click()
    assert page.width("memcpy") == near(4 / 6) and not page.frames("write")
    assert "begin with main \u203a read" in page.text("#within")
    assert "Self: 400,000 samples (40.00%)" in page.hover(page.frame("memcpy"))
    assert "Self of memcpy, called this way: 400,000" in page.hover(page.frame("read"))
    page.find("#invert").click()
    assert page.width("read") == near(1)
    page.view("inverted=1&callers=memcpy").find("#invert").click()
    assert (page.width("read"), page.width("write")) == (near(0.8), near(0.2))


def test_recursive_calls_are_named_and_sorted_with_the_rest(page):
    first = page.view("sort=calls").rows()[0]
    assert first["name"] == "walk" and first["calls"].split() == ["6,600", "6,295", "recursive"]
    assert number_in(page.rows()[1]["calls"]) == 1000


def test_the_notes_stay_in_sight(page):
    with page.device(390, 500):
        page.run("scrollTo(0, document.body.scrollHeight)")
        assert page.run("return scrollY") > 300
        assert "Lost: 9" in page.text("#notes") and page.is_in_sight(page.find("#notes"))


def test_a_page_that_was_cut_short_says_so(page):
    page.path.write_bytes(page.path.read_bytes()[:-20000])
    page.browser.refresh()
    assert "the whole of the file" in page.text("body")
