"""The page's figures, beside arithmetic and beside what the other verbs print."""

import json
import random
import re
import shutil
from collections import Counter

import pytest

from compiled import build
from harness import ROOT, kprof, kprof_json
from page_browser import colour_of, number_in
from page_data import PageData
from synthetic import link_program, measures_dump
from test_exports import record

NAMES = ["main", "read", "write", "copy", "spin", "grow", "gone", "fresh"]
BILLED = 16
LOCK = ("lock", "ns", "lock", BILLED, 10**9, [
    ("main;read;spin", 1, [1_000_000, 3_000_000]), ("main;write;spin", 2, [17_707_655_600])])
ALLOC = ("alloc", "bytes", "", 0, 0, [("main;read;grow", 0, 640), ("main;write;grow", 0, 160)])


@pytest.fixture
def files(tmp_path):
    def write(time, name="dump", **options):
        (tmp_path / name).write_bytes(measures_dump(NAMES, time, **options))
        return tmp_path / name, link_program("amd64", tmp_path / "kernel", NAMES, flags=[])
    return write


@pytest.fixture
def recorded(tmp_path_factory):
    return lambda workload: record(tmp_path_factory.getbasetemp(), workload)


def random_stacks(seed):
    chance = random.Random(seed)
    return {";".join(chance.choices(NAMES, k=chance.randint(1, 6))): chance.randint(1, 300)
            for _ in range(40)}


def test_each_measure_has_its_own_unit_and_keys(open_page, files):
    page = open_page(*files({"main;copy": 30}, measures=[LOCK, ALLOC]))
    assert page.options("measure") == ["time", "lock", "alloc"] and page.text("#notes") == ""
    assert page.column("self") == {"copy": 30}
    page.choose("measure", "alloc")
    assert page.text("#rows [data-key=self]").startswith("Self (bytes)")
    assert page.column("total") == {"main": 800, "grow": 800, "read": 640, "write": 160}
    page.choose("measure", "lock")
    assert "17.71 s" in page.text("#summary") and page.row("spin")["self"].startswith("17.71 s")
    assert "17,711,655,600 ns" in page.text("#figures")
    page.choose("key", "1")
    assert [page.row("spin")[key] for key in ("bills", "mean", "max")] == [
        "2", "2.000 ms", "3.000 ms"]
    assert "write" not in page.names() and "4.000 ms (0.02%)" in page.text("#selected")
    page.find("#everything").click()
    assert "write" in page.names()


def test_the_page_opens_with_the_measure_that_was_named(open_page, files):
    page = open_page("--measure", "alloc", *files({"main;copy": 30}, measures=[LOCK, ALLOC]))
    assert page.options("measure") == ["alloc", "time", "lock"] and "grow" in page.names()


@pytest.mark.parametrize("seed", range(3))
def test_callers_and_callees_count_a_recursive_stack_once(open_page, files, seed):
    stacks, edges, totals = random_stacks(seed), Counter(), Counter()
    for stack, count in stacks.items():
        names = stack.split(";")
        totals.update({name: count for name in names})
        edges.update({(names[at - 1], name): count for at, name in enumerate(names)
                      if at and name not in names[:at]})
    page = open_page(*files(stacks))
    assert page.column("total") == totals
    for name in NAMES:
        page.view(f"function={name}")
        assert page.column("total", "#callers") == {
            a: n for (a, b), n in edges.items() if b == name}
        assert page.column("total", "#callees") == {
            b: n for (a, b), n in edges.items() if a == name}


def test_arcs_without_stacks_give_callers_and_callees_by_their_calls(open_page, files):
    page = open_page(*files({"@copy": 400, "@read": 10}, arcs=[
        ("read", "copy", 30), ("write", "copy", 10), ("main", "read", 1), ("copy", "spin", 7)]))
    page.pick("copy")
    assert page.column("calls", "#callers") == {"read": 30, "write": 10}
    assert page.column("total", "#callers") == {"read": 300, "write": 100}
    assert page.column("calls", "#callees") == {"spin": 7}
    page.find("#callers tbody tr").click()
    assert "Total, estimated: 310 samples" in page.text("#picked-figures")


