"""Traces and timing of kernels that leave out the trap calls. Times are nanoseconds."""

import pytest

from assembled import BASE, assemble
from dump_spec import events_record
from harness import kprof, kprof_json
from synthetic import script

ENTER, EXIT = "{call} __cyg_profile_func_enter; nop; nop; ", "{call} __cyg_profile_func_exit; "
RECORDER = dict.fromkeys(["__cyg_profile_func_enter", "__cyg_profile_func_exit",
                          "kprof_trap_enter", "kprof_trap_leave", "_mcount"],
                         "nop; nop; nop; nop; {ret}")
MARKERS = {"user": 0, "btrap": 1, "bintr": 2, "eintr": 3}
CPUS = ["amd64", "i386", "powerpc", "riscv64", "a32", "aarch64"]
INTERRUPTED = "0 +work; 400 +handler; 500 +leaf; 600 -leaf; 1400 -handler; 2000 -work"


def hooked(*calls):
    return ".balign 4; " + ENTER + "".join(f"{call}; " for call in calls) + EXIT + "{ret}"


def kernel(folder, cpu, first=None, **functions):
    program = assemble(folder, cpu, {name: code + "; .balign 4" for name, code in {
        **(first or {}), **RECORDER, "leaf": hooked(), "work": hooked("{call} leaf"),
        "handler": hooked("{call} leaf"), **functions}.items()})
    return program, [(4, 0, number, program.labels[name])
                     for name, number in MARKERS.items() if name in program.labels]


def stubs(marker, code="{call} handler; {iret}"):
    return {marker: "nop", "stub": code, "eintr": "nop"}


def trace(built, text):
    program, markers = built
    events = [(time, kind, program.labels[args[0]]) if kind in ("enter", "exit")
              else (time, kind, *args) for time, kind, *args in script(text)]
    return program.dump(*markers, *(
        events_record(0, events[max(first - 1, 0)][0], 1, events[first:first + 500], [BASE])
        for first in range(0, len(events), 500)), cycle_rate=10**9)


def stacks(files):
    lines = kprof("export", "--format", "folded", "-o", "-", *files).stdout.splitlines()
    return {line.rsplit(" ", 1)[0].removeprefix("[thread 1];").removeprefix("[toplevel];"):
            int(line.split()[-1]) for line in lines}


def notes(files):
    return " ".join(kprof_json(*files)["notes"])


def apart(trap):
    return {"work": 1000, f"{trap};handler": 900, f"{trap};handler;leaf": 100}


NESTED = {"work": 1000, "work;handler": 900, "work;handler;leaf": 100}


@pytest.mark.parametrize("cpu", CPUS)
def test_a_marked_stub_or_a_trap_return_reveals_the_handler(tmp_path, cpu):
    files = trace(kernel(tmp_path, cpu, **stubs("bintr")), INTERRUPTED)
    assert stacks(files) == apart("[interrupt]")
    assert kprof_json(*files)["named"]["work"]["total"] == 1000
    files = trace(kernel(tmp_path, cpu, stub="{call} _mcount; {call} dispatch; {jump} back",
                         dispatch="{call} handler; {ret}", back="{iret}"), INTERRUPTED)
    assert stacks(files) == apart("[trap or interrupt]")
    assert "never calls kprof_trap_enter" in notes(files)


@pytest.mark.parametrize("marker, trap", [("btrap", "[trap]"), ("user", "[syscall]")])
def test_a_trap_or_a_system_call_nests(tmp_path, marker, trap):
    files = trace(kernel(tmp_path, "amd64", **stubs(marker)), INTERRUPTED)
    assert stacks(files) == apart(f"work;{trap}")


@pytest.mark.parametrize("numbers, trap", [
    ([15], "[interrupt 15]"), ([20, 21], "[interrupt]"), ([11], "work;[syscall 11]"),
    ([4], "work;[trap 4]")])
def test_the_vector_table_of_cortex_m_reveals_the_handler(tmp_path, numbers, trap):
    words = ["0x20001000", "work", *("handler" if n in numbers else "0" for n in range(2, 24))]
    built = kernel(tmp_path, "cortex-m", {"vectors": ".word " + ", ".join(words)})
    assert stacks(trace(built, INTERRUPTED)) == apart(trap)


def test_a_handler_that_the_running_function_calls_is_no_interrupt(tmp_path):
    built = kernel(tmp_path, "amd64", **stubs("bintr"), work=hooked("{call} handler"))
    assert stacks(trace(built, INTERRUPTED)) == NESTED
    assert "[interrupt];handler" in stacks(trace(built, "0 +leaf; 1 +handler; 2 -handler; 3 -leaf"))


def test_an_announced_interrupt_is_shown_once_and_needs_no_note(tmp_path):
    built = kernel(tmp_path, "amd64", **stubs(
        "bintr", "{call} kprof_trap_enter; {call} handler; {call} kprof_trap_leave; {iret}"))
    files = trace(built, INTERRUPTED.replace("400 +", "400 interrupt 3; 400 +")
                  .replace("-handler", "-handler; 1400 leave"))
    assert (stacks(files), notes(files)) == (apart("[interrupt 3]"), "")


