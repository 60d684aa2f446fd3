"""The page's timeline, and the ranges that are chosen in it."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from harness import kprof, kprof_json
from page_browser import number_in
from page_data import PageData
from rtos import EVENTS, SAMPLES, run_rtos
from synthetic import link_program, script, trace_dump
from trace_model import FUNCTIONS, Model

SHELL = "</b>sh 1"
CPUS = [(1, script("0 +f0; 100 +f1; 200 interrupt 3; 270 leave; 300 mark 1 18446744073709551615;"
                   "400 -f1; 500 switch 2; 600 +f2; 900 -f2; 900 switch 1; 1000 -f0")),
        (3, script("0 +f3; 700 +f1; 800 -f1; 1000 -f3"))]


@pytest.fixture
def files(tmp_path):
    def write(cpus, **options):
        (tmp_path / "dump").write_bytes(trace_dump(FUNCTIONS, cpus, **options))
        return tmp_path / "dump", link_program("amd64", tmp_path / "kernel", FUNCTIONS, flags=[])
    return write


@pytest.fixture
def page(open_page, files):
    return open_page(*files(CPUS, extra=[(16, 1, b"</b>sh"), (15, 1, b"<i>sent")]))


def lane_names(page):
    return page.run("return [...document.querySelectorAll('#lane-names > *')].map(it => it.title)")


def painted(page, lane):
    """The stretches of a lane that have a bar, in thousandths of its width."""
    return page.run("""
        const canvas = document.getElementById("lanes"), edges = [];
        const copy = new OffscreenCanvas(canvas.width, 1).getContext("2d");
        copy.drawImage(canvas, 0, -(arguments[0] * 18 + 15));
        const {data} = copy.getImageData(0, 0, canvas.width, 1);
        for (let x = 0; x <= canvas.width; x++)
            if (Boolean(data[4 * x + 3]) !== (edges.length % 2 === 1))
                edges.push(x / canvas.width * 1000);
        return edges""", lane)


def point(page, part, lane=0):
    area = page.find("#lane-area")
    return area, round((part - 0.5) * area.rect["width"]), 18 * lane + 9 - area.rect["height"] // 2


def test_each_cpu_has_lanes_for_its_threads_interrupts_and_marks(page):
    assert lane_names(page) == [SHELL, "[thread 2]", "[interrupt 3]", "marks", "[thread 3]"]
    for lane, edges in enumerate([[0, 200, 270, 500, 900, 1000], [500, 900], [200, 270],
                                  [300, 301], [0, 1000]]):
        assert painted(page, lane)[:len(edges)] == pytest.approx(edges, abs=2)
    page.act().move_to_element_with_offset(*point(page, 0.3, 3)).perform()
    assert "<i>sent = 18446744073709551615" in page.text("#details")
    page.act().move_to_element_with_offset(*point(page, 0.15)).perform()
    assert page.text("#details").endswith(f"f0 \u203a f1\nFor 100 ns, on {SHELL}")


def test_a_range_narrows_times_and_calls_exactly(page):
    page.view("from=0.00000015&until=0.00000075")
    assert page.column("self") == {"f1": 50 + 130 + 50, "[interrupt 3]": 70, "f0": 100,
                                   "[toplevel]": 100, "f2": 150, "f3": 550}
    assert page.column("calls") == {"[interrupt 3]": 1, "f2": 1, "f1": 1}
    page.choose("cpu", "1")
    assert page.column("total") == {"[toplevel]": 600, "f3": 600, "f1": 50}
    page.choose("measure", "blocked")
    assert page.column("self") == {"f0": 250}


def test_a_drag_chooses_a_range_that_back_and_reload_keep(page):
    page.act().move_to_element_with_offset(*point(page, 0.65)).click_and_hold(
        ).move_to_element_with_offset(*point(page, 0.85)).release().perform()
    assert page.width("f2") == pytest.approx(0.5, abs=0.01) and "f0" not in page.names()
    page.find("#fit").click()
    assert painted(page, 1) == [0, 1000] and painted(page, 0) == []
    page.browser.refresh()
    assert page.wait().width("f2") == pytest.approx(0.5, abs=0.01) and painted(page, 0) == []
    page.find("#whole").click()
    assert "f0" in page.names()
    page.browser.back()
    page.until(lambda: "f0" not in page.names())


def test_the_wheel_the_keys_and_a_finger_work_too(page):
    area, x, y = point(page, 0.2)
    page.act().key_down(Keys.CONTROL).scroll_from_origin(
        ScrollOrigin.from_element(area, x, y), 0, -200).key_up(Keys.CONTROL).perform()
    page.until(lambda: painted(page, 2) == pytest.approx([200, 340], abs=5))
    area.send_keys(Keys.RIGHT)
    assert painted(page, 2) == pytest.approx([0, 140], abs=5)
    area.send_keys("-")
    page.find("#from").send_keys("0.0000009", Keys.ENTER)
    assert page.column("self") == {"f0": 100, "f3": 100}
    page.find("#until").send_keys("soon", Keys.ENTER)
    assert "two numbers" in page.text("#range-problem")
    with page.device(390):
        page.touch(page.find("#lane-area"), 0.62, 0.7, 0.8, 0.88)
        page.until(lambda: "f0" not in page.names())
        assert page.run("return document.documentElement.scrollWidth") <= 390


def test_a_lanes_name_chooses_its_thread(page):
    page.find("#lane-names > :nth-child(2) button").click()
    assert page.column("self") == {"f2": 300, "[toplevel]": 100}


def test_without_a_rate_times_are_cycles_and_two_traces_lie_end_to_end(open_page, files):
    dump, elf = files(CPUS, rate=0)
    page = open_page(dump, dump, elf).view("from=950&until=1050")
    assert page.text("#time-unit") == "cycles" and "end to end" in page.text("#timeline-remarks")
    assert page.column("self") == {"f0": 100, "f3": 100}


@pytest.mark.parametrize("options", ["", "--focus f1", "--ignore f2", "--focus interrupt"])
@pytest.mark.parametrize("seed", range(3))
def test_the_spans_of_a_random_trace_sum_to_its_stacks_and_calls(open_page, files, seed, options):
    model = Model(seed, cpus=1 + seed, steps=1500, mid_call=seed > 0)
    inputs = *options.split(), *files(model.cpus())
    page = open_page(*inputs)
    data = PageData(page.path.read_text())
    for measure in ("running", "blocked"):
        folded = kprof("export", "--format", "folded", "-o", "-", "--measure", measure, *inputs)
        assert {f"{';'.join(stack)} {amount}" for stack, amount in data.stacks(measure).items()
                } == set(folded.stdout.splitlines())
    rows = kprof_json(*inputs)["named"]
    assert page.column("calls") == {name: row["calls"] + row["recursive_calls"]
                                    for name, row in rows.items()
                                    if row["calls"] + row["recursive_calls"]}


def test_a_trace_too_long_for_a_page_keeps_its_sums_and_says_what_it_lacks(files):
    events = [event for call in range(1_510_000)
              for event in ((3 * call, "enter", "f0"), (3 * call + 2, "exit", "f0"))]
    data = PageData(kprof("flame", "-o", "-", *files([(1, events)])).stdout)
    assert data.sheets["running"]["sides"][0]["trace"]["fullFrom"] == 4_500_000
    assert sorted(data.stacks().values()) == [1_510_000 - 1, 2 * 1_510_000]


def test_a_range_of_a_stream_is_what_from_and_until_give(open_page, tmp_path):
    log = run_rtos(tmp_path / "run", 6, *SAMPLES)
    page = open_page("--dump", 2, log)
    assert {name.split()[0] for name in lane_names(page)} >= {"Idle", "Sensor", "Logger"}
    for start, end in [(0, 99), (1.1, 2.6), (5, 7)]:
        rows = kprof_json("--from", start, "--until", end, log)["named"]
        assert page.view(f"from={start}&until={end}").column("self") == {
            name: row["self"] for name, row in rows.items() if row["self"]}
    for name, row in kprof_json("--by", "thread", "--from", 5, log)["named"].items():
        page.choose("thread", name)
        assert number_in(page.text("#selected").split(": ")[1]) == row["self"]
    part = open_page("--from", 2, "--until", 4, log).view("from=3")
    assert number_in(part.text("#selected").split(": ")[1]) == kprof_json(
        "--from", 3, "--until", 4, log)["ticks"]
    assert not open_page("--dump", 1, log).find("#timeline").is_displayed()


def test_a_streamed_trace_has_the_times_of_its_stream(open_page, tmp_path):
    log = run_rtos(tmp_path / "run", 3, *EVENTS)
    page = open_page("--from", 1, log)
    tick = "[interrupt tick_handler]"
    assert tick in lane_names(page) and page.view("until=0.9").column("calls") == {}
    assert page.view("from=1.5&until=2").column("calls")[tick] == 250