def test_a_choice_of_process_has_the_reports_amount(open_page, recorded):
    rows = kprof_json("--by", "process", recorded("mixed"))["named"]
    page = open_page(recorded("mixed"))
    assert len(rows) > 2
    for name, row in rows.items():
        page.choose("process", name)
        assert number_in(page.text("#selected").split(": ")[-1]) == row["self"]
        assert number_in(page.text("#figures").split("Total:")[1]) == row["self"]
    assert "Samples without a stack" in page.view("thread=[none]").text("#selected")


@pytest.mark.parametrize("name", ["seventy", "run_split"])
def test_lines_and_instructions_have_the_counts_that_annotate_prints(open_page, recorded, name):
    text = kprof("annotate", name, recorded("split")).stdout
    source, code = text.split("line  instruction\n")
    page = open_page(recorded("split")).view(f"function={name}")
    lines = {row["place"]: row for row in page.rows("#code")}
    for samples, line, words in re.findall(
            r"^ +\d+\.\d\d +(\d+) +(?:\d+ +)?(\d+)  (.*)", source, re.M):
        assert (number_in(lines[line]["self"]), lines[line]["text"]) == (int(samples), words)
    assert any(f"{name}(" in row["text"] for row in lines.values())
    page.find("#instructions").click()
    rows = page.rows("#code")
    assert [row["text"] for row in rows] == re.findall(r"[0-9a-f]{16}:  .*", code)
    for row, printed in zip(rows, code.splitlines()):
        numbers = re.findall(r" (\d+)(?= )", printed[:printed.index(row["text"])])
        assert [int(it) for it in numbers] == [
            number_in(row[key]) for key in ("self", "calls", "place") if row.get(key)]
    total = sum(number_in(row.get("total", row.get("self"))) for row in rows)
    assert total == page.column("total")[name]


def test_source_stays_text_and_can_be_left_out(open_page, recorded, tmp_path):
    shutil.copytree(recorded("recursion").parent, tmp_path / "out")
    source = recorded("recursion").parent.with_name("workload.c")
    odd = "</script><img src=x onerror='window.ran=1'>&amp;"
    before = source.read_bytes()
    source.write_bytes(
        before.replace(b"folded_in(); }", f"folded_in(); }} //{odd}".encode() + b"\xff"))
    try:
        page = open_page("--inline", tmp_path / "out/kprof.out").view("function=folded_in")
        assert f"{odd}\\xff" in page.text("#code") and "In bottom" in page.text("#code")
        assert sum(number_in(row["self"]) for row in page.rows("#code")) == page.column(
            "self")["folded_in"]
        assert b"onerror" in PageData(page.path.read_text()).bulk
        page = open_page("--no-source", tmp_path / "out/kprof.out").view("function=bottom")
    finally:
        source.write_bytes(before)
    assert "--no-source" in page.text("#code") and page.column("total", "#callers")
    everything = page.path.read_bytes() + PageData(page.path.read_text()).bulk
    assert not [it for it in ("onerror", "BURN", "%rbp", str(tmp_path), str(ROOT))
                if it.encode() in everything]


