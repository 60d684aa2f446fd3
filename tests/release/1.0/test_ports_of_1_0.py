"""Ports written for 1.0 give the counts that follow from their code, as they did with 1.0."""

import json
import re
from functools import cache

import pytest

from harness import CROSS, ROOT, kprof, kprof_json, output_of
from release.stored import RELEASES, run_port
from targets import compiler

CPUS = ["amd64", "i386", "powerpc", "riscv64", "cortex-m3"]
FULLEST = [*(f"{cpu}-fullest" for cpu in CPUS), "i386-portable"]
# These read the CPU's counter, so their times are known only as ratios.
OWN_COUNTER = FULLEST[:3]
SAMPLED, CROWDED, TIMED, TRACED, FILTERED, OVERFLOWED, OVERWRITTEN = range(1, 8)
TRAP_CALLS = {("user", "syscall_stub"): 3, ("btrap", "trap_stub"): 2,
              ("bintr", "interrupt_stub"): 1}


@cache
def built(port, base):
    folder = base / f"port-1.0-{port}"
    folder.mkdir(exist_ok=True)
    run_port("1.0", port, folder)
    return folder


@pytest.fixture(params=["stored", "today"])
def log(request, port, stored, tmp_path_factory):
    """The port's console: with 1.0's two files, and with today's."""
    folder = (stored("1.0") / port if request.param == "stored"
              else built(port, tmp_path_factory.getbasetemp()))
    text = (folder / "console.log").read_text()
    assert re.findall("^failed: .*", text, re.M) == [] and text.endswith("\nend\n")
    return folder / "console.log"


def self_of(report):
    return {name: row["self"] for name, row in report["named"].items() if row["self"]}


def calls_of(report):
    return {(caller["name"], name): caller["calls"] for name, row in report["named"].items()
            for caller in row["callers"] if caller["calls"]}


def calls_of_work(rounds):
    return {("work", "seventy"): rounds, ("work", "thirty"): rounds,
            ("seventy", "leaf"): 7 * rounds, ("thirty", "leaf"): 3 * rounds}


def assert_periods(report, port, periods):
    """A period of the pretended clock is a millisecond."""
    times = self_of(report)
    unit = times["seventy"] / periods["seventy"] if port in OWN_COUNTER else 1e6
    # A CPU's own counter also sees the hooks, and the first sample of each stack.
    assert {name: times[name] / unit for name in periods} == pytest.approx(
        periods, rel=0.03 if port in OWN_COUNTER else 0.02)


def figures_in_notes(report):
    return [int(figure) for figure in re.findall(r"\d+", " ".join(report["notes"]))]


@pytest.mark.parametrize("features", [[], ["-DKPROF_WITH_TIMING=1", "-DKPROF_WITH_TRACE=1"]],
                         ids=["default", "events"])
@pytest.mark.parametrize("cpu", CPUS)
def test_the_header_keeps_its_constants_fields_and_functions(tmp_path, cpu, features):
    output_of(*compiler(cpu, "gcc"), "-ffreestanding", "-fno-pie", "-Wall", "-Wundef", "-Werror",
              f"-I{ROOT / 'build/dist'}", *features, "-c", RELEASES["1.0"] / "ports/interface.c",
              cwd=tmp_path)
    needed = re.findall(r"UND (kprof_\w+)", output_of("readelf", "-sW", tmp_path / "interface.o"))
    # Samples have use for a thread's name too, except in Cortex-M's default build.
    unfeatured = [] if cpu == "cortex-m3" else ["kprof_thread_name"]
    assert len(needed) == 6 if features else needed == unfeatured


@pytest.mark.parametrize("port", [f"{cpu}-smallest" for cpu in CPUS])
def test_the_smallest_port_counts_each_sample(log):
    report = kprof_json(log)
    assert (self_of(report), report["rate_hz"]) == ({"seventy": 700, "thirty": 300}, 1000)


@pytest.mark.parametrize("port", [f"{cpu}-arcs" for cpu in CPUS])
def test_pg_alone_adds_each_call(log):
    report = kprof_json(log)
    assert self_of(report) == {"seventy": 700, "thirty": 300}
    assert calls_of(report).items() >= {
        ("port_main", "seventy"): 100, ("port_main", "thirty"): 100, ("seventy", "leaf"): 700,
        ("thirty", "leaf"): 300}.items()


