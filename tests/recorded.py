"""The reference kernel under `make record`."""

import re
from collections import Counter

from harness import GUEST, kprof_json, make, output_of


def record(arch, out, **variables):
    result = make("record", f"ARCH={arch}", f"OUT={out}",
                  *(f"{name}={value}" for name, value in variables.items()))
    assert result.returncode == 0, result.stdout
    return out / "kprof.out"


def arcs(*files):
    return +Counter({(caller["name"], row["name"]): caller["calls"]
                     for row in kprof_json(*files)["functions"] for caller in row["callers"]})


def arcs_beside_hooks(arch, out, commands, **variables):
    """Those of the plugin and of the kernel's -pg hook, for the same stretch of one run."""
    dump = record(arch, out, PROFILE="arcs", CORE=1, KERNEL_SRC=GUEST / "bracket.c", **variables,
                  CMD=f"kbench extra 1; {commands}; kbench extra 0",
                  RECORD_FLAGS="--from hooks_are_on --until hooks_are_off")
    ours, hooks = arcs(dump), arcs(out / "core", out / "kernel.elf")
    # powerpc's stub skips the hook for a tick that it puts off.
    hooks["bintr", "interrupt_entry"] += ours["bintr", "defer_tick"]
    return ours, +hooks


def confuses_cpus_under_icount():
    """QEMU's own fault, for which kprof must refuse to record."""
    return int(re.search(r"version (\d+)", output_of("qemu-system-i386", "--version"))[1]) >= 10
