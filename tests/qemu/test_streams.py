"""Streams from bare-metal examples, and from an RTOS through a slow link."""

import subprocess

import pytest

from harness import KPROF, ROOT, kprof, kprof_json
from rtos import EVENTS, INSTRUCTION_NS, SAMPLES, WAITS, run_rtos, streamed_bytes
from targets import run_example

PRINTED, STREAMED = ("--dump", 1), ("--dump", 2)
LINK_BYTES_A_SECOND = 11520


def folded(log, *arguments):
    result = kprof("export", "--format", "folded", "-o", "-", *arguments, log)
    assert result.returncode == 0, result.stderr
    return sorted(result.stdout.splitlines())


@pytest.mark.parametrize("cpu, compiler", [
    ("amd64", "gcc"), ("i386", "clang"), ("powerpc", "gcc"), ("aarch64", "clang"),
    ("riscv64", "gcc"), ("riscv32-imc", "gcc"), ("cortex-m0", "gcc"), ("cortex-m4f", "clang")])
def test_the_example_streams_its_known_answers(tmp_path, cpu, compiler):
    run_example(cpu, tmp_path, RECORD="stream", COMPILER=compiler)
    report = kprof_json(tmp_path / "console.log")
    seventy, thirty = (report["named"][name]["total"] for name in ("seventy", "thirty"))
    assert seventy / (seventy + thirty) == pytest.approx(0.7, abs=0.02)
    assert report["named"]["leaf"]["calls"] == 1000
    assert not [note for note in report["notes"] if "[gap]" not in note]
    assert not [name for name, row in report["named"].items()
                if name.startswith(("kprof_", "put_", "send_entry")) and row["calls"] > 5]
    second = kprof_json("--from", 1, "--until", 2, tmp_path / "console.log")
    assert second["ticks"] == pytest.approx(1000, rel=0.3)


def test_ten_minutes_of_stacks_pass_a_slow_link_and_sum_to_the_dump(tmp_path):
    log = run_rtos(tmp_path, 600, *SAMPLES)
    assert streamed_bytes(log) < 600 * LINK_BYTES_A_SECOND
    assert folded(log, *STREAMED) == folded(log, *PRINTED)
    report = kprof_json(*STREAMED, log)
    assert report["ticks"] == pytest.approx(600_000, rel=0.005) and not report["notes"]
    work = 3000 * INSTRUCTION_NS * 500 / 1e9
    assert report["named"]["filter"]["self"] / report["ticks"] == pytest.approx(work, rel=0.03)
    assert {line.split(";")[0].split()[0] for line in folded(log, *STREAMED)} >= {
        "Idle", "Logger", "Sensor"}
    minute = kprof_json("--from", 60, "--until", 120, log)
    assert minute["ticks"] == pytest.approx(60_000, rel=0.01)


def test_ten_minutes_of_events_pass_a_slow_link(tmp_path):
    log = run_rtos(tmp_path, 600, *EVENTS)
    assert streamed_bytes(log) < 600 * LINK_BYTES_A_SECOND
    report = kprof_json(*STREAMED, log)
    assert not report["notes"]
    assert report["named"]["[interrupt tick_handler]"]["calls"] == 600 * 500 + 1
    # Each tick has two events and two switches, and each tenth one more. Starting takes eight.
    assert report["trace"]["events"] == 600 * (4 * 500 + 50) + 8
    second = kprof_json("--from", 300, "--until", 301, log)
    assert second["named"]["[interrupt tick_handler]"]["calls"] == pytest.approx(500, abs=25)


def test_on_too_slow_a_link_counts_wait_and_events_are_counted_as_dropped(tmp_path):
    log = run_rtos(tmp_path / "samples", 5, *SAMPLES, "-DBAUD=1200")
    assert folded(log, *STREAMED) == folded(log, *PRINTED)
    report = kprof_json(*STREAMED, run_rtos(tmp_path / "events", 5, *EVENTS, "-DBAUD=38400"))
    dropped = next(int(note.split()[1]) for note in report["notes"] if "ring was full" in note)
    # After a gap, a switch that was dropped is made up for.
    assert report["trace"]["events"] + dropped == pytest.approx(5 * 2050, rel=0.015)
    assert dropped > 3000