@pytest.mark.parametrize("port", FULLEST)
class TestTheFullestPort:
    def test_counts_samples_and_calls_in_every_image(self, log, port):
        report = kprof_json("--dump", SAMPLED, log)
        in_user_mode = {"user": 29} if "cortex" in port else {"app_inner": 20, "user": 9}
        assert self_of(report) == {
            "seventy": 15 * 7, "thirty": 15 * 3, "handler": 6, "late": 4 + 3, "module_outer": 5,
            "module_inner": (4 + 2) * 2, "[idle]": 11, **in_user_mode}
        assert calls_of(report) == {
            **calls_of_work(15), **TRAP_CALLS, ("sampled", "work"): 2, ("sampled", "trapped"): 1,
            **{(marker, "handler"): calls for (marker, _), calls in TRAP_CALLS.items()},
            ("sampled", "late"): 1, ("sampled", "in_assembly"): 6,
            ("load_and_call_module", "module_outer"): 2, ("module_outer", "module_inner"): 4 + 2}
        assert self_of(kprof_json("--by", "cpu", "--dump", SAMPLED, log)) == {
            "0": 220 - 50, "1": 5 * 10}

    def test_accounts_for_all_that_full_tables_lose(self, log, port):
        report = kprof_json("--dump", CROWDED, log)
        samples = self_of(report)
        assert samples.pop("crowd") + samples.pop("[coarse]") == 2 * 250 + 1
        assert samples == {"[outside]": 13, "[missed]": 17, "[unknown CPU]": 19}
        assert 1 + 250 - sum(calls_of(report).values()) in figures_in_notes(report)

    def test_times_each_function(self, log, port):
        report = kprof_json("--dump", TIMED, log)
        assert_periods(report, port, {"seventy": 70, "thirty": 30, "handler": 6, "module_inner": 8})
        assert calls_of(report).items() >= {
            **calls_of_work(10), **TRAP_CALLS, ("timed", "in_assembly"): 6,
            ("module_outer", "module_inner"): 4}.items()

    def test_traces_calls_traps_threads_and_marks(self, log, port):
        report = kprof_json("--dump", TRACED, log)
        assert_periods(report, port, {"seventy": 35, "thirty": 15, "handler": 6, "module_inner": 8})
        assert calls_of(report).items() >= {
            **calls_of_work(3 + 2), ("[syscall 14]", "handler"): 3, ("[trap 14]", "handler"): 2,
            ("[interrupt 14]", "handler"): 1, ("module_outer", "module_inner"): 4}.items()
        trace = report["trace"]
        assert [(mark["label"], mark["max_value"]) for mark in trace["marks"]] == [
            ("begin", 5), ("end", 40)]
        assert {row["id"]: row["name"] for row in trace["threads"] if row["id"]} == {
            1: "first", 2: "second"}
        assert kprof_json("--use", "counts", "--dump", TRACED, log)["ticks"] == 35 + 15 + 6 + 8

    def test_filters_its_trace(self, log, port):
        named = kprof_json("--dump", FILTERED, log)["named"]
        assert {name: row["calls"] for name, row in named.items() if row["calls"]} == {"work": 8}

    def test_stops_or_overwrites_when_its_ring_is_full(self, log, port):
        """A call is two events, and a start one more."""
        report = kprof_json("--dump", OVERFLOWED, log)
        assert 500 <= report["trace"]["events"] <= 512
        assert 1 + 2 * 2 * (1 + 250) - report["trace"]["events"] in figures_in_notes(report)
        report = kprof_json("--dump", OVERWRITTEN, log)
        assert calls_of(report).items() >= {**calls_of_work(2), ("hang", "leaf"): 1}.items()
        assert report["trace"]["endings"][0]["open_calls"][-1]["name"] == "hang"


@pytest.mark.parametrize("port", [port for port in FULLEST if "cortex" not in port])
def test_the_fullest_port_records_stacks_and_processes(log):
    folded = kprof("export", "--format", "folded", "-o", "-", "--dump", SAMPLED, log).stdout
    stacks = dict(re.findall(r"^app;.*play_scenes;sampled;(\S+) (\d+)$", folded, re.M))
    assert stacks == {
        "work;seventy": "105", "work;thirty": "45", "late": "4",
        **{f"trapped;{stub};handler": str(calls) for (_, stub), calls in TRAP_CALLS.items()},
        "load_and_call_module;module_outer;module_inner": "12"}
    assert "app;app_inner;late 3" in folded.splitlines()
    assert self_of(kprof_json("--by", "thread", "--dump", SAMPLED, log)).items() >= {
        "app 7/1": 100 + 6 + 4 + 3 + 12 + 20, "app 8/2": 50}.items()


@pytest.mark.parametrize("port", [*(f"{arch}-coverage" for arch in CROSS), "amd64-values"])
def test_a_port_with_counters_gives_gcov_each_call(tmp_path, port):
    run_port("1.0", port, tmp_path)
    assert "failed" not in (tmp_path / "console.log").read_text()
    assert kprof("export", "--format", "gcda", "-o", tmp_path / "out",
                 tmp_path / "console.log").returncode == 0
    [counters] = (tmp_path / "out").rglob("*.gcda")
    counters.rename(tmp_path / "branches.gcda")
    tools = CROSS[port.partition("-")[0]]
    [file] = json.loads(output_of(tools + "gcov", "-jt", "branches.o", cwd=tmp_path))["files"]
    assert {row["name"]: row["execution_count"] for row in file["functions"]} == {
        "branches": 1, "seventy": 70, "thirty": 30}
    if "values" in port:
        # Calls in all, two targets, and each one's number and calls.
        assert re.search(r"indirect_call .*\n.*: 100 2 \d+ 70 \d+ 30\b",
                         output_of(tools + "gcov-dump", "-l", "branches.gcda", cwd=tmp_path))
