"""Return addresses that no call left. In each program, `entry` returns to the label `back`."""

import pytest

from assembled import assemble
from harness import kprof, kprof_json
from true_stacks import folded

HOOKED = "{call} hook; hooked: nop; {ret}"
# What comes just before `back`, which begins a function unless it is in the code.
FALSE = ["nop; {ret}", "{jump} entry", "{call} panic", "{call} hook; nop; nop",
         "{ret}; back: nop; {ret}"]
TRUE = ["{call} entry", "{call} hop", "{icall}; back: {ret}", "{call} hop; back: {ret}",
        "{jump} entry; back: {ret}"]
UNSURE = ["{icall}", "{call} dispatch"]


@pytest.fixture(params=["amd64", "i386", "powerpc", "riscv64", "riscv32", "cortex-m", "a32",
                        "aarch64"], scope="module")
def program(request, tmp_path_factory):
    functions = {"hook": "{ret}", "entry": HOOKED, "hop": "{jump} entry",
                 "panic": "{call} hook; {jump} panic", "dispatch": "{ijump}"}
    for index, code in enumerate(FALSE + TRUE + UNSURE):
        functions[f"caller{index}"] = "nop; " + code.replace("back", f"back{index}")
        if "back" not in code:
            functions[f"back{index}"] = "nop; {ret}"
    return assemble(tmp_path_factory.mktemp("program"), request.param, functions)


def places(program, codes=FALSE + TRUE + UNSURE):
    return {f"caller{index}": program.offset(f"back{index}") - 1
            for index, code in enumerate(FALSE + TRUE + UNSURE) if code in codes}


def arcs(program, codes=FALSE + TRUE + UNSURE):
    return [(8, 0, 0, 0, site, 0, program.offset("hooked") - 1, 1)
            for site in places(program, codes).values()]


def callers(report):
    return {edge["name"]: edge["calls"] for edge in report["named"]["entry"]["callers"]}


def test_only_true_callers_get_calls_and_estimated_time(program, tmp_path):
    files = program.dump(*arcs(program), (6, 0, 0, program.offset("hooked"), 1200))
    assert kprof("export", "--format", "gmon", "-o", tmp_path / "gmon.out", *files).returncode == 0
    kept = dict.fromkeys(places(program, TRUE + UNSURE), 1)
    report = kprof_json(*files)
    assert callers(report) == {**kept, "[outside]": len(FALSE)}
    assert {name for name in report["named"] if name.startswith("caller")} == kept.keys()
    # This image has no symbol for [outside].
    assert callers(kprof_json(tmp_path / "gmon.out", program.elf)) == kept


def test_a_caller_that_the_code_cannot_confirm_is_marked_as_a_guess(program):
    def doubts(codes):
        notes = kprof_json(*program.dump(*arcs(program, codes)))["notes"]
        return [note.split()[0] for note in notes if "may not be the caller of entry" in note]
    assert not doubts(FALSE + TRUE)
    for code in UNSURE:
        assert doubts([code]) == list(places(program, [code]))


def test_a_stack_begins_at_the_threads_entry(program):
    items = [(1, 0, 7)]
    for site in places(program).values():
        items += [(3 + 32 + 64, len(items) + 1, 1, site), (4 + 64, 1, program.offset("hooked")),
                  (6 + 64, 1, 10)]
    files = program.dump(*((9, 0, number, *item) for number, item in enumerate(items, 1)))
    stacks = folded(*files)
    assert stacks.pop(("entry",)) == 10 * len(FALSE)
    assert sorted((names[0], names[-1], count) for names, count in stacks.items()) == sorted(
        (name, "entry", 10) for name in places(program, TRUE + UNSURE))


def test_timing_bills_a_threads_start_to_no_function(program):
    times = [(6, 0, 0, site, 100) for site in places(program).values()]
    named = kprof_json(*program.dump(*arcs(program), *times, cycle_rate=10**9, timed=1))["named"]
    assert {name: row["self"] for name, row in named.items() if row["self"]} == {
        **dict.fromkeys(places(program, TRUE + UNSURE), 100), "[missed]": 100 * len(FALSE)}


def test_the_rounded_site_of_another_profiler_is_left_alone(program):
    [(name, site)] = places(program, [FALSE[-1]]).items()
    files = program.dump((8, 0, 0, 0, site, 0, program.offset("hooked"), 1))
    assert callers(kprof_json(*files)) == {name: 1}
