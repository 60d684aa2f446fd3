"""Every verb gives a billed measure's count, mean and maximum, and its keys by name."""

import json
import re

import pytest

from dump_spec import make_dump, parse_dump
from harness import kprof, kprof_json, output_of
from readers import callgrind_values, export, folded, gprof_flat, pprof_values
from page_data import PageData
from synthetic import BASE, link_program, measures_dump, script, trace_dump

NAMES = ["main", "read", "write", "spin", "grow", "last"]
DATA = 0x200000
BILLED, CYCLES, OBJECTS, SAMPLED = 16, 8, 4, 1
WAITS = [("main;read;spin", DATA, [100, 300]), ("main;write;spin", DATA + 0x178, [20] * 7 + [4000]),
         ("main;write;spin", 0x900000, [0, 60])]
SIZES = ("alloc", "bytes", "size", BILLED, 0, [("main;read;grow", 64, [64] * 10),
                                               ("main;write;grow", 16, [16, 16])])


def lock(waits=WAITS, rate=10**9):
    return "lock", "cycles", "lock", BILLED | CYCLES | OBJECTS, rate, waits


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    """With a variable of 16 bytes, one of 1024, and two files' own of one name."""
    folder = tmp_path_factory.mktemp("elf")
    for file, variables in (("a", {"disk_lock": 16, "procs": 1024, "lock": 8}), ("b", {"lock": 8})):
        output_of("x86_64-linux-gnu-as", "-o", folder / f"{file}.o",
                  input=f'.file "{file}.c"\n.data\n'
                  + "".join(f".type {name}, @object\n{name}: .skip {size}\n.size {name}, {size}\n"
                            for name, size in variables.items()))
    return link_program("amd64", folder / "kernel", NAMES,
                        flags=[f"-Tdata={DATA:x}", folder / "a.o", folder / "b.o"])


@pytest.fixture
def dump(tmp_path):
    def write(*measures, name="dump", **options):
        (tmp_path / name).write_bytes(measures_dump(NAMES, {}, measures or [lock()], **options))
        return tmp_path / name
    return write


def figures(report):
    return {name: (row["count"], row["mean"], row["max"]) for name, row in report["named"].items()}


def test_a_function_has_the_bills_made_below_it(dump, elf):
    report = kprof_json(dump(), elf)
    assert figures(report) == {"spin": (12, pytest.approx(4600 / 12), 4000), "read": (2, 200, 300),
                               "main": (12, pytest.approx(4600 / 12), 4000),
                               "write": (10, 420, 4000)}
    assert report["bills"]["largest"][0] == {"max": 4000, "key": "procs+0x168",
                                             "stack": ["main", "write", "spin"]}
    text = kprof("report", dump(), elf).stdout
    assert "12 bills: mean 383ns; median 20ns to 29ns; p99 4.000us; max 4.000us." in text
    assert re.search(r" 4\.200us +10 +420ns +4\.000us  write\n", text)
    assert "4.000us  procs+0x168: spin < write < main\n" in text


def test_a_key_is_a_given_name_a_variable_or_an_address(dump, elf):
    more = [("main", DATA + 1040, [1]), ("main", DATA + 1048, [2]), ("main", 0x800000, [3]),
            ("main", 0, [4])]
    path = dump(lock(WAITS + more), extra=[(26, 0x800000, b"<uart>")])
    assert figures(kprof_json("--by", "key", path, elf)) == {
        "disk_lock": (2, 200, 300), "procs+0x168": (8, 517.5, 4000), "0x900000": (2, 30, 60),
        "a.c:lock": (1, 1, 1), "b.c:lock": (1, 2, 2), "<uart>": (1, 3, 3), "[none]": (1, 4, 4)}


