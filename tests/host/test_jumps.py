"""Traces of code that leaves calls by longjmp. Times are nanoseconds."""

import pytest

from harness import kprof_json
from test_unannounced import CPUS, hooked, kernel, stacks, trace

LIBRARY = {"setjmp": "{ret}", "longjmp": "{ijump}"}


def shell(folder, cpu="amd64", **functions):
    return kernel(folder, cpu, **{
        **LIBRARY, "shell": hooked("{call} setjmp", "{call} bad", "{call} good"),
        "bad": hooked("{call} deep"), "deep": hooked("{call} leaf", "{call} longjmp"),
        "good": hooked(), **functions})


def rounds(count, first="0 +shell; ", last=""):
    """In each round deep takes 8 itself, its leaf 2, and good 90."""
    return first + "; ".join(
        f"{at} +bad; {at} +deep; {at + 1} +leaf; {at + 3} -leaf; {at + 10} +good; {at + 100} -good"
        for at in range(0, 100 * count, 100)) + last.format(100 * count)


def expected(count, below="shell;"):
    return {f"{below}bad;deep": 8 * count, f"{below}bad;deep;leaf": 2 * count,
            f"{below}good": 90 * count}


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("last", ["; {} -shell", ""], ids=["returns", "endless"])
def test_what_the_catcher_calls_is_not_under_the_calls_that_were_left(tmp_path, cpu, last):
    files = trace(shell(tmp_path, cpu), rounds(3, last=last))
    assert stacks(files) == expected(3)
    repairs = kprof_json(*files)["trace"]["repairs"]
    assert (repairs["jumped_out"], repairs["abandoned"]) == (6, 0)


def test_more_jumps_than_a_stack_has_room_for_are_no_recursion(tmp_path):
    files = trace(shell(tmp_path), rounds(3000))
    assert stacks(files) == expected(3000)
    assert kprof_json(*files)["trace"]["repairs"]["too_deep"] == 0


@pytest.mark.parametrize("last, below", [("", ""), ("; {} -shell", "shell;")])
def test_the_catcher_may_have_been_entered_before_the_trace_began(tmp_path, last, below):
    assert stacks(trace(shell(tmp_path), rounds(3, "", last))) == expected(3, below)


@pytest.mark.parametrize("functions", [
    {"deep": hooked("{call} leaf", "{call} throw"), "throw": "{ijump}"},
    {"shell": hooked("{call} setjmp", "{icall}")},
    {"bad": hooked("{call} deep", "{call} good")},
    {"bad": hooked("{icall}")}],
    ids=["another name", "commands by pointer", "a nearer caller", "a nearer pointer"])
def test_the_catcher_is_found(tmp_path, functions):
    files = trace(shell(tmp_path, **functions), rounds(3))
    assert stacks(files) == expected(3)
    assert "cannot do" not in " ".join(kprof_json(*files)["notes"])


@pytest.mark.parametrize("call", ["{icall}", "{call} good"])
def test_a_call_that_the_open_function_can_make_shows_no_jump(tmp_path, call):
    built = shell(tmp_path, deep=hooked("{call} leaf", call, "{call} longjmp"))
    assert stacks(trace(built, rounds(1, last="; {} -shell")))["shell;bad;deep;good"] == 90


def test_a_call_that_returns_was_not_left(tmp_path):
    text = rounds(1, last="; 100 -deep; 100 -bad; 100 +bad; 100 +deep; 110 +good; 120 -good")
    found = stacks(trace(shell(tmp_path), text))
    assert (found["shell;bad;deep;good"], found["shell;good"]) == (90, 10)


def test_a_jump_out_of_a_fault_ends_the_trap(tmp_path):
    text = "0 +shell; 0 +bad; 5 trap 14; 5 +deep; 10 +good; 100 -good; 100 -shell"
    assert stacks(trace(shell(tmp_path), text)) == {
        "shell;bad": 5, "shell;bad;[trap 14];deep": 5, "shell;good": 90}


def test_an_interrupt_before_the_jump_leaves_the_calls_open(tmp_path):
    text = ("0 +shell; 0 +bad; 0 +deep; 2 interrupt 3; 2 +good; 5 -good; 5 leave; 10 +good;"
            "100 -good; 100 -shell")
    assert stacks(trace(shell(tmp_path), text)) == {
        "shell;bad;deep": 7, "[interrupt 3];good": 3, "shell;good": 90}
