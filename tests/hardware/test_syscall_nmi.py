"""NMIs on every instruction of an amd64 kernel's entry by `syscall`, and of its way out."""

import re

from bare import PC_LINK, run_kernel
from harness import kprof, kprof_json

STEPS = 100  # as in syscall_kernel.h


def run(folder, *flags):
    return run_kernel(
        folder, ["x86_64-linux-gnu-gcc", "-mgeneral-regs-only", "-mno-red-zone", "-pg", "-mfentry",
                 "-fno-omit-frame-pointer", "-DKPROF_WITH_STACKS=1", "-DKPROF_CPU_SLOT=%gs:8",
                 *flags], ["syscall_boot.S", "syscall_kernel.c"],
        PC_LINK, ["qemu-system-x86_64", "-M", "pc", "-serial", "chardev:log"])


def test_every_instruction_is_sampled_once_and_every_call_is_counted(tmp_path):
    log, elf = run(tmp_path), tmp_path / "kernel.elf"
    assert "the user's stack is whole" in log.read_text()
    report = kprof_json(log, elf)
    calls = {name: report["named"][name]["calls"] for name in ("nmi_handler", "system_call")}
    assert (report["ticks"], calls) == (STEPS, {"nmi_handler": STEPS, "system_call": STEPS + 1})
    for window, instructions in (("entering", 3), ("in_kernel", 6), ("leaving", 2)):
        listing = kprof("annotate", window, log, elf).stdout
        samples = re.findall(r"^ +[\d.]+ +(\d+) .* [0-9a-f]{6}: ", listing, re.M)
        assert samples == ["1"] * instructions, listing


def test_without_an_ist_stack_the_nmi_writes_through_the_users_pointer(tmp_path):
    assert "the user's stack is spoilt" in run(tmp_path, "-DWITHOUT_IST").read_text()


def test_swapping_gs_by_the_saved_cs_gives_the_hook_the_users_table(tmp_path):
    """The user's GS base is in force at the first swapgs and at sysretq."""
    named = kprof_json(run(tmp_path, "-DTRUST_CS"), tmp_path / "kernel.elf")["named"]
    assert named["nmi_handler"]["calls"] == STEPS - 2
