"""The flame graph and the table of a real kernel's profile, in Chromium."""

import re

import pytest
from selenium.webdriver import Keys

from page_browser import colour_of, fraction_in, number_in
from test_exports import CROWD, ODD_TEXT, kernel_address, record, share, ticks_in


@pytest.fixture
def show(open_page, tmp_path_factory):
    def run(workload, *options):
        dump = record(tmp_path_factory.getbasetemp(), workload)
        page = open_page(*options, dump)
        page.dump = dump
        return page
    return run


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
    assert page.names() == ["thirty"]
    assert fraction_in(page.search("/^(thirty|run_split)$/")) == share(1, 1)
    assert page.search("[thirty]") == "No name matches"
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
    assert page.names()[:2] == ["seventy", "thirty"]
    page.find("[data-key=calls] button").click()
    calls = [number_in(row["calls"]) for row in page.rows()]
    assert calls == sorted(calls, reverse=True) and calls.count(2000) >= 2
    for descending in (False, True):
        page.find("[data-key=name] button").click()
        names = page.names()
        assert names == sorted(names, reverse=descending)


def test_a_click_in_the_table_highlights_that_function(show):
    page = show("split")
    page.find("tbody tr").click()
    assert page.frames(selector=".picked")[0].text == "seventy"
    assert fraction_in(page.text("#picked-figures")) == share(0.7, 1)


def test_recursion_counts_once(show):
    page = show("recursion")
    assert fraction_in(page.search("/^ping$/")) == share(0.75, 1)
    assert len(page.frames("ping")) == 3
    assert number_in(page.row("ping")["calls"]) == 3 * 400
    assert fraction_in(page.row("ping")["total"]) == share(0.75, 1)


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
    assert page.text("#rows [data-key=total]") == "Total, estimated (samples)"


def test_an_odd_name_stays_text(show):
    page = show("odd")
    assert page.width(ODD_TEXT) == share(0.7, 1)
    assert page.hover(page.frame(ODD_TEXT)).splitlines()[0] == ODD_TEXT
    assert page.names()[0] == ODD_TEXT
    page.frame(ODD_TEXT).click()
    page.browser.refresh()
    assert page.wait().width(ODD_TEXT) == share(1, 1) and page.text("#picked-name") == ODD_TEXT
    page.pick("run_split")
    page.find("#instructions").click()
    assert f"<{ODD_TEXT}>" in page.text("#code")
    assert page.browser.execute_script("return window.ran") is None


def test_any_of_20000_functions_can_be_reached_on_a_small_page(show):
    page = show("crowded")
    assert page.browser.execute_script("return document.querySelectorAll('*').length") < 2000
    name = f"crowd_{CROWD - 1}"
    page.search(name)
    assert page.names() == [name]
    for _ in range(3):
        page.find(".frame.match").click()
    assert page.width(name) == share(1, 1)


def test_the_header_and_the_title_name_the_kernel_and_the_profile(show):
    page = show("split")
    assert page.text("h1") == "kernel.elf kprof.out"
    assert page.browser.title == "kernel.elf \u00b7 kprof.out \u00b7 kprof"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_label_has_a_contrast_of_at_least_4_5(show, theme):
    def luminance(colour):
        parts = (int(part) / 255 for part in re.findall(r"\d+", colour))
        return 0.05 + sum(weight * (it / 12.92 if it <= 0.04045 else ((it + 0.055) / 1.055) ** 2.4)
                          for weight, it in zip((0.2126, 0.7152, 0.0722), parts))

    page = show("mixed")
    if theme == "dark":
        page.find("#theme").click()
    page.frame("seventy").click()
    assert page.frames(selector=".ancestor")
    for text, fill, opacity in page.run("""
            const frame = document.querySelector(".frame"), colours = [];
            for (const kind of ["kernel", "user", "marker", "process", "grew", "shrank", "level"])
                for (const state of ["open", "ancestor", "match", "ancestor match"])
                    for (const [shade, strength] of [[-1, 0], [-1, 1], [1, 0], [1, 1]]) {
                        frame.className = `frame ${kind} ${state}`;
                        frame.style.cssText = `--shade: ${shade}; --strength: ${strength}`;
                        const {color, backgroundColor, opacity} = getComputedStyle(frame);
                        colours.push([color, backgroundColor, opacity]);
                    }
            return colours"""):
        darker, lighter = sorted(map(luminance, (text, fill)))
        assert opacity == "1" and lighter / darker >= 4.5, fill
