"""Locks, allocations, waits and masked stretches, whose amounts are known by construction."""

import re
import subprocess
from collections import Counter

import pytest

from harness import KGMON, ROOT, kprof, kprof_json, output_of
from targets import run_example
from true_stacks import TABLE

PAGE = 4096
US, MS = 10**3, 10**6
ALL = "lock,alloc,offcpu,irqoff"


def measured(guest, names, commands, **options):
    return guest(f"kgmon -b -g -e {names}; {commands}; kgmon -h -P", kernel="measured.c", **options)


def bills(row):
    return row["count"], row["total"] if "total" in row else row["self"], row["max"]


def by_key(measure, *inputs):
    return kprof_json("--measure", measure, "--by", "key", *inputs)["named"]


def paths(measure, *inputs):
    text = kprof("export", "--format", "folded", "-o", "-", "--measure", measure, *inputs).stdout
    return {stack: int(amount) for stack, amount in re.findall(r"^(.*) (\d+)$", text, re.M)}


@pytest.mark.parametrize("profile", ["none", "arcs"])
def test_bytes_are_exact_by_caller(guest, profile):
    run = measured(guest, "alloc", "kbench extra 1", PROFILE=profile)
    report = kprof_json("--measure", "alloc", "--focus", "kbench_extra", run.out / "kprof.out")
    assert (report["unit"], report["exact"], report["ticks"]) == ("bytes", True, 425 * PAGE)
    assert {name: bills(report["named"][name]) for name in ("takes_three", "takes_five")} == {
        "takes_three": (300, 300 * PAGE, PAGE), "takes_five": (125, 125 * PAGE, PAGE)}
    assert paths("alloc", "--focus", "takes_five", run.out / "kprof.out") == {
        "kbench;syscall_entry;syscall_handler;syscall_dispatch;kbench_extra;takes_five;take_pages;"
        "page_alloc": 125 * PAGE}


def test_one_contended_lock_stands_out_from_ten_on_four_cpus(guest):
    run = measured(guest, "lock", "kbench -j 4 extra 2", SMP=4)
    locks = by_key("lock", "--focus", "kbench_extra", run.out / "kprof.out")
    assert next(iter(locks)) == "hot_lock" and locks["hot_lock"]["share"] > 0.95
    assert len(run.extras()) == 4
    assert locks["hot_lock"]["self"] == pytest.approx(sum(run.extras()), rel=0.02)
    named = kprof_json("--measure", "lock", run.out / "kprof.out")["named"]
    assert named["uses_hot_lock"]["total"] >= locks["hot_lock"]["self"]
    cpus = kprof_json("--measure", "lock", "--by", "cpu", run.out / "kprof.out")["named"]
    assert sorted(cpus) == ["0", "1", "2", "3"]


def test_the_longest_masked_stretch_is_found_with_its_caller(guest):
    run = guest("kgmon -e irqoff; kbench extra 3; kgmon -h -P", kernel="measured.c")
    report = kprof_json(run.out / "kprof.out")
    longest = report["bills"]["largest"][0]
    assert longest["stack"][-2:] == ["masks_long", "masks_for"] and report["notes"] == []
    assert longest["max"] == pytest.approx(800 * US, rel=0.02)
    brief = kprof_json("--ignore", "interrupt", run.out / "kprof.out")["named"]["masks_briefly"]
    assert (brief["count"], brief["mean"]) == (99, pytest.approx(50 * US, rel=0.02))


def test_sleep_and_the_wait_to_run_are_apart(guest):
    run = measured(guest, "offcpu", "kbench -j 2 extra 4")
    for measure, time in (("offcpu", 20 * MS), ("runq", 5 * MS)):
        bell = by_key(measure, "--focus", "waits_for_bell", run.out / "kprof.out")["doorbell"]
        assert (bell["count"], bell["self"]) == (1, pytest.approx(time, rel=0.02))


def test_a_kernels_own_measure_has_its_spread_in_a_dump_a_log_and_a_memory_image(guest, tmp_path):
    run = guest("kbench extra 5; kgmon -e packets; kbench extra 6; kgmon -h -P -C",
                kernel="measured.c", CORE=1)
    assert "bills: 1000;" in run.output
    assert "bills: 1000;" in output_of(KGMON, "-M", run.out / "core")
    for source in ("kprof.out", "console.log", "core"):
        report = kprof_json("--by", "key", run.out / source, run.out / "kernel.elf")
        spread = report["bills"]
        assert (report["measure"], spread["mean"], spread["max"]) == ("packets", 500.5, 1000)
        assert 495 < spread["median_low"] <= 500 <= spread["median_high"] < 505
        assert 980 < spread["p99_low"] <= 990 <= spread["p99_high"] <= 1000
        assert {name: bills(row) for name, row in report["named"].items()} == {
            "80": (500, 250500, 1000), "22": (500, 250000, 999)}


