"""What the other verbs and tools make of a trace."""

import json
import re
from collections import Counter

import pytest

from harness import kprof, kprof_json, output_of
from page_data import PageData
from synthetic import link_program, script, trace_dump
from trace_model import FUNCTIONS, Model

RUN = "0 +f0; 10 +f1; 20 interrupt 3; 27 leave; 30 mark 1 9; 40 switch 2; 45 -f2; 50 switch 1;" \
      "60 -f1; 1100 +f3"
THREAD = '</script>"\\;\t'


@pytest.fixture
def files(tmp_path):
    def write(cpus, names=FUNCTIONS, **options):
        (tmp_path / "dump").write_bytes(trace_dump(names, cpus, **options))
        return tmp_path / "dump", link_program("amd64", tmp_path / "kernel", names, flags=[])
    return write


def export(form, *arguments):
    result = kprof("export", "--format", form, "-o", "-", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def dmtracedump(path):
    """For each method: exclusive time, inclusive time, calls and recursive calls."""
    text = output_of("dmtracedump", path)
    exclusive, _, inclusive = text.partition("Inclusive elapsed times")
    own = {name: int(time) for time, name in re.findall(
        r"^ *(\d+) +[\d.]+ +[\d.]+ +\[\d+\] \w+\.(.*) \(\)$", exclusive, re.M)}
    return {name: (own.get(name, 0), int(time), int(calls), int(recursive))
            for calls, recursive, time, name in re.findall(
                r"^\[\d+\] +[\d.]+% +(\d+)\+(\d+) +(\d+) \w+\.(.*) \(\)$", inclusive, re.M)}


def to_dmtrace(tmp_path, *arguments):
    result = kprof("export", "--format", "dmtrace", "-o", tmp_path / "out.trace", *arguments)
    assert result.returncode == 0, result.stderr
    return dmtracedump(tmp_path / "out.trace"), result.stderr


@pytest.mark.parametrize("rate, options", [(10**6, []), (10**9, ["--tick", "1"])])
def test_totals_equal_dmtracedumps_on_a_balanced_trace(tmp_path, files, rate, options):
    inputs = files(Model(1, cpus=3, steps=3000, mid_call=False).cpus(), rate=rate)
    theirs, _ = to_dmtrace(tmp_path, *options, *inputs)
    ours, tick = kprof_json(*inputs)["named"], 10**9 // rate
    assert set(theirs) == set(ours) > set(FUNCTIONS)
    for name, row in ours.items():
        assert theirs[name][:2] == (row["self"] / tick, row["total"] / tick), name
        if row["calls"]:
            assert theirs[name][2:] == (row["calls"], row["recursive_calls"]), name


def test_dmtracedump_takes_a_repaired_trace_and_any_name(tmp_path, files):
    names = ["f0", "f1", "f2", "f3", "x" * 20000]
    inputs = files([(1, script(f"{RUN}; 1110 +{names[4]}; 1120 +f2; 1130 -f3"))], names,
                   rate=10**6, extra=[(16, 1, b"\n*end\n"), (16, 2, b" ")])
    theirs, _ = to_dmtrace(tmp_path, *inputs)
    assert [theirs[name][:2] for name in names[:4]] == [(1050, 1113), (33, 33), (5, 5), (20, 30)]


def test_dmtrace_says_what_its_tick_hides_and_never_wraps(tmp_path, files):
    _, warning = to_dmtrace(tmp_path, *files([(1, script("0 +f0; 10 +f1; 20 -f1; 5000 -f0"))]))
    assert "1 of 2 calls are shorter than the tick of 1000 ns" in warning
    theirs, _ = to_dmtrace(tmp_path, *files([(1, script("0 +f0; 4200 -f0"))], rate=1))
    assert theirs["f0"][0] == 4200 * 10**6
    inputs = files([(1, script("0 +f0; 7200 -f0"))], rate=1)
    refused = kprof("export", "--format", "dmtrace", "-o", tmp_path / "long", *inputs)
    assert refused.returncode == 1 and refused.stderr.endswith("give --tick 10000\n")
    theirs, warning = to_dmtrace(tmp_path, "--tick", "10000", *inputs)
    assert theirs["f0"][0] == 7200 * 10**5 and "units of 10000 ns" in warning


def chrome_slices(text):
    """For each track's name, its (name, begin, end) in nanoseconds. Checks the nesting."""
    names, slices, outermost = {}, {}, {}
    for event in json.loads(text)["traceEvents"]:
        track, begin = (event["pid"], event["tid"]), round(1000 * event.get("ts", 0))
        if event["name"] == "thread_name":
            names[track], outermost[track] = event["args"]["name"], []
            slices[names[track]] = []
        if event["ph"] == "M":
            continue
        assert event["ph"] in ("X", "i")
        end, earlier = begin + round(1000 * event.get("dur", 0)), outermost[track]
        while earlier and earlier[-1][0] >= begin:
            assert earlier.pop()[1] <= end
        assert not earlier or earlier[-1][1] <= begin
        earlier.append((begin, end))
        slices[names[track]].append((event["name"], begin, end))
    return slices


def test_chrome_has_a_track_for_each_thread_and_cpu(files):
    text = export("chrome", *files([(1, script(RUN))], extra=[(16, 1, THREAD.encode()),
                                                              (15, 1, b"here")]))
    first = THREAD.replace("\t", "\\x09") + " 1"
    assert chrome_slices(text) == {
        first: [("[interrupt 3]", 20, 27), ("here", 30, 30), ("f1", 10, 60), ("f3", 1100, 1100),
                ("f0", 0, 1100)],
        "[thread 2]": [("f2", 40, 45)],
        "CPU 0": [(first, 0, 40), ("[thread 2]", 40, 50), (first, 50, 1100)]}


def test_chrome_keeps_every_call_of_a_random_run(files):
    model = Model(2, cpus=4, steps=3000, mid_call=False)
    slices = chrome_slices(export("chrome", *files(model.cpus())))
    calls = Counter(name for track, found in slices.items() if not track.startswith("CPU")
                    for name, _, _ in found if name != "[mark]")
    assert calls == model.calls + model.recursive
    for cpu in range(4):
        assert sum(end - begin for _, begin, end in slices[f"CPU {cpu}"]) == model.now - 1000


def test_folded_stacks_and_the_flame_graph_hold_time_on_a_cpu(files):
    inputs = files([(1, script(RUN))], extra=[(16, 1, b"sh")])
    assert sorted(export("folded", *inputs).splitlines()) == [
        "[thread 2];[toplevel] 5", "[thread 2];[toplevel];f2 5", "sh;[interrupt 3] 7",
        "sh;[toplevel];f0 1050", "sh;[toplevel];f0;f1 33"]
    page = kprof("flame", "-o", "-", *inputs).stdout
    assert sorted(PageData(page).stacks().values()) == [5, 5, 7, 33, 1050]


def test_callgrind_annotate_agrees_with_the_model(tmp_path, files):
    model = Model(3, cpus=2, steps=1000, mid_call=True)
    (tmp_path / "out").write_text(export("callgrind", *files(model.cpus())))
    text = output_of("callgrind_annotate", "--threshold=100", tmp_path / "out")
    rows = re.findall(r"^ *([\d,]+) .*\?\?\?:(f\d)", text, re.M)
    assert {name: int(time.replace(",", "")) for time, name in rows} == {
        name: model.self[name] for name in FUNCTIONS}


def test_diff_compares_traces(tmp_path, files):
    old, elf = files([(1, script("0 +f0; 10 +f1; 20 -f1; 100 -f0"))])
    old = old.rename(tmp_path / "old")
    new, _ = files([(1, script("0 +f0; 10 +f1; 50 -f1; 100 -f0"))])
    result = kprof("diff", "--fail-above", "29", old, new, elf)
    assert result.returncode == 4 and re.search(r"\+30\.00 +10\.00 +40\.00 .* f1", result.stdout)


@pytest.mark.parametrize("arguments, has_trace, status, message", [
    ("export --format chrome -o x", False, 1, "needs a trace"),
    ("report --use trace", False, 1, "there is no trace"),
    ("export --format gmon -o x", True, 1, "only a trace"),
    ("report --use both", True, 2, "counts or trace"),
    ("export --format chrome --tick 1 -o x", True, 2, "needs --format dmtrace"),
    ("export --format dmtrace --tick 0.5 -o x", True, 2, "whole number")])
def test_a_verb_that_does_not_fit_says_why(tmp_path, files, arguments, has_trace, status, message):
    inputs = files([(1, script(RUN) if has_trace else [])])
    result = kprof(*arguments.split(), *inputs, cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    assert not (tmp_path / "x").exists()


def test_chrome_puts_a_caller_before_a_callee_that_begins_with_it(files):
    """Viewers nest slices of equal times in the order of the file."""
    run = ("0 +f0; 0 +f1; 0 +f2; 5 -f2; 5 -f1; 5 +f3; 5 +f2; 5 -f2; 5 +f1; 9 -f1; 9 -f3; 9 -f0;"
           "9 +f1; 9 -f1")
    events = json.loads(export("chrome", *files([(1, script(run))])))["traceEvents"]
    slices = [(round(1000 * event["ts"]), event["name"]) for event in events
              if event["ph"] == "X" and event["pid"] == 2]
    assert sorted(slices, key=lambda pair: pair[0]) == [
        (0, "f0"), (0, "f1"), (0, "f2"), (5, "f3"), (5, "f2"), (5, "f1"), (9, "f1")]
