"""kgmon -B."""

import re
from functools import cache

import pytest

from harness import kprof_json
from timing_accuracy import TOLERANCE, executed, timed

ROUNDS = 2000
SHAPES = ["leaf_of_100", "caller_of_100", "busy_caller", "masked", "recursive", "long_leaf",
          "sleeper"]


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    return cache(lambda arch: executed(arch, tmp_path_factory.mktemp("truth"),
                                       f"kbench extra {ROUNDS}", kernel="timed.c"))


@pytest.mark.parametrize("command, runs, options", [
    (f"kbench extra {ROUNDS}", 1, {}),
    (f"kbench extra -{ROUNDS}", 1, {}),
    (f"kbench -j 3 extra {ROUNDS}", 3, {}),
    (f"kbench extra {ROUNDS}", 1, {"BOOTARGS": "percpu=0 patch=0"}),
], ids=["alone", "interrupted", "preempted", "shared-gated"])
def test_self_time_is_that_of_a_kernel_without_hooks(arch, tmp_path, truth, command, runs, options):
    _, named = timed(arch, tmp_path, command, kernel="timed.c", **options)
    # An entry stub's own instructions go to the code it interrupts: 1% at 20,000 a second.
    # One that comes within a hook costs more, which shows in a function that runs only once.
    tolerance = TOLERANCE[arch] + 0.01 * ("extra -" in command)
    assert {name: named[name]["self"] for name in SHAPES} == pytest.approx(
        {name: runs * truth(arch)[name] for name in SHAPES}, rel=tolerance,
        abs=400 * ("extra -" in command))
    assert named["leaf_of_100"]["calls"] == runs * ROUNDS


def test_portable_hooks_time_and_count_too(arch, tmp_path, truth):
    """The hooks are ordinary calls, so a function pays for the registers that it must save."""
    run, named = timed(arch, tmp_path, f"kbench extra {ROUNDS}", kernel="timed.c", HOOKS="portable")
    assert named["long_leaf"]["self"] == pytest.approx(truth(arch)["long_leaf"], rel=0.01)
    assert named["leaf_of_100"]["self"] == pytest.approx(truth(arch)["leaf_of_100"], rel=0.2)
    assert run.gprof().callers["tiny"] == {"caller_of_100": ROUNDS, "busy_caller": 8 * ROUNDS}


def test_gprof_shows_the_seconds_of_a_long_run(arch, tmp_path):
    """Eleven idle seconds are more than 2^32 cycles at one address."""
    run, named = timed(arch, tmp_path, "sleep 11; kbench extra 100000", kernel="timed.c")
    report = run.gprof()
    assert "kernel profiling is running (high resolution)." in run.output
    assert named["cpu_idle"]["self"] > 10.5e9
    for name in ("cpu_idle", "recursive"):
        assert report.seconds[name] == pytest.approx(named[name]["self"] / 1e9, abs=0.006)
    assert list(report.callers["interrupt_handler"]) == ["bintr"]


@pytest.mark.parametrize("icount", [0, 1])
@pytest.mark.parametrize("bootargs", ["", "percpu=0"])
def test_four_cpus_count_exactly_and_bill_no_time_twice(guest, bootargs, icount):
    """By the guest's own clock. The hooks' time is billed to no one, so it idles for a while."""
    run = guest("uptime; kgmon -B; kbench -j 8 extra 2000; sleep 1; kgmon -h; uptime; kgmon -p -P",
                kernel="timed.c", user="uptime.c", PROFILE="timing", SMP=4, ICOUNT=icount,
                BOOTARGS=bootargs)
    assert run.gprof().callers["tiny"] == {"caller_of_100": 16000, "busy_caller": 8 * 16000}
    start, end = run.numbers(r"uptime (\d+) us")
    billed = [row["self"] / 1000
              for row in kprof_json("--by", "cpu", run.out / "kprof.out")["rows"]]
    assert len(billed) == 4 and max(billed) <= end - start
    # With real threads, the host may hold a CPU up inside a hook for any time.
    assert min(billed) > (0.9e6 if icount else 0)


@pytest.mark.parametrize("flag", ["-B", "-t"])
def test_a_kernel_without_exit_hooks_says_how_to_build_one(guest, flag):
    run = guest(f"kgmon -b; kgmon {flag}", check=False)
    assert run.status != 0
    assert re.search("no exit hooks.*PROFILE=timing", run.output)
    assert re.findall(r"profiling is (.*)\.", run.output) == ["running", "running"]