def test_all_measures_at_once_lose_nothing_on_real_threads(guest):
    run = guest(f"kgmon -b -g -e {ALL}; kbench -j 2 fork 20; kbench -j 2 pipe 200; kgmon -h -P",
                SMP=2, ICOUNT=0)
    for measure in (*ALL.split(","), "runq"):
        report = kprof_json("--measure", measure, run.out / "kprof.out")
        assert not [note for note in report["notes"] if "Lost from" in note], report["notes"]
    assert by_key("offcpu", run.out / "kprof.out")["pipe"]["count"] > 0


def test_a_full_table_keeps_the_total_and_says_so(guest):
    run = measured(guest, "alloc", "kbench extra 1", BOOTARGS="bills=2")
    whole = measured(guest, "alloc", "kbench extra 1")
    report, expected = (kprof_json("--measure", "alloc", each.out / "kprof.out")
                        for each in (run, whole))
    lost = report["named"]["[unplaced]"]["count"]
    assert report["ticks"] == expected["ticks"] and lost > 400
    assert f"lost: {lost} bills have no stack and no key" in run.output
    assert [note for note in report["notes"] if f" {lost} " in note and "bill_slots" in note]


def test_kgmon_lists_the_measures_when_one_is_unknown(guest):
    run = guest("kgmon -b -e lock,lokc", check=False)
    assert run.status and "are lock,alloc,runq,offcpu,irqoff" in run.output
    assert "profiling is off" in run.output


def test_a_kernel_without_hooks_traces_switches_and_named_interrupts(guest):
    run = guest("kgmon -t; kbench -j 2 pipe 300; kgmon -h -P", PROFILE="none")
    report = kprof_json(run.out / "kprof.out")
    assert {row["name"] for row in report["trace"]["threads"]} >= {"kbench"}
    assert report["named"]["[interrupt tick]"]["calls"] > 0
    assert report["named"]["[syscall 12]"]["calls"] >= 4 * 300 and "lost: nothing" in run.output


MEASURES = "-DKPROF_WITH_MEASURES=1 -DKPROF_WITH_STACKS=1 -DKPROF_WITH_ARCS=0 -UKPROF_WITH_CHECK"


@pytest.mark.parametrize("cpu, compiler, flags", [
    ("cortex-m3", "gcc", "-foptimize-sibling-calls"), ("cortex-m3", "clang", "-Os"),
    ("cortex-m3", "gcc", "-DARENA_BYTES=20480 -O0"), ("cortex-m0", "gcc", "-Os"),
    ("cortex-m0", "clang", ""), ("cortex-m33", "gcc", ""), ("amd64", "clang", ""),
    ("amd64", "gcc", TABLE), ("i386", "gcc", TABLE), ("i386", "clang", "-O0"),
    ("powerpc", "gcc", "-Os"), ("powerpc", "clang", ""), ("aarch64", "gcc", ""),
    ("aarch64", "clang", TABLE), ("riscv64", "gcc", "-Os"), ("riscv64", "clang", TABLE),
    ("riscv32", "clang", ""), ("riscv32-imc", "gcc", f"{TABLE} -DKPROF_SMALL_STACKS=1")])
def test_every_cpu_bills_known_amounts_without_hooks(tmp_path, cpu, compiler, flags):
    run_example(cpu, tmp_path, COMPILER=compiler, WORKLOAD="tests/examples/measured.c",
                samples_FLAGS=f"{MEASURES} -DTIMER_HZ=100 {flags}")
    log = tmp_path / "console.log"
    assert {stack.partition("workload;")[2]: amount
            for stack, amount in paths("alloc", log).items()} == {
        "wants_little;allocate": 240, "wants_much;allocate": 1000}
    locks = by_key("lock", log)
    assert list(locks)[0] == "hot_lock" and len(locks) == 11 and "quiet_locks+0x9" in locks
    assert bills(locks["hot_lock"]) == pytest.approx((10, 4 * MS, 400 * US), rel=0.02)
    longest = kprof_json("--measure", "irqoff", log)["bills"]["largest"][0]
    assert longest["stack"][-2:] == ["masks_long", "masks_for"]
    assert longest["max"] == pytest.approx(800 * US, rel=0.02)
    for measure, time in (("offcpu", 2 * MS), ("runq", 500 * US)):
        assert {name: row["self"] for name, row in by_key(measure, log).items()} == pytest.approx(
            {"doorbell": time, "the queue": time}, rel=0.02)
        [stack] = paths(measure, log)
        assert stack.startswith("sleeper;") and stack.endswith(";workload;sleeps_on")


def test_without_stacks_a_bill_keeps_its_function_and_key(tmp_path):
    run_example("cortex-m3", tmp_path, WORKLOAD="tests/examples/measured.c",
                samples_FLAGS=f"{MEASURES} -UKPROF_WITH_STACKS -Os")
    assert paths("alloc", "--by", "key", tmp_path / "console.log") == {
        "allocate;[size 24]": 240, "allocate;[size 1000]": 1000}
    assert "KPROF_WITH_STACKS" in kprof_json(tmp_path / "console.log")["notes"][0]


