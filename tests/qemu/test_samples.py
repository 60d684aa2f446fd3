"""Sampled time, judged by gprof and by the instruction-counting plugin."""

import pytest

import accuracy
from harness import by_function

# 20,000 samples, so two points are six standard deviations.
SPLIT = "kgmon -b -f 40000; kbench extra 5000; kgmon -h -p"


def test_time_splits_70_to_30(guest):
    report = guest(SPLIT, kernel="split.c").gprof()
    assert report.percent["seventy"] == pytest.approx(70, abs=2)
    assert report.percent["thirty"] == pytest.approx(30, abs=2)


def test_200000_samples_at_one_pc(guest):
    report = guest("kgmon -b; kbench extra 200000; kgmon -h -p", kernel="one_pc.c").gprof()
    assert report.seconds["never_runs"] == 200000 / 8000


def test_samples_beyond_32_bits_keep_their_seconds(guest):
    report = guest("kgmon -b; kbench extra -5; kgmon -h -p", kernel="one_pc.c").gprof()
    assert report.seconds["never_runs"] == pytest.approx(5 * 2**30 / 8000, abs=0.01)


@pytest.mark.parametrize("rate", [10, 1000, 8000, 100000])
def test_the_clock_runs_at_the_rate_asked_for(guest, rate):
    run = guest(f"kgmon -b -f {rate}; sleep 1; kgmon -h -p")
    assert run.numbers(r"at (\d+) Hz") == [rate, rate]
    assert run.numbers(r"samples: (\d+)")[-1] == pytest.approx(rate, rel=0.01, abs=1)
    assert run.gprof().seconds["kprof_idle"] == pytest.approx(1, abs=0.03 + 1 / rate)


def test_the_clock_runs_only_while_profiling(guest):
    watch = "kbench extra 100"
    run = guest(f"{watch}; kgmon -b; {watch}; kgmon -h; {watch}", kernel="clock_watch.c")
    assert run.extras() == [0, pytest.approx(800, abs=20), 0]


def test_user_ticks_go_to_the_user_marker(guest):
    run = guest("kgmon -b; GREETING=hi system_check x; kgmon -h -p", user="system_check.c")
    user = run.numbers(r"user (\d+)")[-1]
    assert user > 50
    assert by_function(run.symbols(), run.bins())["user"] == user


def test_a_full_sample_table_keeps_the_total(guest):
    commands = "kgmon -b; kbench extra 2000; kgmon -h -p"
    roomy, full = (guest(commands, kernel="split.c", BOOTARGS=f"samples={n}") for n in (1024, 4))
    total = full.numbers(r"samples: (\d+)")[-1]
    assert total == pytest.approx(roomy.numbers(r"samples: (\d+)")[-1], rel=0.01)
    assert sum(full.bins().values()) == total
    [coarse] = full.numbers(r"lost: (\d+) samples have no exact PC")
    assert full.gprof().percent["kprof_coarse"] == pytest.approx(100 * coarse / total, abs=0.1)


def test_plain_gprof_bills_compiler_clones(guest):
    report = guest("kgmon -b; kbench extra 50; kgmon -h -p", kernel="clones.c").gprof()
    for name in ("split.part.0", "scalar.isra.0", "constant.constprop.0", "rare.cold"):
        assert report.percent[name] == pytest.approx(25, abs=1)
        assert report.calls[name] == 50


def test_a_kernel_without_hooks_still_gives_samples(guest):
    run = guest(SPLIT, kernel="split.c", PROFILE="none")
    assert run.gprof().percent["seventy"] == pytest.approx(70, abs=2)
    assert run.numbers(r"calls: (\d+)") == [0, 0]


def test_masked_code_is_sampled(guest):
    run = guest("kgmon -b; kbench extra 200; kgmon -h -p", kernel="masked.c")
    assert run.gprof().percent["while_masked"] == pytest.approx(50, abs=2)
    assert "missed" not in run.output


def test_a_maskable_clock_counts_the_periods_it_misses(guest):
    """Of the 8 instants in a masked millisecond, the first is served late and at most one more."""
    run = guest("kgmon -b; kbench extra 200; kgmon -h -p", kernel="masked.c",
                BOOTARGS="clock=maskable")
    report = run.gprof()
    [missed] = run.numbers(r"lost: (\d+) sampling periods were missed")
    assert 6 * 200 <= missed <= 7.2 * 200
    assert report.percent["while_masked"] == 0
    assert report.total_seconds == pytest.approx(0.4, abs=0.015)


@pytest.mark.parametrize("rate, ticks", [(1000, 8000), (8000, 1000)])
def test_work_in_step_with_the_scheduler_reads_true(guest, rate, ticks):
    run = guest(f"kgmon -b -f {rate}; kbench extra {ticks}; kgmon -h -p", kernel="lockstep.c")
    assert run.gprof().percent["after_tick"] == pytest.approx(20, abs=2)


def test_shares_agree_with_the_instruction_counter(arch, tmp_path):
    verdict = accuracy.judge(arch, tmp_path)
    assert verdict.samples >= 200000
    assert verdict.difference <= 0.01
