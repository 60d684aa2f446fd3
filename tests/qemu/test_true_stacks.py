"""Sampled stacks are the true ones, or say where they are not."""

import re
from collections import Counter

import pytest

from harness import ROOT, kprof, kprof_json, output_of
from targets import CORTEX_M, run_example
from true_stacks import TABLE, TASKS, folded, judge, sample_and_record

COMPILERS = ["gcc", "clang"]
SMALL = "-DARENA_BYTES=8192"


def assert_true(out, least_right, tasks=()):
    """The same, whether or not the ELF file has unwind tables."""
    sampled = folded(out / "console.log", out / "bare.elf")
    verdict = judge(sampled, folded(out / "true.out", out / "kernel.elf"), tasks)
    assert verdict.total > 800 and verdict.share("wrong") < 0.001, str(verdict)
    assert verdict.share("right") >= least_right and verdict.distance < 0.2, str(verdict)
    assert sampled == folded(out / "console.log", out / "kernel.elf")
    return sampled


# Each CPU has each level and each compiler. `make bench` runs every pair.
@pytest.mark.parametrize("cpu, compiler, level", [
    (cpu, COMPILERS[(row + column) % 2], level) for row, cpu in enumerate(
        ["powerpc", "amd64", "i386", "riscv64", "aarch64", "riscv32", "cortex-m0", "cortex-m3"])
    for column, level in enumerate(["-O0", "-O2", "-Os"])])
def test_every_shape_of_frame_shows_its_true_callers(tmp_path, cpu, compiler, level):
    sample_and_record(cpu, tmp_path, compiler, level)
    # Two instructions of libgcc's shared epilogue do not show whose it is, after a call by pointer.
    # Nor do the few in which GCC aligns an i386 frame. Both kinds are marked.
    assert_true(tmp_path, 0.99 if (cpu, compiler, level) == ("powerpc", "gcc", "-Os")
                else 0.995 if (cpu, compiler) == ("i386", "gcc") else 0.999)


@pytest.mark.parametrize("cpu, compiler, flags", [
    ("amd64", "gcc", ""), ("amd64", "clang", ""), ("i386", "gcc", ""), ("riscv64", "clang", ""),
    ("riscv64", "gcc", "-Os"), ("aarch64", "gcc", "-mbranch-protection=standard"),
    ("riscv32-imc", "gcc", f"-DKPROF_SMALL_STACKS=1 {SMALL}"), ("cortex-m3", "gcc", SMALL)])
def test_an_unwind_table_needs_no_frame_pointers(tmp_path, cpu, compiler, flags):
    sample_and_record(cpu, tmp_path, compiler, f"{TABLE} {flags}",
                      QEMU_FLAGS="-cpu max,pauth-impdef=on" if cpu == "aarch64" else "")
    # While GCC aligns an i386 frame, only ecx leads out of it.
    assert_true(tmp_path, 0.985 if cpu == "i386" else 0.999)


def test_stacks_are_true_on_this_machines_own_cpu(tmp_path):
    def from_workload(stacks):
        return Counter({names[names.index("workload"):]: count for names, count in stacks.items()
                        if "workload" in names})
    _, true = sample_and_record("amd64", tmp_path)
    true = from_workload(folded(true, tmp_path / "kernel.elf"))
    for flags in ("-fno-omit-frame-pointer", TABLE):
        output_of("gcc", "-O2", "-fno-pie", "-no-pie", "-mgeneral-regs-only", "-mno-red-zone",
                  "-fno-asynchronous-unwind-tables", "-DKPROF_WITH_STACKS=1", *flags.split(),
                  "-Ibuild/dist", "build/dist/kprof.c", "tests/examples/shapes.c",
                  "tests/hardware/signal_sampler.c", "-o", tmp_path / "program", cwd=ROOT)
        assert kprof("unwind", tmp_path / "program").returncode == (flags != TABLE)
        (tmp_path / "log").write_text(output_of(tmp_path / "program"))
        verdict = judge(from_workload(folded(tmp_path / "log", tmp_path / "program")), true)
        assert verdict.total > 2980 and verdict.share("right") > 0.999, str(verdict)


def test_signed_return_addresses_are_followed(tmp_path):
    sample_and_record("aarch64", tmp_path, "clang", "-mbranch-protection=standard",
                      QEMU_FLAGS="-cpu max,pauth-impdef=on")
    assert_true(tmp_path, 0.999)


@pytest.mark.parametrize("cpu, compiler, flags", [
    *((cpu, "gcc", SMALL) for cpu in CORTEX_M), ("cortex-m4f", "clang", "-Os"),
    ("cortex-m3", "gcc", "-O0")])
def test_an_rtos_shows_which_task_does_what(tmp_path, cpu, compiler, flags):
    sample_and_record(cpu, tmp_path, compiler, flags, "tasks.c")
    stacks = assert_true(tmp_path, 0.995, TASKS)
    assert {names[:2] for names in stacks if names[0] in TASKS and names[1] != "bintr"} == {
        *TASKS.items()}
    for chain in ("Driver;bintr;inner_handler;spend", "Log;logger;yield;btrap;svc_handler;spend",
                  "Sort;sorter;qsort;compare;strcmp", "Filter;filter;smooth;exp;"):
        assert any(";".join(names).startswith(chain) for names in stacks), chain


