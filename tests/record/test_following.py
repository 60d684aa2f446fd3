"""`kprof record` on every instruction set. The expected counts are arithmetic."""

import pytest

from guests import ICOUNT, SETS, build, spun
from harness import kprof_json

pytestmark = pytest.mark.parametrize("cpu", SETS)


def callers(report, name):
    return {row["name"]: row["calls"] for row in report["named"][name]["callers"] if row["calls"]}


def test_direct_indirect_and_recursive_calls(tmp_path, cpu):
    guest = build(tmp_path, cpu, "calls").record()
    assert guest.spins() == {"calls;small;work": spun(10, 21), "calls;large;work": spun(100, 10),
                             "calls;" + ";".join(4 * ["recurse"]): spun(7)}
    report = kprof_json(*guest.files)
    assert callers(report, "work") == {"small": 21, "large": 10}
    assert callers(report, "large") == {"calls": 10}
    assert report["named"]["recurse"]["recursive_calls"] == 3
    assert (report["unmatched_returns"], report["notes"]) == (0, [])


def test_flat_counts_are_those_of_the_stacks(tmp_path, cpu):
    guest = build(tmp_path, cpu, "traps")
    full, flat = ({name: row["self"] for name, row
                   in kprof_json(*guest.record(f"--from traps --until done {option}").files)
                   ["named"].items() if row["self"]} for option in ("", "--flat"))
    assert flat == full and flat["spin"] == spun(10, 40) and flat["fault"] == 5 * 40


def test_a_tail_call_is_a_call_and_a_circle_of_them_does_not_pile_up(tmp_path, cpu):
    guest = build(tmp_path, cpu, "tail_calls").record()
    assert guest.spins() == {"tail_calls;ping": spun(1, 5000),
                             "tail_calls;ping;pong": spun(2, 5000),
                             "tail_calls;small;work": spun(10)}
    assert callers(kprof_json(*guest.files), "ping") == {"tail_calls": 1, "pong": 5000}


def test_longjmp(tmp_path, cpu):
    assert build(tmp_path, cpu, "jumps").record().spins() == {
        "jumps;attempt;fail": spun(5, 2000), "jumps;small;work": spun(10, 2000)}


def test_threads_that_switch_at_one_place_keep_their_own_callers(tmp_path, cpu):
    guest = build(tmp_path, cpu, "threads").record()
    assert guest.spins() == {
        "threads;yield": spun(1, 101), "first;yield": spun(1, 100), "second;yield": spun(1, 100),
        "first;small;work": spun(10, 100), "second;large;work": spun(100, 100)}
    assert kprof_json(*guest.files)["unmatched_returns"] == 2


@pytest.mark.parametrize("timing", [ICOUNT, ""], ids=["icount", "real time"])
def test_threads_that_a_tick_switches_by_swapping_the_frame(tmp_path, cpu, timing):
    guest = build(tmp_path, cpu, "preemption").record(qemu=timing)
    assert guest.spins() == {"alpha;work": spun(3000, 300), "beta;work": spun(3000, 500)}
    ticks = {stack for stack in guest.stacks() if stack.endswith("on_tick")}
    assert ticks and all(stack.startswith("bintr;") for stack in ticks)
    assert kprof_json(*guest.files)["named"]["on_tick"]["calls"] > (40 if timing else 2)


def test_a_trap_is_under_its_cause_and_a_fault_cuts_its_block_short(tmp_path, cpu):
    guest = build(tmp_path, cpu, "traps").record()
    stacks, report = guest.stacks(), kprof_json(*guest.files)
    assert (stacks["traps;fault"], stacks["traps;small;work;spin"]) == (5 * 40, spun(10, 40))
    for cause, handler in ("trap", "on_syscall"), ("fault", "on_fault"):
        [stack] = (stack for stack in stacks if stack.endswith(handler))
        assert stack.startswith(f"traps;{cause};btrap;") and report["named"][handler]["calls"] == 40
    assert "bintr" not in report["named"] and report["unmatched_returns"] == 0


def test_a_stack_is_cut_at_the_limit_and_whole_again_afterwards(tmp_path, cpu):
    guest = build(tmp_path, cpu, "too_deep").record()
    whole, cut = sorted(guest.spins().items(), key=lambda item: len(item[0]))
    assert whole == ("too_deep;small;work", spun(10))
    assert cut[0].endswith("recurse;[cut]") and cut[1] == spun(7) and cut[0].count(";") < 1030
    report = kprof_json(*guest.files)
    assert report["named"]["recurse"]["recursive_calls"] == 1100
    assert ["cut short" in note for note in report["notes"]] == [True]