@pytest.mark.parametrize("cpu", ["cortex-m3", "cortex-m4f", "cortex-m0"])
def test_handlers_and_tasks_of_an_rtos_bill_their_own_stacks(tmp_path, cpu):
    run_example(cpu, tmp_path, WORKLOAD="tests/examples/tasks.c",
                samples_FLAGS=f"{MEASURES} -DTURNS=20 -DKPROF_UNWIND_BYTES=32768")
    stacks = paths("alloc", tmp_path / "console.log")
    assert stacks["Driver;bintr;inner_handler"] == 2 * 20
    assert stacks["Log;logger;yield;btrap;svc_handler"] == 2 * 20
    waits = kprof_json("--measure", "runq", "--by", "thread", tmp_path / "console.log")["rows"]
    assert Counter(row["count"] for row in waits) == {19: 4, 18: 1}


@pytest.mark.parametrize("cpu, flags", [("cortex-m3", "-DKPROF_WITH_ARCS=0"), ("cortex-m0", ""),
                                        ("amd64", ""), ("aarch64", "-DKPROF_WITH_ARCS=0")])
def test_a_trace_needs_no_hooks(tmp_path, cpu, flags):
    run_example(cpu, tmp_path, WORKLOAD="tests/examples/hookless.c",
                samples_FLAGS=f"-DKPROF_WITH_TRACE=1 -UKPROF_WITH_CHECK -DTIMER_HZ=100 {flags}")
    report = kprof_json(tmp_path / "console.log")
    assert times_in_trace(report) == pytest.approx(
        {"first": 2 * MS, "second": 3 * MS, "[interrupt uart]": 500 * US}, rel=0.02)
    assert [(mark["label"], mark["max_value"]) for mark in report["trace"]["marks"]] == [
        ("round", 4)]


def times_in_trace(report):
    return {"[interrupt uart]": report["named"]["[interrupt uart]"]["total"],
            **{row["name"]: row["running"] for row in report["trace"]["threads"] if row["id"]}}


@pytest.mark.parametrize("cpu, compiler", [("aarch64", "gcc"), ("aarch64", "clang"),
                                           ("riscv64", "gcc"), ("riscv32", "clang")])
def test_counters_of_events_agree_with_a_count_of_every_instruction(tmp_path, cpu, compiler):
    """Under icount a cycle is an instruction. RISC-V runs the workload once for each."""
    run_example(cpu, tmp_path, COMPILER=compiler, RECORD="counters",
                QEMU_WRAPPER=f"build/bin/kprof record -o {tmp_path / 'true.out'} --")
    true = kprof_json(tmp_path / "true.out", tmp_path / "kernel.elf")["named"]
    runs = true["workload"]["calls"]
    for event in ("cycles", "instructions"):
        report = kprof_json("--measure", event, tmp_path / "console.log")
        assert (report["unit"], report["exact"]) == (event, False)
        assert report["named"]["workload"]["total"] > 0.999 * report["ticks"]
        for name in ("seventy", "thirty"):
            row = report["named"][name]
            assert row["self"] == pytest.approx(true[name]["self"] / runs, rel=0.025)
            assert 0.01 < row["share_high"] - row["share_low"] < 0.025


def test_a_counter_that_is_no_longer_wanted_stops_interrupting(tmp_path):
    run_example("aarch64", tmp_path, RECORD="counters", WORKLOAD="tests/examples/recounted.c",
                TIMEOUT=30)
    assert kprof_json("--measure", "again", tmp_path / "console.log")["ticks"] == pytest.approx(
        2_000_000, rel=0.1)


def test_a_cpu_without_such_counters_refuses(tmp_path):
    assert "no such counter" in run_example("aarch64", tmp_path, RECORD="counters",
                                            QEMU_FLAGS="-cpu cortex-a53,pmu=off")


@pytest.mark.parametrize("compiler", ["gcc", "clang", "g++"])
def test_compiled_out_the_calls_leave_no_code(tmp_path, compiler):
    source = (ROOT / "tests/examples/measured.c").read_text().replace("../../", f"{ROOT}/")
    listing = subprocess.run(
        [compiler, "-O2", "-Wall", "-Wextra", "-Werror", "-S", "-o", "-", f"-I{ROOT}/build/dist",
         f"-I{ROOT}/tests/examples", "-x", "c++" if compiler == "g++" else "c", "-"],
        input=source, text=True, capture_output=True, timeout=60)
    assert listing.returncode == 0, listing.stderr
    assert set(re.findall(r"kprof_\w+", listing.stdout)) <= {
        "kprof_stop", "kprof_reset", "kprof_thread_name"}
