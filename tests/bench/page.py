"""How large the page of `kprof flame` is, and how long Chromium takes to open it and to react."""

import random
import time
from collections import Counter
from itertools import chain

from dump_spec import make_dump
from harness import KPROF, output_of
from page_browser import Page, start_chromium
from synthetic import BASE, STEP, link_program, trace_dump
from trace_analyser import call_graph, one_round

STACKS, FUNCTIONS, EVENTS, CPUS = 200_000, 5000, 1_000_000, 4
RETURN, PC, COUNT = 3, 4, 6

# Milliseconds until the next picture is drawn.
REACTION = """
    const [view, done] = arguments, start = performance.now();
    setTimeout(() => {
        location.hash = view;
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    })"""


def write_stacks(folder):
    """Walks of 8 to 24 calls through a random program, in which a first callee is the likeliest."""
    chance, items, numbers, counts = random.Random(1), [(1, 0, 7)], {}, Counter()
    callees = [chance.sample(range(FUNCTIONS), 4) for _ in range(FUNCTIONS)]
    (folder / "kernel.s").write_text("".join(
        f".balign {STEP}; .type function_{index}, @function; function_{index}: push %rbp;"
        f"mov %rsp, %rbp; {''.join(f'call function_{it};' for it in own)} pop %rbp; ret;"
        f".size function_{index}, . - function_{index}\n" for index, own in enumerate(callees)))
    output_of("gcc", "-nostdlib", "-static", f"-Wl,-Ttext={BASE:x},-e{BASE},--build-id=none",
              "-znoexecstack", folder / "kernel.s", "-o", folder / "kernel")

    def add_item(kind, parent, value):
        if (kind, parent, value) not in numbers:
            items.append((kind + 32 + 64, len(items) + 1 - parent, 1, value))
            numbers[kind, parent, value] = len(items)
        return numbers[kind, parent, value]

    while len(counts) < STACKS:
        function = frame = 0
        for turn in chance.choices(range(4), [88, 8, 3, 1], k=chance.randint(8, 24)):
            frame = add_item(RETURN, frame, STEP * function + 9 + 5 * turn)
            function = callees[function][turn]
        counts[add_item(PC, frame, STEP * function + 4)] += 1
    for frame, count in counts.items():
        add_item(COUNT, frame, count)
    (folder / "stacks").write_bytes(make_dump(
        (1, 62, 8, 0, 1, 0, 1000), (3, 0, 0, BASE, STEP * FUNCTIONS, 0, b"kernel", b""),
        *((9, 0, first + 1, *chain(*items[first:first + 20]))
          for first in range(0, len(items), 20))))
    return folder / "stacks", folder / "kernel"


def write_events(folder):
    chance, graph, cpus = random.Random(2), call_graph(), []
    calls = list(one_round(graph))
    for cpu in range(CPUS):
        clock, events = 0, []
        while len(events) < EVENTS // CPUS:
            for index, call in enumerate([*calls, ("switch", 10 * cpu + chance.randint(1, 5))]):
                for event in [("interrupt", 3), ("leave",)] * (index % 100 == 0) + [call]:
                    clock += int(10 ** chance.uniform(1, 2.7))
                    events.append((clock, *event))
        cpus.append((10 * cpu + 1, events[:EVENTS // CPUS]))
    names = [f"f{index}" for index in range(len(graph))]
    (folder / "events").write_bytes(trace_dump(names, cpus))
    return folder / "events", link_program("amd64", folder / "traced", names, flags=[])


def measure_page(browser, inputs, row, megabytes, steps):
    path, start = inputs[0].with_suffix(".html"), time.monotonic()
    output_of(KPROF, "flame", "-o", path, *inputs)
    row("seconds to write it", time.monotonic() - start)
    row("megabytes", path.stat().st_size / 1e6, megabytes)
    page, openings, reactions = Page(browser, path), [], {step: [] for step in steps}
    for _ in range(3):
        page.load()
        openings.append(browser.execute_async_script(
            "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"))
        for step, view in steps.items():
            reactions[step].append(browser.execute_async_script(REACTION, view))
    row("seconds to open it", min(openings) / 1000, 1)
    for step, times in reactions.items():
        row(f"milliseconds to {step}", min(times), 200)


def report_page(folder, row):
    with start_chromium(folder / "chromium") as browser:
        print(f"\n{'kprof flame: 200,000 stacks':<46}{'kprof':>8}{'target':>8}")
        measure_page(browser, write_stacks(folder), row, 4, {
            "zoom": "zoom=function_0", "search": "search=function_12",
            "choose a function": "function=function_0", "invert": "inverted=1"})
        print(f"\n{'kprof flame: 1,000,000 events':<46}{'kprof':>8}{'target':>8}")
        measure_page(browser, write_events(folder), row, None, {
            "zoom the timeline": "start=0.001&end=0.02", "choose a range": "from=0.001&until=0.02",
            "choose a CPU": "cpu=1"})