@pytest.mark.parametrize("options", ["", "--absolute", "--total", "--absolute --total"])
def test_changes_and_noise_are_those_of_diff(open_page, files, options):
    stacks = random_stacks(1)
    old, elf = files(stacks, "old")
    new, _ = files({**{stack: count + count // 30 for stack, count in stacks.items()},
                    "main;fresh": 300}, "new")
    changes = json.loads(kprof("diff", "--json", *options.split(), old, new, elf).stdout)
    key = "total" if "--total" in options else "self"
    page = open_page("--base", old, new, elf).view(
        f"sort={key}&amounts={'1' * ('--absolute' in options)}")
    rows = {row["name"]: row[key] for row in page.rows()}
    assert {row["within_noise"] for row in changes["functions"]} == {False, True}
    for row in changes["functions"]:
        noise, size, unit = re.fullmatch(r"(~?)([-+][\d.]+) ?(.*)", rows[row["name"]]).groups()
        scale = {"": 1, "s": 1, "ms": 1e-3, "ns": 1e-9}[unit]
        assert bool(noise) == row["within_noise"]
        expected = row["amount_change"] if unit else 100 * row["share_change"]
        assert float(size) * scale == pytest.approx(expected, abs=0.006)
    assert page.names()[0] == changes["functions"][0]["name"]


def test_a_differential_graph_is_coloured_by_change_and_can_show_what_is_gone(open_page, files):
    old, elf = files({"main;read": 5000, "main;copy": 1000, "main;gone": 4000}, "old",
                     measures=[ALLOC])
    new, _ = files({"main;read": 5010, "main;copy": 500, "main;fresh": 4490}, "new",
                   measures=[LOCK, ALLOC], extra=[(5, 0, 5, 9)])
    page = open_page("--base", old, new, elf)
    assert page.text("h1") == "kernel old \u2192 new"
    assert page.text("#notes").startswith("new: Lost")
    assert page.options("measure") == ["time", "alloc"]
    red, blue, grey = (colour_of(page.frame(name)) for name in ("fresh", "copy", "read"))
    assert red[0] > red[2] + 50 and blue[2] > blue[0] + 50 and max(grey) - min(grey) < 10
    assert "Change: ~+0.10 points, within the noise" in page.hover(page.frame("read"))
    assert page.names()[:4] == ["fresh", "gone", "copy", "read"] and not page.frames("gone")
    page.pick("gone")
    assert page.width("gone") == pytest.approx(0.4, abs=0.01)
    assert page.rows("#callers") == [{"name": "main", "total": "-40.00"}]


@pytest.mark.parametrize("arguments, status, message", [
    ("--base dump kernel", 2, "give two profiles"), ("--base dump dump dump", 2, "two profiles"),
    ("--base dump --base dump dump", 2, "--base takes one"), ("--base nowhere dump", 1, "nowhere"),
    ("--base bytes dump kernel", 1, "name one that both have"),
    ("--base bytes dump kernel -o bytes", 1, "will not replace")])
def test_a_comparison_that_cannot_be_made_says_why(files, tmp_path, arguments, status, message):
    files({"main": 1})
    files({}, "bytes", measures=[ALLOC])
    result = kprof("flame", "-o", "page", *arguments.split(), cwd=tmp_path)
    assert result.returncode == status and message in result.stderr
    assert not (tmp_path / "page").exists()


def test_a_function_inlined_into_itself_counts_once_in_a_comparison(open_page, tmp_path):
    built = build(tmp_path, {"fib.c": "volatile int v; int fib(int n) "
                             "{ v++; return n < 2 ? n : fib(n - 1) + fib(n - 2); }"},
                  flags="-O2 -g")
    [*_, fib] = built.named("fib")
    old, new = (built.dump({fib.address + offset: count for offset in range(fib.size)},
                           (8, 0, 0, 0, 0, 0, 0, 5), name=f"{count}.out") for count in (1, 3))
    page = open_page("--inline", "--base", old, new, built.elf)
    page.pick("fib")
    assert re.findall(r"([\d.]+)%\)", page.text("#picked-figures").split("Total")[1])[:2] == [
        "100.00", "100.00"]


def test_a_bill_of_nothing_still_has_its_callers(open_page, files):
    page = open_page("--measure", "lock",
                     *files({"main": 1}, measures=[(*LOCK[:5], [("main;read;spin", 1, [0, 0]),
                                                                ("main;write", 1, [5])])]))
    page.pick("read")
    assert "main" in page.text("#callers")


def test_an_inverted_view_of_a_path_that_is_absent_shows_no_other(open_page, files):
    page = open_page(*files({"main;read": 30, "write": 5}))
    page.view("inverted=1&zoom=main&zoom=write")
    assert page.frames("read") == []
    page.view("inverted=1&zoom=main&zoom=read")
    assert page.frames("read") != []
