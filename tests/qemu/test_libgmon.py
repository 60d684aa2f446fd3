"""Programs built with -pg, judged by gprof."""

import pytest

from test_counts import assert_known_calls


@pytest.fixture
def app(guest):
    return lambda commands, **options: guest(commands, user="app.c", USER_CFLAGS="-pg", **options)


def profile(run, name="gmon.out"):
    return run.gprof(name, "bin/app")


def prefixed(run, prefix):
    """In the order of their process numbers."""
    return [profile(run, path.name) for path in
            sorted(run.out.glob(f"{prefix}.[0-9]*"), key=lambda path: int(path.suffix[1:]))]


def test_make_run_prints_the_programs_exact_counts(app):
    run = app("app")
    assert_known_calls(profile(run), 1000)
    assert run.numbers(r"(\d+) +[\d.]+ +[\d.]+ +leaf\n") == [8000]
    assert "gmon:" not in run.output


def test_time_splits_70_to_30(app):
    report = profile(app("app split 10000"))
    assert report.percent["seventy"] == pytest.approx(70, abs=3)
    assert report.percent["thirty"] == pytest.approx(30, abs=3)


@pytest.mark.parametrize("before, bootargs", [
    ("true", ""), ("kgmon -f 1000", ""), ("kgmon -f 50000", ""), ("true", "clock=maskable")])
def test_a_one_second_spin_reads_one_second(app, before, bootargs):
    run = app(f"{before}; su app spin 1000", BOOTARGS=bootargs)
    assert profile(run).seconds["spin"] == pytest.approx(1, rel=0.03)
    assert "gmon:" not in run.output.replace("kgmon:", "")


def test_a_change_of_rate_leaves_the_seconds_right(app):
    run = app("app spin 1000 & sleep 0.2; kgmon -f 700; sleep 0.3; kgmon -b -f 30000; wait")
    assert profile(run).seconds["spin"] == pytest.approx(1, rel=0.03)


@pytest.mark.parametrize("bootargs", ["", "clock=maskable"])
def test_time_in_a_system_call_goes_to_its_caller(app, bootargs):
    report = profile(app("app kernel 500", kernel="masked.c", BOOTARGS=bootargs))
    assert report.seconds["raw_syscall"] == pytest.approx(0.5, rel=0.03)


@pytest.mark.parametrize("setting", ["GMON_ARCS=4096", "GMON_ARCS=1"], ids=["roomy", "full"])
def test_floating_point_arguments_survive_the_hook(app, setting):
    each = sum((index + 0.5) * 2**index for index in range(8)) + 1.75
    assert f"sum = {1000 * each:.2f}" in app(f"{setting} app floats 1000").output


def test_moncontrol_pauses_calls_and_time(app):
    report = profile(app("app paused 100"))
    assert_known_calls(report, 200)
    assert report.seconds["spin"] == pytest.approx(0.2, abs=0.011)


def test_with_a_prefix_each_process_writes_its_own_file(app):
    run = app("GMON_OUT_PREFIX=each app fork 100")
    parent, child = prefixed(run, "each")
    assert not (run.out / "gmon.out").exists()
    assert_known_calls(parent, 100)
    assert_known_calls(child, 1100)
    assert (parent.seconds["spin"], child.seconds["spin"]) == (0, pytest.approx(0.2, abs=0.011))


def test_a_prefix_that_cannot_be_written_falls_back_to_gmon_out(app):
    run = app("GMON_OUT_PREFIX=/absent/x app")
    assert "gmon: cannot write /absent/x." in run.output
    assert_known_calls(profile(run), 1000)


def test_a_system_without_rename_still_gets_its_file(guest):
    run = guest("app; app calls 5; ls", user="app.c", USER_CFLAGS="-pg -Wl,--wrap=rename,"
                "--defsym=__wrap_rename=link")
    assert_known_calls(profile(run), 5)
    assert not list(run.out.glob("*.tmp"))


def test_a_full_table_is_reported(app):
    run = app("GMON_ARCS=4 app")
    [dropped] = run.numbers(r"gmon: (\d+) calls were dropped")
    main_and_run_calls, per_round = 2, 1 + 2 + 8
    assert dropped + sum(profile(run).calls.values()) == main_and_run_calls + 1000 * per_round


def test_a_saturated_bin_is_reported(app):
    run = app("kgmon -f 100000; app kernel 700", kernel="masked.c")
    assert "gmon: 1 histogram bins are saturated" in run.output
    assert profile(run).seconds["raw_syscall"] == pytest.approx(0.65535, abs=0.01)


@pytest.mark.parametrize("icount", [1, 0])
def test_programs_and_the_kernel_are_profiled_at_once_without_mixing(app, icount):
    rounds = 2000 if icount else 200000  # without icount, QEMU skips the no-ops
    run = app(f"kgmon -b -f 2000; GMON_OUT_PREFIX=p app split {rounds} &"
              "GMON_OUT_PREFIX=p app spin 400 & GMON_OUT_PREFIX=p app calls 300000 &"
              "kbench extra 7777; wait; kgmon -h -p", kernel="calls.c", SMP=4, ICOUNT=icount)
    split, spin, calls = prefixed(run, "p")
    assert split.calls["seventy"] == rounds and split.percent["seventy"] > 0
    assert spin.percent["spin"] > 0
    assert not icount or spin.total_seconds == pytest.approx(0.4, abs=0.1)
    assert_known_calls(calls, 300000)
    assert_known_calls(run.gprof(), 7777)
    for report, foreign in ((split, "spin"), (spin, "seventy"), (calls, "spin"), (spin, "leaf")):
        assert report.percent[foreign] == 0 and report.calls[foreign] == 0
