"""Four CPUs, with per-CPU tables and with one shared table."""

import pytest

from harness import by_function
from test_counts import assert_known_calls

BOTH_WAYS = pytest.mark.parametrize("percpu", [1, 0])


@BOTH_WAYS
def test_counts_are_exact_when_all_cpus_hit_the_same_arcs(guest, percpu):
    run = guest("kgmon -b -f 1000; kbench -j 4 extra 500000; kgmon -h -p", kernel="calls.c",
                SMP=4, ICOUNT=0, BOOTARGS=f"percpu={percpu}")
    assert ("sharing one arc table" in run.output) == (percpu == 0)
    assert_known_calls(run.gprof(), 4 * 500000)


@BOTH_WAYS
@pytest.mark.parametrize("icount", [1, 0])
def test_counts_are_exact_when_threads_migrate(guest, percpu, icount):
    """With icount a tick can land on any instruction, and half of those run are the hook's."""
    run = guest("kgmon -b -f 1000; kbench -j 7 extra 200000; kgmon -h -p", kernel="migrate.c",
                SMP=4, ICOUNT=icount, BOOTARGS=f"percpu={percpu}")
    assert sum(run.extras()) >= 20
    assert_known_calls(run.gprof(), 7 * 200000)


@pytest.mark.parametrize("icount, clock", [(1, "nmi"), (0, "nmi"), (1, "maskable")])
def test_each_cpu_is_sampled_and_the_files_add_up(guest, icount, clock):
    rounds = 1000 if icount else 60000  # without icount, QEMU skips the no-ops
    run = guest(f"kgmon -b -f 2000; kbench -j 6 extra {rounds}; kgmon -h -p; kgmon -p -c all",
                kernel="split.c", SMP=4, ICOUNT=icount, BOOTARGS=f"clock={clock}")
    names = [f"gmon-{cpu}.out" for cpu in range(4)]
    for name in names:
        assert by_function(run.symbols(), run.bins(name))["seventy"] > 0
    assert sum((run.bins(name) for name in names[1:]), run.bins(names[0])) == run.bins()
    assert sum(run.gprof(name).calls["thirty"] for name in names) == 6 * rounds


def test_one_cpu_can_be_picked(guest):
    run = guest("kgmon -b; sleep 0.05; kgmon -h -p -c 2", SMP=4)
    assert [path.name for path in run.out.glob("gmon*")] == ["gmon-2.out"]
    assert sum(run.bins("gmon-2.out").values()) == pytest.approx(400, rel=0.2)


@BOTH_WAYS
def test_control_racing_with_recording_never_invents_an_arc(guest, percpu):
    """See raced.c. Three jobs run throughout, and at least 1,000 rounds follow each start."""
    work, more_rounds, stop = "kbench -j 3 extra 0", "kbench extra -1", "kbench extra -2"
    control = f"{more_rounds}; kgmon -r; kgmon -P; kgmon -h; kgmon -b;" * 5
    run = guest(f"kgmon -b -f 1000; {work} & {control} {more_rounds}; {stop}; wait; {stop};"
                "kgmon -p; mv gmon.out raced.out; kgmon -r; kbench extra 1000; kgmon -h -p",
                kernel="raced.c", SMP=4, ICOUNT=0, BOOTARGS=f"percpu={percpu}")
    raced = run.gprof("raced.out")
    assert {name: set(raced.callers[name]) for name in ("leaf", "twice", "thrice")} == {
        "leaf": {"twice", "thrice"}, "twice": {"run_calls"}, "thrice": {"run_calls"}}
    before_last_reset, at_the_end = run.extras()[4], run.extras()[-2]
    assert 8 * 1000 <= raced.calls["leaf"] <= 8 * (at_the_end - before_last_reset)
    assert_known_calls(run.gprof(), 1000)


def test_the_standard_benchmark_runs_on_four_cpus(guest):
    run = guest("kgmon -b -f 1000; kbench -j 4; kgmon -h -p", SMP=4, ICOUNT=0)
    assert run.gprof().calls["fd_pipe"] == 4 * 2