@pytest.mark.parametrize("cpu", CPUS)
def test_a_handler_that_cannot_be_recognised_is_named_and_nothing_is_claimed(tmp_path, cpu):
    files = trace(kernel(tmp_path, cpu, stub="{icall}; {iret}"), INTERRUPTED)
    assert stacks(files) == NESTED
    assert "work is shown calling handler, which its code cannot do" in notes(files)
    assert "never calls kprof_trap_enter" in notes(files)
    assert "without interrupts" not in kprof("report", *files).stdout


@pytest.mark.parametrize("functions", [
    {"work": hooked("{icall}")}, {"work": hooked(ENTER + EXIT + "nop")},
    {"work": hooked("{call} filtered"), "filtered": hooked("{icall}")},
    {"work": hooked("{call} handler.isra.0"), "handler.isra.0": hooked()}],
    ids=["pointer", "inlined", "filtered", "clone"])
def test_a_call_that_the_code_can_make_is_not_doubted(tmp_path, functions):
    assert "cannot do" not in notes(trace(kernel(tmp_path, "amd64", **functions), INTERRUPTED))


def endless(rounds, between=""):
    """Each round has 10 in the handler up to `resume`, which never returns, and 90 elsewhere."""
    return "; ".join(f"{100 * n} +handler; {100 * n + 10} +resume"
                     + between.format(100 * n + 20, 100 * n + 25) for n in range(rounds))


@pytest.fixture
def resuming(tmp_path):
    return kernel(tmp_path, "amd64", **stubs("btrap"), handler=hooked("{call} resume"),
                  resume=hooked("{iret}"))


@pytest.mark.parametrize("rounds", [500, 5000])  # the second is deeper than a stack may be
def test_a_trap_that_never_returns_is_no_recursion(resuming, rounds):
    report = kprof_json(*trace(resuming, endless(rounds)))
    assert [report["named"]["handler"][field] for field in ("calls", "recursive_calls", "total")] \
        == [rounds, 0, 10 * rounds]
    assert report["trace"]["repairs"]["traps_without_return"] == rounds - 1


@pytest.mark.parametrize("function, stack", [("leaf", "leaf"), ("handler", "[trap];handler")])
def test_what_runs_after_such_a_trap_is_not_under_it(resuming, function, stack):
    found = stacks(trace(resuming, endless(9, f"; {{}} +{function}; {{}} -{function}")))
    assert found.pop("[toplevel]") == 9 * 85 - 75
    assert found == {"[trap];handler": 90, stack: 45 + 90 * (function == "handler")}


def test_traps_that_do_return_may_nest(resuming):
    text = "; ".join(f"{time} {'+-'[time > 3]}handler" for time in range(8))
    assert kprof_json(*trace(resuming, text))["named"]["handler"]["recursive_calls"] == 3


def test_recursion_that_may_be_false_is_doubted_and_true_recursion_is_not(tmp_path):
    for call, is_doubted in (("{icall}", True), ("{call} handler", False)):
        built = kernel(tmp_path, "riscv64", handler=hooked("{call} resume"), resume=hooked(call))
        assert ("its recursion is false" in notes(trace(built, endless(20)))) == is_doubted


@pytest.mark.parametrize("stub", ["{iret}", "{call} kprof_trap_enter; {iret}"])
def test_a_new_thread_is_not_called_by_the_last_one_with_its_number(tmp_path, stub):
    built = kernel(tmp_path, "amd64", stub=stub, entry=hooked("{call} leaf"))
    reused = "0 +work; 10 +leaf; 20 switch 2; 30 switch 1; 30 +entry; 70 +leaf; 75 -leaf"
    assert stacks(trace(built, reused)).items() >= {"entry": 40, "entry;leaf": 5}.items()
    # The old calls go on, so that was something else.
    assert "work;leaf;entry" in stacks(trace(built, reused + "; 80 -entry; 90 -leaf"))


def timed(built, *records):
    program, markers = built
    return program.dump(*markers, *records, *((6, 0, 0, program.offset(name), 100)
                                              for name in ("work", "handler")),
                        cycle_rate=10**9, timed=1)


def test_timing_says_where_an_unannounced_handler_puts_the_time(tmp_path):
    assert "leads to the handler handler" in notes(
        timed(kernel(tmp_path, "amd64", **stubs("bintr"))))
    assert "never calls kprof_trap_enter" in notes(timed(kernel(tmp_path, "amd64")))
    assert "kprof_trap_enter" not in notes(timed(kernel(tmp_path, "amd64", **stubs(
        "bintr", "{call} kprof_trap_enter; {call} handler; {iret}"))))


def test_timing_on_cortex_m_does_not_blame_the_text_range_for_a_handler(tmp_path):
    built = kernel(tmp_path, "cortex-m",
                   {"vectors": ".word 0x20001000, work; .skip 13 * 4; .word handler"})
    said = notes(timed(built, (5, 0, 2, 900)))
    assert "loses time to [outside]" in said and "text_start" not in said


def test_the_hooks_of_pg_serve_as_well(tmp_path):
    program = assemble(tmp_path, "amd64", {
        **dict.fromkeys(["__fentry__", "__return__"], "{ret}; .balign 4"),
        **dict.fromkeys(["work", "handler", "leaf"], "{call} __fentry__; {ret}; .balign 4"),
        "stub": "{call} handler; {iret}"})
    assert stacks(trace((program, []), INTERRUPTED)) == apart("[trap or interrupt]")