def test_runs_of_a_kernel_at_two_addresses_sum_by_variable_and_by_name(tmp_path, elf):
    for name, bias, heap in (("low", 0, 0x700000), ("high", 0x4000000, 0x5550000)):
        (tmp_path / name).write_bytes(make_dump(
            (1, 62, 8, 0, 1, 0, 0), (3, 0, 0, BASE + bias, 160, bias, b"kernel", b""),
            (20, 1, BILLED | OBJECTS, 0, b"lock", b"ns", b"lock", bias), (26, heap, b"queue"),
            (24, 0, 1, 0, 1, 8, DATA + bias, 1, 5, 5, 1, 0, 1, 8, heap, 2, 7, 4)))
    inputs = tmp_path / "high", tmp_path / "low"
    assert kprof("merge", "-o", tmp_path / "sum", *inputs).returncode == 0
    for files in (inputs, [tmp_path / "sum"]):
        assert figures(kprof_json("--by", "key", *files, elf)) == {"disk_lock": (2, 5, 5),
                                                                   "queue": (4, 3.5, 4)}


def test_a_merge_keeps_counts_maxima_and_the_spread(tmp_path, dump, elf):
    inputs = dump(lock(), SIZES), dump(lock([("@read", DATA, [9000])], 10**9 // 2), name="more")
    assert kprof("merge", "-o", tmp_path / "sum", *inputs).returncode == 0
    merged, summed = (kprof_json("--measure", "lock", *files, elf)
                      for files in ([tmp_path / "sum"], inputs))
    assert merged["bills"] == summed["bills"] and figures(merged) == figures(summed)
    assert (merged["bills"]["count"], merged["bills"]["p99_high"]) == (13, 18000)


def test_a_filter_leaves_no_median(tmp_path, dump, elf):
    assert kprof("merge", "--focus", "read", "-o", tmp_path / "part", dump(), elf).returncode == 0
    for inputs in (["--focus", "read", dump()], [tmp_path / "part"]):
        spread = kprof_json(*inputs, elf)["bills"]
        assert (spread["count"], spread["max"], spread["median_low"]) == (2, 300, None)
    assert kprof_json(tmp_path / "part", dump(), elf)["bills"]["median_low"] is None


def test_bills_of_nothing_still_count(dump, elf):
    report = kprof_json(dump(lock([("main;spin", DATA, [0, 0])])), elf)
    assert (figures(report)["main"], report["notes"]) == ((2, 0, 0), [])


def test_without_a_cycle_rate_waits_are_in_cycles(dump, elf):
    report = kprof_json(dump(lock(rate=0)), elf)
    assert report["unit"] == "cycles" and "cycles_hz" in report["caveats"][0]


def test_by_key_ends_each_stack_with_its_key(dump, elf):
    assert folded("--by", "key", dump(), elf) == {
        ("main", "read", "spin", "[lock disk_lock]"): 400,
        ("main", "write", "spin", "[lock procs+0x168]"): 4140,
        ("main", "write", "spin", "[lock 0x900000]"): 60}
    page = kprof("flame", "--by", "key", "-o", "-", dump(), elf).stdout
    assert PageData(page).stacks() == folded("--by", "key", dump(), elf)
    assert sorted(PageData(page).stacks(column="entryCount").values()) == [2, 2, 8]
    assert sorted(PageData(page).stacks(column="entryMax").values()) == [60, 300, 4000]


@pytest.mark.parametrize("verb, complaint", [
    ("export --format gmon -o x --by key", "no place for keys"),
    ("flame -o x --by thread", "only report can group by thread")])
def test_a_grouping_that_has_no_meaning_is_wrong_usage(tmp_path, dump, verb, complaint):
    result = kprof(*verb.split(), dump(), cwd=tmp_path)
    assert result.returncode == 2 and complaint in result.stderr


def test_diff_compares_functions_or_keys_with_their_bills(dump, elf):
    inputs = dump(), dump(lock([("main;read;spin", DATA, [500] * 4)]), name="new"), elf
    for options, name in ((["--by", "key"], "[lock disk_lock]"), (["--total"], "read")):
        rows = json.loads(kprof("diff", "--json", *options, *inputs).stdout)["functions"]
        [row] = [row for row in rows if row["name"] == name]
        assert [(row[side]["count"], row[side]["mean"], row[side]["max"])
                for side in ("old", "new")] == [(2, 200, 300), (4, 500, 500)]
    assert re.search(r" 2 +4 +200ns +500ns +300ns +500ns  \[lock disk_lock\]",
                     kprof("diff", "--by", "key", *inputs).stdout)


def test_annotate_shows_bills_at_the_call_that_led_to_them(dump, elf):
    text = kprof("annotate", "--by", "key", "write", dump(), elf).stdout
    assert "4200 ns, 91.30% of all; 10 bills in it or below, mean 420, max 4000" in text
    assert re.search(r"100\.00 +4200 +10 +420 +4000 +100048:", text)
    assert "procs+0x168" in text and "disk_lock" not in text


def test_other_tools_read_amounts_and_counts(tmp_path, dump, elf):
    inputs = dump(lock(), SIZES), elf
    profile = export("pprof", tmp_path / "pprof", *inputs)
    assert pprof_values(profile, "-sample_index=lock_count")["write"] == (0, 10)
    assert pprof_values(profile, "-sample_index=lock", "-unit=ns",
                        "-tagfocus=lock=disk_lock")["spin"] == (400, 400)
    assert pprof_values(profile, "-sample_index=lock", "-unit=ns",
                        "-tagfocus=lock_max=1us:")["spin"] == (4140, 4140)
    costs = export("callgrind", tmp_path / "callgrind", *inputs)
    assert callgrind_values(costs, "allocCount", "--inclusive=yes") == {
        "main": 12, "grow": 12, "read": 10, "write": 2}
    assert callgrind_values(costs, "alloc") == {"grow": 672}
    assert gprof_flat(elf, export("gmon", tmp_path / "gmon", "--measure", "alloc", *inputs)) == (
        "bytes", {"grow": 672})
    drawing = kprof("export", "--format", "dot", "-o", "-", *inputs).stdout
    assert "count 10\\nmean 420ns\\nmax 4.000us" in drawing


def test_error_bounds_of_an_event_rest_on_its_samples(dump, elf):
    def event(name, first, period):
        return dump(("cycles", "cycles", "", BILLED | SAMPLED, 0,
                     [("@read", 0, [period] * first), ("@write", 0, [period] * (100 - first))]),
                    name=name)
    row = kprof_json(event("old", 50, 10**6), elf)["named"]["read"]
    assert (row["share_low"], row["share_high"]) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    for first, is_noise in ((55, True), (80, False)):
        result = kprof("diff", "--json", event("old", 50, 10**6), event("new", first, 1000), elf)
        assert json.loads(result.stdout)["functions"][0]["within_noise"] == is_noise


def test_a_loss_is_told_only_with_its_measure(dump, elf):
    path = dump(lock(), ("irqoff", "ns", "", BILLED, 0, [("main", 0, [5])]), extra=[(5, 0, 20, 3)])
    assert kprof_json("--measure", "lock", path, elf)["notes"] == []
    [note] = kprof_json("--measure", "irqoff", path, elf)["notes"]
    assert "3 masked stretches were not timed" in note


def test_a_reader_that_knows_no_measures_finds_the_rest(tmp_path):
    data = measures_dump(NAMES, {"main;read": 7}, [lock()], extra=[(26, 5, b"name")])
    assert [count for *_, count in parse_dump(data).stacks] == [7]


def test_an_interrupt_goes_by_its_name_unless_traces_disagree(tmp_path, elf):
    for name in ("uart", "disk"):
        (tmp_path / name).write_bytes(trace_dump(
            NAMES, [(1, script("0 interrupt 24; 5 leave; 6 trap 24; 9 leave"))],
            extra=[(15, 2**31 + 24 * 4 + 2, name.encode())]))
    assert {"[interrupt uart]", "[trap 24]"} <= set(kprof_json(tmp_path / "uart", elf)["named"])
    assert "[interrupt 24]" in kprof_json(tmp_path / "uart", tmp_path / "disk", elf)["named"]