def test_the_freertos_macros_give_waits_queues_and_allocations(tmp_path):
    log = run_rtos(tmp_path, 4, *WAITS)
    for measure in ("offcpu", "runq", "alloc"):
        arguments = ("--measure", measure, "--by", "key")
        assert folded(log, *STREAMED, *arguments) == folded(log, *PRINTED, *arguments)
    blocked, ready, allocated = (
        kprof_json(*STREAMED, "--measure", measure, "--by", "key", log)["named"]
        for measure in ("offcpu", "runq", "alloc"))
    assert {name: row["count"] for name, row in blocked.items()} == {
        "sensor readings": 200, "[none]": 2001}
    assert 3000 * INSTRUCTION_NS < ready["sensor readings"]["mean"] < 6000 * INSTRUCTION_NS
    assert {name: row["count"] for name, row in allocated.items()} == {"48": 200}
    assert not [line for line in folded(log, *STREAMED, "--measure", "runq") if "Idle" in line]


def test_a_trace_of_calls_does_not_feed_on_its_own_stream(tmp_path):
    run_example("cortex-m3", tmp_path, RECORD="trace", EXAMPLE_FLAGS="-DKPROF_WITH_STREAM=1 "
                "-finstrument-functions-exclude-function-list=send_to_console,board_put")
    report = kprof_json(tmp_path / "console.log")
    assert report["named"]["leaf"]["calls"] == 1000
    assert sum(row["calls"] for row in report["named"].values()) < 1400


@pytest.fixture(scope="module", name="log")
def streamed_log(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stream")
    run_example("cortex-m3", folder, RECORD="stream")
    return folder / "console.log"


@pytest.mark.parametrize("verb", [
    ["report"], ["info"], ["annotate", "seventy"], ["flame", "-o", "-"], ["merge", "-o", "-"],
    *(["export", "-o", "-", "--format", name] for name in ("gmon", "callgrind", "pprof", "dot"))])
def test_every_verb_takes_a_range_of_a_stream(log, verb):
    whole, part = (subprocess.run([KPROF, *verb, *times, log], capture_output=True, timeout=60)
                   for times in ([], ["--from", "1", "--until", "3"]))
    assert (whole.returncode, part.returncode) == (0, 0) and whole.stdout != part.stdout


def test_ranges_that_meet_sum_to_the_whole(log, tmp_path):
    for name, option in (("early", "--until"), ("late", "--from")):
        assert kprof("merge", "-o", tmp_path / name, option, 2.2, log).returncode == 0
    assert folded(tmp_path / "early", tmp_path / "late", log.with_name("kernel.elf")) == folded(log)
    assert kprof("diff", tmp_path / "early", tmp_path / "late", "-I", log.parent).returncode == 0


def test_lost_lines_are_reported_with_the_samples_that_they_held(log):
    lines = log.read_text().splitlines(keepends=True)
    result = kprof("report", "-I", log.parent, "-", input="".join(lines[:60] + lines[90:]))
    assert result.returncode == 3 and "part of the stream is missing" in result.stderr
    lacking = int(result.stdout.split("this profile lacks ")[1].split()[0])
    seen = int(result.stdout.split(" samples at ")[0].split()[-1])
    assert lacking > 0 and lacking + seen == kprof_json(log)["ticks"]


def test_other_output_and_a_terminals_habits_cost_nothing(log):
    text = "".join(f"\x1b[0m[12:00:00] {line}\r\nsensor: 21 C\r\n"
                   for line in log.read_text().splitlines())
    noisy = kprof("report", "-I", log.parent, "-", input=text)
    assert (noisy.returncode, noisy.stdout) == (0, kprof("report", log).stdout)


def test_each_boot_in_a_log_is_a_dump_of_its_own(log):
    twice = kprof("report", "--dump", "all", "-I", log.parent, "-", input=2 * log.read_text())
    assert f"{2 * kprof_json(log)['ticks']} samples" in twice.stdout


@pytest.mark.parametrize("arguments, status, words", [
    (["--from", "99"], 1, "no round of the stream lies in that range"),
    (["--from", "2", "--until", "1"], 2, "later than --from"),
    (["--from", "soon"], 2, "not a number"),
    (["--from", "1", "tests/fixtures/amd64-sampled.kprof"], 1, "need a log with a stream")])
def test_a_bad_range_is_refused(log, arguments, status, words):
    result = kprof("report", *arguments, log, cwd=ROOT)
    assert result.returncode == status and words in result.stderr


def test_stored_streams_are_still_read():
    samples, events = (kprof_json(ROOT / f"tests/fixtures/cortex-m3-{name}.stream")
                       for name in ("samples", "events"))
    assert samples["ticks"] == pytest.approx(1000, rel=0.03) and samples["complete"]
    assert events["trace"]["events"] == 4 * 500 + 50 + 8


def test_too_short_a_capture_says_so(log):
    result = kprof("report", "-", input="".join(log.read_text().splitlines(keepends=True)[-3:]))
    assert result.returncode == 1 and "before it has described the kernel" in result.stderr
