"""--focus and --ignore, in every verb."""

import json
import re
from collections import Counter

import pytest

from harness import kprof, kprof_json, output_of
from readers import callgrind_values, export, folded, gprof_flat, pprof_values
from page_data import PageData
from synthetic import STEP, gnu_gmon, link_program, measures_dump, script, trace_dump
from trace_model import FUNCTIONS, Model

NAMES = ["main", "read", "write", "copy", "_Z4stepi"]
TIME = {"main;read;copy": 60, "main;write;copy": 30, "main;write": 4, "main;_Z4stepi": 1}
ARCS = [("main", "read", 2), ("main", "write", 3), ("read", "copy", 20), ("write", "copy", 30)]
IDLE = (5, 0, 1, 5)
RUN = "0 +main; 10 +read; 15 +copy; 18 mark 1 1; 20 -copy; 30 -read; 40 +write; 41 interrupt 3;" \
      "42 +copy; 44 -copy; 48 leave; 50 +copy; 53 mark 2 2; 57 -copy; 60 -write; 100 -main"


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return link_program("amd64", tmp_path_factory.mktemp("elf") / "kernel", NAMES, flags=[])


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "dump").write_bytes(measures_dump(NAMES, TIME, arcs=ARCS, extra=[IDLE], measures=[
        ("alloc", "bytes", "", 0, 0, [("main;read", 0, 700), ("main;write", 0, 300)])]))
    return tmp_path / "dump"


@pytest.fixture
def trace(tmp_path):
    (tmp_path / "trace").write_bytes(trace_dump(NAMES, [(1, script(RUN))]))
    return tmp_path / "trace"


def columns(report, *fields):
    return {name: tuple(row[field] for field in fields) for name, row in report["named"].items()}


@pytest.mark.parametrize("options, samples", [
    ("--focus write", 34), ("--ignore write", 66), ("--focus copy --ignore read", 30),
    ("--focus read --focus write", 94), ("--focus ^(read|write)$", 94), ("--focus ri", 34),
    ("--ignore [idle]", 95), ("--focus [idle]", 5), ("--focus step(int)", 1), ("--focus ^rite", 0)])
def test_a_stack_counts_if_any_frame_is_in_focus_and_none_is_ignored(dump, elf, options, samples):
    report = kprof_json(*options.split(), dump, elf)
    assert (report["ticks"], report["unfiltered_ticks"]) == (samples, 100)
    assert any(f"kept {samples} of 100 samples" in note for note in report["notes"])
    assert not any("never" in note for note in report["notes"])


def test_the_report_holds_only_what_is_kept(dump, elf):
    report = kprof_json("--focus", "write", dump, elf)
    assert columns(report, "self", "total", "calls") == {
        "copy": (30, 30, 30), "write": (4, 34, 3), "main": (0, 34, 0)}
    assert any("Calls are counted without stacks" in note for note in report["notes"])


def test_the_verbs_that_print_are_filtered(dump, elf):
    inputs = "--focus", "write", dump, elf
    assert re.search(r"time: 34 samples.*\n.*alloc: 300 bytes", kprof("info", *inputs).stdout)
    assert "30 samples, 88.24% of all" in kprof("annotate", "copy", *inputs).stdout
    assert kprof("annotate", "read", *inputs).returncode == 1
    assert "old: 34 samples" in kprof("diff", dump, *inputs).stdout
    assert columns(kprof_json("--by", "cpu", *inputs), "self") == {"0": (34,)}


def test_the_exports_are_filtered(tmp_path, dump, elf):
    inputs, out = ("--focus", "write", dump, elf), tmp_path / "out"
    assert folded(*inputs) == {("main", "write", "copy"): 30, ("main", "write"): 4}
    export("callgrind", out, *inputs)
    assert callgrind_values(out, "Samples") == {"copy": 30, "write": 4}
    assert callgrind_values(out, "alloc") == {"write": 300}
    assert pprof_values(export("pprof", out, *inputs), "-sample_index=samples")["main"] == (0, 34)
    assert gprof_flat(elf, export("gmon", tmp_path / "gmon.out", *inputs)) == (
        "seconds", {"copy": .3, "write": .04})
    assert re.findall(r'label="(\w+)\\n', export("dot", out, *inputs).read_text()) == [
        "write", "main", "copy"]
    page = kprof("flame", "-o", "-", *inputs).stdout
    assert sum(PageData(page).stacks().values()) == 34