@pytest.mark.parametrize("cpu, compiler, flags", [
    *((cpu, compiler, SMALL) for cpu in ("cortex-m0", "cortex-m4f") for compiler in COMPILERS),
    ("cortex-m33", "gcc", "-Os -DARENA_BYTES=2048")])
def test_a_sample_takes_256_bytes_of_stack_and_survives_junk(tmp_path, cpu, compiler, flags):
    said = run_example(cpu, tmp_path, COMPILER=compiler, EXAMPLE_FLAGS=f"{flags} -Wno-error",
                       WORKLOAD="tests/examples/handler_stack.c",
                       samples_FLAGS="-DKPROF_WITH_STACKS=1 -DKPROF_WITH_ARCS=0")
    used, arena = (bytes.fromhex(re.search(rf"^{name} (\w+)", said, re.M)[1])
                   for name in ("used", "arena"))
    assert 128 < int.from_bytes(used, "little") <= 256
    stacks = folded(tmp_path / "console.log")
    assert ("boot", "example_main", "workload", *["descend"] * 11) in stacks
    if flags == SMALL:
        assert ("boot", "example_main", "workload", *["descend"] * 51) in stacks
        assert ("[cut]", *["descend"] * 64) in stacks
        assert "deeper than KPROF_STACK_DEPTH" in str(kprof_json(tmp_path / "console.log")["notes"])
    else:
        assert "stack table was full" in str(kprof_json(tmp_path / "console.log")["notes"])
    (tmp_path / "core").write_bytes(arena)
    assert folded(tmp_path / "core", tmp_path / "kernel.elf") == stacks


def test_a_small_tree_claims_no_lines(tmp_path):
    for flags, has_lines in ((SMALL, False), ("", True)):
        run_example("cortex-m3", tmp_path, EXAMPLE_FLAGS=flags)
        rows = kprof_json("--by", "line", tmp_path / "console.log")["rows"]
        assert ("workload.c:" in rows[0]["name"]) == has_lines


JUNK = """
__attribute__((noipa)) void idle(void) { for (volatile int i = 0; i < 1000000; i++); }
__attribute__((noipa)) void work(void) { idle(); idle(); __asm__ volatile(""); }
__asm__(".pushsection .text; .type routine, @function; routine: %s; .popsection");
void workload(void) { __asm__ volatile("call routine" ::: "rax", "rdx", "memory"); }
"""


@pytest.mark.parametrize("code, cause", [
    ("push %rbp; mov $1, %ebp; call work; pop %rbp; ret", "routine keeps no frame pointer"),
    ("push %rbp; mov %rsp, %rbp; mov $1, %ebp; call work; pop %rbp; ret",
     "routine puts another value in the frame pointer"),
    ("mov $1, %ebp; push $begin; ret; .type begin, @function; begin: call work; call finish",
     "begin began with junk in the frame pointer"),
    ("mov $1, %ebp; push $finish; jmp work", "work began with junk in the frame pointer"),
    ("mov $1, %ebp; push $stub; ret; .type stub, @function; stub: call work; jmp 1f; iretq;"
     "1: jc 1b - 2; call finish", "the entry stub stub passes the interrupted frame pointer on"),
    ("push $7; push $begin; ret; .type begin, @function;"
     "begin: push %rbp; mov %rsp, %rbp; call work; call finish", "begin returns to no known code")])
def test_the_note_on_cut_stacks_names_their_cause(tmp_path, code, cause):
    (tmp_path / "junk.c").write_text('#include "example.h"\n' + JUNK % code + """
        void finish(void) { kprof_stop(); kprof_print(board_put); board_power_off(); for (;;); }""")
    run_example("amd64", tmp_path, WORKLOAD=tmp_path / "junk.c",
                EXAMPLE_FLAGS="-Iqemu/examples -Wno-error", samples_FLAGS="-DKPROF_WITH_STACKS=1")
    [note] = (note for note in kprof_json(tmp_path / "console.log")["notes"] if "[cut]" in note)
    assert cause in note


@pytest.mark.parametrize("flags, cause", [("-Dkprof_unwind_table=never_filled", "`kprof unwind`"),
                                          ("", "give stack_end")])
def test_the_note_says_what_a_cortex_m_port_lacks(tmp_path, flags, cause):
    board = ROOT / "qemu/examples/cortex-m3/board.c"
    (tmp_path / "board.c").write_text(board.read_text().replace(
        "config->current_thread =", "config->stack_end = 0;\n    config->current_thread ="))
    run_example("cortex-m3", tmp_path, EXAMPLE_FLAGS=f"{flags} -I{board.parent}",
                BOARD=board if flags else tmp_path / "board.c")
    report = kprof_json(tmp_path / "console.log")
    assert cause in report["notes"][0]
    assert report["named"]["seventy"]["share"] == pytest.approx(0.7, abs=0.03)
