"""Call counts, judged by gprof."""

import pytest

from harness import by_function

PROFILED = "kgmon -b; {}; kgmon -h -p"


def clock_handler(arch):
    return "external_handler" if arch == "powerpc" else "nmi_handler"


def assert_known_calls(report, n):
    assert report.callers["leaf"] == {"twice": 2 * n, "thrice": 6 * n}
    assert report.callers["twice"] == {"run_calls": n}
    assert report.callers["thrice"] == {"run_calls": 2 * n}


def test_call_counts_are_exact(guest):
    run = guest(PROFILED.format("kbench extra 12345"), kernel="calls.c")
    assert run.extras() == [8 * 12345]
    assert_known_calls(run.gprof(), 12345)


def test_counts_survive_profiling_interrupts_inside_the_hook(guest, arch):
    """The interrupt's own handler has a hook, so each of these runs the hook within the hook."""
    run = guest("kgmon -b -f 100000; kbench extra 100000; kgmon -h -p", kernel="calls.c")
    report, ticks = run.gprof(), by_function(run.symbols(), run.bins())
    assert ticks["__fentry__"] + ticks["_mcount"] > 500
    assert report.calls[clock_handler(arch)] >= sum(ticks.values()) - 1
    assert_known_calls(report, 100000)


def test_nothing_is_counted_while_off_and_a_reset_forgets(guest):
    run = guest("kgmon -b; kbench extra 1; kgmon -r; kbench extra 20; kgmon -h; kbench extra 300;"
                "kgmon -b; kbench extra 4000; kgmon -p", kernel="calls.c")
    assert_known_calls(run.gprof(), 4020)


def test_table_of_16_offered_100_keeps_16_exact_and_counts_the_rest(guest):
    run = guest("kbench extra 7; kgmon -p", kernel="hundred_arcs.c", BOOTARGS="arcs=16")
    assert run.extras() == [100]
    assert list((+run.gprof().calls).values()) == [7] * 16
    assert run.numbers(r"lost: (\d+) calls were dropped") == [84 * 7]
    assert "16 of 16 slots used" in run.output


def test_a_full_arc_table_does_not_stop_sampling(guest):
    run = guest("kgmon -b -f 40000; kbench extra 5000; kgmon -hp", kernel="split.c",
                BOOTARGS="arcs=4")
    assert run.numbers(r"lost: (\d+) calls were dropped")
    percent = run.gprof().percent
    assert percent["seventy"] / percent["thirty"] == pytest.approx(70 / 30, rel=0.1)


def test_counts_carry_past_32_bits(guest):
    run = guest(PROFILED.format("kbench extra 5"), kernel="carry.c")
    assert run.gprof().callers["counted"] == {"call_often": 5 * 2**31 + 15}


def test_entries_come_from_the_three_markers(guest, arch):
    """Twice the work adds exactly the extra system calls, and at least the extra page faults."""
    few, many = (guest(PROFILED.format(f"kbench syscall {n}; kbench fault {n}; sleep 0.05")).gprof()
                 for n in (1024, 2048))
    for report in (few, many):
        for marker, kind in (("user", "syscall"), ("btrap", "trap"), ("bintr", "interrupt")):
            assert list(report.callers[f"{kind}_handler"]) == [marker]
            assert list(report.callers[f"{kind}_entry"]) == [marker]
        assert list(report.callers[clock_handler(arch)]) == ["bintr"]
        assert report.calls["interrupt_handler"] >= 50
    sbrk_calls = 2 * 1024 // 64
    assert many.calls["syscall_handler"] - few.calls["syscall_handler"] == 1024 + sbrk_calls
    assert many.calls["trap_handler"] - few.calls["trap_handler"] >= 1024


@pytest.mark.parametrize("start, bootargs, calls", [
    ("true", "", 0), ("kgmon -b -f 100000", "", 3000), ("kgmon -b", "percpu=0", 3000),
    ("kgmon -b", "arcs=4", 0), ("kgmon -b", "arcs=128", None),
], ids=["off", "on", "shared", "full", "crowded"])
def test_arguments_and_results_survive_the_hook(guest, arch, start, bootargs, calls):
    run = guest(f"{start}; kbench extra 3000; kgmon -h -p", kernel="sentinels.c registers.S",
                BOOTARGS=bootargs)
    assert run.extras() == [0]
    report = run.gprof()
    for name in ["eight", "variadic", "assembly_hook"] + ["plain_pg_hook"] * (arch != "powerpc"):
        assert report.calls[name] in ((0, 3000) if calls is None else (calls,))
