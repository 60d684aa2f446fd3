"""`make record`. The judges are the kernel's own -pg hook, arithmetic, and gprof."""

import re

import pytest

from harness import CROSS, GUEST, kprof_json, output_of
from readers import export, folded
from recorded import arcs_beside_hooks, confuses_cpus_under_icount, record

PROCESSES = 153  # that kbench and its shell start; each begins with a return


def test_only_new_threads_match_no_call(arch, tmp_path):
    dump = record(arch, tmp_path)
    report = kprof_json(dump)
    assert report["returns"] > 900_000 and report["notes"] == []
    assert report["unmatched_returns"] == report["named"]["first_return"]["calls"] == PROCESSES
    stacks = folded(dump)
    assert {stack[0] for stack in stacks if "syscall_handler" in stack} == {"[user]"}
    assert {stack[:2] for stack in stacks if "page_fault" in stack} <= {
        ("[user]", "btrap"), ("btrap", "trap_stubs")}
    assert {stack[0] for stack in stacks if "timer_tick" in stack} == {"bintr"}
    assert {stack[:3] for stack in stacks if "scheduler" in stack} == {
        ("boot", "kernel_main", "scheduler")}


@pytest.mark.parametrize("machine", [{}, {"SMP": 3}, {"SMP": 3, "ICOUNT": 0}],
                         ids=["one", "icount", "threads"])
def test_arcs_equal_the_hooks_on_the_same_run(arch, tmp_path, machine):
    commands = "kbench -j 3 pipe 300; kbench -j 2 fork 20" if machine else "kbench"
    if machine == {"SMP": 3} and confuses_cpus_under_icount():
        with pytest.raises(AssertionError, match="which CPU runs"):
            record(arch, tmp_path, **machine)
        return
    ours, hooks = arcs_beside_hooks(arch, tmp_path, commands, **machine)
    # Other CPUs go on, and take ticks, between the hook's start and the recording's.
    pairs = [pair for pair in hooks if not machine or re.search("pipe|fork|copy_tree", pair[0])]
    assert len(pairs) > (12 if machine else 150)
    assert {pair: ours[pair] for pair in pairs} == {pair: hooks[pair] for pair in pairs}
    hooked = {callee for _, callee in hooks}
    assert machine or {pair for pair in ours if pair[1] in hooked} <= {*hooks}


def test_user_programs_at_one_address_are_told_apart_by_their_code(arch, tmp_path):
    record(arch, tmp_path / "first", CMD="true")
    programs = tmp_path / "first/bin"
    dump = record(arch, tmp_path / "out", CMD="echo a; kbench -j 2 pipe 100; echo b; ls",
                  RECORD_FLAGS=f"{programs / '../kernel.elf'} {programs / 'echo'} "
                               f"{programs / 'kbench'}")
    report = kprof_json(dump)
    assert {(row["image"], row["calls"]) for row in report["functions"] if row["name"] == "main"} \
        == {("echo", 2), ("kbench", 1)}
    stacks = folded(dump)
    assert {stack[0].split()[0] for stack in stacks if "pipe_read" in stack} == {"_start"}
    assert stacks[("[user]",)] > 1000  # sh and ls


def test_gprof_shows_how_often_each_line_ran(arch, tmp_path):
    dump = record(arch, tmp_path, CMD="kbench extra 300", KERNEL_SRC=GUEST / "lines.c",
                  KERNEL_CFLAGS="-O0")
    gmon = export("gmon", tmp_path / "gmon.out", dump)
    text = output_of(CROSS[arch] + "gprof", "-b", "-l", "-Alines.c", tmp_path / "kernel.elf", gmon)
    counts = {name: {*map(int, runs.split(","))}
              for runs, name in re.findall(r"^ *([\d,]+) ->.*?(\w+)\+\+;", text, re.M)}
    assert counts == {"always": {300}, "thirds": {100}, "others": {200}}