@pytest.mark.parametrize("measure", ["time", "alloc"])
@pytest.mark.parametrize("options", ["--focus write", "--ignore read", "--ignore [idle]"])
def test_a_filtered_merge_reads_like_the_filtered_report(tmp_path, dump, elf, options, measure):
    assert kprof("merge", *options.split(), "-o", tmp_path / "out", dump, elf).returncode == 0
    merged, direct = (kprof_json("--measure", measure, *inputs, elf)
                      for inputs in ([tmp_path / "out"], [*options.split(), dump]))
    assert merged["ticks"] == direct["ticks"] > 0
    assert ({name: sums for name, sums in columns(merged, "self", "total").items() if sums[1]}
            == {name: sums for name, sums in columns(direct, "self", "total").items() if sums[1]})


def test_a_shared_bin_keeps_only_the_share_of_the_function_in_focus(tmp_path, elf):
    (tmp_path / "gmon").write_bytes(gnu_gmon("amd64", [80, 10], bin_bytes=2 * STEP))
    result = kprof("merge", "--focus", "read", "-o", tmp_path / "out", tmp_path / "gmon", elf)
    assert "no stacks" in result.stderr
    assert columns(kprof_json(tmp_path / "out", elf), "self") == {"read": (40,)}


@pytest.mark.parametrize("arguments, message", [
    ("report --focus a(", "a( is no regular expression"),
    ("export --format gcda -o x --ignore a", "no stacks")])
def test_a_filter_that_cannot_work_is_wrong_usage(tmp_path, dump, arguments, message):
    result = kprof(*arguments.split(), dump, cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr


def test_a_trace_keeps_the_calls_that_lead_to_the_focus(trace, elf):
    report = kprof_json("--focus", "write", trace, elf)
    assert columns(report, "self", "total", "calls") == {
        "write": (6, 13, 1), "copy": (7, 7, 1), "main": (0, 13, 1), "[toplevel]": (0, 13, 0)}
    assert (report["unfiltered_ticks"], report["trace"]["cpus"]) == (100, [13])
    assert [mark["label"] for mark in report["trace"]["marks"]] == ["[mark 2]"]
    assert report["trace"]["longest_interrupts"] == []


def test_the_exports_of_events_are_filtered(tmp_path, trace, elf):
    inputs, out = ("--focus", "copy", "--ignore", "read", trace, elf), tmp_path / "out"
    events = json.loads(export("chrome", out, *inputs).read_text())["traceEvents"]
    assert sorted((event["name"], round(1000 * event["ts"])) for event in events
                  if event["ph"] == "X" and event["pid"] == 2) == [
        ("[interrupt 3]", 41), ("copy", 42), ("copy", 50), ("main", 0), ("write", 40)]
    text = output_of("dmtracedump", export("dmtrace", out, "--tick", "1", *inputs))
    assert {name: (int(calls), int(time)) for calls, time, name in re.findall(
        r"^\[\d+\] +[\d.]+% +(\d+)\+0 +(\d+) kernel\.(\w+)", text, re.M)} == {
        "copy": (2, 9), "write": (1, 7), "main": (1, 7)}


@pytest.mark.parametrize("measure", ["running", "blocked"])
@pytest.mark.parametrize("focus, ignore", [("f1", None), (None, "f2"), ("f3", "[interrupt 0]")])
def test_a_random_trace_is_filtered_as_its_models_stacks_are(tmp_path, measure, focus, ignore):
    model = Model(4, cpus=3, steps=1500, mid_call=True)
    (tmp_path / "dump").write_bytes(trace_dump(FUNCTIONS, model.cpus()))
    inputs = ["--measure", measure, *(["--focus", focus] if focus else []),
              *(["--ignore", ignore] if ignore else []), tmp_path / "dump",
              link_program("amd64", tmp_path / "kernel", FUNCTIONS, flags=[])]
    stacks = getattr(model, f"{measure}_stacks")
    kept = {stack: time for stack, time in stacks.items()
            if (not focus or focus in stack) and ignore not in stack}
    own, totals = Counter(), Counter()
    for stack, time in kept.items():
        own[stack[-1]] += time
        totals.update({name: time for name in stack})
    report = kprof_json(*inputs)
    assert 0 < len(kept) < len(stacks) and folded(*inputs, roots=1) == kept
    assert {name: sums for name, sums in columns(report, "self", "total").items() if sums[1]} == {
        name: (own[name], totals[name]) for name in totals}
    assert report["unfiltered_ticks"] == sum(stacks.values())
    for grouping in ("thread", "cpu"):
        assert sum(row["self"] for row in kprof_json("--by", grouping, *inputs)["rows"]) == sum(
            kept.values())
