"""diff by amounts, with callees, and as JSON."""

import json

import pytest

from dump_spec import make_dump
from harness import kprof
from synthetic import BASE, STEP, link_program, measures_dump, script, trace_dump

FUNCTIONS = ["main", "wakeup", "copy", "zero"]


def sampled(time, **options):
    return measures_dump(FUNCTIONS, time, **options)


def timed(cycle_rate, cycles):
    """All in wakeup."""
    return make_dump((1, 62, 8, 0, 1, 0, 0, cycle_rate, 1),
                     (3, 0, 0, BASE, 4 * STEP, 0, b"kernel", b""), (6, 0, 0, STEP, cycles))


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return link_program("amd64", tmp_path_factory.mktemp("diff") / "program", FUNCTIONS)


@pytest.fixture
def diff(tmp_path, elf):
    def run(old, new, options=""):
        (tmp_path / "old").write_bytes(old)
        (tmp_path / "new").write_bytes(new)
        return kprof("diff", *options.split(), "old", "new", elf, cwd=tmp_path)
    return run


def rows(result):
    return [line.split() for line in result.stdout.split("function\n")[-1].splitlines()]


def named(result):
    return {row["name"]: row for row in json.loads(result.stdout)["functions"]}


SLOW = sampled({"@wakeup": 1970, "@copy": 1000, "@zero": 30}, rate=1000)
FAST = sampled({"@wakeup": 15, "@copy": 1000, "@zero": 30}, rate=1000)


def test_shares_come_with_amounts_and_still_fail_the_faster_kernel(diff):
    result = diff(SLOW, FAST, "--fail-above 5")
    assert rows(result)[0] == "-64.23 65.67 1.44 1.9700 0.0150 0 0 wakeup".split()
    assert result.returncode == 4 and "copy" in result.stderr and "--absolute" in result.stderr


def test_by_amount_the_gain_comes_first_and_passes(diff):
    result = diff(SLOW, FAST, "--absolute --fail-above 0")
    assert result.returncode == 0
    assert rows(result)[:2] == ["-1.9550 -65.17 1.9700 0.0150 0 0 wakeup".split(),
                                "+0.0000 ~ +0.00 1.0000 1.0000 0 0 copy".split()]


@pytest.mark.parametrize("options, status", [
    ("--fail-above 0", 0), ("--absolute --fail-above 74", 4), ("--absolute --fail-above 76", 0)])
def test_a_kernel_that_is_slower_everywhere_fails_only_by_amount(diff, options, status):
    old, new = (sampled({"@wakeup": 300 * times, "@copy": 100 * times}) for times in (1, 2))
    assert diff(old, new, options).returncode == status


@pytest.mark.parametrize("old, new, change, is_noise", [
    # Equal rates: 2 sigma of the difference of two counts near 1,000 is 88.
    (sampled({"@wakeup": 1000}), sampled({"@wakeup": 1080}), 0.8, True),
    (sampled({"@wakeup": 1000}), sampled({"@wakeup": 1100}), 1, False),
    # The slow clock decides: 2 sigma of 100 samples is 0.2 s.
    (sampled({"@wakeup": 100}), sampled({"@wakeup": 11500}, rate=10000), 0.15, True),
    (sampled({"@wakeup": 100}), sampled({"@wakeup": 13000}, rate=10000), 0.3, False),
    (sampled({"@wakeup": 100}), timed(2000, 2300), 0.15, True),
    (timed(2000, 2600), sampled({"@wakeup": 100}), -0.3, False),
    (timed(1000, 1000), timed(2000, 2002), 0.001, False),
    # Four heads in a row happen one time in eight, either way; seven, one in 64.
    (sampled({"@copy": 9}), sampled({"@copy": 9, "@wakeup": 4}), 0.04, True),
    (sampled({"@copy": 9}), sampled({"@copy": 9, "@wakeup": 7}), 0.07, False),
], ids=range(9))
def test_amounts_and_their_noise_follow_each_sides_clock(diff, old, new, change, is_noise):
    result = diff(old, new, "--absolute --json --fail-above 0")
    row = named(result)["wakeup"]
    assert (row["amount_change"], row["within_noise"]) == (pytest.approx(change), is_noise)
    assert result.returncode == (4 if change > 0 and not is_noise else 0)


def allocated(unit, amount):
    return sampled({}, measures=[("alloc", unit, "", 0, 0, [("main;copy", 0, amount)])])


def test_another_measure_is_compared_in_its_own_unit(diff):
    result = diff(allocated("bytes", 4096), allocated("bytes", 5120), "--absolute")
    assert rows(result) == ["+1024 +25.00 4096 5120 0 0 copy".split()]
    assert "old bytes" in result.stdout


@pytest.mark.parametrize("old, new", [
    (allocated("bytes", 4096), allocated("pages", 1)), (timed(0, 50), timed(1000, 50)),
    (sampled({"@copy": 9}, rate=0), timed(0, 50))], ids=range(3))
def test_amounts_in_unrelated_units_are_refused(diff, old, new):
    result = diff(old, new, "--absolute")
    assert result.returncode == 1 and "cannot compare amounts" in result.stderr
    assert all(row["amount_change"] is None for row in named(diff(old, new, "--json")).values())


def test_more_idle_time_is_no_loss(diff):
    old, new = (sampled({"@wakeup": busy}, extra=[(5, 0, 1, 1000 - busy)]) for busy in (900, 100))
    result = diff(old, new, "--absolute --fail-above 1 --json")
    assert result.returncode == 0 and named(result)["[idle]"]["amount_change"] == 8


def test_total_finds_the_caller_whose_callees_grew(diff):
    old, new = (sampled({"main;wakeup;wakeup;copy": each, "main;wakeup;zero": each, "main": 600})
                for each in (200, 400))
    assert diff(old, new, "--absolute --fail-above 30").returncode == 0
    result = diff(old, new, "--absolute --total --fail-above 30 --json")
    assert result.returncode == 4
    got = {name: (row["old"]["ticks"], row["new"]["ticks"]) for name, row in named(result).items()}
    assert got == dict(main=(1000, 1400), wakeup=(400, 800), copy=(200, 400), zero=(200, 400))


def test_total_comes_from_a_trace_or_from_calls_or_is_refused(diff):
    trace = trace_dump(FUNCTIONS, [(1, script("0 +main; 1000 +copy; 4000 -copy; 5000 -main"))])
    called = sampled({"@main": 10, "@copy": 30}, arcs=[("main", "copy", 1)])
    row = named(diff(trace, called, "--total --json"))["main"]
    assert (row["old"]["amount"], row["new"]["amount"]) == (0.000005, 0.4)
    assert "new: Totals are estimated" in diff(trace, called, "--total").stdout
    result = diff(called, FAST, "--total")
    assert result.returncode == 1 and "neither stacks nor calls" in result.stderr


def test_json_holds_both_sides_and_the_verdict(diff):
    report = json.loads(diff(FAST, SLOW, "--json --absolute --top 1 --fail-above 100").stdout)
    assert [(report[side]["ticks"], report[side]["amount"], report[side]["complete"])
            for side in ("old", "new")] == [(1045, 1.045, True), (3000, 3, True)]
    assert report["growth_percent"] == pytest.approx(100 * 1955 / 1045, abs=0.001)
    assert report["above_threshold"] and report["growth_function"] == "wakeup"
    [row] = report["functions"]
    assert row["share_change"] == pytest.approx(1970 / 3000 - 15 / 1045, abs=1e-6)
